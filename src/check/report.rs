//! What `check` found.

use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;

use super::routes::applies_to;
use super::scope::Argument;
use crate::catalog::{Gpu, Opt};
use crate::selection::{Finding, Selection, Severity, Target, Value};

/// In bytes. One huge word may hold many findings, and each is looked for from its start.
const LONGEST_SEARCH: usize = 1 << 16;

#[derive(Default)]
pub struct Report {
    /// With the settings of their target IDs.
    pub targets: Vec<Target>,
    /// The values that win.
    pub options: Vec<Explained>,
    /// Each distinct finding once, in the order of the input.
    pub findings: Vec<Located>,
    index: HashMap<(String, Finding), usize>,
}

#[derive(Clone, PartialEq)]
pub struct Explained {
    pub option: &'static Opt,
    pub value: Value,
    /// The value is a variable's name, not a value.
    pub is_computed: bool,
    pub only_for: Option<String>,
}

pub struct Located {
    pub finding: Finding,
    pub argument: String,
    /// The top-level word in which it first came.
    span: Range<usize>,
    pub count: usize,
}

impl Report {
    pub(super) fn add(&mut self, argument: &Argument, finding: Finding, count: usize) {
        let index = *self
            .index
            .entry((argument.text.clone(), finding.clone()))
            .or_insert(self.findings.len());
        match self.findings.get_mut(index) {
            Some(known) => known.count += count,
            None => self.findings.push(Located {
                finding,
                argument: argument.text.clone(),
                span: argument.span.clone(),
                count,
            }),
        }
    }

    pub(super) fn finish(mut self, targets: Vec<Target>) -> Self {
        self.targets = targets;
        self.findings.sort_by_key(|located| located.span.start);
        self
    }

    pub fn worst(&self) -> Option<Severity> {
        self.findings
            .iter()
            .map(|located| located.finding.severity)
            .max()
    }

    /// What the line sets for `gpu`, leaving out values that only its build knows.
    pub fn selection(&self, gpu: &'static Gpu) -> Selection {
        let named = self
            .targets
            .iter()
            .find(|target| target.gpu == gpu)
            .cloned();
        let target = named.unwrap_or(Target {
            gpu,
            selection: Selection::new(),
        });
        let reaches = |explained: &&Explained| {
            let is_for_it = explained
                .only_for
                .as_ref()
                .is_none_or(|wanted| applies_to(wanted, &target));
            is_for_it && !explained.is_computed && explained.option.vendor() == gpu.vendor()
        };
        let values = self
            .options
            .iter()
            .filter(reaches)
            .map(|e| (e.option.id().clone(), e.value.clone()));
        target.selection.clone().into_iter().chain(values).collect()
    }
}

impl Located {
    /// The argument itself within `input`, or else the word that holds it.
    pub fn span_in(&self, input: &str) -> Range<usize> {
        let Range { start, end } = self.span;
        let word = input
            .as_bytes()
            .get(start..end.min(start + LONGEST_SEARCH))
            .unwrap_or_default();
        let offset = memmem::find(word, self.argument.as_bytes());
        offset.map_or(start..end, |offset| {
            start + offset..start + offset + self.argument.len()
        })
    }
}
