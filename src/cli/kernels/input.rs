//! From the words of `gpuflags kernels` to the kernels that they name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use crate::catalog::OptionId;
use crate::cli::build::BuildArguments;
use crate::cli::candidates::progress_bar;
use crate::cli::context::SavedValues;
use crate::cli::{Context, WrongUsage};
use crate::compilers::run::Cancel;
use crate::selection::Target;
use crate::workbench::{self, Files, Input, Listing, SourceFile, Watch, Workbench};

/// Paths and settings are both bare words, so the parser takes all but the first for settings.
pub fn take_paths(first: Option<PathBuf>, settings: &mut Vec<String>) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(first);
    let may_compile = paths
        .iter()
        .all(|path| !path.is_dir() && !Input::is_built(path));
    let is_setting = |word: &str| {
        let (path, name) = (Path::new(word), word.split('=').next().unwrap_or_default());
        let is_like_path = name.contains(['.', '/', '\\']) && name.parse::<OptionId>().is_err();
        // A folder beside a source file may have the name of a switch.
        let is_found = path.is_file() || (path.exists() && !may_compile);
        !is_found && !is_like_path && (may_compile || word.contains('='))
    };
    // With `--db` alone, even the first can be a setting.
    let is_first_setting = |path: &mut PathBuf| {
        path.to_str()
            .is_some_and(|word| word.contains('=') && is_setting(word))
    };
    let first = paths.pop_if(is_first_setting);
    paths.extend(
        settings
            .extract_if(.., |word| !is_setting(word))
            .map(PathBuf::from),
    );
    settings.splice(..0, first.map(|word| word.display().to_string()));
    paths
}

pub fn list(
    context: &Context,
    build: &BuildArguments,
    paths: &[PathBuf],
    with_lines: bool,
) -> Result<Listing> {
    let compile = |benches: Vec<Workbench>| {
        let mut listing = Listing::of_source(&benches, &build.kernels())?;
        if with_lines {
            listing.annotate(&benches, &build.kernels())?;
        }
        Ok(listing)
    };
    let options = build.options();
    let files = match Input::of_paths(paths, &options)? {
        Input::Source(source) => {
            return compile(build.workbenches(context, &source, SavedValues::IfNamed)?);
        }
        Input::Files(files) => files,
    };
    let devices = context.named_targets()?;
    if files.sources.is_empty() {
        ensure!(
            build.settings.is_empty() && options.is_bare(),
            WrongUsage(
                "a built binary is not compiled again, so it takes no settings or arguments"
            )
        );
        return read(&files, &devices);
    }
    let list = |source: &SourceFile| {
        compile(match files.whole_build {
            Some(_) => as_built(context, build, source, &devices)?,
            None => build.workbenches(context, source, SavedValues::IfNamed)?,
        })
    };
    let mut parts: Vec<_> = watched("compiling", |watch| {
        workbench::list_each(&files.sources, &options, watch, list).collect()
    })?;
    if !files.built.is_empty() {
        parts.push(read(&files, &devices)?);
    }
    let mut listing = Listing::joined(parts);
    if let Some(database) = &files.whole_build {
        listing
            .findings
            .extend(workbench::judge_build(database, &devices)?);
    }
    Ok(listing)
}

fn read(files: &Files, devices: &[Target]) -> Result<Listing> {
    let built = watched("reading", |watch| {
        workbench::survey(&files.built, devices, watch)
    })??;
    Ok(Listing::of_binaries(built, devices).map_err(|why| files.emptiness(why))?)
}

/// For a whole build, `--gpu` picks among the targets that each command has, as it does in a binary.
fn as_built(
    context: &Context,
    build: &BuildArguments,
    source: &SourceFile,
    devices: &[Target],
) -> Result<Vec<Workbench>> {
    let mut benches = Vec::new();
    for command in source.for_each_command() {
        let mut shared = context.shared.clone();
        if !command.built_targets().is_empty() {
            let loaded = command.targets_loaded_by(devices);
            shared.gpus = loaded.iter().map(|one| one.id().to_string()).collect_vec();
            if loaded.is_empty() {
                continue;
            }
        }
        let context = Context::with_compilers(shared, context.compilers.clone());
        benches.extend(build.workbenches(&context, &command, SavedValues::IfNamed)?);
    }
    Ok(benches)
}

/// Shows the progress of `work` on a terminal.
fn watched<T>(doing: &str, work: impl FnOnce(Watch) -> T) -> Result<T> {
    let bar = progress_bar(&format!(
        "{doing} {{pos}}/{{len}} files {{wide_bar}} {{elapsed}}"
    ))?;
    // One file can take a minute.
    bar.enable_steady_tick(Duration::from_millis(500));
    let progress = &|done, total| {
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(state.pos().max(done as u64));
        });
    };
    let cancel = &Cancel::default();
    Ok(work(Watch { cancel, progress }))
}
