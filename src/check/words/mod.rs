//! Splits shell, Make, CMake, Python, TOML and JSON alike into words. Nothing is expanded.

use std::borrow::Cow;
use std::ops::Range;

/// How deep brackets, quoting and carriers may nest.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// Brackets, commas, comments and operators mean something.
    Script,
    /// Only spaces and quotes do, as in IGC's option strings.
    Plain,
}

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Word(Word<'a>),
    /// The end of a command or list.
    End,
    TooDeep,
}

#[derive(Debug, PartialEq)]
pub struct Word<'a> {
    /// Without its quotes and escapes.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    /// The quote that it starts with.
    pub quote: Option<char>,
}

pub struct Words<'a> {
    text: &'a str,
    at: usize,
    syntax: Syntax,
    brackets: Vec<u8>,
}

impl<'a> Iterator for Words<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_script = self.syntax == Syntax::Script;
        loop {
            let rest = self.rest();
            match *rest.first()? {
                b'\\' | b'^' | b'`' if self.skip_continuation() => {}
                b'\n' if is_script => {
                    self.at += 1;
                    // A blank line ends even an unclosed bracket, such as one in a log.
                    if matches!(self.rest(), [b'\n', ..] | [b'\r', b'\n', ..]) {
                        self.brackets.clear();
                    }
                    if self.brackets.is_empty() {
                        return Some(Token::End);
                    }
                }
                0x1b => self.skip_colour(),
                ..=b' ' => self.at += 1,
                _ if !is_script => return Some(Token::Word(self.word())),
                b'#' => self.skip_line(),
                b'/' if rest.starts_with(b"// ") => self.skip_line(),
                b'$' if rest.starts_with(b"$<") => self.at += 1 + self.open(b'<'),
                bracket @ (b'(' | b'[' | b'{') => self.at += self.open(bracket),
                b'>' => {
                    self.at += 1;
                    self.brackets.pop_if(|open| *open == b'<');
                }
                b')' | b']' | b'}' => {
                    self.at += 1;
                    if self.brackets.pop() == Some(b'{') || rest.starts_with(b"],") {
                        return Some(Token::End);
                    }
                }
                b';' if rest.get(1).is_some_and(|next| !next.is_ascii_whitespace()) => self.at += 1,
                b';' | b'&' | b'|' => {
                    self.at += 1;
                    return Some(Token::End);
                }
                b',' | b':' | b'<' | b'`' => self.at += 1,
                _ => return Some(Token::Word(self.word())),
            }
            if self.brackets.len() > MAX_DEPTH {
                return Some(Token::TooDeep);
            }
        }
    }
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self {
            text,
            at: 0,
            syntax,
            brackets: Vec::new(),
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Returns the bracket's length.
    fn open(&mut self, bracket: u8) -> usize {
        self.brackets.push(bracket);
        1
    }

    fn run_of(&self, from: usize, fits: impl Fn(u8) -> bool) -> usize {
        self.rest()
            .iter()
            .skip(from)
            .take_while(|byte| fits(**byte))
            .count()
    }

    fn skip_line(&mut self) {
        self.at += self.run_of(0, |byte| byte != b'\n');
    }

    fn skip_colour(&mut self) {
        self.at += 1 + self.run_of(1, |byte| {
            byte == b'[' || byte == b';' || byte.is_ascii_digit()
        });
        self.at += usize::from(self.rest().first().is_some_and(u8::is_ascii_alphabetic));
    }

    /// sh, cmd and PowerShell each have their own mark before the newline.
    fn skip_continuation(&mut self) -> bool {
        let blanks = self.run_of(1, |byte| matches!(byte, b' ' | b'\t' | b'\r'));
        let continues = self.rest().get(1 + blanks) == Some(&b'\n');
        self.at += if continues { 2 + blanks } else { 0 };
        continues
    }

    fn word(&mut self) -> Word<'a> {
        let start = self.at;
        let mut word = Word {
            text: Cow::Borrowed(""),
            span: start..start,
            quote: None,
        };
        let mut follows_quote = false;
        loop {
            let plain = self.run_of(0, |byte| !SPECIAL[usize::from(byte)]);
            self.take(plain, &mut word.text);
            follows_quote &= plain == 0;
            let rest = self.rest();
            match rest {
                [] | [0..=b' ', ..] => break,
                [b'\\', ..] if self.skip_continuation() => {}
                [b'\\', b'"' | b'\'' | b'\\' | b' ' | b';' | b'$', ..] => {
                    self.at += 1;
                    self.take(1, &mut word.text);
                }
                [quote @ (b'"' | b'\''), ..] => {
                    follows_quote = self.quoted(*quote, &mut word);
                    continue;
                }
                _ if self.syntax == Syntax::Plain => self.take(1, &mut word.text),
                [b'$', b'<', ..] if !word.text.ends_with('=') => break,
                [b'$', b'{' | b'(', ..] => self.variable(&mut word.text),
                [b'{', b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'}', ..] => {
                    self.variable(&mut word.text)
                }
                [b',' | b':', ..] if follows_quote => break,
                [b','] | [b',', 0..=b' ' | b'"' | b'\'' | b')' | b']' | b'[', ..] => break,
                [b'$' | b',' | b':' | b'\\', ..] => self.take(1, &mut word.text),
                _ => break,
            }
            follows_quote = false;
        }
        word.span.end = self.at;
        word
    }

    fn take(&mut self, length: usize, text: &mut Cow<'a, str>) {
        let piece = &self.text[self.at..self.at + length];
        self.at += length;
        match text {
            _ if piece.is_empty() => {}
            Cow::Borrowed("") => *text = Cow::Borrowed(piece),
            _ => text.to_mut().push_str(piece),
        }
    }

    /// `${NAME}`, `$(NAME)` and `{name}` stay in the word; `${NAME:-default}` stands for its default.
    fn variable(&mut self, text: &mut Cow<'a, str>) {
        let opening = 1 + usize::from(self.rest().starts_with(b"$"));
        let name = opening
            + self.run_of(opening, |byte| {
                byte.is_ascii_alphanumeric() || b"_.".contains(&byte)
            });
        match self.rest()[name..] {
            [b'}' | b')', ..] => self.take(name + 1, text),
            [b':', b'-' | b'=', ..] => self.at += name + 1 + self.open(b'$'),
            _ => self.take(1, text),
        }
    }

    /// Returns whether it was a quotation, and not an apostrophe or a quote that never closes.
    fn quoted(&mut self, quote: u8, word: &mut Word<'a>) -> bool {
        let is_prefix =
            matches!(&*word.text, "" | "f" | "r" | "b" | "rf" | "fr") && word.quote.is_none();
        let is_english = word.text.len() < 32 && word.text.bytes().all(|b| b.is_ascii_alphabetic());
        let is_apostrophe = quote == b'\'' && !is_prefix && is_english;
        self.at += 1;
        let Some(length) = self
            .length_of_quotation(quote)
            .filter(|_| !is_apostrophe || word.quote.is_some())
        else {
            return false;
        };
        if is_prefix {
            (word.text, word.quote) = ("".into(), Some(quote.into()));
        }
        let end = self.at + length;
        while self.at < end {
            let inside = &self.text.as_bytes()[self.at..end];
            match inside {
                [b'\\', ..] if self.skip_continuation() => {}
                [b'\\', b'"' | b'\\' | b'$' | b'`' | b'/', ..] if quote == b'"' => {
                    self.at += 1;
                    self.take(1, &mut word.text);
                }
                _ => self.take(
                    1 + memchr::memchr(b'\\', &inside[1..]).unwrap_or(inside.len() - 1),
                    &mut word.text,
                ),
            }
        }
        self.at = end + 1;
        true
    }

    /// A single quote must close on its line, since logs and comments are full of stray ones.
    fn length_of_quotation(&self, quote: u8) -> Option<usize> {
        let (rest, mut length) = (self.rest(), 0);
        let stop = if quote == b'"' { b'\\' } else { b'\n' };
        loop {
            let from = length;
            length += memchr::memchr2(quote, stop, rest.get(from..)?)?;
            match rest[length] {
                b'\\' => length += 2,
                b'\n' if rest[from..length].trim_ascii_end().ends_with(b"\\") => length += 1,
                b'\n' => return None,
                _ => return Some(length),
            }
        }
    }
}

const SPECIAL: [bool; 256] = {
    let (mut table, marks, mut index) = ([false; 256], b"\\\"'$,:;&|()[]{}<>`", 0);
    while index <= b' ' as usize {
        table[index] = true;
        if index < marks.len() {
            table[marks[index] as usize] = true;
        }
        index += 1;
    }
    table
};

#[cfg(test)]
mod tests;
