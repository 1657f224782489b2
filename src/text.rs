//! Comparing names as people type them, and showing text that we did not write.

use std::borrow::Cow;
use std::iter::repeat_n;

use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Lower case with no separators, so that `RX 7900-XTX` equals `rx7900xtx`.
pub fn squash(text: &str) -> String {
    squashed(text).collect()
}

/// The characters of `squash`, for comparing many names without making a string of each.
pub fn squashed(text: &str) -> impl Iterator<Item = char> {
    let kept = text.chars().filter(|c| c.is_alphanumeric());
    kept.map(|c| c.to_ascii_lowercase())
}

/// Which letters a name has and how many, in any order or case and without separators.
#[derive(Clone, Copy, Default)]
pub struct Letters {
    set: u64,
    count: usize,
}

impl Letters {
    pub fn of(name: &str) -> Self {
        squashed(name).fold(Self::default(), |letters, letter| Self {
            set: letters.set | 1 << (u32::from(letter) % u64::BITS),
            count: letters.count + 1,
        })
    }

    /// Whether the same letters occur in both, however often.
    pub fn are_those_of(self, other: Self) -> bool {
        self.set == other.set
    }

    /// This rules out most names far more quickly than an edit distance does.
    pub fn may_be_within(self, edits: usize, other: Self) -> bool {
        self.count.abs_diff(other.count) <= edits
            && (self.set ^ other.set).count_ones() as usize <= 2 * edits
    }
}

/// The candidate that `typed` most likely misspells, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = squash(typed);
    let max_edits = match typed.len() {
        0..=3 => 0,
        4..=9 => 1,
        _ => 2,
    };
    let sorted = |text: &str| text.bytes().sorted().collect_vec();
    let own_letters = Letters::of(&typed);
    let rank = |candidate: &str| {
        let is_long_enough = candidate.len() + max_edits >= own_letters.count;
        if !is_long_enough || !Letters::of(candidate).may_be_within(max_edits, own_letters) {
            return None;
        }
        let squashed = squash(candidate);
        let edits = strsim::osa_distance(&typed, &squashed);
        if edits > max_edits {
            return None;
        }
        // At the same distance, swapped letters are a likelier typo than a wrong one.
        Some((edits, sorted(&typed) != sorted(&squashed)))
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((rank(candidate)?, candidate)))
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, candidate)| candidate)
}

/// `text` with every control character but newline and tab replaced, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    // Unlike `all`, `fold` never stops early, so it compiles to vector instructions.
    let is_plain_ascii = text
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n'));
    if !is_plain_ascii && text.contains(is_unsafe) {
        text.replace(is_unsafe, "\u{fffd}").into()
    } else {
        text.into()
    }
}

pub struct Decoded {
    pub text: String,
    /// Whether some bytes were not text, and were replaced.
    pub had_errors: bool,
}

impl From<String> for Decoded {
    fn from(text: String) -> Self {
        let had_errors = false;
        Self { text, had_errors }
    }
}

/// The text of a file as editors save it: UTF-8 or UTF-16 by its byte-order mark.
pub fn decode(bytes: &[u8]) -> Decoded {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    Decoded {
        text: text.into_owned(),
        had_errors,
    }
}

/// `text` cut to `width` columns, with an ellipsis if anything was lost.
pub fn ellipsize(text: &str, width: usize) -> String {
    if text.len() <= width || text.width() <= width {
        return text.to_owned();
    }
    if width == 0 {
        return String::new();
    }
    let mut used = 1;
    let kept = text.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    kept.chain(['…']).collect()
}

/// The widest that a column of a table gets, so that a rare long cell does not widen every row.
pub const MAX_COLUMN_WIDTH: usize = 48;

/// `name` cut in its middle, because the instances of a template differ at the end of their names.
pub fn ellipsize_middle(name: &str, width: usize) -> String {
    let length = name.chars().count();
    if length <= width {
        return name.to_owned();
    }
    let head = width / 2;
    let tail = name.chars().skip(length - (width - head).saturating_sub(1));
    name.chars().take(head).chain(['…']).chain(tail).collect()
}

/// Rows of cells as lines with their columns aligned.
pub fn align(rows: &[Vec<impl AsRef<str>>]) -> Vec<String> {
    align_within(rows, MAX_COLUMN_WIDTH)
}

/// As `align`. A cell wider than `max_width` is kept whole, and moves the rest of its row along.
pub fn align_within(rows: &[Vec<impl AsRef<str>>], max_width: usize) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width_of = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        let widest = cells.map(|cell| width_of_cell(cell.as_ref())).max();
        widest.unwrap_or(0).min(max_width)
    };
    // The last column needs no padding.
    let widths = (0..columns.saturating_sub(1)).map(width_of).collect_vec();
    let line = |row: &Vec<_>| {
        let mut line = String::new();
        for (column, cell) in row.iter().map(AsRef::<str>::as_ref).enumerate() {
            line.push_str(cell);
            if let Some(width) = widths.get(column) {
                line.extend(repeat_n(' ', width.saturating_sub(width_of_cell(cell)) + 2));
            }
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}

/// Nearly every cell is ASCII, and that is far quicker to test than a width is to look up.
fn width_of_cell(cell: &str) -> usize {
    if cell.is_ascii() {
        cell.len()
    } else {
        cell.width()
    }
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

/// The words of `text` that could be names in C++.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// With `\n` for a newline and so on, so that a name from a file cannot pass for a row of ours.
pub fn one_line(name: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    // Unlike `all`, `fold` never stops early, so it compiles to vector instructions.
    let is_plain = name
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain {
        return name.into();
    }
    let mut escaped = String::new();
    for c in name.chars() {
        if is_unsafe(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// As CMake, a diff and a URI write a path on every platform.
pub fn with_slashes(path: &std::path::Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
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
    fn columns_are_aligned_by_their_width_on_screen() {
        let rows = [vec!["日本", "a"], vec!["é", "b"], vec!["too long", "c"]];
        assert_eq!(
            align_within(&rows, 4),
            ["日本  a", "é     b", "too long  c"]
        );
    }

    #[test]
    fn control_characters_are_replaced() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\n"), "a\u{fffd}[2J\u{fffd}b\n");
    }
}
