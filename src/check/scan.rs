//! Walks the words, unwrapping carriers recursively, and collects the flags and GPUs of each scope.

use std::collections::HashMap;
use std::ops::Range;

use super::carriers::{self, Cargo};
use super::recognise::{driver_equivalent, loose_flag, separate_values};
use super::scope::{Argument, Carriage, Flag, Program, Scope, Step, Via, is_computed};
use super::typography;
use super::words::{MAX_DEPTH, Syntax, Token, Word, Words};
use crate::catalog::Set;
use crate::selection::Finding;

pub struct TooDeep;

pub type Scanned = Result<(), TooDeep>;

/// The channel of each word that nothing carried, or `None` if it is not ours.
type Recognised = HashMap<String, Option<(Set, Via)>>;

#[derive(Default)]
pub struct Scanner {
    /// Each distinct scope, with its rank and how often it came.
    finished: HashMap<Scope, (usize, usize)>,
    pub scope: Scope,
    pub carriage: Carriage,
    /// The top-level word being read.
    span: Range<usize>,
    depth: usize,
    /// Commands repeat their words, and recognising one is the slow part.
    recognised: HashMap<Option<Program>, Recognised>,
}

/// How the words at one level of nesting are read, and what the last ones left open.
#[derive(Clone, Default)]
pub struct Frame {
    /// The channel that every word is in; `None` for a command line.
    pub channel: Option<(Set, Via)>,
    pub pending: Option<Cargo>,
    /// The `-Xarch_` or linker carrier that stands before the next word.
    pub only_for: Option<String>,
    pub linker: Option<Via>,
    /// Whether the last flag came in this frame.
    pub has_flag: bool,
    /// How many more words belong to the last flag.
    pub awaited: usize,
    /// A word that is a program if arguments follow it.
    pub program: Option<Program>,
    /// The variable or command whose values these are.
    pub owner: String,
    /// Whether the owner was just named, so that the next word may be its value.
    pub may_assign: bool,
    /// The carriers among the owner's items so far, if CMake de-duplicates those.
    pub items: Option<Vec<String>>,
}

impl Scanner {
    /// The distinct scopes of `input` in order, each with its count.
    pub fn scan(input: &str, channel: Option<(Set, Via)>) -> Result<Vec<(Scope, usize)>, TooDeep> {
        let mut scanner = Self::default();
        let start = Frame {
            channel,
            ..Frame::default()
        };
        let mut frame = start.clone();
        let syntax = if channel.is_some() {
            Syntax::Plain
        } else {
            Syntax::Script
        };
        for token in Words::new(input, syntax).chain([Token::End]) {
            match token {
                Token::Word(word) => {
                    scanner.span = word.span.clone();
                    scanner.word(&mut frame, &word)?;
                }
                Token::End => {
                    scanner.end(&frame);
                    scanner.finish_scope();
                    frame = start.clone();
                }
                Token::TooDeep => return Err(TooDeep),
            }
        }
        let mut scopes: Vec<_> = scanner.finished.into_iter().collect();
        scopes.sort_by_key(|(_, (rank, _))| *rank);
        Ok(scopes
            .into_iter()
            .map(|(scope, (_, count))| (scope, count))
            .collect())
    }

    pub fn finish_scope(&mut self) {
        let (scope, rank) = (std::mem::take(&mut self.scope), self.finished.len());
        self.carriage = Carriage::default();
        if !scope.is_empty() {
            self.finished.entry(scope).or_insert((rank, 0)).1 += 1;
        }
    }

    fn end(&mut self, frame: &Frame) {
        if frame.pending == Some(Cargo::LlvmOption) && self.scope.program.is_some() {
            self.slip(
                "-mllvm",
                Finding::error("-mllvm has no option after it")
                    .fix("add the option, or remove -mllvm"),
            );
        }
    }

    /// Reads `text` as more words, one level deeper.
    pub fn nested(&mut self, frame: &mut Frame, text: &str) -> Scanned {
        let syntax = if frame.channel.is_some() {
            Syntax::Plain
        } else {
            Syntax::Script
        };
        self.deeper(|scanner| {
            Words::new(text, syntax).try_for_each(|token| match token {
                Token::Word(word) => scanner.word(frame, &word),
                Token::End => Ok(()),
                Token::TooDeep => Err(TooDeep),
            })
        })
    }

    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Scanned) -> Scanned {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH {
            Err(TooDeep)
        } else {
            read(self)
        };
        self.depth -= 1;
        result
    }

    pub fn word(&mut self, frame: &mut Frame, word: &Word) -> Scanned {
        let text = &*word.text;
        if self.take_as_value(frame, text) {
            return Ok(());
        }
        if let Some(mended) = typography::mend(text) {
            let message = format!(
                "`{text}` has a typographic dash, quote or space, as pasted from a web page"
            );
            self.slip(text, Finding::error(message).fix(format!("write {mended}")));
            return self.nested(frame, &mended);
        }
        match frame.channel {
            None => self.command_word(frame, word),
            Some((channel, via)) => self.channel_word(frame, word, channel, via),
        }
    }

    /// A word inside an option string, where only IGC's own carriers can follow.
    fn channel_word(&mut self, frame: &mut Frame, word: &Word, channel: Set, via: Via) -> Scanned {
        let text = &*word.text;
        if let Some(cargo) = frame.pending.take() {
            if cargo == Cargo::Keys && word.quote != Some('\'') {
                let finding =
                    Finding::warning("IGC ignores an -igc_opts list that is not in single quotes");
                self.slip(text, finding.fix(format!("write -igc_opts '{text}'")));
            }
            return self.unload(frame, cargo, text);
        }
        let (name, value) = text.split_once('=').unzip();
        match (
            carriers::of_flag(name.unwrap_or(text)).filter(|_| channel == Set::IgcApi),
            value,
        ) {
            (Some(cargo @ (Cargo::Keys | Cargo::Finalizer(_))), Some(value)) => {
                return self.unload(frame, cargo, value);
            }
            (Some(cargo @ (Cargo::Keys | Cargo::Finalizer(_))), None) => {
                frame.pending = Some(cargo)
            }
            // A whole option string in quotes of its own.
            _ if word.quote.is_some() && text.starts_with('-') && text.contains(" -") => {
                return self.nested(frame, text);
            }
            _ if is_computed(text) && !text.starts_with('-') => {}
            _ => self.flag(frame, text, channel, via),
        }
        Ok(())
    }

    pub fn loose(&mut self, frame: &mut Frame, text: &str) {
        // What a linker is given is no script's own argument.
        let program = self.scope.program.or(frame.linker.map(|_| Program::Driver));
        let recognised = self.recognised.entry(program).or_default();
        let found = recognised.get(text).copied().unwrap_or_else(|| {
            *recognised
                .entry(text.to_owned())
                .or_insert(loose_flag(text, program))
        });
        if let Some((channel, via)) = found {
            let via = frame
                .linker
                .filter(|_| channel == Set::Amdgpu)
                .unwrap_or(via);
            self.flag(frame, text, channel, via);
        } else if program == Some(Program::BackEnd)
            && let Some(flag) = driver_equivalent(text)
        {
            self.flag(frame, &flag, Set::Clang, Via::Guess);
        }
    }

    pub fn flag(&mut self, frame: &mut Frame, text: &str, channel: Set, via: Via) {
        frame.has_flag = true;
        frame.awaited = match channel {
            Set::Amdgpu | Set::Llvm => usize::from(!text.contains('=')),
            Set::Clang | Set::IgcKeys => 0,
            Set::IgcApi | Set::IgcInternal | Set::Visa => separate_values(text, channel),
        };
        let (argument, only_for) = (self.argument(text), frame.only_for.clone());
        self.scope.flags.push(Flag {
            argument,
            values: Vec::new(),
            channel,
            via,
            only_for,
            carriage: self.carriage,
        });
    }

    pub fn slip(&mut self, text: &str, finding: Finding) {
        self.scope.slips.push((self.argument(text), finding));
    }

    pub fn argument(&self, text: &str) -> Argument {
        Argument {
            text: text.to_owned(),
            span: self.span.clone(),
        }
    }

    /// Reads a variable's value as a scope of its own, so that two variables never conflict.
    pub fn apart(&mut self, step: Step, read: impl FnOnce(&mut Self) -> Scanned) -> Scanned {
        let outer = std::mem::replace(
            &mut self.scope,
            Scope {
                step,
                ..Scope::default()
            },
        );
        let carriage = self.carriage;
        let result = read(self);
        self.finish_scope();
        (self.scope, self.carriage) = (outer, carriage);
        result
    }
}
