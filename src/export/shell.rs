//! Quoting for a POSIX shell.

use std::borrow::Cow;

use itertools::Itertools;

use super::Style;
use crate::invocation::Invocation;

/// shlex would also quote `=` and `,`, which spoils an unquoted `$(gpuflags export --flags-only)`.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=+:,./@%".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .unwrap_or_default()
}

pub fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).join(" ")
}

pub(super) fn line(invocation: &Invocation, style: Style) -> String {
    let command = invocation.render();
    let variables = command.environment.iter();
    let assignments = variables.map(|(name, value)| format!("{name}={}", quote(value)));
    let program = command
        .program
        .iter()
        .filter(|_| style == Style::WithProgram);
    let words = program.chain(command.groups.iter().flatten());
    assignments
        .chain(words.map(|word| quote(word).into_owned()))
        .join(" ")
}
