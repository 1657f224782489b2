//! What `tune` prints.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::benchmark::{Runs, RunsJson, print_runs, rounded};
use super::figures::{FiguresJson, print_alternatives, print_answer};
use crate::cli::candidates::CandidateJson;
use crate::cli::output::{print, print_json, print_table, tell};
use crate::cli::patch::print_patch;
use crate::cli::shared::Shared;
use crate::export::{Export, Style};
use crate::patch::Patch;
use crate::text::counted;
use crate::workbench::{Candidate, FigureOutcome, Progress, Tuned, Tuning};

/// What was tuned for, and what came of it.
pub enum Measure {
    Figure(Box<FigureOutcome>),
    Benchmark(Runs),
}

#[derive(Serialize)]
struct TuneJson<'a> {
    gpu: &'a str,
    compiler: &'a str,
    settings: Vec<CandidateJson<'a>>,
    #[serde(flatten)]
    outcome: OutcomeJson<'a>,
    evaluations: usize,
    confirmed: bool,
    minimal: bool,
    command: Option<String>,
    link_command: Option<String>,
    failed: Vec<FailureJson<'a>>,
    untried: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum OutcomeJson<'a> {
    Figure(Box<FiguresJson<'a>>),
    Benchmark(RunsJson<'a>),
}

#[derive(Serialize)]
struct FailureJson<'a> {
    #[serde(flatten)]
    setting: CandidateJson<'a>,
    error: &'a str,
}

impl Measure {
    pub fn patch(&self) -> Patch {
        match self {
            Measure::Figure(outcome) => outcome.answer.patch.clone(),
            Measure::Benchmark(_) => Patch::default(),
        }
    }
}

pub fn best_so_far(Progress { best, value, .. }: &Progress) -> String {
    let settings = if best.is_empty() {
        "the baseline".into()
    } else {
        best.iter().join(" ")
    };
    value.map_or(String::new(), |value| {
        format!("best {}: {settings}", rounded(value))
    })
}

pub(super) fn print_as_json(
    tuning: &Tuning,
    tuned: &Tuned<Measure>,
    export: &Export,
    shared: &Shared,
) -> Result<()> {
    let style = shared.style();
    let outcome = match &tuned.outcome {
        Measure::Figure(outcome) => {
            OutcomeJson::Figure(Box::new(FiguresJson::new(outcome, tuning, shared)?))
        }
        Measure::Benchmark(runs) => OutcomeJson::Benchmark(runs.json()),
    };
    let failed = tuned.failed.iter().map(|(candidate, error)| FailureJson {
        setting: CandidateJson::new(candidate),
        error,
    });
    print_json(&TuneJson {
        gpu: &tuning.base.gpu.name,
        compiler: tuning.compiler.name(),
        settings: tuned.settings.iter().map(CandidateJson::new).collect(),
        outcome,
        evaluations: tuned.evaluations,
        confirmed: tuned.is_confirmed,
        minimal: tuned.is_minimal,
        command: export.text(style),
        link_command: link_text(export, style),
        failed: failed.collect(),
        untried: tuned.untried,
    })
}

pub fn print_as_text(
    tuning: &Tuning,
    tuned: &Tuned<Measure>,
    export: &Export,
    style: Style,
) -> Result<()> {
    for (candidate, reason) in &tuned.failed {
        let reason = reason.lines().next().unwrap_or_default();
        tell(format_args!("note: {candidate} was ruled out: {reason}"));
    }
    match &tuned.outcome {
        Measure::Figure(outcome) => {
            print_answer(outcome, tuned.evaluations, tuned.untried, tuning.base.gpu)?
        }
        Measure::Benchmark(runs) => print_runs(tuned, runs)?,
    }
    let is_cured = matches!(&tuned.outcome, Measure::Figure(outcome) if outcome.after == 0);
    if tuned.untried > 0 && !is_cured {
        tell(format_args!(
            "note: the search did not get to {}; a larger --budget tries more",
            counted(tuned.untried, "setting")
        ));
    }
    if !tuned.settings.is_empty() {
        print_settings(tuned, export, style)?;
    }
    match &tuned.outcome {
        Measure::Figure(outcome) => print_alternatives(outcome),
        Measure::Benchmark(_) => Ok(()),
    }
}

fn print_settings(tuned: &Tuned<Measure>, export: &Export, style: Style) -> Result<()> {
    let setting = |candidate: &Candidate| vec![format!("  {candidate}"), remark(candidate)];
    print("\nSettings:")?;
    print_table(&tuned.settings.iter().map(setting).collect_vec())?;
    if let Measure::Figure(outcome) = &tuned.outcome {
        print_patch(&outcome.answer.patch)?;
    }
    if !tuned.settings.iter().all(Candidate::is_attribute) {
        print(format_args!("\n{}", export.text(style).unwrap_or_default()))?;
        if let Some(link) = link_text(export, style) {
            print(format_args!("\nFor a separate link step:\n{link}"))?;
        }
    }
    if !tuned.is_confirmed {
        tell("warning: the search ended before this result was confirmed");
    } else if !tuned.is_minimal {
        tell(
            "warning: the search ended before each setting was shown to be needed; raise --budget",
        );
    }
    Ok(())
}

fn link_text(export: &Export, style: Style) -> Option<String> {
    if !export.needs_link() {
        return None;
    }
    export.link_text(style).ok()
}

fn remark(candidate: &Candidate) -> String {
    let option = candidate.option();
    let danger = option
        .and_then(|option| option.danger())
        .map(|risk| risk.to_string());
    let summary = match candidate {
        Candidate::Attribute(placed) => Some(placed.attribute.summary()),
        _ => option.map(|option| option.summary()),
    };
    candidate
        .condition()
        .or(danger)
        .or(summary.map(str::to_owned))
        .unwrap_or_default()
}
