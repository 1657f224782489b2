//! icpx is read as the ocloc that it runs, together with its own flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::answer::ask_unless_crashed;
use super::{driver, ocloc};
use crate::catalog::{CompileKind, Facts, Release, Set, Tool, Vendor, Version, catalog};
use crate::compilers::reading::Reading;
use crate::platform::files::has_folder;

/// What the first line of icpx's `--version` holds, before the version.
pub const BANNER_MARK: &str = "oneAPI DPC++/C++ Compiler ";

pub fn probe(icpx: &Path, banner: &str) -> Result<Reading> {
    let version = Version::after(BANNER_MARK, banner).context("its version has no number")?;
    let ocloc = ocloc_of(icpx)?;
    let (mut release, mut files) = match &ocloc {
        Some(path) => {
            let cannot = || format!("cannot probe {}, which it runs", path.display());
            let reading = ocloc::probe(path).with_context(cannot)?;
            let reading = reading.context("it is no ocloc").with_context(cannot)?;
            (reading.release, reading.files)
        }
        // It can still build for the runtime's compiler, of which we know nothing.
        None => {
            let release = Release {
                base: Some(catalog().newest(Vendor::Intel).shipped().id.clone()),
                ..Release::empty(Vendor::Intel)
            };
            (release, Vec::new())
        }
    };
    files.extend(ocloc.clone());
    release.read_from.insert(0, format!("icpx {version}"));
    release.add(flags(icpx)?);
    release.exhaustive.insert(Set::Icpx);
    Ok(Reading {
        ocloc: ocloc.map(|path| path.display().to_string()),
        ..Reading::new(release, Some(Tool::Icpx), files)
    })
}

/// Those of the catalog's flags that `icpx` takes.
fn flags(icpx: &Path) -> Result<Vec<Facts>> {
    driver::flags(Set::Icpx, CompileKind::Sycl, &|words| plan(icpx, words))
}

/// What icpx would run for a build ahead of time, and its complaints.
fn plan(icpx: &Path, flags: &[&str]) -> Result<String> {
    let start = [
        "--driver-mode=g++",
        "-###",
        "-fsycl",
        "-fsycl-targets=spir64_gen",
        "-x",
        "c++",
    ];
    let arguments = [&start, flags, &["-"]].concat();
    Ok(ask_unless_crashed(icpx, &arguments)?.stderr)
}

/// The plan gives the whole path of an ocloc that icpx finds, and otherwise the bare name.
fn ocloc_of(icpx: &Path) -> Result<Option<PathBuf>> {
    let plan = plan(icpx, &[])?;
    let mut words = plan.lines().filter_map(shlex::split).flatten();
    let path = words.find(|word| has_folder(word) && Tool::of_program(word) == Some(Tool::Ocloc));
    Ok(path.map(PathBuf::from))
}
