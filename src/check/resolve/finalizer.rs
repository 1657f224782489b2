//! From an option of IGC's finalizer as written to its setting.

use super::{Resolved, Resolver};
use crate::catalog::{Behaviour, Kind, Meaning, Opt, Set};
use crate::invocation::Flag;
use crate::selection::{Finding, Setting, Value, lacking};

impl Resolver<'_> {
    pub(super) fn finalizer_option(&self, flag: Flag) -> Resolved {
        let Some(option) = flag.option() else {
            let near = self.suggest(flag.name(), |option| option.id().set == Set::Visa);
            let fix = near.map(|near| format!("did you mean -{near}?"));
            let message = format!(
                "the finalizer has no option `{}`, and an unknown one crashes the compile",
                flag.text()
            );
            return Finding {
                fix,
                ..Finding::error(message)
            }
            .into();
        };
        let mut resolved = self.value_for_finalizer(flag, option);
        if self.compiler.facts(option).is_none() {
            resolved = resolved.rejected(lacking(option, self.compiler).into());
        }
        resolved.with(self.outside_options(flag))
    }

    fn value_for_finalizer(&self, flag: Flag, option: &'static Opt) -> Resolved {
        let (word, named) = (flag.text(), self.named(option, &Meaning::Same));
        match (named.kind, flag.values.join(" ").as_str()) {
            (Kind::Flag, "") => Resolved::of(named, None),
            (Kind::Flag, text @ ("true" | "TRUE" | "1")) => {
                self.explicit_boolean(option, word, text, true)
            }
            (Kind::Flag, text @ ("false" | "FALSE" | "0")) => {
                self.explicit_boolean(option, word, text, false)
            }
            (Kind::Flag, stray) => Resolved::of(named, None).with(
                Finding::error(format!(
                    "{word} takes no value, so `{stray}` crashes the compile"
                ))
                .fix("remove it, or put a dash before it if it is an option"),
            ),
            (_, "") => Finding::error(format!(
                "{word} needs a value, and without one it crashes the compile"
            ))
            .fix(format!("write {word} VALUE"))
            .into(),
            (_, value) => Resolved::of(named, Some(value)),
        }
    }

    /// `true` or `false` after a flag sets its variable, whatever the flag's name says.
    fn explicit_boolean(
        &self,
        option: &'static Opt,
        word: &str,
        text: &str,
        is_true: bool,
    ) -> Resolved {
        let variable = option.facts.variable.as_ref();
        let Some((variable, (_, with_bare_flag))) =
            variable.and_then(|v| Some((&v.name, v.flips?)))
        else {
            return Resolved::default();
        };
        let finding = if !self.compiler.release.has(Behaviour::ExplicitBooleans) {
            Some(Finding::error(format!(
                "a value after {word} crashes {}",
                self.compiler
            )))
        } else {
            let message = format!(
                "{word} {text} sets {variable} to {is_true}, the opposite of what it seems to say"
            );
            (!with_bare_flag).then(|| Finding::warning(message))
        };
        let fix = if is_true {
            format!("write {word} alone")
        } else {
            "leave it out".into()
        };
        let value = Value::Switch(is_true == with_bare_flag).for_kind(&Kind::Flag);
        Resolved {
            setting: Some(Setting { option, value }),
            ..Resolved::default()
        }
        .with(finding.map(|finding| finding.fix(fix)))
    }
}
