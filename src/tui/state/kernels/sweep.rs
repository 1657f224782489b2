//! The sweep that finds the options which change the source file, and what it means for the picked
//! kernel.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::catalog::Opt;
use crate::figures::{CONCERNS, Change};
use crate::text::counted;
use crate::tui::messages::Effect;
use crate::tui::state::{Filter, State, Tone};
use crate::tune::{self, Attempt, Sweep};

type Effective = Attempt<tune::Effect>;

pub enum SweepState {
    NotRun,
    Running { done: usize, total: usize },
    Done(Box<Sweep>),
}

impl State {
    pub fn sweep(&self) -> &SweepState {
        let source = self.kernels.source.as_ref();
        source.map_or(&SweepState::NotRun, |source| &source.sweep)
    }

    fn set_sweep(&mut self, sweep: SweepState) {
        if let Some(source) = &mut self.kernels.source {
            source.sweep = sweep;
        }
    }

    pub fn toggle_sweep(&mut self) {
        if matches!(self.sweep(), SweepState::Running { .. }) {
            self.drop_sweep();
            self.say(Tone::Plain, "the sweep was stopped");
        } else if self.require_gpu(None).is_some() {
            self.drop_sweep();
            self.set_sweep(SweepState::Running { done: 0, total: 0 });
            self.queue(Effect::StartSweep);
        }
    }

    /// Stops a sweep that is running, and forgets one that is done. Returns whether there was one.
    pub(in crate::tui) fn drop_sweep(&mut self) -> bool {
        if matches!(self.sweep(), SweepState::NotRun) {
            return false;
        }
        self.set_sweep(SweepState::NotRun);
        self.queue(Effect::StopSweep);
        if self.filter == Filter::Effective {
            self.filter_by(Filter::Everything);
        }
        true
    }

    pub(in crate::tui) fn show_sweep_progress(&mut self, done: usize, total: usize) {
        self.set_sweep(SweepState::Running { done, total });
    }

    pub(in crate::tui) fn show_sweep(&mut self, outcome: Result<Box<Sweep>, String>) {
        let sweep = match outcome {
            Ok(sweep) => sweep,
            Err(error) => {
                self.drop_sweep();
                return self.say(Tone::Bad, error);
            }
        };
        let options = sweep.changed.iter().map(|attempt| attempt.candidate.id());
        let count = options.unique().count();
        let summary = format!(
            "the code is changed by {}; {} failed",
            counted(count, "option"),
            counted(sweep.failed.len(), "compile")
        );
        self.set_sweep(SweepState::Done(sweep));
        self.filter_by(match count {
            0 => Filter::Everything,
            _ => Filter::Effective,
        });
        self.say(Tone::Good, summary);
    }

    /// The settings that the sweep found to change the file's code.
    pub fn effective_settings(&self) -> &[Effective] {
        match self.sweep() {
            SweepState::Done(sweep) => &sweep.changed,
            SweepState::NotRun | SweepState::Running { .. } => &[],
        }
    }

    /// `None` unless the sweep found that `option` changes the code. The least is the best for the
    /// picked kernel.
    pub fn sweep_rank(&self, option: &Opt) -> Option<impl Ord + use<>> {
        let ranks = self.attempts_with(option).map(|attempt| self.rank(attempt));
        ranks.min()
    }

    /// Such as `off: VGPRs -3, scratch bytes +68` for each value that changed the code, best first.
    pub fn effects_of(&self, option: &Opt) -> Vec<String> {
        self.attempts_with(option)
            .sorted_by_key(|attempt| self.rank(attempt))
            .map(|attempt| format!("{}: {}", attempt.candidate.label(), self.effect(attempt)))
            .collect()
    }

    fn attempts_with(&self, option: &Opt) -> impl Iterator<Item = &Effective> {
        let attempts = self.effective_settings().iter();
        attempts.filter(move |attempt| attempt.candidate.option() == Some(option))
    }

    /// What the attempt did to the picked kernel.
    fn changes<'a>(&self, attempt: &'a Effective) -> &'a [Change] {
        let symbol = self.kernels.picked().map(|row| &row.kernel.name);
        let mut kernels = attempt.outcome.kernels.iter();
        let picked = kernels.find(|kernel| Some(&kernel.name) == symbol);
        picked.map_or(&[], |kernel| &kernel.changes)
    }

    fn rank(&self, attempt: &Effective) -> Reverse<Vec<i128>> {
        let changes = self.changes(attempt);
        let gain = |&figure| {
            let change = changes.iter().find(|change| change.figure == figure);
            change.and_then(|change| change.gain()).unwrap_or(0)
        };
        Reverse(CONCERNS.iter().map(gain).collect())
    }

    /// The weightiest figures come first, because a row has room for only a few.
    fn effect(&self, attempt: &Effective) -> String {
        let weight = |change: &&Change| {
            let place = CONCERNS.iter().position(|&figure| figure == change.figure);
            place.unwrap_or(CONCERNS.len())
        };
        let changes = self.changes(attempt).iter().sorted_by_key(weight);
        let text = changes
            .filter_map(|change| match change.difference()? {
                0 => None,
                difference => Some(format!("{} {difference:+}", change.figure)),
            })
            .join(", ");
        if text.is_empty() {
            return "this kernel's figures stay the same".into();
        }
        text
    }
}
