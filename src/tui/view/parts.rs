//! Small pieces that several panes draw.

use std::ops::Range;

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::theme;
use crate::search::{Query, highlights};
use crate::text::{ellipsize, wrapping};
use crate::tui::state::Status;

pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// The part of a list to show, with the cursor in the middle where possible.
pub fn window(cursor: usize, count: usize, height: u16) -> Range<usize> {
    let height = usize::from(height);
    let start = cursor
        .saturating_sub(height / 2)
        .min(count.saturating_sub(height));
    start..count.min(start + height)
}

pub fn pointer(is_at_cursor: bool) -> Span<'static> {
    Span::styled(if is_at_cursor { "▸ " } else { "  " }, theme::TITLE)
}

/// `text` cut or padded to exactly `width` columns.
pub fn fitted(text: &str, width: usize) -> String {
    let text = ellipsize(text, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    text + &padding
}

/// `name` in `width` columns, with what the query matches picked out.
pub fn highlighted(name: &str, query: &Query, width: usize, style: Style) -> Vec<Span<'static>> {
    let matched = highlights(query, name);
    let text = fitted(name, width);
    let runs = text
        .chars()
        .enumerate()
        .chunk_by(|(index, _)| matched.contains(index));
    let spans = runs.into_iter().map(|(is_match, run)| {
        let style = if is_match {
            style.patch(theme::MATCH)
        } else {
            style
        };
        Span::styled(run.map(|(_, letter)| letter).collect::<String>(), style)
    });
    spans.collect()
}

pub fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let lines = textwrap::wrap(text, wrapping(width.into()));
    lines
        .into_iter()
        .map(|line| Line::styled(line.into_owned(), style))
        .collect()
}

pub fn remark(Status { tone, text }: &Status, width: u16) -> Vec<Line<'static>> {
    let options = wrapping(width.into())
        .initial_indent(theme::mark(*tone))
        .subsequent_indent("  ");
    textwrap::wrap(text, options)
        .into_iter()
        .map(|line| Line::styled(line.into_owned(), theme::of(*tone)))
        .collect()
}

/// At most `height` lines; if there were more, the last says where to read them.
pub fn clipped<'a>(mut lines: Vec<Line<'a>>, height: usize, more: &'a str) -> Vec<Line<'a>> {
    if lines.len() > height {
        lines.truncate(height.saturating_sub(1).max(1));
        lines.extend((height > 1).then(|| Line::styled(more, theme::FAINT)));
    }
    lines
}

pub fn draw_lines(frame: &mut Frame, area: Rect, lines: Vec<Line>) {
    frame.render_widget(Text::from(lines), area);
}

pub fn draw_rule(frame: &mut Frame, area: Rect, title: &str) {
    let title = if title.is_empty() {
        String::new()
    } else {
        format!(" {title} ")
    };
    let line = "─".repeat(area.width.into());
    frame.render_widget(
        Line::from(vec![
            Span::styled("─", theme::FAINT),
            Span::styled(title, theme::TITLE),
            Span::styled(line, theme::FAINT),
        ]),
        area,
    );
}

/// A prompt and its text, scrolled to keep the terminal's cursor in view.
pub fn draw_input(frame: &mut Frame, area: Rect, input: &Input, placeholder: &str) {
    let scroll = input.visual_scroll(area.width.saturating_sub(3).into());
    let text = match input.value() {
        "" => Span::styled(placeholder, theme::FAINT),
        value => Span::styled(
            value.chars().skip(scroll).collect::<String>(),
            theme::STRONG,
        ),
    };
    frame.render_widget(
        Line::from(vec![Span::styled("> ", theme::TITLE), text]),
        area,
    );
    let column = u16::try_from(input.visual_cursor().saturating_sub(scroll)).unwrap_or(0);
    frame.set_cursor_position((
        area.x
            .saturating_add(column + 2)
            .min(area.right().saturating_sub(1)),
        area.y,
    ));
}
