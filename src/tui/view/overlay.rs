//! Pickers, the value editor and pages.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::parts::{
    draw_input, draw_lines, draw_rule, fitted, padded, pointer, remark, window, wrapped,
};
use super::theme;
use crate::describe::option_sheet;
use crate::tui::state::{Editor, Overlay, Page, Picker, State};

const WIDTH: u16 = 84;

pub fn draw(frame: &mut Frame, area: Rect, overlay: &Overlay, state: &State) {
    match overlay {
        Overlay::Picker(picker) => draw_picker(frame, area, picker),
        Overlay::Editor(editor) => draw_editor(frame, area, editor, state),
        Overlay::Page(page) => draw_page(frame, area, page),
    }
}

/// Draws a box with an input line, and returns that line and the `height` lines under it.
fn dialog(frame: &mut Frame, area: Rect, title: &str, height: usize) -> [Rect; 2] {
    let height = u16::try_from(height + 3)
        .unwrap_or(u16::MAX)
        .min(area.height.saturating_sub(2).max(4));
    let area = area.centered(Length(WIDTH), Length(height));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::ACCENT);
    let block = block.title(Span::styled(format!(" {title} "), theme::TITLE));
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    padded(block.inner(area)).layout(&Layout::vertical([Length(1), Fill(1)]))
}

fn draw_picker(frame: &mut Frame, area: Rect, picker: &Picker) {
    let [input, list] = dialog(frame, area, &picker.title, picker.entries.len().min(28));
    draw_input(frame, input, &picker.input, "type to narrow");
    let widest = picker
        .entries
        .iter()
        .map(|entry| entry.label.width())
        .max()
        .unwrap_or(0);
    let label_width = widest.min(usize::from(list.width) / 2) + 2;
    let lines = window(picker.row, picker.shown.len(), list.height).map(|row| {
        let (entry, is_at_cursor) = (&picker.entries[picker.shown[row]], row == picker.row);
        let detail = fitted(
            &entry.detail,
            usize::from(list.width).saturating_sub(label_width + 4),
        );
        Line::from(vec![
            pointer(is_at_cursor),
            Span::styled(if entry.is_current { "● " } else { "  " }, theme::SET),
            Span::styled(
                fitted(&entry.label, label_width),
                if is_at_cursor {
                    theme::TITLE
                } else {
                    theme::STRONG
                },
            ),
            Span::styled(
                detail,
                if is_at_cursor {
                    theme::PLAIN
                } else {
                    theme::FAINT
                },
            ),
        ])
    });
    let nothing = picker
        .shown
        .is_empty()
        .then(|| Line::styled("Nothing matches.", theme::FAINT));
    draw_lines(frame, list, lines.chain(nothing).collect());
}

fn draw_editor(
    frame: &mut Frame,
    area: Rect,
    Editor {
        option,
        input,
        remark: status,
    }: &Editor,
    state: &State,
) {
    let [input_area, rest] = dialog(frame, area, option.name(), 4);
    draw_input(frame, input_area, input, "unset");
    let sheet = option_sheet(option, state.compiler(option.vendor()), None);
    let basics = sheet
        .rows
        .iter()
        .take(2)
        .map(|(label, value)| format!("{label}: {value}"))
        .collect::<Vec<_>>()
        .join("   ");
    let mut lines = wrapped(&basics, rest.width, theme::FAINT);
    lines.extend(status.iter().flat_map(|status| remark(status, rest.width)));
    draw_lines(frame, rest, lines);
}

fn draw_page(frame: &mut Frame, area: Rect, page: &Page) {
    frame.render_widget(Clear, area);
    let [top, body, bottom] = area.layout(&Layout::vertical([Length(1), Fill(1), Length(1)]));
    let lines = page.lines.iter().skip(page.top).take(body.height.into());
    let lines: Vec<Line> = lines
        .map(|(tone, line)| Line::styled(line.as_str(), theme::of(*tone)))
        .collect();
    let end = page.top + lines.len();
    draw_rule(frame, top, &page.title);
    frame.render_widget(
        Paragraph::new(lines).scroll((0, u16::try_from(page.left).unwrap_or(0))),
        padded(body),
    );
    draw_rule(
        frame,
        bottom,
        &if end < page.lines.len() {
            format!("{end} of {} lines", page.lines.len())
        } else {
            String::new()
        },
    );
    frame.set_cursor_position((area.right().saturating_sub(1), bottom.y));
}
