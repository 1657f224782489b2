//! From an IGC flag or key as written to its setting, by the rules of one compiler.

use super::reading::{Reader, Reading, misspelled, value_of};
use super::recognise::{reading, spelled};
use super::scope::{Flag, Language, Program, Via, is_computed};
use crate::catalog::{Admission, BackEnd, Behaviour, Facts, Kind, Meaning, Opt, OptionId};
use crate::catalog::{Set, catalog};
use crate::selection::{Finding, Setting, Severity, Value, integer, lacking, spell};

impl Reader<'_> {
    /// A word of the API or the internal string.
    pub fn igc_option(&self, flag: &Flag) -> Reading {
        let (word, compiler) = (flag.argument.text.as_str(), self.compiler);
        let other = if flag.channel == Set::IgcApi { Set::IgcInternal } else { Set::IgcApi };
        let candidates = [flag.channel, other].map(|set| spelled(word, set));
        let had = candidates.iter().flatten().find(|(option, ..)| compiler.facts(option).is_some());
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
            return read
                .rejected(Finding::new(self.severity_of_unknown(flag), lacking(option, compiler)));
        };
        let Some((own, _)) = reading(word, &facts.spellings) else {
            let severity = self.severity_of_unknown(flag);
            return misspelled(read, word, facts, compiler, |message| Finding {
                severity,
                ..Finding::note(message)
            });
        };
        let value = read.setting.as_ref().and_then(|setting| setting.value.as_ref());
        let is_refused = matches!(own.opencl_c, Admission::Refused | Admission::AsInternal);
        let finding =
            self.outside_options(flag).or_else(|| self.wrong_string(flag, facts, is_refused));
        read.findings.extend(
            finding.or_else(|| self.refused_by_opencl_c(flag, facts, value).filter(|_| is_refused)),
        );
        read
    }

    /// OpenCL C's front end refuses unknown API words. Everywhere else IGC ignores them.
    fn severity_of_unknown(&self, flag: &Flag) -> Severity {
        let is_checked =
            flag.channel == Set::IgcApi && self.scope.language == Some(Language::OpenclC);
        if is_checked { Severity::Error } else { Severity::Warning }
    }

    fn outside_options(&self, flag: &Flag) -> Option<Finding> {
        let word = &flag.argument.text;
        let inside = match flag.channel {
            Set::Visa => format!("-options \"-igc_opts 'VISAOptions={word}'\""),
            Set::IgcInternal => format!("-internal_options {word}"),
            _ => format!("-options {word}"),
        };
        match (flag.via, self.scope.program) {
            (Via::Nothing, Some(Program::Ocloc)) | (Via::OclocArgument, _) => Some(
                Finding::error(format!("ocloc rejects {word} as an argument of its own"))
                    .fix(format!("write {inside}")),
            ),
            (Via::Nothing, Some(Program::Sycl)) => {
                let finding =
                    Finding::warning(format!("{word} is for IGC, and does not reach it from here"));
                Some(
                    finding
                        .fix(format!("pass {inside} through -Xsycl-target-backend, when linking")),
                )
            }
            _ => None,
        }
    }

    fn wrong_string(&self, flag: &Flag, facts: &Facts, is_refused: bool) -> Option<Finding> {
        let (word, reads_both) =
            (&flag.argument.text, self.compiler.release.has(Behaviour::InternalInApiString));
        let is_read_anyway = reads_both
            && facts.spellings.iter().any(|spelling| match facts.id.set {
                Set::IgcApi => spelling.opencl_c == Admission::AsInternal,
                _ => facts.back_ends.contains(&BackEnd::Scalar),
            });
        if facts.id.set == flag.channel
            || is_read_anyway
            || matches!(flag.via, Via::Nothing | Via::Guess)
        {
            return None;
        }
        let severity = if is_refused { self.severity_of_unknown(flag) } else { Severity::Warning };
        let (kind, place) = match facts.id.set {
            Set::IgcApi => ("an API option", "-options"),
            _ => ("an internal option", "-internal_options or IGC_ExtraOCLInternalOptions"),
        };
        let verb = if severity == Severity::Error { "rejects" } else { "ignores" };
        let finding =
            Finding::warning(format!("{word} is {kind}, and {} {verb} it here", self.compiler));
        Some(Finding { severity, ..finding.fix(format!("move it to {place}")) })
    }

    fn refused_by_opencl_c(
        &self,
        flag: &Flag,
        facts: &Facts,
        value: Option<&Value>,
    ) -> Option<Finding> {
        let is_ocloc =
            self.scope.program == Some(Program::Ocloc) && self.back_end == BackEnd::Scalar;
        let may_be_opencl_c =
            self.scope.language.map_or(is_ocloc, |language| language == Language::OpenclC);
        let passing =
            spell(facts, value?).filter(|(spelling, _)| spelling.opencl_c == Admission::Taken);
        let fix = match (passing, facts.spellings.first().map(|spelling| &spelling.opencl_c)) {
            (Some((_, words)), _) => format!("write {}", words.join(" ")),
            (None, Some(Admission::AsInternal)) => "move it to -internal_options".into(),
            _ => "it works on SPIR-V input only".into(),
        };
        let finding = Finding::warning(format!(
            "for OpenCL C, {} rejects {}",
            self.compiler, flag.argument.text
        ))
        .fix(fix);
        (flag.channel == Set::IgcApi && may_be_opencl_c)
            .then(|| Finding { severity: self.severity_of_unknown(flag), ..finding })
    }

    fn unknown_igc_option(&self, flag: &Flag) -> Reading {
        let (word, (name, value)) = (flag.argument.text.as_str(), flag.split());
        let severity = self.severity_of_unknown(flag);
        let verb = if severity == Severity::Error { "rejects" } else { "ignores" };
        let fix = if spelled(word, Set::Visa).is_some() {
            Some(format!("it is a finalizer option: write -igc_opts 'VISAOptions={word}'"))
        } else if catalog().option(&OptionId::new(Set::IgcKeys, name)).is_some() {
            Some(format!("it is a key: write -igc_opts '{name}={}'", value.unwrap_or("1")))
        } else {
            let near = self
                .suggest(name, |option| matches!(option.id().set, Set::IgcApi | Set::IgcInternal));
            near.map(|near| match value {
                Some(value) if near == name => {
                    format!("write -{name} {value}, or -{name} alone if it takes no value")
                }
                _ => format!("did you mean -{near}?"),
            })
        };
        let message = format!("{} {verb} {word}: it has no such option", self.compiler);
        match (fix, flag.via) {
            (Some(fix), _) => Finding { severity, ..Finding::warning(message).fix(fix) }.into(),
            (None, Via::Options) => Finding { severity, ..Finding::warning(message) }.into(),
            // A runtime takes some options of its own before IGC sees the rest.
            (None, _) => Finding::note(format!(
                "{word} is not in our catalog; unless the runtime reads it, it is ignored"
            ))
            .into(),
        }
    }

    pub fn finalizer_option(&self, flag: &Flag) -> Reading {
        let (word, compiler) = (flag.argument.text.as_str(), self.compiler);
        let Some((option, ..)) = spelled(word, Set::Visa) else {
            let near = self.suggest(flag.split().0, |option| option.id().set == Set::Visa);
            let finding = Finding::error(format!(
                "the finalizer has no option `{word}`, and an unknown one crashes the compile"
            ));
            return Finding { fix: near.map(|near| format!("did you mean -{near}?")), ..finding }
                .into();
        };
        let named = self.named(option, &Meaning::Same);
        let mut read = match (named.kind, flag.values.join(" ")) {
            (Kind::Flag, stray)
                if !["", "true", "false", "TRUE", "FALSE", "0", "1"].contains(&&*stray) =>
            {
                let finding = Finding::error(format!(
                    "{word} takes no value, so `{stray}` crashes the compile"
                ));
                value_of(named, None).with(finding.fix("remove it, or give it its dash"))
            }
            (Kind::Flag, explicit) if !explicit.is_empty() => {
                self.explicit_boolean(option, word, &explicit)
            }
            (Kind::Flag, _) => value_of(named, None),
            (_, value) if value.is_empty() => Finding::error(format!(
                "{word} needs a value, and without one it crashes the compile"
            ))
            .fix(format!("write {word} VALUE"))
            .into(),
            (_, value) => value_of(named, Some(&value)),
        };
        if compiler.facts(option).is_none() {
            read = read.rejected(lacking(option, compiler).into());
        }
        read.findings.extend(self.outside_options(flag));
        read
    }

    /// `true` or `false` after a flag sets its variable, whatever the flag's name says.
    fn explicit_boolean(&self, option: &'static Opt, word: &str, explicit: &str) -> Reading {
        let is_true = matches!(explicit, "true" | "TRUE" | "1");
        let Some((variable, (_, given))) =
            option.facts.variable.as_ref().and_then(|v| Some((&v.name, v.flips?)))
        else {
            return Reading::default();
        };
        let mut read = Reading::from(Some(Setting {
            option,
            value: Value::Switch(is_true == given).for_kind(&Kind::Flag),
        }));
        let fix = if is_true { format!("write {word} alone") } else { "leave it out".into() };
        if !self.compiler.release.has(Behaviour::ExplicitBooleans) {
            read.findings.push(
                Finding::error(format!("a value after {word} crashes {}", self.compiler)).fix(fix),
            );
        } else if !given {
            let message = format!(
                "{word} {explicit} sets {variable} to {is_true}, the opposite of what it seems to say"
            );
            read.findings.push(Finding::warning(message).fix(fix));
        }
        read
    }

    /// IGC complains of no key: a wrong name or value is ignored or misread.
    pub fn key(&self, flag: &Flag) -> Reading {
        let ((name, value), compiler) = (flag.split(), self.compiler);
        let id = OptionId::new(Set::IgcKeys, name);
        let Some(option) = catalog().option(&id).or(compiler.own_option(name)) else {
            let near = self
                .suggest(name, |option| option.id().set == Set::IgcKeys)
                .map(|near| format!("did you mean {near}?"));
            let finding = Finding::warning(format!(
                "a release build of {compiler} has no key {name}, and ignores it"
            ));
            return Finding { fix: near, ..finding }.into();
        };
        let text = value.unwrap_or_default().trim();
        let number = integer(text, Set::IgcKeys);
        let is_strict = flag.via == Via::IgcOpts && compiler.release.has(Behaviour::ChecksIgcOpts);
        let of = |value| Reading::from(Some(Setting { option, value: Some(value) }));
        let warning = |message: String, fix: &str| {
            Finding::warning(message).fix(format!("write {name}={fix}"))
        };
        let is_off = ["false", "off", "no"].contains(&text.to_lowercase().as_str());
        let read = match (self.named(option, &Meaning::Same).kind, number) {
            _ if text.is_empty() => Reading::default(),
            _ if flag.via == Via::IgcOpts && text.contains('=') => {
                Finding::warning(format!("IGC reads `{text}` as the value of {name}"))
                    .fix("separate keys with commas")
                    .into()
            }
            (Kind::Text, _) => of(Value::Text(text.into())),
            _ if is_computed(text) => value_of(self.named(option, &Meaning::Same), Some(text)),
            (Kind::Switch, Some(number)) => of(Value::Switch(number != 0)),
            (Kind::Switch, None) if is_strict => warning(
                format!("{compiler} ignores {name}={text}: it takes only numbers"),
                if is_off { "0" } else { "1" },
            )
            .into(),
            (Kind::Switch, None) if is_off => of(Value::Switch(true))
                .with(warning(format!("{name}={text} turns the key on: any word does"), "0")),
            (Kind::Switch, None) => of(Value::Switch(true)),
            (_, None) => warning(
                format!("{name} takes a number, and IGC does not read `{text}` as one"),
                "NUMBER",
            )
            .into(),
            (_, Some(number)) if is_strict && text.starts_with("0x") => warning(
                format!("-igc_opts reads decimal only, so {name}={text} is 0"),
                &number.to_string(),
            )
            .into(),
            (_, Some(number)) if number > u32::MAX.into() || number < i32::MIN.into() => warning(
                format!("{name}={text} wraps around to {}", number as u32),
                "a 32-bit number",
            )
            .into(),
            // Keys whose default is -1 are exported unsigned.
            (Kind::Integer(width), Some(number)) if width.bounds().0 < 0 => {
                of(Value::Text((number as i32).to_string()))
            }
            (_, Some(number)) => of(Value::Text((number as u32).to_string())),
        };
        match compiler.facts(option) {
            Some(_) => read,
            None => read.rejected(Finding::new(Severity::Warning, lacking(option, compiler))),
        }
    }
}
