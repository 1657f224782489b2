//! `gpuflags` with no subcommand.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use strum::VariantArray;

use super::arguments::Shared;
use super::output::{print, tell, tell_findings};
use super::{Context, Outcome, WrongUsage};
use crate::catalog::{Vendor, catalog};
use crate::compilers;
use crate::profile::{Edit, Profile};
use crate::selection::{Severity, judge};
use crate::settings::Settings;
use crate::tui::{self, Ending, KernelPane, Launch, Mouse, State, Tone};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Explorer options")]
#[group(id = "explorer")]
pub struct Arguments {
    /// Start with this search
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// Leave the mouse to the terminal, so that dragging selects text
    #[arg(long)]
    no_mouse: bool,
    /// Show what the selection does to this kernel
    #[arg(long, value_name = "FILE")]
    kernel: Option<PathBuf>,
    /// More arguments for compiling the kernel
    #[arg(last = true, value_name = "ARGUMENTS", requires = "kernel")]
    extra: Vec<String>,
}

pub fn run(shared: Shared, arguments: Arguments) -> Result<Outcome> {
    ensure!(
        !shared.json,
        WrongUsage("the explorer prints no JSON; use `gpuflags export --json`")
    );
    let (ending, state) = tui::explore(launch(shared, arguments)?)?;
    if let Some(problem) = state.saving.problem() {
        tell(format_args!(
            "warning: your changes were not saved: {problem}"
        ));
    }
    if let Ending::Abort = ending {
        return Ok(Outcome::Aborted);
    }
    let Some((gpu, export)) = state.gpu.zip(state.export()) else {
        return Ok(Outcome::Success);
    };
    if state.is_loading() {
        tell(format_args!(
            "warning: your compiler did not answer in time, so this is for {}",
            state.compiler(gpu.vendor())
        ));
    }
    tell_findings(
        export
            .findings
            .iter()
            .filter(|finding| finding.severity > Severity::Note),
    );
    let text = export.text(state.style);
    text.iter().try_for_each(print)?;
    Ok(Outcome::failure_if(text.is_none()))
}

/// No program is run here, so that the first frame never waits for a probe.
fn launch(
    shared: Shared,
    Arguments {
        query,
        no_mouse,
        kernel,
        extra,
    }: Arguments,
) -> Result<Launch> {
    let settings = Settings::load();
    let (releases, programs): (Vec<_>, Vec<_>) = shared
        .compilers
        .iter()
        .cloned()
        .partition(|name| catalog().release(name).is_some());
    for name in programs
        .iter()
        .filter(|name| !settings.as_ref().is_ok_and(|s| s.added.contains_key(*name)))
    {
        compilers::locate(name)?;
    }
    let releases = releases.iter().filter_map(|name| catalog().release(name));
    let mut context = Context::with_compilers(shared, releases.collect());
    // Only a GPU that the catalog lacks has to wait for the compiler that knows it.
    if context.named_targets().is_err() {
        context = Context::new(context.shared)?;
    }
    let (targets, profile) = (context.named_targets()?, context.profile());

    let mut state = State::new(
        profile
            .as_ref()
            .map_or_else(|_| Profile::default(), Profile::clone),
    );
    if let Some(error) = profile.as_ref().err().or(settings.as_ref().err()) {
        state.say(Tone::Bad, format!("{error:#}"));
    }
    if let Some(problem) = state.profile.problems.first() {
        state.say(Tone::Bad, problem.message.clone());
    }
    let settings = settings.unwrap_or_default();
    state.loading.extend(Vendor::VARIANTS);
    context
        .compilers
        .iter()
        .for_each(|compiler| state.use_compiler(compiler));

    let named = targets.first().map(|target| target.gpu);
    state.gpu = named.or_else(|| context.explorer_gpu(&state.profile));
    if let Some((gpu, product)) = state.gpu.zip(settings.product) {
        state.note_product(gpu, &product);
    }
    for (target, typed) in targets.iter().cartesian_product(&context.shared.gpus) {
        for name in typed.split([',', ';', ':']) {
            state.note_product(target.gpu, name);
        }
    }
    state.companions = targets.iter().map(|target| target.gpu).collect();
    state.formats = settings.formats;
    state.formats.extend(
        Vendor::VARIANTS
            .iter()
            .copied()
            .cartesian_product(context.shared.format),
    );
    state.style = context.shared.style();
    state.query = query.unwrap_or_default().into();
    if let Some(path) = kernel {
        path.metadata()
            .with_context(|| format!("cannot read {}", path.display()))?;
        state.kernel = Some(KernelPane::new(path, extra));
    }

    let mut changes = Vec::new();
    for target in targets {
        let findings = judge(
            &target.selection,
            Some(target.gpu),
            state.compiler(target.gpu.vendor()),
        )
        .findings;
        ensure!(
            !findings.iter().any(|finding| finding.is_error()),
            "{}",
            findings.iter().format("; ")
        );
        changes.extend(target.selection.into_iter().map(|(option, value)| Edit {
            gpu: target.gpu,
            option,
            value: Some(value),
        }));
    }
    Ok(Launch {
        state,
        profile: context.profile_path().ok(),
        compilers: programs,
        changes,
        mouse: if no_mouse {
            Mouse::LeftToTerminal
        } else {
            Mouse::Captured
        },
    })
}
