//! Reads one word of a command line, build file or list.

use super::carriers::{self, Cargo};
use super::scan::{Frame, Scanned, Scanner};
use super::scope::{Program, Role, Step, Via, clipped};
use super::variables::variable_name;
use super::words::Word;
use crate::catalog::Set;
use crate::selection::Finding;

impl Scanner {
    pub fn command_word(&mut self, frame: &mut Frame, word: &Word) -> Scanned {
        let text = &*word.text;
        self.confirm_program(frame, text);
        if matches!(text, "" | "=" | "+=" | "?=") {
            return Ok(());
        }
        if self.take_as_assigned(frame, word)? {
            return Ok(());
        }
        if self.scope.program.is_some() && frame.pending.is_none() && is_routine(text) {
            (frame.only_for, frame.linker) = (None, None);
            return Ok(());
        }
        if frame.items.is_some() {
            self.check_cmake_item(frame, word);
        }
        let (name, value) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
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
        if is_several_words(word, name) && cargo != Some(Cargo::LlvmOptions) {
            return self.spliced(frame, text);
        }
        match (cargo, value) {
            _ if name.starts_with("-Xarch_") => {
                frame.only_for = Some(clipped(&text["-Xarch_".len()..]).to_owned())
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
                self.plain_word(frame, text, name, value)?;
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
            self.slip(
                carrier,
                finding.fix(format!("write -Xarch_{architecture} -mllvm=OPTION")),
            );
        }
        if cargo == Cargo::Targets(Role::OffloadArch) && self.scope.program == Some(Program::Driver)
        {
            let finding = Finding::error(format!("clang rejects {carrier} with no `=` after it"));
            self.slip(
                carrier,
                finding.fix(format!("write {carrier}=GPU, as one word")),
            );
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
        self.flag(
            frame,
            option,
            Set::Amdgpu,
            frame.linker.unwrap_or(Via::JoinedMllvm),
        );
        (frame.only_for, frame.linker) = (None, None);
        Ok(())
    }

    fn linker_words(&mut self, frame: &mut Frame, list: &str) -> Scanned {
        list.split(',').try_for_each(|text| {
            frame.linker = Some(Via::Linker);
            self.deeper(|scanner| {
                scanner.command_word(
                    frame,
                    &Word {
                        text: text.into(),
                        span: 0..0,
                        quote: None,
                    },
                )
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
        text: &str,
        name: &str,
        value: Option<&str>,
    ) -> Scanned {
        self.note_kind_of_build(text);
        if self.take_as_flag(frame, text) {
            return Ok(());
        }
        match (variable_name(name), value) {
            (Some(name), Some(value)) => return self.assignment(frame, name, value),
            (None, Some(_)) => {}
            (_, None) => self.bare_word(frame, text),
        }
        Ok(())
    }

    fn note_kind_of_build(&mut self, text: &str) {
        if let Some(language) = carriers::language(text) {
            self.scope.speaks(language);
        }
        match text {
            "-c" => self.scope.step = Step::Compile,
            // To cmake, these mean something else.
            "-S" | "-E" if self.scope.program == Some(Program::Driver) => {
                self.scope.step = Step::Compile
            }
            "--hip-link" if self.scope.step != Step::Compile => self.scope.step = Step::Link,
            _ => {}
        }
    }

    /// Returns whether `text` is a flag of ours and nothing else.
    fn take_as_flag(&mut self, frame: &mut Frame, text: &str) -> bool {
        let flags_before = self.scope.flags.len();
        match text.as_bytes() {
            b"-c" | b"--hip-link" => {}
            [b'-', ..] | [b'a', b'm', b'd', ..] => self.loose(frame, text),
            _ => {}
        }
        let taken = self.scope.flags.get(flags_before);
        taken.is_some_and(|flag| !flag.may_be_cmakes())
    }

    /// In a log, `clang` may only be the subject of a sentence.
    fn confirm_program(&mut self, frame: &mut Frame, next: &str) {
        let Some(program) = frame.program.take() else {
            return;
        };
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
        let (text, Some(items)) = (&*word.text, &mut frame.items) else {
            return;
        };
        let first = text.split(' ').next().unwrap_or(text);
        if first != "-mllvm" && !first.starts_with("-X") {
            return;
        }
        if first != text {
            let finding = Finding::error(format!(
                "CMake passes \"{text}\" to the compiler as one argument"
            ));
            self.slip(text, finding.fix(format!("write \"SHELL:{text}\"")));
        } else if items.iter().any(|item| item == text) {
            let finding = Finding::error(format!(
                "CMake de-duplicates options, so this {text} is dropped"
            ));
            self.slip(
                text,
                finding.fix(format!("write each pair as \"SHELL:{text} OPTION\"")),
            );
        } else if items.len() < 64 {
            items.push(text.to_owned());
        }
    }
}

/// Most of a compiler's command is paths, warnings and macros, which say nothing unless of a GPU.
fn is_routine(text: &str) -> bool {
    match text.as_bytes() {
        [b'-', b'W', b'l', b',', ..] => false,
        [b'-', b'I' | b'L' | b'W', rest @ ..] => !rest.contains(&b' '),
        [b'-', b'D', rest @ ..] => {
            !rest.contains(&b' ') && !rest.windows(3).any(|w| w.eq_ignore_ascii_case(b"gfx"))
        }
        _ => false,
    }
}

/// `SHELL:`, `LINKER:`, or the name of a generator expression.
fn strip_cmake_prefix(text: &str) -> Option<&str> {
    let length = text
        .bytes()
        .take_while(|byte| byte.is_ascii_uppercase() || *byte == b'_')
        .count();
    let inner = text[length..].strip_prefix(':').filter(|_| length > 1)?;
    (inner.starts_with('-') || text.starts_with("SHELL:") || inner.starts_with("SHELL:"))
        .then_some(inner)
}

/// As opposed to one flag whose value has a space in it.
fn is_several_words(word: &Word, name: &str) -> bool {
    let text = &*word.text;
    if word.quote.is_none() {
        // A quotation that starts inside the word, as in `flags:"-a -b"`.
        return !text.starts_with('-') && name.contains(" -");
    }
    let Some(gap) = text.find([' ', '\t', '\n', ';', '<', '[', '(']) else {
        return false;
    };
    let is_one_flag = text.starts_with('-') && text[..gap].contains('=') && !text.starts_with("-D");
    !is_one_flag || [" -", ";-", " $"].iter().any(|next| text.contains(next))
}
