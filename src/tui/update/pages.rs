//! Builds the pages: details, findings, a comparison, a diff.

use itertools::Itertools;

use crate::describe::compare_gpus;
use crate::selection::Finding;
use crate::text::{align, wrapping};
use crate::tui::state::{Overlay, Page, State, Tone};

impl State {
    fn open_page(&mut self, title: &str, lines: impl IntoIterator<Item = (Tone, String)>) {
        let page = Page {
            title: title.to_owned(),
            lines: lines.into_iter().collect(),
            top: 0,
            left: 0,
        };
        self.overlay = Some(Overlay::Page(page));
    }

    fn text_width(&self) -> usize {
        self.size.0.saturating_sub(2).into()
    }

    fn wrapped(&self, tone: Tone, text: &str) -> Vec<(Tone, String)> {
        let lines = textwrap::wrap(text, wrapping(self.text_width()));
        lines
            .into_iter()
            .map(|line| (tone, line.into_owned()))
            .chain([(tone, String::new())])
            .collect()
    }

    pub(super) fn open_details(&mut self) {
        let Some(sheet) = self.sheet() else { return };
        let remark = self
            .remark()
            .into_iter()
            .flat_map(|remark| self.wrapped(remark.tone, &remark.text));
        let body = sheet.body(self.text_width());
        let lines = remark
            .chain(body.lines().map(|line| (Tone::Plain, line.to_owned())))
            .collect_vec();
        self.open_page(&sheet.title, lines);
    }

    pub(super) fn open_findings(&mut self) {
        let Some(export) = self.export() else { return };
        let link = export
            .link_text(self.style)
            .ok()
            .map(|link| format!("When linking: {link}"));
        let commands = export
            .text(self.style)
            .into_iter()
            .chain(link)
            .collect_vec();
        self.open_findings_page(
            "The command and its findings",
            &commands,
            export.findings.iter(),
        );
    }

    pub(super) fn open_findings_page<'a>(
        &mut self,
        title: &str,
        preface: &[String],
        findings: impl Iterator<Item = &'a Finding>,
    ) {
        const MOST: usize = 500;
        let preface = preface.iter().map(|text| self.wrapped(Tone::Good, text));
        let findings = findings
            .take(MOST)
            .map(|f| self.wrapped(f.severity.into(), &format!("{}: {f}", f.severity)));
        let lines = preface.chain(findings).flatten().collect_vec();
        self.open_page(title, lines);
    }

    pub(super) fn open_comparison(&mut self) {
        let mut gpus = self.marked.clone();
        for extra in self.gpu_at_cursor().into_iter().chain(self.gpu) {
            if gpus.len() < 2 && !gpus.contains(&extra) {
                gpus.push(extra);
            }
        }
        if gpus.len() < 2 {
            return self.say(Tone::Plain, "mark two or more GPUs with ^A first");
        }
        let comparison = compare_gpus(&gpus);
        let table = align(&comparison.table(&gpus))
            .into_iter()
            .chain([String::new()])
            .map(|line| (Tone::Plain, line));
        let shared = self.wrapped(
            Tone::Plain,
            &format!("Alike in: {}", comparison.shared.join(", ")),
        );
        self.open_page("What differs", table.chain(shared));
    }

    pub(super) fn open_diff(&mut self) {
        let diff = match self
            .kernel
            .as_ref()
            .and_then(|kernel| kernel.trial.as_ref())
        {
            Some(Ok((_, trial))) if trial.is_identical() => {
                return self.say(Tone::Plain, "the code is identical");
            }
            Some(Ok((_, trial))) => trial.diff(),
            Some(Err(error)) => {
                return self.open_page("The compile failed", self.wrapped(Tone::Bad, error));
            }
            None => return self.say(Tone::Plain, "the kernel has not been compiled yet"),
        };
        let tone = |line: &str| match line.bytes().next() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            _ => Tone::Plain,
        };
        self.open_page(
            "Assembly: baseline against selected",
            diff.lines()
                .map(|line| (tone(line), line.replace('\t', "  "))),
        );
    }
}
