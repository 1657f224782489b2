//! What the sweep found: the options that change the picked kernel, and how.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::catalog::Opt;
use crate::figures::{CONCERNS, Change, by_weight};
use crate::selection::Value;
use crate::text::counted;
use crate::tui::state::{Filter, State, Tone};
use crate::tune::{self, Attempt, Candidate, Sweep};

type Effective = Attempt<tune::CodeChange>;

impl State {
    pub(in crate::tui) fn show_sweep(&mut self, sweep: Sweep) {
        let options = sweep.changed.iter().map(|attempt| attempt.candidate.id());
        let count = options.unique().count();
        let mut summary = format!(
            "its code is changed by {}; {} failed",
            counted(count, "option"),
            counted(sweep.failed.len(), "compile")
        );
        if let untried @ 1.. = sweep.untried.len() {
            summary += &format!("; ^A goes on with the other {untried}");
        }
        self.end_task();
        if let Some(source) = &mut self.kernels.source {
            source.sweep = Some(sweep);
        }
        self.filter_by(match count {
            0 => Filter::Everything,
            _ => Filter::Effective,
        });
        self.say(Tone::Good, summary);
    }

    /// The settings that the sweep found to change the kernel's code.
    pub fn effective_settings(&self) -> &[Effective] {
        let sweep = self
            .kernels
            .source
            .as_ref()
            .and_then(|source| source.sweep.as_ref());
        sweep.map_or(&[], |sweep| &sweep.changed)
    }

    /// `None` unless the sweep found that `option` changes the code. The least is the best for the
    /// picked kernel.
    pub fn sweep_rank(&self, option: &Opt) -> Option<impl Ord + use<>> {
        let ranks = self.attempts_with(option).map(|attempt| self.rank(attempt));
        ranks.min()
    }

    /// The value of `option` that did most for the kernel.
    pub fn best_value(&self, option: &Opt) -> Option<&Value> {
        let attempts = self.attempts_with(option);
        match &attempts.min_by_key(|attempt| self.rank(attempt))?.candidate {
            Candidate::Option(_, value) => Some(value),
            Candidate::Macro(_) => None,
        }
    }

    /// Such as `4, 8: VGPRs -3, scratch bytes +68` for each effect that its values had, best first.
    pub fn effects_of(&self, option: &Opt) -> Vec<String> {
        let attempts = self
            .attempts_with(option)
            .sorted_by_key(|attempt| self.rank(attempt));
        let groups = attempts.chunk_by(|attempt| self.effect(attempt));
        let lines = groups.into_iter().map(|(effect, alike)| {
            let values = alike.map(|attempt| attempt.candidate.label()).join(", ");
            format!("{values}: {effect}")
        });
        lines.collect()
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

    /// The weightiest figures come first, because a row has room for only a few. Those of a kernel
    /// that was compiled alone may differ from the whole file's, and start with `about`.
    fn effect(&self, attempt: &Effective) -> String {
        let changes = by_weight(self.changes(attempt).iter().copied(), None);
        let text = changes
            .filter_map(|change| match change.difference()? {
                0 => None,
                difference => Some(format!("{} {difference:+}", change.figure)),
            })
            .join(", ");
        match (text.is_empty(), attempt.outcome.is_screened) {
            (true, _) => "its figures stay the same".into(),
            (false, true) => format!("about {text}"),
            (false, false) => text,
        }
    }
}
