//! ocloc cannot list its options, so this finds its devices and the shipped release nearest to its IGC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Probe;
use crate::catalog::{Behaviour, Processor, Release, Tool, Vendor, catalog, version_key};
use crate::compilers::run::{Cancel, PROBE_LIMIT, ask, run};

/// `None` if `program` is no ocloc.
pub fn probe(program: &Path) -> Result<Option<Probe>> {
    let query = ask(program, &["query", "OCL_DRIVER_VERSION"])?;
    let Ok(driver) = fs::read_to_string(query.folder.join("OCL_DRIVER_VERSION")) else {
        return Ok(None);
    };
    let driver = driver.trim_matches(|c: char| !c.is_ascii_graphic());
    let help = ask(program, &["compile", "--help"])?.stdout;
    let processors = devices(&help);
    let library = igc_library(program, processors.first())?;

    let (base, found) = match library.as_deref().and_then(library_version) {
        Some(igc) => (
            catalog().nearest_release(Vendor::Intel, &version_key(igc)),
            format!("with IGC {igc}"),
        ),
        None => {
            let is_older = |shipped: &str| version_key(shipped) <= version_key(driver);
            let base = catalog()
                .last_release(Vendor::Intel, |r| r.driver.as_deref().is_some_and(is_older));
            (base, "whose IGC does not tell its version".into())
        }
    };
    let behaviours = help
        .contains("-device_options")
        .then_some(Behaviour::DeviceOptions);
    let release = Release {
        read_from: vec![format!("ocloc {driver} ({found})")],
        driver: Some(driver.to_owned()),
        base: Some(base.name().to_owned()),
        behaviours: Some(behaviours.into_iter().collect()),
        processors,
        ..Release::empty(Vendor::Intel)
    };
    Ok(Some(Probe {
        tool: Tool::Ocloc,
        release,
        libraries: library.into_iter().collect(),
    }))
}

fn devices(help: &str) -> Vec<Processor> {
    let lists = help
        .lines()
        .filter_map(|line| line.split_once("<device_type> can be: "));
    let names = lists.flat_map(|(_, list)| list.trim().split(", "));
    names
        .filter(|name| !name.contains(' '))
        .map(Processor::named)
        .collect()
}

/// The IGC that a compile loads, as glibc's loader reports it. Elsewhere there is no answer.
fn igc_library(program: &Path, device: Option<&Processor>) -> Result<Option<PathBuf>> {
    let Some(device) = device else {
        return Ok(None);
    };
    let mut command = Command::new(program);
    // Any file will do: the library is loaded before the input is parsed.
    command
        .args(["compile", "-file", ".stderr", "-device", &device.name])
        .env("LD_DEBUG", "libs");
    let trace = run(&mut command, PROBE_LIMIT, &Cancel::default())?.stderr;
    let mut loaded = trace
        .lines()
        .filter_map(|line| Some(line.split_once("calling init: ")?.1));
    Ok(loaded
        .find(|path| path.contains("libigc.so"))
        .and_then(|path| fs::canonicalize(path).ok()))
}

/// Debian names every 1.x library `1.0.1`, which tells nothing.
fn library_version(library: &Path) -> Option<&str> {
    let version = library
        .file_name()?
        .to_str()?
        .strip_prefix("libigc.so.")?
        .split('+')
        .next()?;
    (version.contains('.') && version != "1.0.1").then_some(version)
}
