//! Takes in the outcomes of effects.

use itertools::Itertools;

use crate::catalog::Compiler;
use crate::describe::{Difference, compare_compilers};
use crate::search::Index;
use crate::selection::{Spelled, judge, judge_gpu};
use crate::text::counted;
use crate::tui::action::{Preference, Report};
use crate::tui::kernel::Sweeping;
use crate::tui::state::{Filter, State, Tone};

impl State {
    pub(super) fn receive(&mut self, report: Report) {
        match (report, &mut self.kernel) {
            (Report::Done(text), _) => self.say(Tone::Good, text),
            (Report::Failed(text), _) => self.say(Tone::Bad, text),
            (Report::Saved(profile), _) => self.profile = profile,
            (Report::Compilers(choices), _) if self.overlay.is_none() => {
                self.open_compiler_picker(choices)
            }
            // The user may have picked another in the meantime.
            (Report::Found { compiler, remark }, _)
                if self.loading.contains(&compiler.vendor()) =>
            {
                self.use_compiler(compiler);
                if let Some(remark) = remark
                    .filter(|_| self.status.is_none() && self.vendor() == Some(compiler.vendor()))
                {
                    self.say(Tone::Plain, remark);
                }
            }
            (Report::Switched(compiler), _) => {
                let (tone, consequences) = self.consequences_of(compiler);
                self.use_compiler(compiler);
                self.preferences.push(Preference::Compiler(compiler));
                self.say(tone, format!("{compiler}: {consequences}"));
            }
            (Report::Measuring, Some(kernel)) => kernel.is_stale = true,
            (Report::Measured(trial), Some(kernel)) => {
                (kernel.trial, kernel.is_stale) = (Some(trial), false)
            }
            (Report::Sweeping { done, total }, Some(kernel))
                if matches!(kernel.sweep, Sweeping::Running { .. }) =>
            {
                kernel.sweep = Sweeping::Running { done, total };
            }
            (Report::Swept(Ok(sweep)), Some(kernel))
                if matches!(kernel.sweep, Sweeping::Running { .. }) =>
            {
                let count = sweep
                    .changed
                    .iter()
                    .unique_by(|attempt| attempt.option.id())
                    .count();
                let summary = format!(
                    "the code is changed by {}; {} failed",
                    counted(count, "option"),
                    counted(sweep.failed.len(), "compile")
                );
                kernel.sweep = Sweeping::Done(sweep);
                self.filter_by(if count > 0 {
                    Filter::Effective
                } else {
                    Filter::Everything
                });
                self.say(Tone::Good, summary);
            }
            (Report::Swept(Err(error)), Some(kernel)) => {
                kernel.sweep = Sweeping::NotRun;
                self.say(Tone::Bad, error);
            }
            _ => {}
        }
    }

    pub fn use_compiler(&mut self, compiler: &'static Compiler) {
        let has_own =
            |compiler: &Compiler| !compiler.own_options.is_empty() || !compiler.own_gpus.is_empty();
        self.loading.remove(&compiler.vendor());
        let old = self.compilers.insert(compiler.vendor(), compiler);
        if has_own(compiler) || old.is_some_and(has_own) {
            self.index = Index::new(&self.compilers.values().copied().collect_vec());
            self.search_in_place();
        }
    }

    /// What switching to `new` does to the current selection.
    fn consequences_of(&self, new: &'static Compiler) -> (Tone, String) {
        let Some(gpu) = self.gpu.filter(|gpu| gpu.vendor() == new.vendor()) else {
            return (
                Tone::Good,
                format!("now the compiler for {} GPUs", new.vendor()),
            );
        };
        if let Some(finding) = judge_gpu(gpu, new).filter(|finding| finding.is_error()) {
            return (Tone::Bad, finding.to_string());
        }
        let (old, selection) = (self.compiler(gpu.vendor()), self.selection());
        let [before, after] =
            [old, new].map(|compiler| judge(selection, Some(gpu), compiler).spelled);
        let redefaulted = compare_compilers(old, new)
            .into_iter()
            .filter_map(|difference| match difference {
                Difference::Default { id, .. } => Some(id),
                _ => None,
            });
        let redefaulted = redefaulted.collect_vec();
        let fates = selection.keys().filter_map(|id| {
            let words = |all: &[Spelled]| {
                all.iter()
                    .find(|s| s.option.id() == id)
                    .map(|s| s.words.clone())
            };
            let fate = match (words(&before), words(&after)) {
                (_, None) => "left out",
                (None, Some(_)) => "back in",
                (before, after) if before != after => "respelled",
                _ => redefaulted.contains(&id).then_some("new default for")?,
            };
            Some((fate, &id.name))
        });
        let fates = fates.into_group_map().into_iter().sorted().collect_vec();
        let tone = if fates.iter().any(|(fate, _)| *fate == "left out") {
            Tone::Warning
        } else {
            Tone::Good
        };
        let text = fates
            .iter()
            .map(|(fate, names)| format!("{fate} {}", names.iter().format(", ")))
            .join("; ");
        (
            tone,
            if text.is_empty() {
                "your values are unaffected".into()
            } else {
                text
            },
        )
    }
}
