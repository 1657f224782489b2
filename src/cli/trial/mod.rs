//! `gpuflags try`

mod text;
mod upgrade;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::build::{BuildArguments, SOURCE_HELP};
use super::changes::{KernelJson, kernels_json};
use super::context::SavedValues;
use super::output::{print_json, tell, tell_findings};
use super::patch::{PatchArguments, PatchJson, print_patch};
use super::shared::Shared;
use super::{Context, Outcome};
use crate::compilers::run::Cancel;
use crate::diagnostic::Finding;
use crate::figures::{KernelChanges, Mix, OtherKernel, STATIC_FIGURES, Trial};
use crate::patch::Patch;
use crate::selection::{Selection, Target};
use crate::workbench::Workbench;
use upgrade::{Upgrade, UpgradeJson};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = SOURCE_HELP)]
    kernel: PathBuf,
    #[command(flatten)]
    build: BuildArguments,
    /// Also show how the assembly differs; with --name, only that of those kernels. With two compilers, how theirs differs too
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    patch: PatchArguments,
}

/// The trial for one GPU and compiler.
pub struct Column {
    bench: Workbench,
    trial: Trial,
    rows: Vec<KernelChanges>,
    others: Vec<OtherKernel>,
    /// Nothing is set beyond the target.
    is_idle: bool,
}

#[derive(Serialize)]
struct TrialJson<'a> {
    gpu: &'a str,
    compiler: &'a str,
    identical: bool,
    kernels: Vec<KernelJson<'a>>,
    arguments: Sides<&'a [String]>,
    command: Option<String>,
    #[serde(flatten)]
    patch: PatchJson<'a>,
    findings: &'a [Finding],
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction_mix: Option<Sides<Mix>>,
}

#[derive(Serialize)]
struct Sides<T> {
    baseline: T,
    selected: T,
}

#[derive(Serialize)]
struct SeveralJson<'a> {
    trials: Vec<TrialJson<'a>>,
    upgrades: Vec<UpgradeJson<'a>>,
}

pub fn run(
    context: &Context,
    Arguments {
        kernel,
        build,
        diff,
        patch: patch_file,
    }: Arguments,
) -> Result<Outcome> {
    patch_file.ensure_replaceable()?;
    let benches = build.workbenches(context, &build.open(&kernel)?, SavedValues::Always)?;
    let (named, is_alone) = (context.named_targets()?, benches.len() == 1);
    let column = |bench: Workbench| {
        let before = values_before(&bench, &named, &build.settings);
        let label = format!("for {} with {}", bench.target.id(), bench.compiler());
        let column = Column::compile(bench, &before);
        if is_alone {
            column
        } else {
            column.context(label)
        }
    };
    let columns: Vec<_> = benches.into_par_iter().map(column).collect::<Result<_>>()?;

    let findings = columns
        .iter()
        .flat_map(|column| &column.trial.selected.findings);
    tell_findings(findings.clone().unique());
    if is_alone && columns[0].is_idle {
        tell("note: no option is set, so both compiles are the same");
    }
    let upgrades = Upgrade::all(&columns);
    let placed = columns.iter().map(|column| &column.trial.selected.patch);
    let patch = Patch::new(placed.flat_map(|one| one.attributes.clone()).collect())?;
    match (&columns[..], context.shared.json) {
        ([only], true) => print_json(&only.json(diff, &context.shared)?)?,
        (_, true) => print_json(&SeveralJson {
            trials: columns
                .iter()
                .map(|column| column.json(diff, &context.shared))
                .try_collect()?,
            upgrades: upgrades.iter().map(|one| one.json(diff)).collect(),
        })?,
        (_, false) => {
            text::print_figures(&columns, &upgrades)?;
            text::print_other_kernels(&columns)?;
            print_patch(&patch)?;
            if diff {
                text::print_diffs(&columns, &upgrades)?;
            }
        }
    }
    patch_file.write(&patch)?;
    let of_attributes = patch
        .attributes
        .iter()
        .filter_map(|one| one.attribute.condition());
    let rows = columns.iter().flat_map(|column| &column.rows);
    for condition in of_attributes
        .chain(rows.filter_map(KernelChanges::condition))
        .unique()
    {
        tell(format_args!("note: this is safe {condition}"));
    }
    tell(STATIC_FIGURES);
    Ok(Outcome::failure_if(findings.clone().any(Finding::is_error)))
}

/// A setting such as xnack=false is on trial; the same in a target ID says what the GPU is.
fn values_before(bench: &Workbench, named: &[Target], settings: &[String]) -> Selection {
    if settings.is_empty() {
        return bench.target_settings();
    }
    let target = &bench.target;
    let namesakes = named.iter().filter(|own| own.gpu == target.gpu);
    let own = namesakes.find_or_first(|own| own.id() == target.id());
    own.map(|own| own.selection.clone()).unwrap_or_default()
}

impl Column {
    fn compile(bench: Workbench, before: &Selection) -> Result<Self> {
        let whole_file = bench.compare(before, &Cancel::default())?;
        let trial = whole_file.narrowed(bench.kernels());
        let others = whole_file.other_rows(bench.kernels()).into_iter();
        Ok(Self {
            is_idle: bench.is_idle(before),
            bench,
            rows: trial.rows(),
            others: others.map(OtherKernel::from).collect(),
            trial,
        })
    }

    /// What tells it from the others of `all`.
    fn label(&self, all: &[Column]) -> String {
        let benches = || all.iter().map(|column| &column.bench);
        let mut parts = Vec::new();
        if !benches().map(|bench| bench.target.id()).all_equal() {
            parts.push(self.bench.target.id().to_string());
        }
        if !benches().map(Workbench::compiler).all_equal() {
            let name = self.bench.compiler().name();
            let ending = name.rsplit(['/', '\\']).next().unwrap_or_default();
            let names = benches().map(|bench| bench.compiler().name());
            let is_clear = names.filter(|other| other.ends_with(ending)).all_equal();
            parts.push(if is_clear { ending } else { name }.to_owned());
        }
        let same_target = benches().filter(|bench| bench.target.id() == self.bench.target.id());
        if !same_target.map(Workbench::object).all_equal() {
            parts.extend(self.bench.object());
        }
        parts.join(" ")
    }

    /// Of its kernel, if it has just one.
    fn mixes(&self) -> Option<Sides<Mix>> {
        let only = self.rows.iter().exactly_one().ok()?;
        Some(Sides {
            baseline: self.trial.baseline.mix_of(&only.name),
            selected: self.trial.selected.mix_of(&only.name),
        })
    }

    fn json(&self, with_diff: bool, shared: &Shared) -> Result<TrialJson<'_>> {
        let Self {
            bench, trial, rows, ..
        } = self;
        Ok(TrialJson {
            gpu: &bench.target.gpu.name,
            compiler: bench.compiler().name(),
            identical: trial.is_identical(),
            kernels: kernels_json(bench.target.gpu.vendor(), rows),
            arguments: Sides {
                baseline: &trial.baseline.arguments,
                selected: &trial.selected.arguments,
            },
            command: bench
                .export()?
                .in_shell(shared.shell())
                .text(shared.style()),
            patch: PatchJson::new(&trial.selected.patch, &self.others)?,
            findings: &trial.selected.findings,
            diff: with_diff.then(|| trial.diff()),
            instruction_mix: self.mixes(),
        })
    }
}
