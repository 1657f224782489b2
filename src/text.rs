//! Comparing names as people type them, and showing text that we did not write.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Lower case with no separators, so that `RX 7900-XTX` equals `rx7900xtx`.
pub fn squash(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

/// The candidate that `typed` most likely misspells, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = squash(typed);
    let allowed = match typed.len() {
        0..=3 => 0,
        4..=9 => 1,
        _ => 2,
    };
    let letters = |text: &str| text.bytes().sorted().collect_vec();
    let ranked = candidates.into_iter().filter_map(|candidate| {
        let squashed = squash(candidate);
        let comparable = squashed.len().abs_diff(typed.len()) <= allowed;
        let distance = comparable.then(|| strsim::osa_distance(&typed, &squashed))?;
        // Among equals, swapped letters are a likelier slip than a wrong one.
        (distance <= allowed)
            .then(|| ((distance, letters(&typed) != letters(&squashed)), candidate))
    });
    ranked
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, candidate)| candidate)
}

/// `text` with every control character but newline and tab replaced, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    let is_plain_ascii = text
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n'));
    if !is_plain_ascii && text.contains(is_unsafe) {
        text.replace(is_unsafe, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// The text of a file as editors save it: UTF-8 or UTF-16 by its byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `text` cut to `width` columns, with an ellipsis if anything was lost.
pub fn ellipsize(text: &str, width: usize) -> String {
    if text.len() <= width || text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    kept.chain((width > 0).then_some('…')).collect()
}

/// Rows of cells as lines with their columns aligned. A rare long cell pushes its row out.
pub fn align(rows: &[Vec<impl AsRef<str>>]) -> Vec<String> {
    const WIDEST: usize = 48;
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.as_ref().len()))
            .max()
    };
    let widths = (1..columns)
        .map(|next| widest(next - 1).unwrap_or(0).min(WIDEST))
        .chain([0])
        .collect_vec();
    let line = |row: &Vec<_>| {
        let cells = row.iter().map(AsRef::<str>::as_ref).zip(&widths);
        cells
            .map(|(cell, width)| format!("{cell:width$}"))
            .join("  ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}

/// Wraps at spaces only, since a flag split at a hyphen reads as two.
pub fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// `1 error`, `2 errors`.
pub fn counted(amount: usize, noun: &str) -> String {
    format!("{amount} {noun}{}", if amount == 1 { "" } else { "s" })
}

/// `a, b or c`, cut short after a dozen.
pub fn alternatives(items: impl IntoIterator<Item = impl ToString>) -> String {
    const MOST: usize = 12;
    let items = items.into_iter().map(|item| item.to_string()).collect_vec();
    match items.as_slice() {
        all if all.len() > MOST => {
            format!("{} or {} more", all[..MOST].join(", "), all.len() - MOST)
        }
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        one => one.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_prefers_swapped_letters_and_suggests_nothing_far() {
        assert_eq!(nearest("gfx1110", ["gfx1100", "gfx1101"]), Some("gfx1101"));
        assert_eq!(
            nearest("coerce-types", ["early-ifcvt", "mode-register"]),
            None
        );
    }

    #[test]
    fn control_characters_are_replaced() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\n"), "a\u{fffd}[2J\u{fffd}b\n");
    }
}
