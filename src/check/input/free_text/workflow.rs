//! Finds the scripts in a workflow of GitHub Actions, and the shell that runs each.

use std::ops::Range;

use super::lexer::Dialect;
use crate::check::input::log::lines;

/// One line of YAML that is not blank.
struct Entry<'a> {
    span: Range<usize>,
    /// Where its key starts, after any dash.
    indent: usize,
    starts_item: bool,
    key: &'a str,
    value: &'a str,
}

/// Cuts all of `text` into parts, each with its language.
pub fn parts(text: &str) -> Vec<(Range<usize>, Dialect)> {
    let entries = Vec::from_iter(lines(text).filter_map(entry));
    // With `defaults`, a step that names no shell may have any.
    let has_defaults = entries.iter().any(|entry| entry.key == "defaults");
    let (mut parts, mut usual, mut reached) = (Vec::new(), Dialect::Any, 0);
    for (at, entry) in entries.iter().enumerate() {
        if entry.key == "runs-on" {
            let is_windows = entry.value.starts_with("windows") && !has_defaults;
            usual = if is_windows {
                Dialect::Powershell
            } else {
                Dialect::Any
            };
        }
        if entry.key != "run" || entry.span.start < reached || entry.value.starts_with(['"', '\''])
        {
            continue;
        }
        let below = entries[at + 1..]
            .iter()
            .take_while(|line| line.indent > entry.indent);
        let start = entry.span.start + entry.indent + "run:".len();
        let end = below.last().unwrap_or(entry).span.end;
        let dialect = shell_of_step(&entries, at).unwrap_or(usual);
        parts.extend([(reached..start, Dialect::Any), (start..end, dialect)]);
        reached = end;
    }
    parts.push((reached..text.len(), Dialect::Any));
    parts
}

fn entry((span, line): (Range<usize>, &str)) -> Option<Entry<'_>> {
    let content = line.trim_start_matches(' ');
    let item = content.strip_prefix("- ");
    let content = item.unwrap_or(content);
    let (key, value) = content.split_once(':').unwrap_or_default();
    (!content.trim().is_empty()).then(|| Entry {
        span,
        indent: line.len() - content.len(),
        starts_item: item.is_some(),
        key,
        value: value.trim(),
    })
}

/// The one that is named beside the entry at `at`.
fn shell_of_step(entries: &[Entry], at: usize) -> Option<Dialect> {
    /// No step is longer, and a file that is all one step is then not read again for each `run`.
    const MOST_LINES: usize = 2000;
    let indent = entries[at].indent;
    let is_first =
        |entry: &Entry| entry.indent < indent || (entry.indent == indent && entry.starts_item);
    let before = entries[..=at]
        .iter()
        .rev()
        .take(MOST_LINES)
        .position(is_first)?;
    let (first, rest) = entries[at - before..].split_first()?;
    let rest = rest
        .iter()
        .take(MOST_LINES)
        .take_while(|entry| !is_first(entry));
    let mut step = [first].into_iter().chain(rest);
    let shell = step.find(|entry| entry.indent == indent && entry.key == "shell")?;
    Some(match shell.value {
        "pwsh" | "powershell" => Dialect::Powershell,
        "cmd" => Dialect::Cmd,
        "bash" | "sh" => Dialect::Sh,
        _ => Dialect::Any,
    })
}
