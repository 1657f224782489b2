//! `gpuflags kernels`: the kernels of a source file or a built binary, worst first.

mod json;
mod table;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;

use super::output::{print_json, tell, tell_findings};
use super::trial::BuildArguments;
use super::{Context, Outcome, WrongUsage};
use crate::compilers::run::Cancel;
use crate::fault::Fault;
use crate::figures::baseline::{Baseline, Comparison};
use crate::figures::{Figure, Kernel, Mix, STATIC_FIGURES, sort_worst_first};
use crate::measure::{Runner, language_of};
use crate::selection::Finding;
use crate::{binary_file, files};

/// The JSON of a library with a hundred thousand kernels fits several times over.
const LARGEST_BASELINE: u64 = 512 << 20;

#[derive(clap::Args)]
#[command(mut_args(allow_binaries))]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArguments,
    /// Only the kernels whose demangled name or symbol contains this
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Put the kernels with the worst of this figure first
    #[arg(long, value_name = "FIGURE", ignore_case = true)]
    by: Option<Figure>,
    /// Fail if a kernel is worse than in this output of `kernels --json`
    #[arg(long, value_name = "FILE.json")]
    baseline: Option<PathBuf>,
    /// On a terminal, list every kernel and not only the worst
    #[arg(long)]
    all: bool,
}

/// The help for the file, which is shared with `try`, speaks only of source.
fn allow_binaries(argument: clap::Arg) -> clap::Arg {
    let help = "Source, as `try` takes it, or a built object, library, program or device binary";
    match argument.get_id().as_str() {
        "kernel" => argument.value_name("FILE").help(help),
        _ => argument,
    }
}

#[derive(Default)]
struct Report {
    /// Every target that the file has code for, whatever `--gpu` says.
    targets: Vec<String>,
    kernels: Vec<Kernel>,
    /// Of each target's kernel, where the file is source and one kernel is asked for.
    mixes: Vec<(String, Mix)>,
    findings: Vec<Finding>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let Arguments {
        build,
        name,
        by,
        baseline,
        all,
    } = arguments;
    let is_wanted = |kernel: &Kernel| name.as_ref().is_none_or(|name| kernel.matches(name));
    let baseline = baseline
        .map(|path| read_baseline(&path, is_wanted))
        .transpose()?;
    let path = build.kernel.clone();
    let mut report = if binary_file::is_binary(&path)? {
        ensure!(
            !build.has_compile_arguments(),
            WrongUsage(
                "a built binary is not compiled again, so it takes no settings or arguments"
            )
        );
        of_binary(context, &path)?
    } else {
        language_of(&path).with_context(|| format!("{} is no built binary", path.display()))?;
        of_source(context, build, is_wanted)?
    };
    report.narrow(is_wanted, name.as_deref())?;
    report.sort(by)?;

    let comparison = baseline.map(|baseline| baseline.compare(&report.kernels));
    report
        .findings
        .extend(comparison.iter().flat_map(Comparison::findings));
    if context.shared.json {
        print_json(&json::Output::new(&report, comparison.as_ref()))?;
    } else if let Some(comparison) = &comparison {
        text::print_comparison(comparison)?;
    } else if !report.kernels.is_empty() {
        text::print_report(&report, by, all)?;
        tell(STATIC_FIGURES);
    }
    tell_findings(&report.findings);
    Ok(Outcome::failure_if(
        report.findings.iter().any(Finding::is_error),
    ))
}

fn read_baseline(path: &Path, is_wanted: impl Fn(&Kernel) -> bool) -> Result<Baseline> {
    let text = files::read_text(path, LARGEST_BASELINE)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let mut baseline: Baseline = serde_json::from_str(&text).with_context(|| {
        format!(
            "{} is not the output of `gpuflags kernels --json`",
            path.display()
        )
    })?;
    baseline.retain(is_wanted);
    Ok(baseline)
}

/// With `--gpu`, only the kernels that those GPUs can load.
fn of_binary(context: &Context, path: &Path) -> Result<Report> {
    let mut binary = binary_file::read(path)?;
    let devices = context.named_targets()?;
    let loadings = devices
        .iter()
        .map(|device| binary.loading(device))
        .collect_vec();
    let is_compiled_at_run_time = !loadings.is_empty() && loadings.iter().all(|l| l.runs());
    if binary.kernels.is_empty() && !is_compiled_at_run_time {
        let Fault { message, fix } = binary.why_empty();
        bail!(Fault::new(format!("{} {message}", path.display())).maybe_fix(fix));
    }
    let loaded = loadings
        .iter()
        .flat_map(|l| &l.targets)
        .map(|id| id.to_string())
        .collect_vec();
    let mut findings = loadings
        .into_iter()
        .flat_map(|loading| loading.findings)
        .collect_vec();
    if devices.is_empty() {
        let unread = binary.unread.iter();
        findings
            .extend(unread.map(|kind| Finding::note(format!("the {kind} in it has no figures"))));
    } else {
        binary
            .kernels
            .retain(|kernel| loaded.contains(&kernel.target));
    }
    Ok(Report {
        targets: binary.targets,
        kernels: binary.kernels,
        findings,
        ..Report::default()
    })
}

fn of_source(
    context: &Context,
    arguments: BuildArguments,
    is_wanted: impl Fn(&Kernel) -> bool,
) -> Result<Report> {
    let mut report = Report::default();
    for (build, target) in arguments.resolve_each(context)? {
        let compiled = Runner::new(&build, &Cancel::default())?.compile(&target.selection)?;
        let id = target.id();
        if let Ok(only) = compiled
            .kernels
            .iter()
            .filter(|k| is_wanted(k))
            .exactly_one()
        {
            report.mixes.push((id.clone(), compiled.mix_of(&only.name)));
        }
        report
            .kernels
            .extend(compiled.kernels.into_iter().map(|kernel| Kernel {
                target: id.clone(),
                ..kernel
            }));
        report.findings.extend(compiled.findings);
        report.targets.push(id);
    }
    report.findings = report.findings.into_iter().unique().collect();
    Ok(report)
}

impl Report {
    fn narrow(&mut self, is_wanted: impl Fn(&Kernel) -> bool, name: Option<&str>) -> Result<()> {
        let had_any = !self.kernels.is_empty();
        self.kernels.retain(is_wanted);
        if let Some(name) = name.filter(|_| had_any && self.kernels.is_empty()) {
            let message = format!("no kernel's name contains `{name}`");
            bail!(Fault::new(message).fix("leave out --name to see them all"));
        }
        Ok(())
    }

    fn sort(&mut self, by: Option<Figure>) -> Result<()> {
        let is_foreign = |figure: Figure| {
            let mut vendors = self.kernels.iter().map(Kernel::vendor);
            !self.kernels.is_empty() && !vendors.contains(&Some(figure.vendor()))
        };
        ensure!(
            !by.is_some_and(is_foreign),
            WrongUsage("--by names a figure of the other vendor")
        );
        sort_worst_first(&mut self.kernels, by);
        Ok(())
    }

    fn mix_of(&self, kernel: &Kernel) -> Option<Mix> {
        let found = self
            .mixes
            .iter()
            .find(|(target, _)| *target == kernel.target);
        found.map(|(_, mix)| *mix)
    }
}
