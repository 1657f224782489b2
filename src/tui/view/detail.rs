//! The sheet of whatever is under the cursor.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts::{clipped, draw_lines, remark, wrapped};
use super::theme;
use crate::text::wrapping;
use crate::tui::state::State;

/// A pane with fewer lines than this has none to spare for gaps.
const ROOMY: u16 = 14;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let Some(sheet) = state.sheet() else { return };
    let gap = || (area.height >= ROOMY).then(Line::default);
    let mut lines = wrapped(&sheet.title, area.width, theme::TITLE);
    if let Some(status) = state.remark() {
        lines.extend(gap().into_iter().chain(remark(&status, area.width)));
    }
    for paragraph in &sheet.paragraphs {
        lines.extend(
            gap()
                .into_iter()
                .chain(wrapped(paragraph, area.width, theme::PLAIN)),
        );
    }
    lines.extend(gap());
    let label_width = sheet.label_width() + 2;
    for (label, value) in &sheet.rows {
        let style = if label == "Emits" {
            theme::ACCENT
        } else {
            theme::PLAIN
        };
        let pieces = textwrap::wrap(
            value,
            wrapping(usize::from(area.width).saturating_sub(label_width)),
        );
        lines.extend(pieces.into_iter().enumerate().map(|(index, piece)| {
            let label = format!("{:label_width$}", if index == 0 { label } else { "" });
            Line::from(vec![
                Span::styled(label, theme::FAINT),
                Span::styled(piece, style),
            ])
        }));
    }
    let is_cut = lines.len() > area.height.into();
    draw_lines(
        frame,
        area,
        clipped(lines, usize::from(area.height) + 1, ""),
    );
    if is_cut {
        let last_line = Rect {
            y: area.bottom().saturating_sub(1),
            height: area.height.min(1),
            ..area
        };
        frame.render_widget(
            Line::from(Span::styled(" … ^D", theme::FAINT)).right_aligned(),
            last_line,
        );
    }
}
