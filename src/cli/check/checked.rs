//! The inputs, each with its report and the lines that the findings are on.

use std::collections::HashMap;

use itertools::Itertools;

use crate::check::input::Document;
use crate::check::{Located, Report};

#[derive(Default)]
pub struct Results {
    pub checked: Vec<Checked>,
    /// Why some files of a folder were not checked.
    pub unread: Vec<String>,
    /// Whether a build's input has any flag, target or known message.
    pub has_anything: bool,
}

impl Results {
    pub fn findings(&self) -> impl Iterator<Item = (&Checked, &Located)> + Clone {
        let all = self.checked.iter();
        all.flat_map(|one| one.report.findings.iter().map(move |found| (one, found)))
    }
}

/// One input, and what was found in it.
pub struct Checked {
    pub name: String,
    pub document: Document,
    /// For the offset of each finding: the number of its line, and where that line starts.
    lines: HashMap<usize, (usize, usize)>,
    pub report: Report,
}

impl Checked {
    pub fn new(name: String, document: Document, report: Report) -> Self {
        let (mut lines, mut line, mut reached) = (HashMap::new(), (1, 0), 0);
        let starts = report
            .findings
            .iter()
            .map(|located| located.span_in(document.text()).start);
        for offset in starts.sorted() {
            for newline in memchr::memchr_iter(b'\n', &document.text().as_bytes()[reached..offset])
            {
                line = (line.0 + 1, reached + newline + 1);
            }
            lines.insert(offset, line);
            reached = offset;
        }
        Self {
            name,
            document,
            lines,
            report,
        }
    }

    /// The number of the line where a finding starts, and where that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        self.lines.get(&offset).copied().unwrap_or((1, 0))
    }
}
