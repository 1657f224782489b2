//! A line that means the same in PowerShell 7 and in Windows PowerShell 5.1.

use super::line::{Shell, quoted_for_hipcc};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::UnquotableValue;
use crate::invocation::Invocation;

pub const POWERSHELL: Shell = Shell {
    quote,
    program: |word| match is_plain(word) {
        true => word.to_owned(),
        false => format!("& {}", string(word)),
    },
    assign: |name, value| format!("$env:{name} = {}", string(value)),
    then: "; ",
    obstacle,
};

/// Before 7.3 a double quote reaches a program only after a backslash, and since then that
/// backslash reaches it too. So the line asks which holds.
const ESCAPE_IF_OLD: &str =
    r#"-replace '"', ('\"', '"')[$PSNativeCommandArgumentPassing -in 'Standard', 'Windows']"#;

fn quote(word: &str) -> String {
    if is_plain(word) {
        word.to_owned()
    } else if word.contains('"') {
        format!("({} {ESCAPE_IF_OLD})", string(word))
    } else {
        string(word)
    }
}

/// A flag would be split at a dot, and a comma in it is a parse error.
fn is_plain(word: &str) -> bool {
    let start = word.trim_start_matches(['-', '/']);
    start.starts_with(|c: char| c.is_ascii_alphabetic())
        && start.chars().all(|c| {
            c.is_ascii_alphanumeric() || "-_=+/".contains(c) || (c == ':' && !word.starts_with('-'))
        })
}

/// Typographic single quotes end a string too.
fn string(text: &str) -> String {
    let mut string = String::from('\'');
    for character in text.chars() {
        let is_quote = "'‘’‚‛".contains(character);
        string.extend(std::iter::repeat_n(character, 1 + usize::from(is_quote)));
    }
    string + "'"
}

fn obstacle(invocation: &Invocation) -> Option<Finding> {
    let mut arguments = invocation.render().arguments().into_iter();
    let lost = arguments.find(|word| is_lost_by_old(word));
    let text = &lost.or_else(|| quoted_for_hipcc(invocation))?;
    Some(UnquotableValue::Powershell { text }.into())
}

/// 5.1 drops an empty argument. It puts quotes around one that has a space after an even number of
/// quotes, and escapes nothing.
fn is_lost_by_old(word: &str) -> bool {
    let has_space = |part: &str| part.contains(char::is_whitespace);
    let is_wrapped = word.split('"').step_by(2).any(has_space);
    ["", "--%"].contains(&word)
        || word.contains("\\\"")
        || (has_space(word) && (!is_wrapped || word.ends_with('\\')))
}
