//! The list of options.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::parts::{draw_lines, highlighted, pointer, window};
use super::theme;
use crate::catalog::{Opt, Risk, Set};
use crate::describe::default_label;
use crate::text::ellipsize;
use crate::tui::state::{State, Tone};

const VALUE_WIDTH: usize = 3;
const LONGEST_VALUE: usize = 12;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let rows = window(state.row, state.hits.options.len(), area.height);
    let lines = rows.map(|row| {
        line(
            state.hits.options[row],
            row == state.row,
            state,
            area.width.into(),
        )
    });
    draw_lines(frame, area, lines.collect());
}

fn line(option: &Opt, is_at_cursor: bool, state: &State, width: usize) -> Line<'static> {
    let (value, obstacle) = (state.value(option), state.obstacle(option));
    let marker = format!(
        "[{:>VALUE_WIDTH$}] ",
        ellipsize(value.map_or("", |value| value.label()), LONGEST_VALUE)
    );
    let danger = match option.risk() {
        Some(Risk::WrongCode) => Span::styled(" ! ", theme::of(Tone::Bad).bold()),
        Some(Risk::Numerics) => Span::styled(" ≈ ", theme::of(Tone::Warning)),
        _ => Span::raw("   "),
    };
    // An AMDGPU option's name says its set.
    let set = Some(option.id().set)
        .filter(|set| *set != Set::Amdgpu)
        .map(|set| set.to_string());
    let default = state
        .compiler(option.vendor())
        .facts(option)
        .map(default_label)
        .filter(|label| !label.is_empty());
    let default = default.map(|label| format!("({})", ellipsize(&label, LONGEST_VALUE)));
    let aside = match &obstacle {
        Some(obstacle) => obstacle.brief.clone(),
        None => default.into_iter().chain(set).collect::<Vec<_>>().join(" "),
    };

    let room = width.saturating_sub(2 + marker.width() + danger.width());
    let aside = ellipsize(
        &aside,
        room.saturating_sub(option.name().width() + 1).max(room / 4),
    );
    let style = match (&obstacle, is_at_cursor) {
        (Some(_), _) => theme::FAINT,
        (None, true) => theme::TITLE,
        (None, false) => theme::PLAIN,
    };
    let mut spans = vec![
        pointer(is_at_cursor),
        Span::styled(
            marker,
            if value.is_some() {
                theme::SET
            } else {
                theme::FAINT
            },
        ),
    ];
    spans.extend(highlighted(
        option.name(),
        &state.hits.query,
        room.saturating_sub(aside.width() + 1),
        style,
    ));
    spans.extend([Span::styled(format!(" {aside}"), theme::FAINT), danger]);
    Line::from(spans)
}
