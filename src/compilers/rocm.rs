//! Recognises ROCm: where it is installed, and which release a program belongs to.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;

use crate::catalog::{ReleaseId, Series, Version, catalog};
use crate::platform::files::{RealPath, children};
use crate::platform::os;

/// The deepest that a program lies in an installation: `lib/llvm/bin/clang`.
const PROGRAM_DEPTH: usize = 4;

/// The installations that may exist, the user's choice first and then the newest.
pub fn roots() -> Vec<PathBuf> {
    let chosen = env::var_os("ROCM_PATH").map(PathBuf::from);
    let usual = chosen.into_iter().chain(os::usual_rocm());
    let outer = usual.chain(
        os::rocm_versions()
            .into_iter()
            .flat_map(|all| versioned_folders(&all)),
    );
    // Recent releases install into `core` or `core-VERSION`, one level down.
    let with_inner = |root: PathBuf| {
        let inner = [root.join("core")]
            .into_iter()
            .chain(versioned_folders(&root));
        [root].into_iter().chain(inner)
    };
    outer.flat_map(with_inner).collect()
}

fn versioned_folders(parent: &Path) -> Vec<PathBuf> {
    let versioned = children(parent).filter_map(|path| Some((version_in_name(&path)?, path)));
    let newest_first = versioned.sorted_by_key(|(version, _)| Reverse(version.clone()));
    newest_first.map(|(_, path)| path).collect()
}

/// The version of the installation that `program` lies in.
pub fn version_by_layout(program: &Path) -> Option<Version> {
    let real = program.real_path().ok()?;
    let recorded = |root: &Path| {
        let text = fs::read_to_string(root.join(".info/version")).ok()?;
        Version::at_start_of(text.trim())
    };
    let mut roots = real.ancestors().skip(1).take(PROGRAM_DEPTH);
    roots.find_map(|root| recorded(root).or_else(|| version_in_name(root)))
}

fn version_in_name(folder: &Path) -> Option<Version> {
    let name = folder.file_name()?.to_str()?;
    // As the HIP SDK has it, in `AMD\ROCm\6.4`.
    if folder.parent()?.ends_with("ROCm") {
        return Version::at_start_of(name);
    }
    Version::at_start_of(name.strip_prefix("rocm-").or(name.strip_prefix("core-"))?)
}

/// The ROCm release of a program that prints `banner` for `--version` and calls itself LLVM `llvm`.
/// `None` for upstream LLVM, even when hipcc drives it.
pub fn release(program: &Path, banner: &str, llvm: &Version) -> Option<ReleaseId> {
    let after = |mark: &str| Version::after(mark, banner);
    // The HIP SDK's clang does not say AMD, but names AMD's repository.
    let mut marks = [
        "AMD clang version",
        "AMD LLVM version",
        "AOMP",
        ":Compute-Mirrors/",
    ]
    .into_iter();
    // AOCC, AMD's compiler for CPUs, has the same banner.
    let is_fork = marks.any(|mark| banner.contains(mark)) && !banner.contains("AOCC");
    let version = match after(" roc-") {
        Some(tagged) => tagged,
        None if is_fork => version_by_layout(program)
            // The third number of HIP's version is a build, not a patch.
            .or_else(|| Some(after("HIP version: ")?.minor()))
            .or_else(|| newest_based_on(llvm))?,
        None => return None,
    };
    Some(ReleaseId {
        series: Series::Rocm,
        version,
    })
}

fn newest_based_on(llvm: &Version) -> Option<Version> {
    let mut releases = catalog().series(Series::Rocm);
    let based_on = |id: &ReleaseId| id.version.numbers().first() == llvm.numbers().first();
    let shipped = releases.rfind(|shipped| shipped.upstream.as_ref().is_some_and(based_on))?;
    Some(shipped.id.version.clone())
}
