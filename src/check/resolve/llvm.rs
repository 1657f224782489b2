//! From a clang or LLVM flag as written to its setting, by the rules of one compiler.

use super::{Resolved, Resolver, Status};
use crate::catalog::{Facts, Form, Kind, OptionNames, Origin, Set};
use crate::fault::Fault;
use crate::invocation::llvm::recognise::{self, BOOLEANS};
use crate::invocation::spelling::{self, Match};
use crate::invocation::{Flag, Payload};
use crate::selection::{Finding, Severity, Value};

impl Resolver<'_> {
    pub(super) fn driver_flag(&self, flag: Flag) -> Resolved {
        if let Some(option) = flag.option().filter(|_| flag.is_in(Payload::Features)) {
            return Resolved::set(option, Value::Switch(flag.text().starts_with('+')));
        }
        let equivalent =
            recognise::driver_equivalent(flag.text()).filter(|_| self.invocation.is_bare_llvm());
        let word = equivalent.as_deref().unwrap_or(flag.text());
        let Some(Match {
            option,
            spelling,
            value,
        }) = recognise::driver_flag(word)
        else {
            return Resolved::default().with(unknown_driver_flag(flag));
        };
        let resolved = Resolved::of(self.named(option, &spelling.meaning), value);
        let has_spelling =
            |facts: &&Facts| facts.spellings.iter().any(|own| own.text == spelling.text);
        match self
            .compiler
            .facts(option)
            .filter(|facts| !has_spelling(facts))
        {
            Some(facts) => self.misspelled(resolved, word, facts, Severity::Error),
            None => resolved,
        }
    }

    pub(super) fn back_end_flag(&self, flag: Flag) -> Resolved {
        let word = flag.text();
        let names = OptionNames {
            compilers: &[self.compiler],
            vendor: None,
        };
        let Some(named) = names
            .exact(flag.name())
            .find(|named| named.option.id().set.is_llvm_back_end())
        else {
            return self.unknown_back_end_flag(flag).into();
        };
        // A name with no dash is a key in a script's table, so we cannot tell where its value is.
        let is_table_key = flag.is_bare() && !word.starts_with('-');
        let is_switch = named.kind.is_boolean();
        let value = flag
            .joined_value()
            .or(flag.values.first().map(String::as_str));
        let resolved = match value {
            None if is_switch => Resolved::of(named, None),
            None if is_table_key => return Resolved::default(),
            None => {
                let mut resolved = Resolved::of(named, None);
                let fix = format!("write {word}=VALUE, as one word");
                resolved
                    .findings
                    .iter_mut()
                    .for_each(|finding| finding.fix = Some(fix.clone()));
                resolved
            }
            Some("") if is_switch => Resolved::of(named, None),
            Some(value) => Resolved::of(named, Some(value)),
        };
        let facts = self.compiler.facts(named.option);
        let resolved = match facts.filter(|facts| !takes_spelling(facts, flag.name(), value)) {
            Some(facts) => self.misspelled(resolved, word, facts, Severity::Error),
            None => {
                let is_read = resolved.setting.is_some() && resolved.status == Status::Literal;
                let value = value.filter(|_| is_switch && is_read && !is_table_key);
                resolved.with(value.and_then(|value| miswritten_boolean(flag, value)))
            }
        };
        resolved.with(self.missing_carrier_or_dash(flag))
    }

    fn unknown_back_end_flag(&self, flag: Flag) -> Finding {
        let (name, compiler) = (flag.name(), self.compiler);
        if spelling::find(flag.text(), Set::Clang).is_some()
            || flag.text().starts_with("--offload-arch")
        {
            return Finding::error(format!("{name} is a clang driver flag, which LLVM rejects"))
                .fix("remove the -mllvm before it");
        }
        let near = self.suggest(name, |option| option.id().set.is_llvm_back_end());
        let near = near.map(|near| format!("did you mean -{near}?"));
        let is_shipped = compiler.origin == Origin::Shipped;
        let ask_program = || "check with your own compiler: --compiler PROGRAM".to_owned();
        // A shipped release lists every AMDGPU option, but only the generic ones that we describe.
        if compiler.release.exhaustive.contains(&flag.set)
            && (flag.set == Set::Amdgpu || !is_shipped)
        {
            let fault = Fault::new(format!("{compiler} rejects -{name}: it has no such option"));
            return fault
                .maybe_fix(near.or(is_shipped.then(ask_program)))
                .into();
        }
        let is_suspect = near.is_some() || flag.set == Set::Amdgpu;
        let fault = Fault::new(format!(
            "-{name} is not in our catalog, so whether {compiler} takes it is unknown"
        ));
        let severity = if is_suspect {
            Severity::Warning
        } else {
            Severity::Note
        };
        Finding::new(severity, fault.fix(near.unwrap_or_else(ask_program)))
    }

    fn missing_carrier_or_dash(&self, flag: Flag) -> Option<Finding> {
        let (word, invocation) = (flag.text(), self.invocation);
        if flag.has_mllvm() && !word.starts_with('-') {
            let finding = Finding::error(format!("LLVM rejects {word}, which has no dash"));
            return Some(finding.fix(format!("write -{word}")));
        }
        let is_for_driver =
            invocation.is_clang_driver() || (invocation.tool.is_none() && self.has_mllvm);
        let join = if flag.only_for().is_some() { '=' } else { ' ' };
        (flag.is_bare() && is_for_driver && word.starts_with('-')).then(|| {
            Finding::error(format!(
                "{word} has lost its -mllvm, so clang rejects it or takes it for another flag"
            ))
            .fix(format!("write -mllvm{join}{word}"))
        })
    }
}

/// Whether the compiler has the option under this `name`, and takes a value with that if there is one.
fn takes_spelling(facts: &Facts, name: &str, value: Option<&str>) -> bool {
    let spelling = facts
        .spellings
        .iter()
        .find(|spelling| spelling.name() == name);
    spelling.is_some_and(|spelling| {
        value.is_none() || spelling.form != Form::Flag || facts.kind == Kind::Flag
    })
}

fn miswritten_boolean(flag: Flag, value: &str) -> Option<Finding> {
    if flag.values.is_empty() && (value.is_empty() || BOOLEANS.contains(&value)) {
        return None;
    }
    let is_on = matches!(value.to_lowercase().as_str(), "on" | "yes" | "true" | "1");
    let message = format!("a switch takes true, false, 1 or 0 after `=`, not `{value}` like this");
    Some(Finding::error(message).fix(format!("write -{}={is_on}", flag.name())))
}

fn unknown_driver_flag(flag: Flag) -> Option<Finding> {
    let name = flag.text().split('=').next()?;
    let near = recognise::driver_flag_near(name)?;
    let finding = match recognise::mistaken_for(name) {
        Some(_) => Finding::error(format!("clang has no {name}")),
        None => Finding::warning(format!(
            "{name} is not in our catalog, and looks like a typo"
        )),
    };
    let value = flag
        .joined_value()
        .filter(|_| near.ends_with('='))
        .unwrap_or_default();
    Some(finding.fix(format!("did you mean {near}{value}?")))
}
