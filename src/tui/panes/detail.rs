//! The details of whatever is under the cursor.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::describe::Sheet;
use crate::text::wrapping;
use crate::tui::state::Notice;
use crate::tui::widgets::{draw_lines, notice_lines, theme, wrapped};

/// A pane with fewer lines than this has none to spare for blank ones.
const ROOMY: u16 = 14;

pub struct Details {
    pub sheet: Sheet,
    /// What the user must read before the sheet.
    pub notice: Option<Notice>,
}

impl From<Sheet> for Details {
    fn from(sheet: Sheet) -> Self {
        let notice = None;
        Self { sheet, notice }
    }
}

impl Details {
    /// Everything below the title.
    pub fn body(&self, width: u16, has_gaps: bool) -> Vec<Line<'static>> {
        let mut blocks = Vec::from_iter(self.notice.iter().map(|n| notice_lines(n, width)));
        for paragraph in &self.sheet.paragraphs {
            blocks.push(wrapped(paragraph, width, theme::PLAIN));
        }
        blocks.push(self.table(width));
        let gap = has_gaps.then(Line::default);
        blocks.join(gap.as_slice())
    }

    fn table(&self, width: u16) -> Vec<Line<'static>> {
        let label_width = self.sheet.label_width() + 2;
        let value_width = usize::from(width).saturating_sub(label_width);
        let mut lines = Vec::new();
        for (label, value) in &self.sheet.rows {
            let style = match label.as_str() {
                "Emits" => theme::ACCENT,
                _ => theme::PLAIN,
            };
            let mut label = label.as_str();
            for piece in textwrap::wrap(value, wrapping(value_width)) {
                lines.push(Line::from(vec![
                    Span::styled(format!("{label:label_width$}"), theme::FAINT),
                    Span::styled(piece.into_owned(), style),
                ]));
                label = "";
            }
        }
        lines
    }
}

pub fn draw(frame: &mut Frame, area: Rect, details: &Details) {
    let has_gaps = area.height >= ROOMY;
    let mut lines = wrapped(&details.sheet.title, area.width, theme::TITLE);
    lines.extend(has_gaps.then(Line::default));
    lines.extend(details.body(area.width, has_gaps));
    let is_cut = lines.len() > area.height.into();
    draw_lines(frame, area, lines);
    if is_cut && let Some(last_line) = area.rows().next_back() {
        let more = Line::from(Span::styled(" … ^D", theme::FAINT));
        frame.render_widget(more.right_aligned(), last_line);
    }
}
