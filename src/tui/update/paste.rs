//! A pasted flag line becomes the selection; any other text is searched for.

use itertools::Itertools;
use tui_input::InputRequest;

use crate::catalog::Gpu;
use crate::check::{Line, Report};
use crate::selection::Severity;
use crate::tui::action::Effect;
use crate::tui::state::{Deferred, State, Tone};

const MOST_TYPED: usize = 1024;

/// Pasted text as one line with no control characters.
pub fn typed(text: &str) -> impl Iterator<Item = char> {
    text.trim()
        .chars()
        .take(MOST_TYPED)
        .map(|c| if c.is_control() { ' ' } else { c })
}

impl State {
    pub(super) fn paste(&mut self, text: String) -> Option<Effect> {
        // Terminals send a newline as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let report = match Line::read(&text, None, self.vendor()) {
            Ok(line) => line.check(&[], |vendor| self.compiler(vendor)),
            Err(fault) => {
                self.say(Tone::Bad, fault);
                return None;
            }
        };
        if !is_flag_line(&text, &report) {
            typed(&text).for_each(|c| _ = self.query.handle(InputRequest::InsertChar(c)));
            self.search();
            return None;
        }
        let vendor = report
            .options
            .first()
            .map(|explained| explained.option.vendor());
        let current = self
            .gpu
            .filter(|gpu| vendor.is_none_or(|vendor| vendor == gpu.vendor()));
        let named = report
            .targets
            .iter()
            .map(|target| target.gpu)
            .unique_by(|gpu| &gpu.name)
            .collect_vec();
        match (&named[..], current) {
            ([], None) if vendor.is_some() => {
                self.open_gpu_picker(vendor, Some(Deferred::Paste(text)));
                None
            }
            ([], current) => self.load(&report, current.as_slice()),
            (named, _) => self.load(&report, named),
        }
    }

    /// However many GPUs a line names, one undo takes it back.
    fn load(&mut self, report: &Report, gpus: &[&'static Gpu]) -> Option<Effect> {
        let changes = gpus.iter().flat_map(|&gpu| {
            let mut selection = report.selection(gpu);
            selection.retain(|id, value| self.may_have(gpu, id, value));
            // A line with nothing to load must not wipe what is there.
            if selection.is_empty() {
                Vec::new()
            } else {
                self.replacement(gpu, &selection)
            }
        });
        let effect = self.change(changes.collect());
        match gpus.first() {
            Some(first) if self.gpu.is_none_or(|gpu| !gpus.contains(&gpu)) => self.pick_gpu(first),
            _ => self.search_in_place(),
        }
        let names = gpus.iter().map(|gpu| &gpu.name).join(", ");
        let summary = match effect {
            Some(_) => format!("loaded the line for {names}; ^X undoes it"),
            None => "the pasted line changes no value".to_owned(),
        };
        if report.worst() > Some(Severity::Note) {
            let findings = report.findings.iter().map(|located| &located.finding);
            self.open_findings_page(&summary, &[], findings);
        }
        self.say(Tone::Good, summary);
        effect
    }
}

/// As opposed to a name, or a few words, to search for.
fn is_flag_line(text: &str, report: &Report) -> bool {
    let is_one_name = !text
        .trim()
        .contains(|c: char| c.is_whitespace() || c == '=');
    let has_target_flag = !report.targets.is_empty() && text.contains('=');
    !is_one_name
        && (!report.options.is_empty() || has_target_flag || report.worst() > Some(Severity::Note))
}
