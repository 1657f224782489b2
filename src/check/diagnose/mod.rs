//! From a message to its cause and its fix, for one compiler and the GPUs in question.

mod cause;
mod operation;

use itertools::Itertools;

use super::lint::running::stand_in;
use super::read::Invocations;
use super::report::Report;
use crate::catalog::{Compiler, ErrorMessage, Fix, Gpu, Lookup, SupportStatus, catalog};
use crate::check::input::{Document, NoFiles};
use crate::diagnostic::rules::{KnownMessage, Sighting};
use crate::diagnostic::{Finding, Severity};
use crate::export::shell;
use crate::selection::{Fit, fit};

pub struct Diagnosis<'a> {
    seen: Sighting<'a>,
    compiler: &'static Compiler,
    gpus: Vec<&'static Gpu>,
}

impl<'a> Diagnosis<'a> {
    /// `gpus` are those that the message may be about. There are none if they are not known.
    pub fn new(
        message: &'a ErrorMessage,
        compiler: &'static Compiler,
        gpus: Vec<&'static Gpu>,
    ) -> Self {
        let is_allowed = |fix: &Fix| {
            let Some(option) = fix.option.as_ref().and_then(|id| catalog().option(id)) else {
                return true;
            };
            let suits = |gpu: &&Gpu| fit(option, None, gpu, compiler) == Fit::Suits;
            compiler.facts(option).is_some() && (gpus.is_empty() || gpus.iter().any(suits))
        };
        let causes = cause::fitting(message, &gpus);
        let seen = Sighting {
            message,
            gpu: gpus.iter().copied().exactly_one().ok(),
            fixes: message.problem.fixes_template(&causes, is_allowed),
            causes,
            may_be_nvidias: message.may_be_nvidias && gpus.is_empty(),
        };
        Self {
            seen,
            compiler,
            gpus,
        }
    }

    /// What the catalog knows about the things that the message names, or else `general`.
    pub fn specific(&self) -> Finding {
        let seen = &self.seen;
        match (seen.message.problem.lookup, seen.message.operation) {
            (Some(Lookup::Operation), Some(operation)) => {
                operation::on_gpus(operation, seen, &self.gpus, self.compiler)
            }
            (Some(Lookup::OperationReleases), Some(operation)) => {
                KnownMessage::OperationOfSomeReleases { seen, operation }.into()
            }
            (Some(Lookup::Operands), Some(operation)) => {
                KnownMessage::WrongOperands { seen, operation }.into()
            }
            (Some(Lookup::Override), _) => self.with_override().unwrap_or_else(|| self.general()),
            _ => self.rechecked().unwrap_or_else(|| self.general()),
        }
    }

    /// The problem's own words, with the figures of the GPU.
    pub fn general(&self) -> Finding {
        KnownMessage::General { seen: &self.seen }.into()
    }

    fn with_override(&self) -> Option<Finding> {
        let (seen, gpu) = (&self.seen, self.seen.gpu?);
        let older = catalog().gpus.iter().take_while(|other| *other != gpu);
        let stand_in = match &seen.message.loadable {
            Some(listed) => stand_in(gpu, listed.iter().copied()),
            // A package that lacks a supported GPU has no code for an unsupported one either.
            None => stand_in(
                gpu,
                older.filter(|other| is_supported(other) || !is_supported(gpu)),
            ),
        };
        Some(
            KnownMessage::OnGpu {
                seen,
                gpu,
                stand_in,
            }
            .into(),
        )
    }

    /// Checks the command that would print the message. If our compiler takes that, the message
    /// is evidence that another one printed it.
    fn rechecked(&self) -> Option<Finding> {
        let (seen, compiler, report) = (&self.seen, self.compiler, self.recheck()?);
        let mut findings = report.findings.iter().map(|located| &located.finding);
        let explains = |finding: &&Finding| finding.severity >= seen.message.problem.level.into();
        if let Some(finding) = findings.clone().find(explains) {
            return Some(KnownMessage::Reproduced { seen, finding }.into());
        }
        let of_option = report.options.first().map(|known| known.option.releases);
        let releases = of_option.or(report.targets.first().map(|known| known.gpu.releases));
        if let Some(releases) = releases {
            return Some(
                KnownMessage::OfOtherCompiler {
                    seen,
                    releases,
                    compiler,
                }
                .into(),
            );
        }
        let finding = findings.find(|finding| finding.severity == Severity::Warning)?;
        Some(KnownMessage::Typo { seen, finding }.into())
    }

    fn recheck(&self) -> Option<Report> {
        let template = self.seen.message.problem.recheck.as_ref()?;
        let words = template
            .split(' ')
            .map(|word| self.seen.fill(word))
            .collect_vec();
        let command = Document::command(shell::join(&words));
        let invocations =
            Invocations::read(&command, &NoFiles, Some(self.compiler.vendor())).ok()?;
        Some(
            invocations.check(&[], |vendor| match vendor == self.compiler.vendor() {
                true => self.compiler,
                false => catalog().newest(vendor),
            }),
        )
    }
}

/// By AMD, in any release whose list was read.
fn is_supported(gpu: &Gpu) -> bool {
    let mut lists = catalog()
        .rocm_support
        .iter()
        .filter_map(|list| list.of(gpu));
    lists.any(|support| support.status != SupportStatus::Unlisted)
}
