//! Results go to standard output and all else to standard error, never with control characters.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::describe::Sheet;
use crate::selection::Finding;
use crate::text::{ellipsize, printable};

const PAGE_WIDTH: usize = 100;

pub fn print(text: impl Display) -> Result<()> {
    Ok(io::stdout().write_all(printable(&format!("{text}\n")).as_bytes())?)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// If standard error is closed there is nobody to tell.
pub fn tell(text: impl Display) {
    _ = io::stderr().write_all(printable(&format!("{text}\n")).as_bytes());
}

pub fn tell_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) {
    findings.into_iter().for_each(|finding| tell(format_args!("{}: {finding}", finding.severity)));
}

/// `None` where the output goes to a file or a pipe.
pub fn terminal_width() -> Option<usize> {
    let size = io::stdout().is_terminal().then(crossterm::terminal::size)?.ok()?;
    Some(usize::from(size.0)).filter(|width| *width > 0)
}

/// Aligned columns; on a terminal, one screen line a row.
pub fn print_table(rows: &[Vec<impl AsRef<str>>]) -> Result<()> {
    let Some(columns) = rows.iter().map(Vec::len).max() else { return Ok(()) };
    let widest = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|c| c.as_ref().width()).max()
    };
    let widths =
        (0..columns - 1).map(|column| widest(column).unwrap_or(0).min(48)).chain([0]).collect_vec();
    let limit = terminal_width();
    let mut lines = rows.iter().map(|row| {
        let line = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{:width$}", cell.as_ref()))
            .join("  ");
        limit.map_or(line.trim_end().to_owned(), |limit| ellipsize(line.trim_end(), limit))
    });
    print(lines.join("\n"))
}

pub fn sheet_text(sheet: &Sheet) -> String {
    let width = terminal_width().unwrap_or(PAGE_WIDTH).min(PAGE_WIDTH);
    let wrapping = || crate::text::wrapping(width);
    let indent = " ".repeat(sheet.label_width() + 2);
    let paragraphs = sheet.paragraphs.iter().map(|text| textwrap::fill(text, wrapping()));
    let mut rows = sheet.rows.iter().map(|(label, value)| {
        let label = format!("{label:0$}", indent.len());
        textwrap::fill(value, wrapping().initial_indent(&label).subsequent_indent(&indent))
    });
    [sheet.title.clone()].into_iter().chain(paragraphs).chain([rows.join("\n")]).join("\n\n")
}
