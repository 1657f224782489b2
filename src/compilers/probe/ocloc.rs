//! ocloc cannot list its options, so this finds its devices and the shipped release nearest to its IGC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::answer::ask_unless_crashed;
use crate::catalog::{Behaviour, Processor, Release, ReleaseId, Series, Shipped, Tool};
use crate::catalog::{Vendor, Version, catalog};
use crate::compilers::reading::Reading;
use crate::compilers::run::{Cancel, PROBE_LIMIT, run};
use crate::platform::files::RealPath;

/// `None` if `program` is no ocloc.
pub fn probe(program: &Path) -> Result<Option<Reading>> {
    let query = ask_unless_crashed(program, &["query", "OCL_DRIVER_VERSION"])?;
    let Ok(driver) = fs::read_to_string(query.folder.join("OCL_DRIVER_VERSION")) else {
        return Ok(None);
    };
    let driver = driver.trim_matches(|c: char| !c.is_ascii_graphic());
    let help = ask_unless_crashed(program, &["compile", "--help"])?.stdout;
    let processors = devices(&help);
    let library = igc_library(program, processors.first())?;

    let version = Version::at_start_of(driver).context("its version has no number")?;
    let (base, found) = match library.as_deref().and_then(library_version) {
        Some(version) => {
            let series = Series::Igc;
            let igc = ReleaseId { series, version };
            (
                catalog().nearest_release(&igc),
                format!("with {}", igc.title()),
            )
        }
        None => {
            let is_not_newer = |igc: &Shipped| igc.driver.as_ref().is_some_and(|d| *d <= version);
            let base = catalog().last_release(Series::Igc, is_not_newer);
            (base, "whose IGC does not tell its version".into())
        }
    };
    let behaviours = help
        .contains("-device_options")
        .then_some(Behaviour::DeviceOptions);
    let release = Release {
        read_from: vec![format!("ocloc {driver} ({found})")],
        driver: Some(version),
        base: Some(base.id.clone()),
        behaviours: Some(behaviours.into_iter().collect()),
        processors,
        ..Release::empty(Vendor::Intel)
    };
    let files = library.into_iter().collect();
    Ok(Some(Reading::new(release, Some(Tool::Ocloc), files)))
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
        .and_then(|path| Path::new(path).real_path().ok()))
}

/// Debian names every 1.x library `1.0.1`, which tells nothing.
fn library_version(library: &Path) -> Option<Version> {
    let version = library
        .file_name()?
        .to_str()?
        .strip_prefix("libigc.so.")?
        .split('+')
        .next()?;
    if !version.contains('.') || version == "1.0.1" {
        return None;
    }
    Version::at_start_of(version)
}
