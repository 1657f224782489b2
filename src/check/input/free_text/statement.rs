//! Turns the words of one statement into commands.

use super::lexer::{Lexeme, split};
use super::mentions::{self, Surroundings};
use super::typography;
use crate::catalog::Tool;
use crate::check::input::collector::Collector;
use crate::diagnostic::rules::PastedPunctuation;
use crate::diagnostic::{Fault, Finding};
use crate::invocation::{Carrier, Invocation, MAX_DEPTH, Payload, TooDeep, Word};

/// The words of a statement as a compiler would get them, with quoted strings taken apart.
#[derive(Default)]
struct Flattened {
    words: Vec<Word>,
    /// The places in `words` of those that may be programs: they are no carrier's payload.
    programs: Vec<(usize, Tool)>,
    /// How many more words are the payload of the last carrier.
    awaited: usize,
    follows_quotation: bool,
    syntax_errors: Vec<(Word, Finding)>,
}

/// Returns whether the statement held a compiler's command, or anything else of ours.
pub fn read(
    lexemes: Vec<Lexeme>,
    context: Surroundings,
    collector: &mut Collector,
) -> Result<bool, Fault> {
    if context.depth > MAX_DEPTH {
        return Err(TooDeep.into());
    }
    let mut statement = Flattened::default();
    statement.add_all(lexemes, context.depth)?;
    let mut syntax_errors = std::mem::take(&mut statement.syntax_errors);
    let mut is_understood = false;
    for (mut invocation, words) in statement.into_commands() {
        if invocation.tool.is_none() {
            invocation.step = context.step;
        }
        invocation.syntax_errors.append(&mut syntax_errors);
        collector.parse(&mut invocation, words)?;
        let own_values = mentions::read(&mut invocation, context.clone(), &mut collector.parser)?;
        for (value, context) in own_values {
            is_understood |= read(split(&value)?, context, collector)?;
        }
        is_understood |= invocation.tool.is_some() || invocation.has_anything_to_check();
        (collector.sink)(invocation)?;
    }
    Ok(is_understood)
}

impl Flattened {
    fn add_all(&mut self, lexemes: Vec<Lexeme>, depth: usize) -> Result<(), TooDeep> {
        if depth > MAX_DEPTH {
            return Err(TooDeep);
        }
        for lexeme in lexemes {
            match self.words_inside(&lexeme) {
                Some(inner) => self.add_all(split(&inner)?, depth + 1)?,
                None => self.add(lexeme),
            }
        }
        Ok(())
    }

    /// The text to read in place of `lexeme`, if that is really several words.
    fn words_inside(&mut self, lexeme: &Lexeme) -> Option<Word> {
        let word = &lexeme.word;
        if let Some(mended) = typography::mend(&word.text) {
            let mistake = PastedPunctuation::In {
                text: &word.text,
                mended: &mended,
            };
            self.syntax_errors.push((word.clone(), mistake.into()));
            return Some(word.part(mended));
        }
        if self.awaited > 0 || self.variable_of(lexeme).is_some() {
            return None;
        }
        let inner =
            strip_cmake_prefix(&word.text).or(is_several_words(lexeme).then_some(&word.text));
        inner.map(|text| word.part(text))
    }

    fn add(&mut self, lexeme: Lexeme) {
        let text = lexeme.word.text.as_str();
        let follows = |word: &str| self.words.last().is_some_and(|last| last.text == word);
        let is_name = text
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte));
        // As in `["-device", name]`.
        let is_variable = is_name && !lexeme.is_quoted && self.follows_quotation;
        self.follows_quotation = lexeme.is_quoted;
        if self.awaited > 0 {
            self.awaited -= 1;
            self.words.push(match is_variable {
                true => lexeme.word.part(format!("${text}")),
                false => lexeme.word,
            });
        } else if matches!(text, "" | "=" | "+=" | "?=") {
            // These only stand between a variable and its value.
            let last = self.words.len().wrapping_sub(1);
            self.programs
                .pop_if(|(index, tool)| !text.is_empty() && *index == last && *tool == Tool::Other);
        } else if follows("mean") {
            // A compiler's own "Did you mean" is often unrelated.
            self.words.pop();
        } else if let Some(name) = self.variable_of(&lexeme) {
            let assignment = lexeme.word.part(format!("{name}={text}"));
            self.words.pop();
            self.words.push(assignment);
        } else {
            self.awaited = Carrier::words_after(text);
            if !text.contains('=')
                && let Some(tool) = Tool::of_program(text)
                // A PyTorch extension keeps hipcc's flags under the key "nvcc".
                && !(lexeme.is_quoted && tool == Tool::Other)
            {
                self.programs.push((self.words.len(), tool));
            }
            self.words.push(lexeme.word);
        }
    }

    /// The variable that the last word names, if `lexeme` is its value: `ENV NAME VALUE`, `"NAME": "VALUE"`.
    fn variable_of(&self, lexeme: &Lexeme) -> Option<&str> {
        let last = self.words.last()?.text.trim_end_matches('=');
        let name = mentions::variable_name(last)
            .filter(|name| name.contains('_') && !last.contains('='))?;
        let is_assigned =
            last.starts_with("$env:IGC_") && !lexeme.word.text.starts_with(['=', '-']);
        (is_assigned || mentions::could_be_value_of(name, lexeme)).then_some(name)
    }

    /// Each command starts at its program. What stands before the first one belongs to that.
    fn into_commands(mut self) -> Vec<(Invocation, Vec<Word>)> {
        let mut commands = Vec::new();
        self.programs
            .retain(|(index, tool)| is_followed_by_arguments(*tool, self.words.get(index + 1)));
        while let Some((index, tool)) = self.programs.pop() {
            let program = self.words.remove(index);
            let start = if self.programs.is_empty() { 0 } else { index };
            commands.push((
                Invocation::new(tool, program.text),
                self.words.split_off(start),
            ));
        }
        if commands.is_empty() {
            commands.push((Invocation::default(), self.words));
        }
        commands.reverse();
        commands
    }
}

/// In a log, `clang` may only be the subject of a sentence.
fn is_followed_by_arguments(tool: Tool, next: Option<&Word>) -> bool {
    next.is_some_and(|Word { text, .. }| {
        tool == Tool::Ocloc || text.starts_with(['-', '$', '@']) || text.contains(['.', '/'])
    })
}

/// `SHELL:`, `LINKER:`, or the name of a generator expression.
fn strip_cmake_prefix(text: &str) -> Option<&str> {
    let length = text
        .bytes()
        .take_while(|byte| byte.is_ascii_uppercase() || *byte == b'_')
        .count();
    let inner = text[length..].strip_prefix(':')?;
    let holds_flags =
        inner.starts_with('-') || text.starts_with("SHELL:") || inner.starts_with("SHELL:");
    if length < 2 || !holds_flags {
        return None;
    }
    Some(inner)
}

/// As opposed to one flag whose value has a space in it.
fn is_several_words(Lexeme { word, is_quoted }: &Lexeme) -> bool {
    let text = word.text.as_str();
    if !is_quoted {
        // A quotation that starts inside the word, as in `flags:"-a -b"`.
        let name = text.split('=').next().unwrap_or(text);
        return !text.starts_with('-') && name.contains(" -");
    }
    let Some(gap) = text.find([' ', '\t', '\n', ';', '<', '[', '(']) else {
        return false;
    };
    if Carrier::split(text).is_some_and(|(carrier, _)| carrier.payload == Payload::LlvmOptions) {
        return false;
    }
    let is_one_flag = text.starts_with('-') && text[..gap].contains('=') && !text.starts_with("-D");
    !is_one_flag || [" -", ";-", " $"].iter().any(|next| text.contains(next))
}
