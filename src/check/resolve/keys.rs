//! From one of IGC's registry keys as written to its setting.

use super::{Resolved, Resolver};
use crate::catalog::{Behaviour, Kind, Meaning, Opt, OptionId, Set, catalog};
use crate::invocation::{Flag, Payload, is_computed};
use crate::selection::{Finding, Severity, Value, integer, lacking};

impl Resolver<'_> {
    /// IGC complains of no key: a wrong name or value is ignored or misread.
    pub(super) fn key(&self, flag: Flag) -> Resolved {
        let (name, compiler) = (flag.name(), self.compiler);
        let id = OptionId::new(Set::IgcKeys, name);
        let Some(option) = catalog().option(&id).or(compiler.own_option(name)) else {
            let near = self.suggest(name, |option| option.id().set == Set::IgcKeys);
            let message =
                format!("a release build of {compiler} has no key {name}, and ignores it");
            let fix = near.map(|near| format!("did you mean {near}?"));
            return Finding {
                fix,
                ..Finding::warning(message)
            }
            .into();
        };
        let resolved = self.value_of_key(flag, option);
        match compiler.facts(option) {
            Some(_) => resolved,
            None => resolved.rejected(Finding::new(Severity::Warning, lacking(option, compiler))),
        }
    }

    fn value_of_key(&self, flag: Flag, option: &'static Opt) -> Resolved {
        let (name, text) = (flag.name(), flag.joined_value().unwrap_or_default().trim());
        let named = self.named(option, &Meaning::Same);
        let is_in_list = flag.is_in(Payload::Keys);
        let is_strict = is_in_list && self.compiler.release.has(Behaviour::ChecksIgcOpts);
        let warning = |message: String, value: &str| {
            Finding::warning(message).fix(format!("write {name}={value}"))
        };
        let means_off = ["false", "off", "no"].contains(&text.to_lowercase().as_str());
        match (named.kind, integer(text, Set::IgcKeys)) {
            _ if text.is_empty() => Resolved::default(),
            _ if is_in_list && text.contains('=') => {
                let message = format!(
                    "IGC reads `{text}` as the value of {name}, and so ignores the key in it"
                );
                Finding::warning(message)
                    .fix("separate keys with commas")
                    .into()
            }
            (Kind::Text, _) => Resolved::set(option, Value::Text(text.into())),
            _ if is_computed(text) => Resolved::of(named, Some(text)),
            (Kind::Switch, Some(number)) => Resolved::set(option, Value::Switch(number != 0)),
            (Kind::Switch, None) if is_strict => {
                let message = format!(
                    "{} ignores {name}={text}: it takes only numbers",
                    self.compiler
                );
                warning(message, if means_off { "0" } else { "1" }).into()
            }
            (Kind::Switch, None) => {
                Resolved::set(option, Value::Switch(true)).with(means_off.then(|| {
                    warning(
                        format!(
                            "{name}={text} turns the key on, because IGC reads any word as true"
                        ),
                        "0",
                    )
                }))
            }
            (_, None) => warning(
                format!("{name} takes a number, and IGC misreads `{text}`"),
                "NUMBER",
            )
            .into(),
            (_, Some(number)) if is_strict && text.starts_with("0x") => {
                let message = format!("-igc_opts reads decimal only, so {name}={text} is 0");
                warning(message, &number.to_string()).into()
            }
            (kind, Some(number)) => in_32_bits(option, kind, number, text),
        }
    }
}

fn in_32_bits(option: &'static Opt, kind: &Kind, number: i128, text: &str) -> Resolved {
    let fits = (i32::MIN.into()..=u32::MAX.into()).contains(&number);
    let signed = (number as i32).to_string();
    let is_listed = option.rules().values.contains(&signed);
    let stored = match kind {
        // Keys whose default is -1 are exported unsigned.
        Kind::Integer(width) if fits && (width.bounds().0 < 0 || is_listed) => signed,
        _ => (number as u32).to_string(),
    };
    let wrapping = (!fits).then(|| {
        Finding::warning(format!("{}={text} wraps around to {stored}", option.name()))
            .fix("write a number that fits 32 bits")
    });
    Resolved::set(option, Value::Text(stored)).with(wrapping)
}
