//! A whole command: its program, its step and its arguments.

use std::path::PathBuf;

use super::argument::{Argument, Flag, Role, TargetName, Word};
use super::language::Language;
use crate::catalog::{DriverMode, Tool};
use crate::diagnostic::Finding;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// `None` for flags that come with no program, such as a variable of a build file.
    pub tool: Option<Tool>,
    /// The words that start the command, such as `ocloc compile`.
    pub program: Vec<String>,
    pub mode: DriverMode,
    /// The arguments that were written after `/clang:`.
    pub passed: Vec<Word>,
    pub directory: Option<PathBuf>,
    /// `None` where nothing says. A whole command then both compiles and links.
    pub step: Option<Step>,
    pub language: Option<Language>,
    /// The environment, inputs, targets, flags and all other arguments, in their order.
    pub arguments: Vec<Argument>,
    /// Mistakes in how the command is written, which hold for every release.
    pub syntax_errors: Vec<(Word, Finding)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Compile,
    Link,
}

impl Invocation {
    /// A command of `tool` with no arguments yet.
    pub fn new(tool: Tool, program: impl Into<String>) -> Self {
        Self {
            tool: Some(tool),
            program: vec![program.into()],
            language: (tool == Tool::Hipcc).then_some(Language::Hip),
            ..Self::default()
        }
    }

    pub fn flags(&self) -> impl DoubleEndedIterator<Item = Flag<'_>> + Clone {
        self.arguments.iter().filter_map(Argument::as_flag)
    }

    pub fn targets(&self) -> impl Iterator<Item = TargetName<'_>> {
        self.arguments.iter().filter_map(Argument::as_target)
    }

    /// Adds arguments that we have no need to understand.
    pub fn push_words(&mut self, words: impl IntoIterator<Item = impl Into<Word>>) {
        let others = words
            .into_iter()
            .map(|word| Argument::new(Role::Other, word));
        self.arguments.extend(others);
    }

    pub fn syntax_error(&mut self, word: &Word, finding: impl Into<Finding>) {
        self.syntax_errors.push((word.clone(), finding.into()));
    }

    /// Keeps the strongest sign of the language so far.
    pub fn note_language(&mut self, language: Language) {
        self.language = self.language.max(Some(language));
    }

    /// Whether it has a flag, a target or a mistake.
    pub fn has_anything_to_check(&self) -> bool {
        self.arguments.iter().any(Argument::is_flag_or_target) || !self.syntax_errors.is_empty()
    }

    pub fn links(&self) -> bool {
        match self.step {
            Some(step) => step == Step::Link,
            None => self.tool.is_some(),
        }
    }

    /// Whether it is clang's driver that reads the arguments, by itself or behind hipcc.
    pub fn is_clang_driver(&self) -> bool {
        matches!(self.tool, Some(Tool::Clang | Tool::Hipcc))
    }

    /// Whether it is llc or rustc, which reach LLVM's back end with no clang in between.
    pub fn is_bare_llvm(&self) -> bool {
        matches!(self.tool, Some(Tool::Llc | Tool::Rustc))
    }
}
