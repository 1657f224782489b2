//! What a compiler printed, cut down to what a user needs.

use itertools::Itertools;

use crate::selection::Finding;

const MOST_COMPLAINT_LINES: usize = 20;
const MOST_WARNINGS: usize = 8;

/// From the first error on, each line after a newline.
pub fn complaint(printed: &str) -> String {
    let lines = printed.lines().filter(|line| !line.trim().is_empty());
    let first_error = lines
        .clone()
        .position(|line| line.to_lowercase().contains("error"));
    let lines = lines
        .skip(first_error.unwrap_or(0))
        .take(MOST_COMPLAINT_LINES);
    lines.map(|line| format!("\n{line}")).collect()
}

/// Without the source lines and notes that follow each.
pub fn warnings(printed: &str) -> Vec<Finding> {
    let message = |line: &str| {
        let (place, text) = line.split_once("warning: ")?;
        Some(format!(
            "the compiler says: {}{}",
            place.trim_start(),
            text.trim()
        ))
    };
    let messages = printed.lines().filter_map(message).unique().collect_vec();
    let more = messages.len().saturating_sub(MOST_WARNINGS);
    let rest = (more > 0).then(|| Finding::note(format!("the compiler gave {more} more warnings")));
    let first = messages.into_iter().take(MOST_WARNINGS);
    first.map(Finding::warning).chain(rest).collect()
}
