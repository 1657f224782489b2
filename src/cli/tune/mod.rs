//! `gpuflags tune`

mod benchmark;
mod figures;
mod report;
mod save;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::build::{BuildArguments, ONE_GPU, SOURCE_HELP};
use super::candidates::{
    CandidateArguments, announce_base, ensure_own_figure, progress_bar, warn_of_unmatched,
};
use super::output::{tell, tell_findings};
use super::patch::PatchArguments;
use super::{Context, Outcome, WrongUsage};
use crate::compilers::run::Cancel;
use crate::figures::{Figure, STATIC_FIGURES};
use crate::workbench::{
    BlockLimit, Candidate, Candidates, Controls, Tuned, Tuning, USUAL_COMPILES, Workbench,
};
use benchmark::{BenchmarkArguments, USUAL_RUNS};
use report::Measure;
use save::save;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = SOURCE_HELP, required_unless_present = "run")]
    kernel: Option<PathBuf>,
    #[command(flatten)]
    build: BuildArguments,
    /// Improve this figure, at no cost to any kernel [default: scratch traffic, then waves]
    #[arg(
        long,
        value_name = "FIGURE",
        ignore_case = true,
        conflicts_with = "run"
    )]
    by: Option<Figure>,
    #[command(flatten)]
    benchmark: BenchmarkArguments,
    /// Stop after this many compiles, or runs of --run; repeats count [default: 400 compiles, 100 runs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    budget: Option<u32>,
    /// Save the result as `set` does: for this source file if its build's command is known, and otherwise for the GPU
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    patch: PatchArguments,
    #[command(flatten)]
    candidates: CandidateArguments,
}

pub fn run(context: &Context, mut arguments: Arguments) -> Result<Outcome> {
    arguments.take_setting_from_kernel();
    arguments.patch.ensure_replaceable()?;
    let mut shared = context.shared.clone();
    shared.creates_profile = arguments.save;
    let context = &Context::with_compilers(shared, context.compilers.clone());
    let tuning = arguments.tuning(context)?;
    ensure_own_figure(arguments.by, tuning.base.gpu.vendor())?;
    tuning.export(&[], tuning.format)?;
    announce_base(&tuning.base.selection);
    let wanted = arguments.candidates.resolve();
    if arguments.benchmark.is_given() {
        ensure!(
            !tuning.bench.as_ref().is_some_and(Workbench::has_attributes),
            WrongUsage(
                "--run builds your own source, so apply the attribute's patch to that first"
            )
        );
        warn_of_unmatched(&wanted.unmatched(&tuning.candidates(&wanted), tuning.compiler)?);
    }

    let bar = progress_bar("{bar:20} {pos}/{len}  {wide_msg}")?;
    let cancel = Cancel::on_interrupt();
    let controls = Controls {
        budget: arguments.budget(),
        cancel: &cancel,
        progress: &|progress| {
            bar.set_length(progress.budget as u64);
            bar.set_position(progress.evaluations as u64);
            bar.set_message(report::best_so_far(&progress));
        },
    };
    let tuned = arguments.tune(&tuning, &wanted, controls);
    drop(bar);
    if cancel.is_cancelled() && tuned.is_err() {
        return Ok(Outcome::Aborted);
    }
    let tuned = tuned?;
    print_result(context, &tuning, &tuned)?;
    arguments.patch.write(&tuned.outcome.patch())?;
    if wanted.block_limit == BlockLimit::IfRisky && could_gain_from_block(&tuning, &tuned) {
        tell(
            "note: smaller blocks would allow more registers; if your launches use them, say so, as in --block 256",
        );
    }
    let is_finished = !cancel.is_cancelled() && tuned.baseline_failure.is_none();
    if arguments.save && is_finished && tuned.is_confirmed && !tuned.settings.is_empty() {
        if !tuned.settings.iter().all(Candidate::is_attribute) {
            save(context, &tuning, &tuned.settings)?;
        }
        if !tuned.outcome.patch().files.is_empty() {
            tell("warning: a profile holds no attributes, so apply the patch to your source");
        }
    } else if arguments.save && is_finished && tuned.settings.is_empty() {
        tell("note: nothing was saved, because nothing was found");
    } else if arguments.save {
        tell("note: nothing was saved, because there is no confirmed result of a finished search");
    }
    if let Some(reason) = tuned.baseline_failure {
        bail!("the search ended early, because in a later run of the baseline {reason}");
    }
    Ok(if cancel.is_cancelled() {
        Outcome::Aborted
    } else {
        Outcome::Success
    })
}

impl Arguments {
    /// `--run` needs no kernel, so the word in the kernel's place may be the first setting.
    fn take_setting_from_kernel(&mut self) {
        let is_setting = |path: &mut PathBuf| {
            self.benchmark.is_given() && path.to_string_lossy().contains('=') && !path.exists()
        };
        if let Some(setting) = self.kernel.take_if(is_setting) {
            let setting = setting.to_string_lossy().into_owned();
            self.build.settings.insert(0, setting);
        }
    }

    fn budget(&self) -> usize {
        match (self.budget, self.benchmark.is_given()) {
            (Some(budget), _) => budget as usize,
            (None, true) => USUAL_RUNS,
            (None, false) => USUAL_COMPILES,
        }
    }

    fn tuning(&self, context: &Context) -> Result<Tuning> {
        let format = context.shared.format;
        if let Some(path) = &self.kernel {
            return Tuning::of_kernel(self.build.workbench(context, path)?, format);
        }
        ensure!(
            self.build.options().is_bare() && self.build.name.is_none(),
            WrongUsage("--db, --name and arguments after -- need a kernel")
        );
        let (targets, compiler) = context.selected(&self.build.settings)?;
        let base = targets.into_iter().exactly_one().map_err(|_| ONE_GPU)?;
        Ok(Tuning::without_kernel(base, compiler, format))
    }

    fn tune(
        &self,
        tuning: &Tuning,
        wanted: &Candidates,
        controls: Controls,
    ) -> Result<Tuned<Measure>> {
        match &tuning.bench {
            Some(bench) if !self.benchmark.is_given() => Ok(bench
                .tune(wanted, self.by, controls)?
                .map(|outcome| Measure::Figure(outcome.into()))),
            _ => {
                let tuned = self
                    .benchmark
                    .tune(tuning, self.build.timeout(), wanted, controls)?;
                Ok(tuned.map(Measure::Benchmark))
            }
        }
    }
}

fn print_result(context: &Context, tuning: &Tuning, tuned: &Tuned<Measure>) -> Result<()> {
    let export = |format| -> Result<_> {
        let export = tuning.export_for_build(&tuned.settings, format)?;
        Ok(export.in_shell(context.shared.shell()).without_errors()?)
    };
    // A kernel is tuned in its build's own format, which may carry what `--format` cannot.
    let export = match (export(tuning.format), &tuning.bench) {
        (Err(refusal), Some(bench)) => {
            let format = tuning.format;
            tell(format_args!(
                "warning: the line is not in the {format} format: {refusal}"
            ));
            export(bench.format()?)?
        }
        (export, _) => export?,
    };
    if let Measure::Figure(outcome) = &tuned.outcome {
        tell_findings(&outcome.baseline.findings);
        warn_of_unmatched(&outcome.unmatched);
    }
    match context.shared.json {
        true => report::print_as_json(tuning, tuned, &export, &context.shared)?,
        false => report::print_as_text(tuning, tuned, &export, context.shared.style())?,
    }
    if matches!(tuned.outcome, Measure::Figure(_)) {
        tell(STATIC_FIGURES);
    }
    Ok(())
}

fn could_gain_from_block(tuning: &Tuning, tuned: &Tuned<Measure>) -> bool {
    let (Measure::Figure(outcome), Some(bench)) = (&tuned.outcome, &tuning.bench) else {
        return false;
    };
    let still_spills = outcome.by == Figure::VgprSpills && outcome.after > 0;
    still_spills && bench.would_gain_from_block_limit(&outcome.baseline)
}
