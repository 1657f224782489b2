//! A pasted flag line becomes the selection; any other text is searched for.

use tui_input::InputRequest;

use crate::catalog::catalog;
use crate::check::{Line, MAX_BYTES};
use crate::selection::{Finding, Severity, vet};
use crate::text::counted;
use crate::tui::action::Effect;
use crate::tui::state::{Deferred, State, Tone};

const MOST_TYPED: usize = 1024;

/// Pasted text as one line with no control characters.
pub fn typed(text: &str) -> impl Iterator<Item = char> {
    text.trim().chars().take(MOST_TYPED).map(|c| if c.is_control() { ' ' } else { c })
}

impl State {
    pub(super) fn paste(&mut self, text: String) -> Option<Effect> {
        // Terminals send a newline as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let line = match Line::read(&text, None, self.vendor()) {
            Ok(line) if text.len() as u64 <= MAX_BYTES => line,
            Ok(_) => return self.refuse_paste("that is more than the limit of 256 MiB"),
            Err(fault) => return self.refuse_paste(fault),
        };
        let report = line.check(&[], |vendor| self.compiler(vendor));
        let is_several_words = text.trim().contains(|c: char| c.is_whitespace() || c == '=');
        let has_target_flag = !report.targets.is_empty() && text.contains('=');
        if !is_several_words
            || (report.options.is_empty()
                && !has_target_flag
                && report.worst() < Some(Severity::Warning))
        {
            typed(&text).for_each(|c| _ = self.query.handle(InputRequest::InsertChar(c)));
            self.search();
            return None;
        }

        let vendor = report.options.first().map(|explained| explained.option.vendor());
        let mut gpus: Vec<_> = report.targets.iter().map(|target| target.gpu).collect();
        if gpus.is_empty() {
            gpus.extend(self.gpu.filter(|gpu| vendor.is_none_or(|vendor| vendor == gpu.vendor())));
        }
        if gpus.is_empty() && vendor.is_some() {
            self.open_gpu_picker(vendor, Some(Deferred::Paste(text)));
            return None;
        }
        let (mut changes, undo_depth) = (Vec::new(), self.undo.len());
        for &gpu in &gpus {
            let (mut selection, compiler) = (report.selection(gpu), self.compiler(gpu.vendor()));
            selection.retain(|id, value| {
                let option = catalog().option(id).or(compiler.own_option(&id.name));
                option.is_some_and(|option| {
                    !vet(option, value, gpu, compiler).iter().any(Finding::is_error)
                })
            });
            // A line with nothing to load must not wipe what is there.
            if !selection.is_empty()
                && let Some(Effect::Save(saved)) = self.replace_selection(gpu, selection)
            {
                changes.extend(saved);
            }
        }
        // However many GPUs it names, one undo takes it back.
        let steps = self.undo.split_off(undo_depth).into_iter();
        self.undo.extend(steps.reduce(|mut all, step| {
            all.changes.extend(step.changes);
            all
        }));

        if let Some(&first) =
            gpus.first().filter(|_| !self.gpu.is_some_and(|gpu| gpus.contains(&gpu)))
        {
            self.pick_gpu(first);
        }
        self.search_in_place();
        let names =
            crate::text::alternatives(gpus.iter().map(|gpu| &gpu.name)).replace(" or ", " and ");
        let summary = match changes.is_empty() {
            true => "the pasted line changes no value".to_owned(),
            false => format!(
                "loaded {} for {names}; ^X undoes it",
                counted(self.selection().len(), "value")
            ),
        };
        if report.worst() > Some(Severity::Note) {
            self.open_findings_page(
                &summary,
                &[],
                report.findings.iter().map(|located| &located.finding),
            );
        }
        self.say(Tone::Good, summary);
        (!changes.is_empty()).then_some(Effect::Save(changes))
    }

    fn refuse_paste(&mut self, reason: impl ToString) -> Option<Effect> {
        self.say(Tone::Bad, reason);
        None
    }
}
