//! The list of GPUs.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts::{draw_lines, highlighted, pointer, window};
use super::theme;
use crate::catalog::Gpu;
use crate::tui::state::State;

pub const NAME_WIDTH: usize = 16;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let lines = window(state.row, state.hits.gpus.len(), area.height).map(|row| {
        let gpu = state.hits.gpus[row];
        let mut spans = name(gpu, row == state.row, state);
        let room = usize::from(area.width).saturating_sub(NAME_WIDTH + 5);
        spans.extend(highlighted(
            &gpu.summary(),
            &state.hits.query,
            room,
            theme::FAINT,
        ));
        Line::from(spans)
    });
    draw_lines(frame, area, lines.collect());
}

/// With its marks; dimmed if the compiler does not know it.
pub fn name(gpu: &Gpu, is_at_cursor: bool, state: &State) -> Vec<Span<'static>> {
    let mark = match (state.marked.contains(&gpu), state.gpu == Some(gpu)) {
        (true, _) => "+ ",
        (false, true) => "● ",
        (false, false) => "  ",
    };
    let style = match state.compiler(gpu.vendor()).processor(gpu) {
        None => theme::FAINT,
        Some(_) if is_at_cursor => theme::TITLE,
        Some(_) => theme::PLAIN,
    };
    let mut spans = vec![pointer(is_at_cursor), Span::styled(mark, theme::SET)];
    spans.extend(highlighted(&gpu.name, &state.hits.query, NAME_WIDTH, style));
    spans
}
