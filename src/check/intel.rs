//! From an API or internal option as written to its setting, by the rules of one compiler.

use super::reading::{Reader, Reading, misspelled, value_of};
use super::recognise::{reading, spelled};
use super::scope::{Flag, Language, Program, Via};
use crate::catalog::{Admission, BackEnd, Behaviour, Facts, OptionId, Set, catalog};
use crate::selection::{Finding, Severity, Value, lacking, spell};

/// The one option of IGC's that ocloc also takes as an argument, in this spelling alone.
const OCLOC_TAKES: &str = "-cl-intel-greater-than-4GB-buffer-required";

impl Reader<'_> {
    /// A word of the API or the internal string.
    pub fn igc_option(&self, flag: &Flag) -> Reading {
        let (word, compiler) = (flag.argument.text.as_str(), self.compiler);
        let other = if flag.channel == Set::IgcApi {
            Set::IgcInternal
        } else {
            Set::IgcApi
        };
        let candidates = [flag.channel, other].map(|set| spelled(word, set));
        let had = candidates
            .iter()
            .flatten()
            .find(|(option, ..)| compiler.facts(option).is_some());
        let Some(&(option, spelling, value)) = had.or(candidates.iter().flatten().next()) else {
            return self.unknown_igc_option(flag);
        };
        let value = value.or(flag.values.first().map(String::as_str));
        let mut read = value_of(self.named(option, &spelling.meaning), value);
        if read.setting.is_none() && value.is_none() {
            return Finding::error(format!("{word} needs a value after it"))
                .fix(format!("write {word} VALUE"))
                .into();
        }
        let Some(facts) = compiler.facts(option) else {
            return read.rejected(Finding::new(
                self.severity_of_unknown(flag),
                lacking(option, compiler),
            ));
        };
        let Some((own, _)) = reading(word, &facts.spellings) else {
            let severity = self.severity_of_unknown(flag);
            return misspelled(read, word, facts, compiler, |message| Finding {
                severity,
                ..Finding::note(message)
            });
        };
        let value = read
            .setting
            .as_ref()
            .and_then(|setting| setting.value.as_ref());
        let is_refused = matches!(own.opencl_c, Admission::Refused | Admission::AsInternal);
        let finding = self
            .outside_options(flag)
            .or_else(|| self.wrong_string(flag, facts, is_refused));
        read.findings.extend(finding.or_else(|| {
            self.refused_by_opencl_c(flag, facts, value)
                .filter(|_| is_refused)
        }));
        read
    }

    /// OpenCL C's front end and the VC back end refuse unknown API words. Elsewhere IGC ignores them.
    fn severity_of_unknown(&self, flag: &Flag) -> Severity {
        let is_strict =
            self.scope.language == Some(Language::OpenclC) || self.back_end == BackEnd::Vc;
        let is_checked = flag.channel == Set::IgcApi && is_strict;
        if is_checked {
            Severity::Error
        } else {
            Severity::Warning
        }
    }

    pub fn outside_options(&self, flag: &Flag) -> Option<Finding> {
        let word = &flag.argument.text;
        let inside = match flag.channel {
            Set::Visa => format!("-options \"-igc_opts 'VISAOptions={word}'\""),
            Set::IgcInternal => format!("-internal_options {word}"),
            _ => format!("-options {word}"),
        };
        match (flag.via, self.scope.program) {
            (_, Some(Program::Ocloc)) | (Via::OclocArgument, _) if word == OCLOC_TAKES => None,
            (Via::Nothing, Some(Program::Ocloc)) | (Via::OclocArgument, _) => Some(
                Finding::error(format!("ocloc rejects {word} as an argument of its own"))
                    .fix(format!("write {inside}")),
            ),
            (Via::Nothing, Some(Program::Sycl)) => {
                let finding = Finding::warning(format!(
                    "{word} is for IGC, and does not reach it from here"
                ));
                Some(finding.fix(format!(
                    "pass {inside} through -Xsycl-target-backend, when linking"
                )))
            }
            _ => None,
        }
    }

    fn wrong_string(&self, flag: &Flag, facts: &Facts, is_refused: bool) -> Option<Finding> {
        let (word, reads_both) = (
            &flag.argument.text,
            self.compiler.release.has(Behaviour::InternalInApiString),
        );
        let is_read_anyway = reads_both
            && facts.spellings.iter().any(|spelling| match facts.id.set {
                Set::IgcApi => spelling.opencl_c == Admission::AsInternal,
                _ => facts.back_ends.contains(&BackEnd::Scalar),
            });
        if facts.id.set == flag.channel || is_read_anyway || flag.is_uncarried() {
            return None;
        }
        let is_rejected = is_refused && self.scope.language == Some(Language::OpenclC);
        let severity = if is_rejected {
            self.severity_of_unknown(flag)
        } else {
            Severity::Warning
        };
        let (kind, place) = match facts.id.set {
            Set::IgcApi => ("an API option", "-options"),
            _ => (
                "an internal option",
                "-internal_options or IGC_ExtraOCLInternalOptions",
            ),
        };
        let verb = if severity == Severity::Error {
            "rejects"
        } else {
            "ignores"
        };
        let finding = Finding::warning(format!(
            "{word} is {kind}, and {} {verb} it here",
            self.compiler
        ));
        Some(Finding {
            severity,
            ..finding.fix(format!("move it to {place}"))
        })
    }

    fn refused_by_opencl_c(
        &self,
        flag: &Flag,
        facts: &Facts,
        value: Option<&Value>,
    ) -> Option<Finding> {
        let is_ocloc =
            self.scope.program == Some(Program::Ocloc) && self.back_end == BackEnd::Scalar;
        let may_be_opencl_c = self
            .scope
            .language
            .map_or(is_ocloc, |language| language == Language::OpenclC);
        let passing =
            spell(facts, value?).filter(|(spelling, _)| spelling.opencl_c == Admission::Taken);
        let fix = match (
            passing,
            facts.spellings.first().map(|spelling| &spelling.opencl_c),
        ) {
            (Some((_, words)), _) => format!("write {}", words.join(" ")),
            (None, Some(Admission::AsInternal)) => "move it to -internal_options".into(),
            _ => "it works on SPIR-V input only".into(),
        };
        let finding = Finding::warning(format!(
            "for OpenCL C, {} rejects {}",
            self.compiler, flag.argument.text
        ))
        .fix(fix);
        let severity = if self.scope.language.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        };
        (flag.channel == Set::IgcApi && may_be_opencl_c).then_some(Finding {
            severity,
            ..finding
        })
    }

    fn unknown_igc_option(&self, flag: &Flag) -> Reading {
        let (word, (name, value)) = (flag.argument.text.as_str(), flag.split());
        let severity = self.severity_of_unknown(flag);
        let verb = if severity == Severity::Error {
            "rejects"
        } else {
            "ignores"
        };
        let fix = if spelled(word, Set::Visa).is_some() {
            Some(format!(
                "it is a finalizer option: write -igc_opts 'VISAOptions={word}'"
            ))
        } else if catalog()
            .option(&OptionId::new(Set::IgcKeys, name))
            .is_some()
        {
            Some(format!(
                "it is a key: write -igc_opts '{name}={}'",
                value.unwrap_or("1")
            ))
        } else {
            let near = self.suggest(name, |option| {
                matches!(option.id().set, Set::IgcApi | Set::IgcInternal)
            });
            near.map(|near| match value {
                Some(value) if near == name => {
                    format!("write -{name} {value}, or -{name} alone if it takes no value")
                }
                _ => format!("did you mean -{near}?"),
            })
        };
        let message = format!("{} {verb} {word}: it has no such option", self.compiler);
        match (fix, flag.via) {
            (Some(fix), _) => Finding {
                severity,
                ..Finding::warning(message).fix(fix)
            }
            .into(),
            (None, Via::Options) => Finding {
                severity,
                ..Finding::warning(message)
            }
            .into(),
            // A runtime takes some options of its own before IGC sees the rest.
            (None, _) => Finding::note(format!(
                "{word} is not in our catalog; unless the runtime reads it, it is ignored"
            ))
            .into(),
        }
    }
}
