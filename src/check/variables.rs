//! Reads the words that are no flags: assignments, and the names of variables, programs and GPUs.

use super::carriers::{self, Cargo};
use super::gpu_names::switched_on_by;
use super::scan::{Frame, Scanned, Scanner, TooDeep};
use super::scope::{LONGEST_NAME, Role, Step, Via};
use super::values::is_boolean;
use super::words::Word;
use crate::catalog::{OptionId, Set, catalog};
use crate::selection::Finding;

impl Scanner {
    pub fn assignment(&mut self, frame: &mut Frame, name: &str, value: &str) -> Scanned {
        let is_exported = matches!(&*frame.owner, "export" | "ENV");
        name.clone_into(&mut frame.owner);
        if let Some(cargo) = carriers::of_variable(name).or(carriers::of_key(name, Via::Nothing)) {
            frame.may_assign = value.is_empty();
            return self.unload(&mut Frame::default(), cargo, value);
        }
        if is_key_variable(name) {
            self.flag(
                frame,
                &format!("{name}={value}"),
                Set::IgcKeys,
                Via::Environment,
            );
        } else if is_key(name) {
            self.flag(
                frame,
                &format!("{name}={value}"),
                Set::IgcKeys,
                Via::Nothing,
            );
            if is_exported {
                let finding = Finding::warning(format!("IGC ignores a variable named {name}"));
                self.slip(name, finding.fix(format!("write IGC_{name}")));
            }
        } else if let Some(gpu) = switched_on_by(name, value) {
            self.targets(&gpu.name, Role::Mentioned, name);
        } else if value.contains(['-', ' ', '=']) || carriers::suggests_targets(name) {
            let mut inner = Frame {
                owner: name.to_owned(),
                ..Frame::default()
            };
            self.apart(carriers::step_of(name), |scanner| {
                scanner.nested(&mut inner, value)
            })?;
        } else {
            self.targets(value, Role::Mentioned, name);
        }
        Ok(())
    }

    /// A word with no `=`, which may name a program, a GPU, or the owner of the words after it.
    pub fn bare_word(&mut self, frame: &mut Frame, text: &str) {
        frame.program = carriers::program(text);
        if text == "mean" {
            // A compiler's own "Did you mean" is often unrelated.
            frame.pending = Some(Cargo::Nothing);
        }
        let targets_before = self.scope.targets.len();
        if !text.starts_with('-') && !text.contains(['/', '\\']) {
            self.targets(text, Role::Mentioned, &frame.owner);
        }
        let is_gpu = self.scope.targets.len() > targets_before;
        match variable_name(text).filter(|_| !is_gpu) {
            Some(name) if name.contains('_') && !name.contains('.') => self.variable(frame, name),
            Some(name) if frame.owner.is_empty() || introduces_values(text) => {
                name.clone_into(&mut frame.owner);
            }
            _ => {}
        }
    }

    /// Or a CMake command, which looks the same.
    fn variable(&mut self, frame: &mut Frame, name: &str) {
        name.clone_into(&mut frame.owner);
        frame.may_assign = true;
        if frame.items.is_none() && carriers::deduplicates(name) {
            frame.items = Some(Vec::new());
        }
        if self.scope.step == Step::Unknown && self.scope.program.is_none() {
            self.scope.step = carriers::step_of(name);
        }
    }

    /// `ENV NAME VALUE`, `"NAME": "VALUE"` and their like. Returns whether `word` was the value.
    pub fn take_as_assigned(&mut self, frame: &mut Frame, word: &Word) -> Result<bool, TooDeep> {
        if !std::mem::take(&mut frame.may_assign) {
            return Ok(false);
        }
        let (name, text) = (&frame.owner, &*word.text);
        match carriers::of_variable(name).or(carriers::of_key(name, Via::Nothing)) {
            Some(cargo) if could_be(cargo, text) => self.unload(frame, cargo, text)?,
            None if name.strip_prefix("IGC_").is_some_and(is_key) && could_be_key_value(word) => {
                let assignment = format!("{name}={text}");
                self.flag(frame, &assignment, Set::IgcKeys, Via::Environment);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// `NAME` out of `-DNAME:STRING`, `NAME+`, `$env:NAME` or `ENV{NAME}`.
pub fn variable_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("-D").unwrap_or(word);
    let name = name.trim_start_matches("$env:").trim_start_matches("ENV{");
    let name = name.split([':', '+', '?', '}']).next()?;
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    ((1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(fits)).then_some(name)
}

fn introduces_values(word: &str) -> bool {
    word.starts_with("--") || matches!(word, "export" | "ENV")
}

/// A variable is also named to unset it, test it or pass it on, and then no value follows.
fn could_be(cargo: Cargo, text: &str) -> bool {
    match cargo {
        Cargo::Targets(Role::Override) => {
            text.starts_with(|c: char| c.is_ascii_digit()) || text.starts_with("gfx")
        }
        // The items of a list are recognised one by one.
        Cargo::Targets(_) => false,
        _ => text.trim_start().starts_with(['-', '$']) && text != "-e",
    }
}

fn could_be_key_value(word: &Word) -> bool {
    let text = &*word.text;
    let is_literal = is_boolean(text) || text.starts_with(|c: char| "0123456789/.$".contains(c));
    is_literal || (word.quote.is_some() && !text.starts_with("IGC_"))
}

fn is_key(name: &str) -> bool {
    name.len() > 6
        && catalog()
            .option(&OptionId::new(Set::IgcKeys, name))
            .is_some()
}

/// IGC's own build has variables too, all in capitals.
fn is_key_variable(name: &str) -> bool {
    let is_known = |key: &str| {
        catalog()
            .options
            .iter()
            .any(|option| option.name().eq_ignore_ascii_case(key))
    };
    name.strip_prefix("IGC_")
        .is_some_and(|key| key.contains(|c: char| c.is_ascii_lowercase()) || is_known(key))
}
