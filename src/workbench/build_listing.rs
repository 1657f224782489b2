//! The kernels of several source files, such as all those of a build.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::input::{BuildOptions, SourceFile};
use super::listing::Listing;
use super::survey::Watch;
use crate::catalog::TargetId;
use crate::diagnostic::Finding;
use crate::diagnostic::rules::UnreadFile;
use crate::figures::{Binaries, Binary};
use crate::measure::built_files;
use crate::platform::files::RealPath;
use crate::selection::Target;

/// The files that a database compiles for a GPU, in its order.
pub fn files_of_build(database: &Path) -> Result<Vec<PathBuf>> {
    let files = built_files(database)?.into_iter().map(|file| file.path);
    let files = files.unique_by(|path| path.real_path().unwrap_or(path.clone()));
    let files = files.collect_vec();
    let name = database.display();
    ensure!(!files.is_empty(), "{name} compiles nothing for a GPU");
    Ok(files)
}

/// Whether what the build makes will run on `devices`, which needs no compile.
pub fn judge_build(database: &Path, devices: &[Target]) -> Result<Vec<Finding>> {
    let mut files = built_files(database)?;
    // Where a command names no GPU, it is compiled for those that are asked about.
    files.retain(|file| !file.targets.is_empty());
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let by_path = files.into_iter().map(|file| (file.path, file.targets));
    let by_path = by_path.into_group_map().into_iter();
    let by_path = by_path.sorted_by(|(one, _), (other, _)| one.cmp(other));
    let planned = by_path.map(|(path, targets)| planned(&path, &targets.concat()));
    let build = Binaries::new(planned.collect(), Vec::new());
    let findings = devices.iter().map(|one| build.loading(one).findings);
    Ok(findings.flatten().collect())
}

fn planned(path: &Path, targets: &[Target]) -> Binary {
    let ids = targets.iter().map(Target::id).unique().collect_vec();
    Binary::of_source(path, &ids, Vec::new())
}

impl SourceFile {
    /// Those of its build's targets that `devices` load, or with no devices all of them.
    pub fn targets_loaded_by(&self, devices: &[Target]) -> Vec<Target> {
        let mut targets = self.built_targets();
        if !devices.is_empty() {
            let build = Binaries::new(vec![planned(self.path(), &targets)], Vec::new());
            let loaded = devices.iter().flat_map(|one| build.loading(one).targets);
            let loaded: Vec<&TargetId> = loaded.collect();
            targets.retain(|target| loaded.contains(&&target.id()));
        }
        targets
    }
}

/// Calls `list` for each file, several at once. The listing of one that fails has only the reason.
pub fn list_each<'a>(
    paths: &'a [PathBuf],
    options: &'a BuildOptions,
    watch: Watch<'a>,
    list: impl Fn(&SourceFile) -> Result<Listing> + Send + Sync + 'a,
) -> impl ParallelIterator<Item = Listing> + 'a {
    let done = AtomicUsize::new(0);
    (watch.progress)(0, paths.len());
    let files = paths.par_iter().with_max_len(1);
    files
        .filter(move |_| !watch.cancel.is_cancelled())
        .map(move |file| {
            let listing = SourceFile::open(file, options).and_then(|source| list(&source));
            (watch.progress)(done.fetch_add(1, Relaxed) + 1, paths.len());
            listing.unwrap_or_else(|error| {
                let reason = &format!("{error:#}");
                Listing::of_finding(UnreadFile::NotCompiled { file, reason }.into())
            })
        })
}
