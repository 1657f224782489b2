//! `gpuflags` with no subcommand.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use strum::VariantArray;

use super::build::timeout_seconds;
use super::default_gpus::GpuSource;
use super::output::{print, tell, tell_findings};
use super::shared::Shared;
use super::{Context, Outcome, WrongUsage};
use crate::catalog::{TargetId, Vendor, catalog};
use crate::compilers;
use crate::diagnostic::Severity;
use crate::platform::local_gpu;
use crate::selection::{Target, judge};
use crate::store::preferences::Preferences;
use crate::store::profile::Edit;
use crate::store::profile_files::ProfileFile;
use crate::tui::{self, Ending, Kernels, Launch, Mouse, State, Tone};
use crate::workbench::{BuildOptions, Input, USUAL_TIMEOUT};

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
    #[command(flatten)]
    kernel: KernelArguments,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("kernels").multiple(true))]
struct KernelArguments {
    /// List the kernels of these source files, built binaries, folders or wheels, and show what your
    /// settings do to them
    #[arg(long, value_name = "PATH", group = "kernels", num_args = 1..)]
    kernel: Vec<PathBuf>,
    /// Compile as this compile_commands.json does; the folder that holds it works too
    #[arg(long, value_name = "PATH", group = "kernels")]
    db: Option<PathBuf>,
    /// Only the kernels whose demangled name or symbol contains this
    #[arg(long, value_name = "TEXT", requires = "kernels")]
    name: Option<String>,
    /// Stop a compile that takes longer than this
    #[arg(long, value_name = "SECONDS", requires = "kernels")]
    #[arg(value_parser = timeout_seconds())]
    timeout: Option<u64>,
    /// More arguments for compiling the kernel
    #[arg(last = true, value_name = "ARGUMENTS", requires = "kernels")]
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
    if let Ok((diff, how)) = state.diff() {
        let diff = diff.lines().join("\n");
        tell(format_args!(
            "note: the figures need this, for {how}:\n{diff}"
        ));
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
    if let Some(reason) = state.gpus_left_out() {
        tell(format_args!("warning: {reason}"));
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
fn launch(shared: Shared, arguments: Arguments) -> Result<Launch> {
    let (context, programs) = context_without_probing(shared)?;
    let targets = context.named_targets()?;
    let mut state = stored_state(&context, &targets);
    apply_shared_options(&mut state, &context, &targets);
    state.query = arguments.query.unwrap_or_default().into();
    (state.kernels, state.built_targets) = arguments.kernel.open()?;
    // The build's own GPUs beat those that are only remembered.
    if targets.is_empty() {
        state.use_gpus(state.built_targets.iter().map(|one| one.gpu).collect());
    }
    Ok(Launch {
        changes: target_id_settings(targets, &state)?,
        state,
        compilers: programs,
        mouse: match arguments.no_mouse {
            true => Mouse::LeftToTerminal,
            false => Mouse::Captured,
        },
    })
}

/// The context has the releases that `--compiler` names. The programs that it names are only
/// checked to exist, and returned for the explorer to probe.
fn context_without_probing(shared: Shared) -> Result<(Context, Vec<String>)> {
    let added = Preferences::load().unwrap_or_default().added;
    let (mut releases, mut programs) = (Vec::new(), Vec::new());
    for name in &shared.compilers {
        match catalog().release(name) {
            Some(release) => releases.push(release),
            None if added.contains_key(name) => programs.push(name.clone()),
            None => programs.push(compilers::locate(name).map(|_| name.clone())?),
        }
    }
    let mut context = Context::with_compilers(shared, releases);
    // Only a GPU that the catalog lacks has to wait for the compiler that knows it.
    if context.named_targets().is_err() {
        context = Context::new(context.shared)?;
    }
    Ok((context, programs))
}

/// From the profile and the preferences. If one cannot be read, the explorer says so and starts anyway.
fn stored_state(context: &Context, targets: &[Target]) -> State {
    let (profile, preferences) = (context.profile(), Preferences::load());
    let error = profile.as_ref().err().or(preferences.as_ref().err());
    let error = error.map(|error| format!("{error:#}"));
    let (mut state, preferences) = (
        State::new(profile.unwrap_or_default()),
        preferences.unwrap_or_default(),
    );
    state.profile_file = context.profile_path().ok().map(ProfileFile::at);
    if targets.is_empty() {
        choose_default_gpus(&mut state, context, &preferences);
    }
    state.use_gpus(targets.iter().map(|target| target.gpu).collect());
    if let Some(gpu) = state.gpu
        && let Some(note) = local_gpu::override_note(gpu)
        && local_gpu::detect() == Some(gpu)
    {
        state.say(Tone::Warning, note);
    }
    let problem = state.profile.problems.first().map(|p| p.message.clone());
    if let Some(text) = problem.or(error) {
        state.say(Tone::Bad, text);
    }
    state.remembered_formats = preferences.formats;
    state
}

fn choose_default_gpus(state: &mut State, context: &Context, preferences: &Preferences) {
    let Some((gpus, source)) = context.default_gpus(&state.profile).for_explorer() else {
        return;
    };
    state.use_gpus(gpus);
    let mut chosen = Vec::new();
    let last = preferences
        .gpu
        .clone()
        .map(|name| (name, preferences.product.clone()));
    for (name, product) in preferences.gpus.iter().chain(&last) {
        if let Some(gpu) = catalog().gpu(name) {
            state.note_product(gpu, product.as_deref().unwrap_or_default());
            chosen.push(gpu);
        }
    }
    if source == GpuSource::LastPicked {
        state.use_gpus(chosen);
    }
}

fn apply_shared_options(state: &mut State, context: &Context, targets: &[Target]) {
    let shared = &context.shared;
    state.loading.extend(Vendor::VARIANTS);
    for compiler in &context.compilers {
        state.use_compiler(compiler);
        state.chosen_compilers.insert(compiler.vendor());
    }
    let names = shared
        .gpus
        .iter()
        .flat_map(|list| list.split([',', ';']).map(TargetId::processor_in));
    for (name, target) in names.cartesian_product(targets) {
        state.note_product(target.gpu, name);
    }
    for &vendor in Vendor::VARIANTS {
        state
            .formats
            .extend(shared.format.map(|format| (vendor, format)));
    }
    state.syntax = shared.syntax;
    state.usual_shell = crate::platform::os::users_shell();
    state.style = shared.style();
}

/// Such as the `xnack+` of `--gpu gfx90a:xnack+`, which becomes a value like any other.
fn target_id_settings(targets: Vec<Target>, state: &State) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for Target { gpu, selection } in targets {
        let findings = judge(&selection, Some(gpu), state.compiler(gpu.vendor())).findings;
        let has_error = findings.iter().any(|finding| finding.is_error());
        ensure!(!has_error, "{}", findings.iter().format("; "));
        edits.extend(selection.into_iter().map(|(option, value)| Edit {
            gpu,
            file: None,
            option,
            value: Some(value),
        }));
    }
    Ok(edits)
}

impl KernelArguments {
    /// Also returns the targets that the build names. A binary is read only once the
    /// explorer is on screen.
    fn open(self) -> Result<(Kernels, Vec<Target>)> {
        if let Some(path) = &self.db {
            path.metadata()
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        let options = BuildOptions {
            database: self.db,
            extra: self.extra,
            timeout: self.timeout.map_or(USUAL_TIMEOUT, Duration::from_secs),
        };
        let input = match self.kernel.is_empty() {
            true if options.database.is_none() => None,
            // The explorer says what is wrong with a database when it lists its files.
            true => Input::of_paths(&[], &options).ok(),
            false => Some(Input::of_paths(&self.kernel, &options)?),
        };
        let built = input
            .as_ref()
            .and_then(|input| input.built_targets(&options).ok());
        let kernels = Kernels::new(input.as_ref(), options, self.name);
        Ok((kernels, built.unwrap_or_default()))
    }
}
