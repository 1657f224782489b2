//! From an option of IGC's finalizer as written to its setting.

use super::reading::{Reader, Reading, value_of};
use super::recognise::spelled;
use super::scope::Flag;
use crate::catalog::{Behaviour, Kind, Meaning, Opt, Set};
use crate::selection::{Finding, Setting, Value, lacking};

impl Reader<'_> {
    pub fn finalizer_option(&self, flag: &Flag) -> Reading {
        let (word, compiler) = (flag.argument.text.as_str(), self.compiler);
        let Some((option, ..)) = spelled(word, Set::Visa) else {
            let near = self.suggest(flag.split().0, |option| option.id().set == Set::Visa);
            let finding = Finding::error(format!(
                "the finalizer has no option `{word}`, and an unknown one crashes the compile"
            ));
            return Finding {
                fix: near.map(|near| format!("did you mean -{near}?")),
                ..finding
            }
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
        let Some((variable, (_, given))) = option
            .facts
            .variable
            .as_ref()
            .and_then(|v| Some((&v.name, v.flips?)))
        else {
            return Reading::default();
        };
        let mut read = Reading::from(Some(Setting {
            option,
            value: Value::Switch(is_true == given).for_kind(&Kind::Flag),
        }));
        let fix = if is_true {
            format!("write {word} alone")
        } else {
            "leave it out".into()
        };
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
}
