//! Reads one word of a command line, build file or list.

use super::carriers::{self, Cargo};
use super::scan::{Frame, Scanned, Scanner};
use super::scope::{Program, Role, Step, Via};
use super::words::Word;
use crate::catalog::{OptionId, Set, catalog};
use crate::selection::Finding;

impl Scanner {
    pub fn command_word(&mut self, frame: &mut Frame, word: &Word) -> Scanned {
        let text = &*word.text;
        self.confirm_program(frame, text);
        if matches!(text, "" | "=" | "+=" | "?=") {
            return Ok(());
        }
        if frame.items.is_some() {
            self.check_cmake_item(frame, word);
        }
        let (name, value) =
            text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let cargo = carriers::of_flag(name);
        // `-Xclang -mllvm -Xclang -option`: the carriers in between change nothing.
        let passes_through = matches!(cargo, Some(Cargo::Word | Cargo::LinkerWord(_)))
            || name.starts_with("-Xarch_");
        if let Some(pending) = frame.pending.take_if(|_| !passes_through) {
            return self.unload_word(frame, pending, text);
        }
        if let Some(inner) = strip_cmake_prefix(text) {
            return self.spliced(frame, inner);
        }
        if word.quote.is_some() && is_several_words(text) && cargo != Some(Cargo::LlvmOptions) {
            return self.spliced(frame, text);
        }
        match (cargo, value) {
            _ if name.starts_with("-Xarch_") => {
                frame.only_for = Some(text["-Xarch_".len()..].to_owned())
            }
            _ if text.starts_with("-Wl,") => {
                return self.linker_words(frame, &text["-Wl,".len()..]);
            }
            (Some(Cargo::LlvmOption), Some(option)) => return self.joined_mllvm(frame, option),
            (Some(cargo), Some(value)) if !carriers::takes_triple(name) => {
                return self.unload_word(frame, cargo, value);
            }
            (Some(Cargo::Word), _) => {}
            (Some(Cargo::LinkerWord(via)), _) => frame.linker = Some(via),
            (Some(cargo), _) if text.starts_with('-') => self.await_cargo(frame, cargo, text),
            _ => {
                self.plain_word(frame, word, name, value)?;
                (frame.only_for, frame.linker) = (None, None);
            }
        }
        Ok(())
    }

    fn await_cargo(&mut self, frame: &mut Frame, cargo: Cargo, carrier: &str) {
        if let (Cargo::LlvmOption, Some(architecture)) = (cargo, &frame.only_for) {
            let finding = Finding::error(
                "-Xarch_ carries one word, so -mllvm cannot be followed by its option",
            );
            self.slip(carrier, finding.fix(format!("write -Xarch_{architecture} -mllvm=OPTION")));
        }
        frame.pending = Some(cargo);
    }

    fn unload_word(&mut self, frame: &mut Frame, cargo: Cargo, text: &str) -> Scanned {
        self.unload(frame, cargo, text)?;
        if frame.pending.is_none() {
            (frame.only_for, frame.linker) = (None, None);
        }
        Ok(())
    }

    fn joined_mllvm(&mut self, frame: &mut Frame, option: &str) -> Scanned {
        if carriers::of_flag(option.split('=').next().unwrap_or(option)) == Some(Cargo::LlvmOption)
        {
            return self.spliced(frame, option);
        }
        self.flag(frame, option, Set::Amdgpu, frame.linker.unwrap_or(Via::JoinedMllvm));
        (frame.only_for, frame.linker) = (None, None);
        Ok(())
    }

    fn linker_words(&mut self, frame: &mut Frame, list: &str) -> Scanned {
        list.split(',').try_for_each(|text| {
            frame.linker = Some(Via::Linker);
            self.deeper(|scanner| {
                scanner.command_word(frame, &Word { text: text.into(), span: 0..0, quote: None })
            })
        })
    }

    /// Reads `text` as if its words stood here.
    pub fn spliced(&mut self, frame: &mut Frame, text: &str) -> Scanned {
        let items = frame.items.take();
        self.nested(frame, text)?;
        frame.items = items;
        Ok(())
    }

    /// A word that is no carrier: a flag, an assignment, a program, a file or a GPU.
    fn plain_word(
        &mut self,
        frame: &mut Frame,
        word: &Word,
        name: &str,
        value: Option<&str>,
    ) -> Scanned {
        let text = &*word.text;
        if let Some(language) = carriers::language(text) {
            self.scope.speaks(language);
        }
        let flags_before = self.scope.flags.len();
        match text.as_bytes() {
            b"-c" => self.scope.step = Step::Compile,
            b"--hip-link" => self.scope.step = Step::Link,
            // Most of a command is these, and with a program they are plainly its own.
            [b'-', b'I' | b'W' | b'L' | b'D', ..] if self.scope.program.is_some() => {}
            [b'-', ..] | [b'a', b'm', b'd', ..] => self.loose(frame, text),
            _ => {}
        }
        if self
            .scope
            .flags
            .get(flags_before)
            .is_some_and(|flag| flag.via != Via::Guess || flag.channel != Set::IgcApi)
        {
            return Ok(());
        }
        let variable = name
            .strip_prefix("-D")
            .unwrap_or(name)
            .trim_start_matches("$env:")
            .trim_start_matches("ENV{");
        let variable = variable.split([':', '+', '?', '}']).next().unwrap_or(variable);
        let is_name =
            variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        match value {
            Some(value) if is_name => self.assignment(frame, variable, value),
            Some(_) => Ok(()),
            None => {
                self.bare_word(frame, text, Some(variable).filter(|_| is_name));
                Ok(())
            }
        }
    }

    fn assignment(&mut self, frame: &mut Frame, name: &str, value: &str) -> Scanned {
        let is_exported = matches!(&*frame.owner, "export" | "ENV");
        name.clone_into(&mut frame.owner);
        if let Some(cargo) = carriers::of_variable(name).or(carriers::of_key(name, Via::Nothing)) {
            frame.pending = value
                .is_empty()
                .then_some(cargo)
                .filter(|cargo| !matches!(cargo, Cargo::Targets(_)));
            return self.unload(&mut Frame::default(), cargo, value);
        }
        if is_key_variable(name) {
            self.flag(frame, &format!("{name}={value}"), Set::IgcKeys, Via::Environment);
        } else if is_key(name) {
            self.flag(frame, &format!("{name}={value}"), Set::IgcKeys, Via::Nothing);
            if is_exported {
                self.slip(
                    name,
                    Finding::warning(format!("IGC ignores a variable named {name}"))
                        .fix(format!("write IGC_{name}")),
                );
            }
        } else if value.contains(['-', ' ', '=']) || carriers::suggests_targets(name) {
            let mut inner = Frame { owner: name.to_owned(), ..Frame::default() };
            self.apart(carriers::step_of(name), |scanner| scanner.nested(&mut inner, value))?;
        } else {
            self.targets(value, Role::Mentioned, name);
        }
        Ok(())
    }

    fn bare_word(&mut self, frame: &mut Frame, text: &str, name: Option<&str>) {
        let is_first = frame.owner.is_empty();
        if let Some(key) = frame.owner.strip_prefix("IGC_").filter(|key| is_key(key)) {
            let assignment = format!("IGC_{key}={text}");
            frame.owner = "value".into();
            return self.flag(frame, &assignment, Set::IgcKeys, Via::Environment);
        }
        frame.program = carriers::program(text);
        if text == "mean" {
            // A compiler's own "Did you mean" is often unrelated.
            frame.pending = Some(Cargo::Nothing);
        }
        let targets_before = self.scope.targets.len();
        if !text.starts_with('-') && !text.contains(['/', '\\']) {
            self.targets(text, Role::Mentioned, &frame.owner);
        }
        let Some(name) = name.filter(|_| self.scope.targets.len() == targets_before) else {
            return;
        };
        let is_variable = name.contains('_') && !name.contains('.');
        if is_variable || is_first || text.starts_with("--") || matches!(name, "export" | "ENV") {
            name.clone_into(&mut frame.owner);
        }
        if is_variable {
            frame.pending =
                carriers::of_variable(name).filter(|cargo| *cargo != Cargo::Targets(Role::Listed));
            frame.items = frame.items.take().or(carriers::deduplicates(name).then(Vec::new));
            if self.scope.step == Step::Unknown && self.scope.program.is_none() {
                self.scope.step = carriers::step_of(name);
            }
        }
    }

    /// In a log, `clang` may only be the subject of a sentence.
    fn confirm_program(&mut self, frame: &mut Frame, next: &str) {
        let Some(program) = frame.program.take() else { return };
        if next.starts_with(['-', '$', '@'])
            || next.contains(['.', '/'])
            || program == Program::Ocloc
        {
            if self.scope.program.is_some() && !self.scope.is_empty() {
                self.finish_scope();
            }
            self.scope.program = Some(program);
        }
    }

    fn check_cmake_item(&mut self, frame: &mut Frame, word: &Word) {
        let (text, Some(items)) = (&*word.text, &mut frame.items) else { return };
        let first = text.split(' ').next().unwrap_or(text);
        if first != "-mllvm" && !first.starts_with("-X") {
            return;
        }
        if first != text {
            let finding =
                Finding::error(format!("CMake passes \"{text}\" to the compiler as one argument"));
            self.slip(text, finding.fix(format!("write \"SHELL:{text}\"")));
        } else if items.iter().any(|item| item == text) {
            let finding =
                Finding::error(format!("CMake de-duplicates options, so this {text} is dropped"));
            self.slip(text, finding.fix(format!("write each pair as \"SHELL:{text} OPTION\"")));
        } else if items.len() < 64 {
            items.push(text.to_owned());
        }
    }
}

/// `SHELL:`, `LINKER:`, or the name of a generator expression.
fn strip_cmake_prefix(text: &str) -> Option<&str> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_uppercase() || *byte == b'_').count();
    let inner = text[length..].strip_prefix(':').filter(|_| length > 1)?;
    (inner.starts_with('-') || text.starts_with("SHELL:") || inner.starts_with("SHELL:"))
        .then_some(inner)
}

/// As opposed to one flag whose value has a space in it.
fn is_several_words(text: &str) -> bool {
    let Some(gap) = text.find([' ', '\t', '\n', ';', '<', '[', '(']) else { return false };
    let is_one_flag = text.starts_with('-') && text[..gap].contains('=') && !text.starts_with("-D");
    !is_one_flag || [" -", ";-", " $"].iter().any(|next| text.contains(next))
}

fn is_key(name: &str) -> bool {
    name.len() > 6 && catalog().option(&OptionId::new(Set::IgcKeys, name)).is_some()
}

/// IGC's own build has variables too, all in capitals.
fn is_key_variable(name: &str) -> bool {
    let is_known =
        |key: &str| catalog().options.iter().any(|option| option.name().eq_ignore_ascii_case(key));
    name.strip_prefix("IGC_")
        .is_some_and(|key| key.contains(|c: char| c.is_ascii_lowercase()) || is_known(key))
}
