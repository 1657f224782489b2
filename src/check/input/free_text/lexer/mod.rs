//! Splits shell, Make, Python, TOML and JSON alike into statements and words. Nothing is expanded.

mod dialect;

use std::ops::Range;

use itertools::Itertools;

pub use dialect::Dialect;

use crate::catalog::Tool;
use crate::invocation::{MAX_DEPTH, TooDeep, Word};

#[derive(Debug, Default)]
pub struct Lexeme {
    /// Without its quotes and escapes.
    pub word: Word,
    /// Whether it starts with a quote.
    pub is_quoted: bool,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// That of the whole text, and that of the statement.
    usual_dialect: Dialect,
    dialect: Dialect,
    /// The open brackets. Within most of them, a statement goes on past the end of its line.
    brackets: Vec<u8>,
    /// How many were open when this line began. A log leaves many open, which is no nesting.
    earlier_brackets: usize,
}

/// Whether a line runs a compiler, perhaps after a prompt or a launcher.
pub fn starts_command(line: &str) -> bool {
    let start = line[..line.floor_char_boundary(400)]
        .lines()
        .next()
        .unwrap_or_default();
    let mut pairs = start.split_whitespace().take(6).tuple_windows();
    pairs.any(|(program, next): (&str, &str)| {
        (next.starts_with('-') || next == "compile") && Tool::of_program(program).is_some()
    })
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::of(text, 0..text.len(), Dialect::Any)
    }

    pub fn of(text: &'a str, part: Range<usize>, dialect: Dialect) -> Self {
        Self {
            text: &text[..part.end],
            at: part.start,
            usual_dialect: dialect,
            dialect,
            brackets: Vec::new(),
            earlier_brackets: 0,
        }
    }

    pub fn start_statement(&mut self) {
        let (before, rest) = self.text.split_at(self.at);
        if before.is_empty() || before.ends_with('\n') {
            self.dialect = self
                .usual_dialect
                .within(rest.lines().next().unwrap_or_default());
        }
    }

    pub fn is_at_line_end(&self) -> bool {
        let rest = self.text.get(self.at..).unwrap_or_default();
        rest.trim_start_matches([' ', ',', ']', ')'])
            .starts_with('\n')
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// `None` at the end of a command or list.
    pub fn next_in_statement(&mut self) -> Result<Option<Lexeme>, TooDeep> {
        loop {
            if self.brackets.len() > self.earlier_brackets + MAX_DEPTH {
                return Err(TooDeep);
            }
            let rest = self.rest();
            if let Some(length) = self.dialect.comment(rest) {
                self.at += length;
                continue;
            }
            match rest {
                [] => return Ok(None),
                [b'\\' | b'^' | b'`', ..] if self.skip_continuation() => {}
                [b'\n', ..] => {
                    if self.end_line() {
                        return Ok(None);
                    }
                }
                [b'$', b'<', ..] => self.open(b'<', 2),
                [bracket @ (b'(' | b'[' | b'{'), ..] => self.open(*bracket, 1),
                [b'>', ..] => {
                    self.at += 1;
                    self.brackets.pop_if(|open| *open == b'<');
                }
                [b')' | b']' | b'}', ..] => {
                    self.at += 1;
                    if self.brackets.pop() == Some(b'{') || rest.starts_with(b"],") {
                        return Ok(None);
                    }
                }
                // With no space after it, a semicolon separates the items of a CMake list.
                [b';', b'!'..=255, ..] | [0..=b' ' | b',' | b':' | b'<' | b'`', ..] => self.at += 1,
                [b';' | b'&' | b'|', ..] => {
                    self.at += 1;
                    return Ok(None);
                }
                // What follows is the other choice, as in `a if new else b`.
                [b'e', b'l', b's', b'e', b' ', ..] => {
                    self.at += 4;
                    return Ok(None);
                }
                _ => return Ok(Some(self.word())),
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn open(&mut self, bracket: u8, length: usize) {
        self.brackets.push(bracket);
        self.at += length;
    }

    /// Returns whether the statement ends with the line. Braces hold statements, not one list.
    fn end_line(&mut self) -> bool {
        self.at += 1;
        let next = &self.text[self.at..];
        // A blank line or a new command ends even a bracket that was never closed.
        if !self.brackets.is_empty() && (next.starts_with('\n') || starts_command(next)) {
            self.brackets.clear();
        }
        self.earlier_brackets = self.brackets.len();
        matches!(self.brackets.last(), None | Some(b'{'))
    }

    fn run_of(&self, from: usize, fits: impl Fn(u8) -> bool) -> usize {
        self.rest()
            .iter()
            .skip(from)
            .take_while(|byte| fits(**byte))
            .count()
    }

    fn skip_continuation(&mut self) -> bool {
        let blanks = self.run_of(1, |byte| matches!(byte, b' ' | b'\t'));
        let continues = self.rest().get(1 + blanks) == Some(&b'\n')
            && self.dialect.continues_with(self.rest()[0]);
        self.at += if continues { 2 + blanks } else { 0 };
        continues
    }

    fn word(&mut self) -> Lexeme {
        let start = self.at;
        let mut lexeme = Lexeme::default();
        let mut follows_quote = false;
        loop {
            if follows_quote && self.is_prefix(&lexeme) {
                break;
            }
            let text = &mut lexeme.word.text;
            let plain = self.run_of(0, |byte| !is_special(byte));
            self.take(plain, text);
            let is_after_quote = std::mem::take(&mut follows_quote) && plain == 0;
            match self.rest() {
                [] | [0..=b' ', ..] => break,
                // A folder of Windows may end with a backslash.
                [b'\\', b' ' | b'\n' | b'\'', ..] if has_drive_within(text) => self.take(1, text),
                [b'\\' | b'^', ..] if self.skip_continuation() => {}
                rest if self.dialect.is_escape(rest, None) => {
                    self.at += 1;
                    self.take(1, text);
                }
                [b'\'', ..] if self.dialect == Dialect::Cmd => self.take(1, text),
                [b'\'', ..] if self.dialect == Dialect::Any && has_drive_within(text) => {
                    self.take(1, text)
                }
                [quote @ (b'"' | b'\''), ..] => follows_quote = self.quoted(*quote, &mut lexeme),
                [b'`', b'a'..=b'z' | b'/' | b'$', ..] if text.ends_with('=') => self.take(1, text),
                [b'$', b'<', ..] if !text.ends_with('=') => break,
                [b'$', b'{' | b'(', ..] | [b'{', b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'}', ..] => {
                    self.variable(text);
                }
                // These end an item of a list or the key of a table.
                [b',' | b':', ..] if is_after_quote => break,
                [b','] | [b',', 0..=b' ' | b'"' | b'\'' | b')' | b']' | b'[', ..] => break,
                [b'$' | b',' | b':' | b'\\' | b'^', ..] => self.take(1, text),
                _ => break,
            }
        }
        lexeme.word.span = start..self.at;
        // There `@name` stands for the items of an array, and not for a response file.
        if self.dialect == Dialect::Powershell
            && !lexeme.is_quoted
            && lexeme.word.text.starts_with('@')
        {
            lexeme.word.text.replace_range(..1, "$");
        }
        if self.is_prefix(&lexeme) {
            lexeme.word.text.push('$');
        }
        lexeme
    }

    /// Whether something that is computed continues the word, as in `"gfx" + number`.
    fn is_prefix(&self, Lexeme { word, is_quoted }: &Lexeme) -> bool {
        let rest = &self.rest()[self.run_of(0, |byte| byte == b' ')..];
        let operand = ["+", "..", "~"]
            .iter()
            .find_map(|sign| rest.strip_prefix(sign.as_bytes()));
        let first = operand.and_then(|text| text.iter().find(|byte| **byte != b' '));
        let is_joined = *is_quoted
            && first.is_some_and(|byte| byte.is_ascii_alphabetic() || b"_(".contains(byte));
        let is_open = word.text.ends_with(|last: char| !last.is_whitespace());
        is_joined && is_open
    }

    fn take(&mut self, length: usize, text: &mut String) {
        text.push_str(&self.text[self.at..self.at + length]);
        self.at += length;
    }

    /// `${NAME}`, `$(NAME)`, `{name}` and `${{ name }}` stay in the word. `${NAME:-default}` stands
    /// for its default.
    fn variable(&mut self, text: &mut String) {
        if self.rest().starts_with(b"${{") {
            let inside = self.run_of(3, |byte| !b"{}\n".contains(&byte));
            let closing = self.run_of(3 + inside, |byte| byte == b'}').min(2);
            return self.take(3 + inside + closing, text);
        }
        let opening = 1 + usize::from(self.rest().starts_with(b"$"));
        let name = self.run_of(opening, |byte| {
            byte.is_ascii_alphanumeric() || b"_.".contains(&byte)
        });
        match self.rest()[opening + name..] {
            [b'}' | b')', ..] => self.take(opening + name + 1, text),
            [b':', b'-' | b'=', ..] => self.open(b'$', opening + name + 2),
            _ => self.take(1, text),
        }
    }

    /// Returns whether it was a quotation, and not an apostrophe or a quote that never closes.
    fn quoted(&mut self, quote: u8, lexeme: &mut Lexeme) -> bool {
        let before = lexeme.word.text.as_str();
        let is_opening = matches!(before, "" | "f" | "r" | "b" | "rf" | "fr") && !lexeme.is_quoted;
        let is_english = before.len() < 32 && before.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_apostrophe = quote == b'\'' && is_english && !is_opening && !lexeme.is_quoted;
        self.at += 1;
        if is_apostrophe {
            return false;
        }
        let Some(length) = self.length_of_quotation(quote) else {
            return false;
        };
        if is_opening {
            // The letters of Python's `f"..."` are no part of the word.
            *lexeme = Lexeme {
                is_quoted: true,
                ..Lexeme::default()
            };
        }
        let end = self.at + length;
        while self.at < end {
            let inside = &self.text.as_bytes()[self.at..end];
            match inside {
                [b'\\', ..] if self.skip_continuation() => {}
                _ if self.dialect.is_escape(inside, Some(quote)) => {
                    self.at += 1;
                    self.take(1, &mut lexeme.word.text);
                }
                _ => {
                    let plain = memchr::memchr3(b'\\', b'`', quote, &inside[1..])
                        .unwrap_or(inside.len() - 1);
                    self.take(1 + plain, &mut lexeme.word.text);
                }
            }
        }
        self.at = end + 1;
        true
    }

    /// Logs and comments are full of stray quotes. So a single one must close on its line, and a
    /// double one before the next command.
    fn length_of_quotation(&self, quote: u8) -> Option<usize> {
        let (rest, mut length) = (self.rest(), 0);
        loop {
            let is_mark = |byte: &u8| [quote, b'\\', b'`', b'\n'].contains(byte);
            length += rest.get(length..)?.iter().position(is_mark)?;
            let is_continued = || rest[..length].trim_ascii_end().ends_with(b"\\");
            match rest[length] {
                _ if self.dialect.is_escape(&rest[length..], Some(quote)) => length += 2,
                b'\\' | b'`' => length += 1,
                b'\n' if self.dialect == Dialect::Cmd => return None,
                b'\n' if quote == b'"' && !starts_command(&self.text[self.at + length + 1..]) => {
                    length += 1
                }
                b'\n' if is_continued() => length += 1,
                b'\n' => return None,
                _ => return Some(length),
            }
        }
    }
}

/// Whether the start of a word holds a path of Windows, in which an apostrophe is only a letter.
fn has_drive_within(word: &str) -> bool {
    word[..word.floor_char_boundary(64)].contains(":\\")
}

fn is_special(byte: u8) -> bool {
    matches!(
        byte,
        0..=b' '
            | b'\\'
            | b'^'
            | b'"'
            | b'\''
            | b'$'
            | b','
            | b':'
            | b';'
            | b'&'
            | b'|'
            | b'`'
            | b'('
            | b')'
            | b'['
            | b']'
            | b'{'
            | b'}'
            | b'<'
            | b'>'
    )
}

#[cfg(test)]
mod tests;

/// The words inside `word`, each with its span.
pub fn split(word: &Word) -> Result<Vec<Lexeme>, TooDeep> {
    let mut lexer = Lexer::new(&word.text);
    let mut lexemes = Vec::new();
    while !lexer.is_at_end() {
        lexemes.extend(lexer.next_in_statement()?);
    }
    lexemes
        .iter_mut()
        .for_each(|lexeme| lexeme.word.span = word.span.clone());
    Ok(lexemes)
}
