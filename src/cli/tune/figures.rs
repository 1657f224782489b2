//! What `tune` prints of the compiler's figures: its answer, what limits the kernel, and the trades.

use anyhow::Result;
use itertools::{Itertools, chain};
use serde::Serialize;

use crate::catalog::Gpu;
use crate::cli::candidates::CandidateJson;
use crate::cli::changes::{KernelJson, kernels_json};
use crate::cli::output::{print, print_table};
use crate::cli::patch::{PatchJson, print_others};
use crate::cli::shared::Shared;
use crate::describe::{bindings, what_limits};
use crate::figures::{CONCERNS, Change, Figure, KernelChanges, short_names, sort_worst_first};
use crate::text::counted;
use crate::workbench::{FigureOutcome, Proposal, Tuning};

const MOST_LIMITS: usize = 4;

#[derive(Serialize)]
pub struct FiguresJson<'a> {
    baseline: u64,
    best: u64,
    by: Figure,
    #[serde(flatten)]
    answer: ProposalJson<'a>,
    limits: Vec<String>,
    alternatives: Vec<AlternativeJson<'a>>,
}

#[derive(Serialize)]
struct ProposalJson<'a> {
    kernels: Vec<KernelJson<'a>>,
    #[serde(flatten)]
    patch: PatchJson<'a>,
    conditions: Vec<String>,
}

#[derive(Serialize)]
struct AlternativeJson<'a> {
    settings: Vec<CandidateJson<'a>>,
    command: Option<String>,
    #[serde(flatten)]
    proposal: ProposalJson<'a>,
}

impl<'a> FiguresJson<'a> {
    pub fn new(outcome: &'a FigureOutcome, tuning: &Tuning, shared: &Shared) -> Result<Self> {
        let gpu = tuning.base.gpu;
        let json = |proposal: &'a Proposal| {
            anyhow::Ok(ProposalJson {
                kernels: kernels_json(gpu.vendor(), &proposal.kernels),
                patch: PatchJson::new(&proposal.patch, &proposal.others)?,
                conditions: proposal.conditions(),
            })
        };
        let alternative = |proposal: &'a Proposal| {
            let export = tuning.export_for_build(&proposal.settings, tuning.format);
            anyhow::Ok(AlternativeJson {
                settings: proposal.settings.iter().map(CandidateJson::new).collect(),
                command: export
                    .ok()
                    .and_then(|export| export.in_shell(shared.shell()).text(shared.style())),
                proposal: json(proposal)?,
            })
        };
        Ok(Self {
            baseline: outcome.before,
            best: outcome.after,
            by: outcome.by,
            answer: json(&outcome.answer)?,
            limits: limits(outcome, gpu),
            alternatives: outcome.alternatives.iter().map(alternative).try_collect()?,
        })
    }
}

/// A sentence for each kernel as it was, the worst first.
fn limits(outcome: &FigureOutcome, gpu: &Gpu) -> Vec<String> {
    let mut kernels = outcome.baseline.kernels.iter().collect_vec();
    sort_worst_first(&mut kernels, None);
    let named = kernels.iter().zip(short_names(kernels.iter().copied()));
    let sentences = named.map(|(kernel, name)| format!("{name} {}.", what_limits(kernel, gpu)));
    sentences.collect()
}

pub fn print_answer(
    outcome: &FigureOutcome,
    evaluations: usize,
    untried: usize,
    gpu: &Gpu,
) -> Result<()> {
    let FigureOutcome {
        by, before, after, ..
    } = outcome;
    let (answer, compiles) = (&outcome.answer, counted(evaluations, "compile"));
    if answer.settings.is_empty() {
        let cost = match outcome.alternatives.is_empty() {
            true => "",
            false => " without a cost",
        };
        let rest = match untried {
            0 => String::new(),
            _ => format!(", with {} untried", counted(untried, "setting")),
        };
        print(format_args!(
            "Nothing to gain{cost}, after {compiles}{rest}."
        ))?;
        let limits = limits(outcome, gpu);
        return limits.iter().take(MOST_LIMITS).try_for_each(print);
    }
    let scope = match answer.kernels.len() {
        1 => String::new(),
        count => format!(", summed over {count} kernels"),
    };
    print(format_args!(
        "{by} {before} → {after}{scope}, after {compiles}."
    ))?;
    print_table(&figure_rows(&answer.kernels, Some(*by), "  "))?;
    if !answer.others.is_empty() {
        print("\nOther kernels:")?;
        print_others(&answer.others, "  ")?;
    }
    Ok(())
}

pub fn print_alternatives(outcome: &FigureOutcome) -> Result<()> {
    if !outcome.alternatives.is_empty() {
        print(
            "\nTrade-offs, which only a benchmark can decide. `gpuflags try` takes each as it stands.",
        )?;
    }
    for (one, number) in outcome.alternatives.iter().zip(1..) {
        print(format_args!(
            "\n{number}. {}",
            one.settings.iter().join(" ")
        ))?;
        print_table(&figure_rows(&one.kernels, None, "   "))?;
        print_others(&one.others, "   ")?;
        for remark in chain(one.conditions(), bindings(&one.patch)) {
            print(format_args!("   {remark}"))?;
        }
    }
    Ok(())
}

/// A row for each way that a figure moved. With several kernels it shows the largest move, because a
/// sum of registers or of occupancies is no figure that any kernel has.
fn figure_rows(kernels: &[KernelChanges], shown: Option<Figure>, indent: &str) -> Vec<Vec<String>> {
    let is_cost = |change: Change| {
        kernels
            .iter()
            .any(|one| one.balance.costs.contains(&change))
    };
    let row = |figure, has_gained: bool| {
        let changes = kernels.iter().filter_map(|kernel| kernel.of(figure));
        let moves = changes.filter(|one| one.has_moved() && (one.gain() > Some(0)) == has_gained);
        let moves = moves.collect_vec();
        let largest = *moves.iter().max_by_key(|one| one.gain().map(i128::abs))?;
        let verdict = match largest {
            _ if largest.is_improvement() => "better",
            _ if is_cost(largest) => "worse",
            _ => "",
        };
        let scope = match (kernels.len(), moves.len()) {
            (1, _) => String::new(),
            (_, 1) => " in 1 kernel".into(),
            (_, count) => format!(" in {count} kernels, by at most this much"),
        };
        let verdict = format!("{verdict}{scope}").trim().to_owned();
        Some(vec![
            format!("{indent}{figure}"),
            largest.to_string(),
            verdict,
        ])
    };
    let figures = chain(CONCERNS, Figure::all()).unique();
    figures
        .filter(|figure| Some(*figure) != shown)
        .flat_map(|figure| [row(figure, true), row(figure, false)])
        .flatten()
        .collect()
}
