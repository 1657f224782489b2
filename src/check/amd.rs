//! From a clang or LLVM flag as written to its setting, by the rules of one compiler.

use super::reading::{Reader, Reading, misspelled, value_of};
use super::recognise::{driver_flag_near, mistaken_for, reading, spelled};
use super::scope::{Flag, Language, Program, Via};
use crate::catalog::{Behaviour, Form, Kind, Opt, OptionNames, Origin, Set, catalog};
use crate::fault::Fault;
use crate::selection::{Finding, Setting, Value};

const LLVM_BOOLEANS: [&str; 9] = [
    "", "true", "True", "TRUE", "1", "false", "False", "FALSE", "0",
];

impl Reader<'_> {
    pub fn driver_flag(&self, flag: &Flag) -> Reading {
        let word = flag.argument.text.as_str();
        if flag.via == Via::Features {
            let switches = |option: &&Opt| {
                option
                    .rules()
                    .driver
                    .as_deref()
                    .and_then(|d| d.feature.as_deref())
                    == word.get(1..)
            };
            let value = Some(Value::Switch(word.starts_with('+')));
            return catalog()
                .options
                .iter()
                .find(switches)
                .map(|option| Setting { option, value })
                .into();
        }
        // `-flto=thin` is `-flto` to us.
        let name = word.split('=').next().unwrap_or(word);
        let Some((option, spelling, value)) =
            spelled(word, Set::Clang).or(spelled(name, Set::Clang))
        else {
            let finding = match mistaken_for(name) {
                Some(_) => Finding::error(format!("clang has no {name}")),
                None => Finding::warning(format!(
                    "{name} is not in our catalog, and looks like a slip"
                )),
            };
            return driver_flag_near(name).map_or(Reading::default(), |near| {
                let value = flag
                    .split()
                    .1
                    .filter(|_| near.ends_with('='))
                    .unwrap_or_default();
                finding.fix(format!("did you mean {near}{value}?")).into()
            });
        };
        let read = value_of(self.named(option, &spelling.meaning), value);
        match self.compiler.facts(option) {
            Some(facts)
                if reading(word, &facts.spellings)
                    .or(reading(name, &facts.spellings))
                    .is_none() =>
            {
                misspelled(read, word, facts, self.compiler, Finding::error)
            }
            _ => read,
        }
    }

    pub fn back_end_flag(&self, flag: &Flag) -> Reading {
        let (word, (name, value)) = (flag.argument.text.as_str(), flag.split());
        let names = OptionNames {
            compilers: &[self.compiler],
            vendor: None,
        };
        let Some(named) = names
            .exact(name)
            .find(|named| named.option.id().set.is_llvm_back_end())
        else {
            return self.unknown_back_end_flag(flag).into();
        };
        let facts = self.compiler.facts(named.option);
        let is_switch = named.kind.is_boolean();
        // With no dash it is a key of some table, whose value may be anywhere.
        let is_table_key = flag.is_uncarried() && !word.starts_with('-');
        let value = value.or(flag.values.first().map(String::as_str));
        let mut read = match value_of(named, value.filter(|value| !is_switch || !value.is_empty()))
        {
            Reading { setting: None, .. } if value.is_none() && is_table_key => Reading::default(),
            Reading {
                setting: None,
                findings,
                ..
            } if value.is_none() => findings
                .into_iter()
                .map(|finding| finding.fix(format!("write {word}=VALUE, as one word")))
                .collect(),
            read => read,
        };
        let spelling = facts.map(|facts| {
            (
                facts,
                facts
                    .spellings
                    .iter()
                    .find(|spelling| spelling.name() == name),
            )
        });
        match (spelling, value) {
            (Some((facts, None)), _) => {
                read = misspelled(read, word, facts, self.compiler, Finding::error)
            }
            (Some((facts, Some(spelling))), Some(_))
                if spelling.form == Form::Flag && facts.kind != Kind::Flag =>
            {
                read = misspelled(read, word, facts, self.compiler, Finding::error);
            }
            (_, Some(value))
                if is_switch
                    && !is_table_key
                    && read.is_known()
                    && (!LLVM_BOOLEANS.contains(&value) || !flag.values.is_empty()) =>
            {
                let is_on = matches!(value.to_lowercase().as_str(), "on" | "yes" | "true" | "1");
                let finding = Finding::error(format!(
                    "a switch takes true, false, 1 or 0 after `=`, not `{value}` like this"
                ));
                read.findings
                    .push(finding.fix(format!("write -{name}={is_on}")));
            }
            _ => {}
        }
        read.findings.extend(self.misrouted(flag));
        read
    }

    fn unknown_back_end_flag(&self, flag: &Flag) -> Finding {
        let ((name, _), compiler) = (flag.split(), self.compiler);
        if spelled(&flag.argument.text, Set::Clang).is_some()
            || flag.argument.text.starts_with("--offload-arch")
        {
            return Finding::error(format!("{name} is a clang driver flag, which LLVM rejects"))
                .fix("remove the -mllvm before it");
        }
        let near = self.suggest(name, |option| option.id().set.is_llvm_back_end());
        let near = near.map(|near| format!("did you mean -{near}?"));
        let set = Set::of_llvm_option(name);
        // A shipped release lists every AMDGPU option, but only the generic ones that we describe.
        let is_listed_in_full = compiler.release.exhaustive.contains(&set)
            && (set == Set::Amdgpu || compiler.origin != Origin::Shipped);
        if is_listed_in_full {
            let fork =
                "if it is from a fork such as ROCm's, check with that compiler: --compiler PROGRAM"
                    .to_owned();
            let fault = Fault::new(format!("{compiler} rejects -{name}: it has no such option"));
            return fault
                .maybe_fix(near.or((compiler.origin == Origin::Shipped).then_some(fork)))
                .into();
        }
        let message =
            format!("-{name} is not in our catalog, so whether {compiler} takes it is unknown");
        let finding = if near.is_some() || set == Set::Amdgpu {
            Finding::warning(message)
        } else {
            Finding::note(message)
        };
        finding.fix(near.unwrap_or("check with your own compiler: --compiler PROGRAM".into()))
    }

    /// A back-end option that does not arrive, though it is spelled right.
    fn misrouted(&self, flag: &Flag) -> Option<Finding> {
        let (word, scope, compiler) = (&flag.argument.text, self.scope, self.compiler);
        let is_for_driver = scope.program == Some(Program::Driver)
            || (scope.program.is_none() && self.has_carried_options);
        let is_hip_command =
            scope.language == Some(Language::Hip) && scope.program == Some(Program::Driver);
        let is_for_gpus = Set::of_llvm_option(flag.split().0) == Set::Amdgpu;
        let architecture = flag.only_for.as_deref();
        Some(match flag.via {
            Via::Nothing | Via::Guess if is_for_driver && word.starts_with('-') => {
                let carried = if architecture.is_some() {
                    format!("-mllvm={word}")
                } else {
                    format!("-mllvm {word}")
                };
                Finding::error(format!(
                    "{word} has lost its -mllvm, so clang rejects it or takes it for another flag"
                ))
                .fix(format!("write {carried}"))
            }
            Via::Mllvm | Via::JoinedMllvm if !word.starts_with('-') => {
                Finding::error(format!("LLVM rejects {word}, which has no dash"))
                    .fix(format!("write -{word}"))
            }
            Via::JoinedMllvm if !compiler.release.has(Behaviour::JoinedMllvm) => {
                let message = format!("{compiler} does not pass on -mllvm=OPTION as one word");
                let finding = if architecture.is_some() {
                    Finding::warning(message)
                } else {
                    Finding::error(message)
                };
                finding.fix(format!("write -mllvm {word}, which goes to every GPU"))
            }
            _ if is_for_gpus && architecture == Some("host") => Finding::warning(format!(
                "{word} goes to the host compile only, which ignores it"
            ))
            .fix("use -Xarch_device"),
            Via::Linker if is_for_gpus && is_hip_command => Finding::warning(format!(
                "{word} goes to the host's linker, which ignores or rejects it"
            ))
            .fix(format!("write -Xoffload-linker -mllvm={word}")),
            _ => return None,
        })
    }
}
