//! One input's text, and the reader that its syntax calls for.

use std::ops::Range;

use super::build_files::{FileKind, file_kind};
use super::collector::Collector;
use super::free_text::Dialect;
use super::guards::Guards;
use super::limits::refuse_long_command;
use super::response::ResponseFiles;
use super::{cmake, database, free_text, implied, log, messages, reports};
use crate::catalog::{ErrorMessage, Gpu, ReleaseId};
use crate::diagnostic::Fault;
use crate::invocation::{Invocation, Parser, Word};
use crate::text::Decoded;

/// The calls of a CMake file are all held at once, so a larger one is read as free text.
const MAX_CMAKE_BYTES: usize = 16 << 20;

/// A file or a pasted text.
pub struct Document {
    text: String,
    syntax: Syntax,
    messages: Vec<ErrorMessage>,
    /// Where any known message stands, even one that is not worth a finding.
    recognised: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Syntax {
    Database,
    Cmake,
    /// A script or build file, which has comments.
    Script(Dialect),
    /// YAML, whose steps may each be for another shell.
    Workflow,
    /// A log, or anything else.
    Text,
    /// The string of `clBuildProgram`.
    OptionString,
}

impl Document {
    /// The syntax is told by `file_name` where that says, and otherwise by the text.
    pub fn new(text: impl Into<Decoded>, file_name: Option<&str>) -> Result<Self, Fault> {
        let text = log::cleaned(text.into())?;
        let is_small = text.len() <= MAX_CMAKE_BYTES;
        let syntax = match file_name.and_then(syntax_of_file) {
            Some(Syntax::Cmake) if !is_small => Syntax::Script(Dialect::Any),
            Some(syntax) => syntax,
            None if database::resembles(&text) => Syntax::Database,
            None if is_small && cmake::resembles(&text) => Syntax::Cmake,
            None if text.starts_with("#!") => Syntax::Script(Dialect::Any),
            None => Syntax::Text,
        };
        let messages = match syntax {
            Syntax::Text => messages::find(&text),
            _ => Vec::new(),
        };
        Ok(Self {
            text,
            syntax,
            recognised: messages.iter().map(|one| one.span.clone()).collect(),
            messages: messages::telling(messages),
        })
    }

    /// A shell command of our own making.
    pub fn command(text: String) -> Self {
        Self {
            text,
            syntax: Syntax::Script(Dialect::Sh),
            messages: Vec::new(),
            recognised: Vec::new(),
        }
    }

    /// What compilers and runtimes printed, if it is a log.
    pub fn messages(&self) -> &[ErrorMessage] {
        &self.messages
    }

    /// The errors of a log that none of its messages explains.
    pub fn unknown_errors(&self) -> Vec<Word> {
        match self.syntax {
            Syntax::Text => reports::unknown_errors(&self.text, &self.recognised),
            _ => Vec::new(),
        }
    }

    /// The GPUs that a log shows to be in the machine.
    pub fn listed_gpus(&self) -> Vec<(Word, &'static Gpu)> {
        match self.syntax {
            Syntax::Text => reports::listed_gpus(&self.text),
            _ => Vec::new(),
        }
    }

    /// The release of LLVM or ROCm that a pasted line or a log is about. A build file may name
    /// any number of compilers that it does not use for GPUs.
    pub fn release(&self) -> Option<ReleaseId> {
        let is_log = !self.messages.is_empty();
        match self.syntax {
            Syntax::Text => messages::release(&self.text, is_log),
            _ => None,
        }
    }

    /// Takes the text for a string of IGC's options, whatever it looks like.
    pub fn into_option_string(self) -> Self {
        Self {
            syntax: Syntax::OptionString,
            ..self
        }
    }

    /// Without colour codes, and with plain line ends. The spans of words refer to this.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_database(&self) -> bool {
        self.syntax == Syntax::Database
    }

    pub fn guards(&self) -> Guards {
        let conditions = match self.syntax {
            Syntax::Database | Syntax::OptionString => Vec::new(),
            Syntax::Cmake => cmake::conditions(&self.text),
            Syntax::Script(_) | Syntax::Workflow | Syntax::Text => {
                free_text::conditions(&self.text)
            }
        };
        Guards::new(&self.text, conditions)
    }

    /// Gives `sink` each command, list or variable, in the order of the text.
    pub fn read(
        &self,
        files: &dyn ResponseFiles,
        sink: &mut dyn FnMut(Invocation) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut collector = Collector {
            parser: Parser::default(),
            files,
            sink: &mut |mut invocation| {
                implied::add_to(&mut invocation, files)?;
                sink(invocation)
            },
        };
        match self.syntax {
            Syntax::Database => database::read(&self.text, &mut collector),
            Syntax::Cmake => cmake::read(&self.text, &mut collector),
            Syntax::Script(dialect) => free_text::read_script(&self.text, dialect, &mut collector),
            Syntax::Workflow => free_text::read_workflow(&self.text, &mut collector),
            Syntax::Text => free_text::read_log(
                &messages::without(&self.text, &self.messages),
                &mut collector,
            ),
            Syntax::OptionString => {
                refuse_long_command(self.text.len())?;
                let word = Word {
                    text: self.text.clone(),
                    span: 0..self.text.len(),
                };
                let mut invocation = Invocation::default();
                collector.parser.option_string(&mut invocation, word)?;
                (collector.sink)(invocation)?;
                Ok(())
            }
        }
    }
}

fn syntax_of_file(name: &str) -> Option<Syntax> {
    if name == database::FILE_NAME {
        Some(Syntax::Database)
    } else if name == "CMakeLists.txt" || name.ends_with(".cmake") {
        Some(Syntax::Cmake)
    } else if name.ends_with(".yml") || name.ends_with(".yaml") {
        Some(Syntax::Workflow)
    } else if name.ends_with(".json") {
        // A database may be saved under any name.
        None
    } else {
        let is_script = matches!(
            file_kind(name),
            FileKind::BuildFile | FileKind::Script | FileKind::Code
        );
        is_script.then(|| Syntax::Script(Dialect::of_file(name)))
    }
}
