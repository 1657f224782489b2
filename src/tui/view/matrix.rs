//! GPUs against capabilities.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::gpus::{NAME_WIDTH, name};
use super::parts::{draw_lines, fitted, window};
use super::theme;
use crate::catalog::{Cell, Feature, Gpu, catalog};
use crate::tui::state::{Matrix, State};

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let Matrix { rows, columns } = &state.hits.matrix;
    let visible = window(state.row, rows.len(), area.height.saturating_sub(1));
    let nickname_width = (usize::from(area.width) / 4).min(28);
    let room = usize::from(area.width).saturating_sub(4 + NAME_WIDTH + nickname_width + 2);
    let width_of = |feature: &Feature| {
        let cells = rows[visible.clone()]
            .iter()
            .map(|gpu| cell(gpu, feature).width());
        cells.chain([feature.name.len()]).max().unwrap_or(0) + 2
    };
    let widths = columns
        .iter()
        .map(|feature| width_of(feature))
        .collect_vec();
    let fits = |first: &usize| widths[*first..=state.column].iter().sum::<usize>() <= room;
    let first = (0..state.column).find(fits).unwrap_or(state.column);
    let shown = || columns.iter().zip(&widths).enumerate().skip(first);

    let more = if first > 0 { "◂ " } else { "  " };
    let mut heading = vec![
        Span::raw(" ".repeat(4 + NAME_WIDTH + nickname_width)),
        Span::styled(more, theme::FAINT),
    ];
    for (index, (feature, _)) in shown() {
        let style = if index == state.column {
            theme::CURRENT
        } else {
            theme::STRONG
        };
        heading.extend([
            Span::styled(feature.name.as_str(), style),
            Span::raw(" ".repeat(widths[index] - feature.name.len())),
        ]);
    }
    let lines = visible.clone().map(|row| {
        let (gpu, mut spans) = (rows[row], name(rows[row], row == state.row, state));
        spans.push(Span::styled(
            fitted(gpu.nickname().unwrap_or_default(), nickname_width) + "  ",
            theme::FAINT,
        ));
        spans.extend(shown().map(|(_, (feature, width))| {
            let cell = cell(gpu, feature);
            Span::styled(fitted(&cell.content, *width), cell.style)
        }));
        Line::from(spans)
    });
    draw_lines(
        frame,
        area,
        [Line::from(heading)].into_iter().chain(lines).collect(),
    );
    if widths[first..].iter().sum::<usize>() > room + 2 {
        frame.render_widget(Line::styled(" ▸ ", theme::FAINT).right_aligned(), area);
    }
}

fn cell(gpu: &Gpu, feature: &Feature) -> Span<'static> {
    match catalog()
        .feature(gpu.vendor(), &feature.name)
        .map(|own| own.on(gpu))
    {
        None => Span::raw(""),
        Some(Cell::Unknown) => Span::styled("?", theme::FAINT),
        Some(Cell::Has(true)) => Span::styled("yes", theme::SET),
        Some(Cell::Has(false)) => Span::styled("no", theme::FAINT),
        Some(figures) => Span::raw(figures.to_string()),
    }
}
