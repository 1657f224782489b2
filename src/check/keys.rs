//! From one of IGC's registry keys as written to its setting.

use super::reading::{Reader, Reading, value_of};
use super::scope::{Flag, Via, is_computed};
use crate::catalog::{Behaviour, Kind, Meaning, OptionId, Set, catalog};
use crate::selection::{Finding, Setting, Severity, Value, integer, lacking};

impl Reader<'_> {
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
            return Finding {
                fix: near,
                ..finding
            }
            .into();
        };
        let text = value.unwrap_or_default().trim();
        let number = integer(text, Set::IgcKeys);
        let is_strict = flag.via == Via::IgcOpts && compiler.release.has(Behaviour::ChecksIgcOpts);
        let of = |value| {
            Reading::from(Some(Setting {
                option,
                value: Some(value),
            }))
        };
        let warning = |message: String, fix: &str| {
            Finding::warning(message).fix(format!("write {name}={fix}"))
        };
        let is_off = ["false", "off", "no"].contains(&text.to_lowercase().as_str());
        let read = match (self.named(option, &Meaning::Same).kind, number) {
            _ if text.is_empty() => Reading::default(),
            _ if flag.via == Via::IgcOpts && text.contains('=') => Finding::warning(format!(
                "IGC reads `{text}` as the value of {name}, and so ignores the key in it"
            ))
            .fix("separate keys with commas")
            .into(),
            (Kind::Text, _) => of(Value::Text(text.into())),
            _ if is_computed(text) => value_of(self.named(option, &Meaning::Same), Some(text)),
            (Kind::Switch, Some(number)) => of(Value::Switch(number != 0)),
            (Kind::Switch, None) if is_strict => warning(
                format!("{compiler} ignores {name}={text}: it takes only numbers"),
                if is_off { "0" } else { "1" },
            )
            .into(),
            (Kind::Switch, None) if is_off => of(Value::Switch(true)).with(warning(
                format!("{name}={text} turns the key on: any word does"),
                "0",
            )),
            (Kind::Switch, None) => of(Value::Switch(true)),
            (_, None) => warning(
                format!("{name} takes a number, and IGC misreads `{text}`"),
                "NUMBER",
            )
            .into(),
            (_, Some(number)) if is_strict && text.starts_with("0x") => warning(
                format!("-igc_opts reads decimal only, so {name}={text} is 0"),
                &number.to_string(),
            )
            .into(),
            (_, Some(number)) if number > u32::MAX.into() || number < i32::MIN.into() => {
                let wrapped = number as u32;
                let finding = Finding::warning(format!("{name}={text} wraps around to {wrapped}"));
                of(Value::Text(wrapped.to_string()))
                    .with(finding.fix("write a number that fits 32 bits"))
            }
            // Keys whose default is -1 are exported unsigned.
            (Kind::Integer(width), Some(number))
                if width.bounds().0 < 0
                    || option.rules().values.contains(&(number as i32).to_string()) =>
            {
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
