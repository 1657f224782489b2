//! What `check` found, with each finding once.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use memchr::memmem;

use crate::catalog::{Gpu, Opt, OptionId, Problem};
use crate::check::input::{Condition, Guards};
use crate::diagnostic::rules::{UnavailableOption, UnknownGpu, UnknownMessage};
use crate::diagnostic::{Excuse, Finding, Severity};
use crate::invocation::Word;
use crate::selection::{Selection, Target, Value};

/// In bytes. One huge word may hold many findings, and each is looked for from its start.
const LONGEST_SEARCH: usize = 1 << 16;

#[derive(Default)]
pub struct Report {
    /// The GPUs that the input names, with the settings of their target IDs, such as `xnack+`.
    pub targets: Vec<Target>,
    /// The values that take effect, without those that another flag overrides.
    pub options: Vec<Explained>,
    /// In the order of the input.
    pub findings: Vec<Located>,
    /// How many more findings there were, which the user asked to ignore.
    pub ignored: usize,
}

#[derive(Clone, PartialEq)]
pub struct Explained {
    pub option: &'static Opt,
    pub value: Value,
    /// The flag that first gave it.
    pub word: Word,
    /// The value is a variable's name, not a value.
    pub is_computed: bool,
    /// The target of its `-Xarch_` or `-device_options`.
    pub only_for: Option<String>,
    /// The GPUs that get it. `None` where it came with no GPU, and so is for any.
    pub gpus: Option<Vec<&'static Gpu>>,
}

pub struct Located {
    pub finding: Finding,
    /// The argument, where it first came.
    pub word: Word,
    pub count: usize,
    /// The GPUs that it holds for, if it depends on the GPU.
    pub gpus: Vec<&'static Gpu>,
    /// The known problem whose message it explains.
    pub problem: Option<&'static Problem>,
}

/// Collects findings into a `Report`, and merges those that repeat.
pub(super) struct Draft<'a> {
    guards: &'a Guards,
    report: Report,
    /// By argument, and by finding without its GPU: its place in the report, and the last
    /// invocation that it was counted for.
    findings: HashMap<(String, Finding), (usize, usize)>,
    options: HashMap<(OptionId, Value, Option<String>), usize>,
    /// The rank of the invocation that is being linted, and how often that came.
    invocation: (usize, usize),
}

impl<'a> Draft<'a> {
    pub fn new(guards: &'a Guards) -> Self {
        let (report, findings, options, invocation) = Default::default();
        Self {
            guards,
            report,
            findings,
            options,
            invocation,
        }
    }

    /// What is added from now on is about this invocation.
    pub fn turn_to(&mut self, rank: usize, count: usize) {
        self.invocation = (rank, count);
    }

    pub fn add(&mut self, word: &Word, findings: impl IntoIterator<Item = Finding>) {
        findings
            .into_iter()
            .for_each(|finding| self.add_for(None, word, finding));
    }

    /// Findings that differ only in their `gpu` become one.
    pub fn add_for(&mut self, gpu: Option<&'static Gpu>, word: &Word, finding: Finding) {
        self.locate(gpu, word, finding);
    }

    pub fn add_problem(&mut self, problem: &'static Problem, word: &Word, finding: Finding) {
        if let Some(located) = self.locate(None, word, finding) {
            located.problem = Some(problem);
        }
    }

    /// `None` if the user asked to ignore it.
    fn locate(
        &mut self,
        gpu: Option<&'static Gpu>,
        word: &Word,
        finding: Finding,
    ) -> Option<&mut Located> {
        let guard = self.guards.of(word);
        if guard.ignores(finding.rule) {
            self.report.ignored += 1;
            return None;
        }
        let mut finding = under(guard.condition, finding);
        if self.guards.is_aside {
            if finding.severity == Severity::Note {
                return None;
            }
            finding = finding.excused(Excuse::NoBuildFile);
        }
        let without_gpu = match gpu {
            Some(_) => finding.for_gpus(&[]),
            None => finding.clone(),
        };
        let (rank, count) = self.invocation;
        let findings = &mut self.report.findings;
        let (index, last_rank) = self
            .findings
            .entry((word.text.clone(), without_gpu))
            .or_insert_with(|| {
                findings.push(Located {
                    finding,
                    word: word.clone(),
                    count,
                    gpus: Vec::new(),
                    problem: None,
                });
                (findings.len() - 1, rank)
            });
        let located = &mut findings[*index];
        if std::mem::replace(last_rank, rank) != rank {
            located.count += count;
        }
        located
            .gpus
            .extend(gpu.filter(|gpu| !located.gpus.contains(gpu)));
        Some(located)
    }

    /// The same value in another command adds that command's GPUs.
    pub fn explain(&mut self, explained: Explained) {
        let key = (
            explained.option.id().clone(),
            explained.value.clone(),
            explained.only_for.clone(),
        );
        let options = &mut self.report.options;
        let index = *self.options.entry(key).or_insert(options.len());
        match options.get_mut(index) {
            None => options.push(explained),
            Some(known) => {
                let both = known
                    .gpus
                    .take()
                    .zip(explained.gpus)
                    .map(|(old, new)| old.into_iter().chain(new));
                known.gpus = both.map(|gpus| gpus.unique_by(|gpu| &gpu.name).collect());
            }
        }
    }

    pub fn finish(self, targets: Vec<Target>) -> Report {
        let mut report = Report {
            targets,
            ..self.report
        };
        if self.guards.is_aside {
            report.targets.clear();
            report.options.clear();
        }
        for Located { finding, gpus, .. } in &mut report.findings {
            if gpus.len() > 1 {
                *finding = finding.for_gpus(gpus);
            }
        }
        report
            .findings
            .sort_by_key(|located| located.word.span.start);
        report
    }
}

/// A build that tests its compiler leaves the flag out where it would fail. No version of a compiler
/// takes a GPU that does not exist.
fn under(condition: Condition, finding: Finding) -> Finding {
    match condition {
        Condition::Probe => finding.excused(Excuse::Probe),
        Condition::Version if *finding.rule != UnknownGpu::RULE => {
            finding.excused(Excuse::VersionTest)
        }
        // Those who take the branch may have a compiler with the option.
        Condition::Branch | Condition::Gpu if *finding.rule == UnavailableOption::RULE => {
            finding.at_most(Severity::Warning)
        }
        Condition::Always | Condition::Branch | Condition::Gpu | Condition::Version => finding,
    }
}

impl Report {
    pub fn worst(&self) -> Option<Severity> {
        self.findings
            .iter()
            .map(|located| located.finding.severity)
            .max()
    }

    /// How many of its findings are about an error that is not recognised.
    pub fn unknown_errors(&self) -> usize {
        let findings = self.findings.iter();
        findings
            .filter(|one| *one.finding.rule == UnknownMessage::RULE)
            .count()
    }

    /// What the input sets for `gpu`, leaving out values that only its build knows.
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
            explained.option.vendor() == gpu.vendor()
                && explained
                    .gpus
                    .as_ref()
                    .is_none_or(|gpus| gpus.contains(&gpu))
                && explained
                    .only_for
                    .as_ref()
                    .is_none_or(|wanted| target.is_meant_by(wanted))
        };
        let known = self
            .options
            .iter()
            .filter(|explained| !explained.is_computed);
        let values = known
            .filter(reaches)
            .map(|e| (e.option.id().clone(), e.value.clone()));
        target.selection.clone().into_iter().chain(values).collect()
    }
}

impl Located {
    /// The argument itself within `input`, or else the word that holds it.
    pub fn span_in(&self, input: &str) -> Range<usize> {
        let (Range { start, end }, text) = (self.word.span.clone(), &self.word.text);
        let holder = input.as_bytes().get(start..end.min(start + LONGEST_SEARCH));
        match memmem::find(holder.unwrap_or_default(), text.as_bytes()) {
            Some(offset) => start + offset..start + offset + text.len(),
            None => start..end,
        }
    }
}
