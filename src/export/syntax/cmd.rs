//! A line that means the same at the prompt of Windows' cmd and in a batch file.

use super::line::{Shell, quoted_for_hipcc};
use super::writer::Style;
use crate::diagnostic::Finding;
use crate::diagnostic::rules::UnquotableValue;
use crate::invocation::Invocation;

pub const CMD: Shell = Shell {
    quote,
    // There a slash starts an option, and `=` or a comma ends the name.
    program: |word| match word.contains(['/', '=', ',']) {
        true => format!("\"{word}\""),
        false => quote(word),
    },
    assign: |name, value| format!("set {}", hidden(format!("\"{name}={value}\""))),
    then: " && ",
    obstacle,
};

/// What cmd acts on outside quotes.
const OPERATORS: [char; 7] = ['&', '|', '<', '>', '(', ')', '^'];
const LONGEST_LINE: usize = 8191;

/// By the rules of the C runtime, which splits the line that cmd passes on.
fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || r"-_=+:,./\".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // Backslashes are escapes only before a quote.
    let before_quote = |part: &str| {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        format!("{part}{backslashes}")
    };
    let parts = Vec::from_iter(word.split('"').map(before_quote));
    hidden(format!("\"{}\"", parts.join("\\\"")))
}

/// cmd knows no escaped quote, so it may take a part of `quoted` for unquoted.
fn hidden(quoted: String) -> String {
    let mut outside = quoted.split('"').step_by(2);
    if quoted.matches('"').count().is_multiple_of(2)
        && !outside.any(|part| part.contains(OPERATORS))
    {
        return quoted;
    }
    let with_caret = |c: char| {
        let is_active = c == '"' || OPERATORS.contains(&c);
        is_active.then_some('^').into_iter().chain([c])
    };
    quoted.chars().flat_map(with_caret).collect()
}

/// `%` is escaped in one way at the prompt and in another in a batch file, and `!` by a setting.
fn obstacle(invocation: &Invocation) -> Option<Finding> {
    let command = invocation.render();
    let values = command.environment.iter().map(|(_, value)| value.clone());
    let is_active = |c: char| c == '%' || c == '!' || c.is_control();
    let lost = values
        .chain(command.words())
        .find(|word| word.contains(is_active));
    if let Some(text) = &lost.or_else(|| quoted_for_hipcc(invocation)) {
        return Some(UnquotableValue::Cmd { text }.into());
    }
    let length = CMD
        .line(invocation, Style::WithProgram)
        .encode_utf16()
        .count();
    let most = LONGEST_LINE;
    (length > most).then(|| UnquotableValue::CmdLength { most }.into())
}
