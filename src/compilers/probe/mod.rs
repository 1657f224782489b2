//! Reads a release from a compiler program by asking it.

mod back_end;
mod driver;
mod help;
mod ocloc;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::run::ask;
use crate::catalog::{Release, Set, Tool, Vendor, catalog, version_key};

pub struct Probe {
    pub tool: Tool,
    pub release: Release,
    /// Libraries whose change outdates the probe.
    pub libraries: Vec<PathBuf>,
}

pub fn probe(program: &Path) -> Result<Probe> {
    let banner = ask(program, &["--version"])?.both_streams();
    let version_line = |name: &str| {
        banner
            .lines()
            .find(|line| line.contains(&format!("{name} version ")))
    };
    match (version_line("clang"), version_line("LLVM")) {
        (Some(line), _) if banner.contains("HIP version") => {
            llvm(&clang_behind_hipcc(&banner)?, Tool::Hipcc, line)
        }
        (Some(line), _) => llvm(program, Tool::Clang, line),
        (None, Some(line)) => llvm(program, Tool::Llc, line),
        (None, None) => match ocloc::probe(program)? {
            Some(probe) => Ok(probe),
            None => bail!("it is no llc, clang, hipcc or ocloc"),
        },
    }
}

/// The clang that hipcc drives, from what `hipcc --version` prints.
pub fn clang_behind_hipcc(banner: &str) -> Result<PathBuf> {
    let folder = banner
        .lines()
        .find_map(|line| line.strip_prefix("InstalledDir: "));
    let folder = Path::new(
        folder
            .context("hipcc does not say where its clang is")?
            .trim(),
    );
    // Debian's hipcc drives a numbered clang, and the plain name beside it is another release.
    let major = banner
        .split("clang version ")
        .nth(1)
        .and_then(|rest| rest.split('.').next());
    let numbered = major.map(|major| folder.join(format!("clang-{major}")));
    Ok(numbered
        .filter(|clang| clang.exists())
        .unwrap_or(folder.join("clang")))
}

fn llvm(program: &Path, tool: Tool, version_line: &str) -> Result<Probe> {
    // What follows in brackets is the builder's own business: a revision or an address.
    let version = version_line
        .split(" (")
        .next()
        .unwrap_or(version_line)
        .trim();
    let numbers = version_key(version.rsplit("version").next().unwrap_or(version));
    let mut release = Release {
        read_from: vec![version.to_owned()],
        base: Some(
            catalog()
                .nearest_release(Vendor::Amd, &numbers[..1])
                .name()
                .to_owned(),
        ),
        exhaustive: [Set::Amdgpu, Set::Llvm].into(),
        ..Release::empty(Vendor::Amd)
    };
    let back_end = back_end::BackEnd { program, tool };
    let (processors, options) = rayon::join(|| back_end.processors(), || back_end.options());
    release.processors = processors?;
    release.add(options?);
    if tool != Tool::Llc {
        driver::probe(&back_end, &mut release)?;
    }
    Ok(Probe {
        tool,
        release,
        libraries: vec![program.to_owned()],
    })
}
