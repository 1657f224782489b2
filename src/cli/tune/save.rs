//! `tune --save`

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::catalog::{OptionId, catalog};
use crate::cli::Context;
use crate::cli::output::{tell, tell_waiting};
use crate::export::per_file_obstacle;
use crate::selection::{Target, target_setting};
use crate::store::profile::{Edit, Profile, SourcePath};
use crate::workbench::{Candidate, Tuning, apply};

/// Saves a confirmed result: for the source file if its build's command is known, and else for the
/// GPU. The settings that the user gave are saved too, since the result holds only on top of them.
pub fn save(context: &Context, tuning: &Tuning, settings: &[Candidate]) -> Result<()> {
    let (gpu, bench) = (tuning.base.gpu, tuning.bench.as_ref());
    let source = bench.map(|bench| SourcePath::new(bench.source()));
    let is_for_file = bench.is_some_and(|bench| bench.has_builds_command());
    let (before, path) = (context.profile()?, context.profile_path()?);
    let in_force = before.in_force(gpu, source.as_ref());

    // The settings of the target ID say what the GPU is, and are no part of the result.
    let mut base = tuning.base.selection.clone();
    base.retain(|id, _| !is_in_target_id(id));
    let (measured, macros) = apply(&base, settings);
    let mut edits = Vec::new();
    for (id, value) in measured
        .iter()
        .filter(|(id, value)| in_force.get(*id) != Some(value))
    {
        // The GPU's value would not reach a file that has its own.
        let is_files_own = source.is_some() && before.own(gpu, source.as_ref()).contains_key(id);
        let file = source.clone().filter(|_| is_for_file || is_files_own);
        if let (Some(_), Some(bench), Some(option)) = (&file, bench, catalog().option(id))
            && let Some(obstacle) = per_file_obstacle(option, bench.code_unit())
        {
            bail!("nothing was saved: {}", obstacle.with_rule());
        }
        let (option, value) = (id.clone(), Some(value.clone()));
        edits.push(Edit {
            gpu,
            file,
            option,
            value,
        });
    }
    // A project's profile decides what is built, so a new one must not lose any of the build's targets.
    if let Some(bench) = bench.filter(|_| is_for_file && context.shared.profile.is_some()) {
        let targets = bench.built_targets().iter().map(Target::id).collect_vec();
        Profile::start_with(&path, &targets, tell_waiting)?;
    }
    let profile = Profile::save(&path, &edits, tell_waiting)?;
    let scope = match source.as_ref().filter(|_| is_for_file) {
        Some(file) => format!("{} on {}", profile.place.name(file).path, gpu.name),
        None => gpu.name.clone(),
    };
    tell(format_args!(
        "note: saved for {scope} in {}",
        path.display()
    ));

    for file in [None].into_iter().chain(source.as_ref().map(Some)) {
        let saved = profile.own(gpu, file).keys();
        let unmeasured = saved
            .filter(|id| !measured.contains_key(*id) && !tuning.base.selection.contains_key(*id));
        warn_of_unmeasured(context, &gpu.name, file, &unmeasured.collect_vec());
    }
    if !macros.is_empty() {
        let macros = macros.iter().join(" ");
        tell(format_args!(
            "warning: a profile holds no macros, so put {macros} into your build"
        ));
    }
    Ok(())
}

fn is_in_target_id(id: &OptionId) -> bool {
    catalog().option(id).and_then(target_setting).is_some()
}

fn warn_of_unmeasured(context: &Context, gpu: &str, file: Option<&SourcePath>, ids: &[&OptionId]) {
    if ids.is_empty() {
        return;
    }
    let file = file.map(|file| {
        format!(
            " --file {}",
            context.shared.shell().quote(&file.path().to_string_lossy())
        )
    });
    let (file, ids) = (file.unwrap_or_default(), ids.iter().join(" "));
    let which = match context.shared.profile {
        Some(_) => " with the same --profile",
        None => "",
    };
    tell(format_args!(
        "warning: the profile also has settings that the result was measured without; \
         to remove them, run `gpuflags unset --gpu {gpu}{file} {ids}`{which}"
    ));
}
