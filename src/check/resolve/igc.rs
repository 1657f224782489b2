//! From an API or internal option as written to its setting, by the rules of one compiler.

use super::{Resolved, Resolver};
use crate::catalog::{Admission, BackEnd, Behaviour, Facts, Set, Tool};
use crate::fault::Fault;
use crate::invocation::igc::recognise::is_key;
use crate::invocation::spelling::{self, Match};
use crate::invocation::{Flag, Language, Payload};
use crate::selection::{Finding, Severity, Value, lacking, spell};

/// The one option of IGC's that ocloc also takes as an argument, in this spelling alone.
const OCLOC_TAKES: &str = "-cl-intel-greater-than-4GB-buffer-required";

impl Resolver<'_> {
    /// A word of the API or the internal string.
    pub(super) fn igc_option(&self, flag: Flag) -> Resolved {
        let word = flag.text();
        let Some(Match {
            option,
            spelling,
            value,
        }) = self.in_either_string(flag)
        else {
            return self.unknown_igc_option(flag).into();
        };
        let value = value.or(flag.values.first().map(String::as_str));
        let resolved = Resolved::of(self.named(option, &spelling.meaning), value);
        if resolved.setting.is_none() && value.is_none() {
            let finding = Finding::error(format!("{word} needs a value after it"));
            return finding.fix(format!("write {word} VALUE")).into();
        }
        let severity = self.severity_of_unknown(flag);
        let Some(facts) = self.compiler.facts(option) else {
            return resolved.rejected(Finding::new(severity, lacking(option, self.compiler)));
        };
        let Some((own, _)) = spelling::find_among(word, &facts.spellings) else {
            return self.misspelled(resolved, word, facts, severity);
        };
        let is_refused = matches!(own.opencl_c, Admission::Refused | Admission::AsInternal);
        let finding = self
            .outside_options(flag)
            .or_else(|| self.wrong_string(flag, facts, is_refused))
            .or_else(|| {
                self.refused_by_opencl_c(flag, facts, resolved.value()?)
                    .filter(|_| is_refused)
            });
        resolved.with(finding)
    }

    /// The option that the word spells: one that the compiler has, and else one of the string that it is in.
    fn in_either_string<'a>(&self, flag: Flag<'a>) -> Option<Match<'a>> {
        let other = if flag.set == Set::IgcApi {
            Set::IgcInternal
        } else {
            Set::IgcApi
        };
        let found = [flag.set, other]
            .into_iter()
            .filter_map(|set| spelling::find(flag.text(), set));
        found.min_by_key(|found| self.compiler.facts(found.option).is_none())
    }

    /// OpenCL C's front end and the VC back end refuse unknown API words. Elsewhere IGC ignores them.
    fn severity_of_unknown(&self, flag: Flag) -> Severity {
        let is_strict = self.is_opencl_c() || self.igc_route.back_end == BackEnd::Vc;
        if flag.set == Set::IgcApi && is_strict {
            Severity::Error
        } else {
            Severity::Warning
        }
    }

    fn is_opencl_c(&self) -> bool {
        self.invocation.language == Some(Language::OpenclC)
    }

    /// One string for `stray` and the command's other API options, since a second `-options` may
    /// replace the first.
    fn all_api_options(&self, stray: Flag) -> String {
        let is_plain = |flag: &Flag| {
            let is_inside = flag.innermost() == Some(Payload::ApiOptions);
            flag.set == Set::IgcApi && (is_inside || flag.carriers == stray.carriers)
        };
        let flags = self.invocation.flags().filter(is_plain);
        let words = flags.flat_map(|flag| [&flag.word.text].into_iter().chain(flag.values));
        let mut words: Vec<&str> = words.map(String::as_str).collect();
        if self
            .invocation
            .flags()
            .any(|flag| flag.is_in(Payload::ApiOptions) && !is_plain(&flag))
        {
            words.push("...");
        }
        match words[..] {
            [only] => only.to_owned(),
            _ => format!("\"{}\"", words.join(" ")),
        }
    }

    pub(super) fn outside_options(&self, flag: Flag) -> Option<Finding> {
        let word = flag.text();
        let inside = match flag.set {
            Set::Visa => format!("-options \"-igc_opts 'VISAOptions={word}'\""),
            Set::IgcInternal => format!("-internal_options {word}"),
            _ => format!("-options {}", self.all_api_options(flag)),
        };
        let stands_in = |tool| flag.is_bare() && self.invocation.tool == Some(tool);
        if stands_in(Tool::Ocloc) || flag.innermost() == Some(Payload::OclocArguments) {
            let finding = Finding::error(format!("ocloc rejects {word} as an argument of its own"));
            return (word != OCLOC_TAKES).then(|| finding.fix(format!("write {inside}")));
        }
        stands_in(Tool::Icpx).then(|| {
            Finding::warning(format!(
                "{word} is for IGC, and does not reach it from here"
            ))
            .fix(format!(
                "pass {inside} through -Xsycl-target-backend, when linking"
            ))
        })
    }

    fn wrong_string(&self, flag: Flag, facts: &Facts, is_refused: bool) -> Option<Finding> {
        let is_api_option = facts.id.set == Set::IgcApi;
        let is_looked_for_in_both = if is_api_option {
            facts
                .spellings
                .iter()
                .any(|spelling| spelling.opencl_c == Admission::AsInternal)
        } else {
            facts.back_ends.contains(&BackEnd::Scalar)
        };
        let is_read_anyway =
            is_looked_for_in_both && self.compiler.release.has(Behaviour::InternalInApiString);
        if facts.id.set == flag.set || is_read_anyway || flag.is_bare() {
            return None;
        }
        let is_checked = is_refused && self.is_opencl_c();
        let severity = if is_checked {
            self.severity_of_unknown(flag)
        } else {
            Severity::Warning
        };
        let (kind, place) = if is_api_option {
            ("an API option", "-options")
        } else {
            (
                "an internal option",
                "-internal_options or IGC_ExtraOCLInternalOptions",
            )
        };
        let message = format!(
            "{} is {kind}, and {} {} it here",
            flag.text(),
            self.compiler,
            verb(severity)
        );
        Some(Finding::new(
            severity,
            Fault::new(message).fix(format!("move it to {place}")),
        ))
    }

    fn refused_by_opencl_c(&self, flag: Flag, facts: &Facts, value: &Value) -> Option<Finding> {
        let is_scalar_ocloc =
            self.invocation.tool == Some(Tool::Ocloc) && self.igc_route.back_end == BackEnd::Scalar;
        let severity = match self.invocation.language {
            _ if flag.set != Set::IgcApi => return None,
            Some(Language::OpenclC) => Severity::Error,
            None if is_scalar_ocloc => Severity::Warning,
            _ => return None,
        };
        let passing =
            spell(facts, value).filter(|(spelling, _)| spelling.opencl_c == Admission::Taken);
        let fix = match (
            passing,
            facts.spellings.first().map(|spelling| &spelling.opencl_c),
        ) {
            (Some((_, words)), _) => format!("write {}", words.join(" ")),
            (None, Some(Admission::AsInternal)) => "move it to -internal_options".into(),
            _ => "it works on SPIR-V input only".into(),
        };
        let message = format!("for OpenCL C, {} rejects {}", self.compiler, flag.text());
        Some(Finding::new(severity, Fault::new(message).fix(fix)))
    }

    fn unknown_igc_option(&self, flag: Flag) -> Finding {
        let (word, severity, fix) = (
            flag.text(),
            self.severity_of_unknown(flag),
            self.fix_for_unknown(flag),
        );
        // A runtime takes some options of its own before IGC sees the rest.
        if fix.is_none() && !flag.is_given_to_compiler() {
            return Finding::note(format!(
                "{word} is not in our catalog; unless the runtime reads it, it is ignored"
            ));
        }
        let message = format!(
            "{} {} {word}: it has no such option",
            self.compiler,
            verb(severity)
        );
        Finding::new(severity, Fault::new(message).maybe_fix(fix))
    }

    fn fix_for_unknown(&self, flag: Flag) -> Option<String> {
        let (word, name, value) = (flag.text(), flag.name(), flag.joined_value());
        if spelling::find(word, Set::Visa).is_some() {
            return Some(format!(
                "it is a finalizer option: write -igc_opts 'VISAOptions={word}'"
            ));
        }
        if is_key(name) {
            return Some(format!(
                "it is a key: write -igc_opts '{name}={}'",
                value.unwrap_or("1")
            ));
        }
        let near = self.suggest(name, |option| {
            matches!(option.id().set, Set::IgcApi | Set::IgcInternal)
        })?;
        Some(match value.filter(|_| near == name) {
            Some(value) => format!("write -{name} {value}, or -{name} alone if it takes no value"),
            None => format!("did you mean -{near}?"),
        })
    }
}

fn verb(severity: Severity) -> &'static str {
    if severity == Severity::Error {
        "rejects"
    } else {
        "ignores"
    }
}
