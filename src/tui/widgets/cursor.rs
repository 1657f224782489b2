//! The current row of a list, and how far the list is scrolled.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{draw_lines, theme};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
}

impl Motion {
    /// Where this leads from `position`, going no further than `last`.
    pub fn from(self, position: usize, page: usize, last: usize) -> usize {
        let position = match self {
            Motion::Up => position.saturating_sub(1),
            Motion::Down => position + 1,
            Motion::PageUp => position.saturating_sub(page.max(1)),
            Motion::PageDown => position + page.max(1),
        };
        position.min(last)
    }
}

#[derive(Default)]
pub struct Cursor {
    row: usize,
    count: usize,
    /// The first row on screen.
    top: usize,
    /// Where the list was last drawn.
    area: Rect,
}

impl Cursor {
    pub fn row(&self) -> usize {
        self.row
    }

    /// For a list that now has `count` rows.
    pub fn place(&mut self, row: usize, count: usize) {
        self.count = count;
        self.row = row.min(count.saturating_sub(1));
    }

    pub fn move_by(&mut self, motion: Motion) {
        let last = self.count.saturating_sub(1);
        self.row = motion.from(self.row, self.area.height.into(), last);
    }

    /// Scrolls to keep the cursor in `area`, and returns the rows that then show.
    pub fn scroll(&mut self, area: Rect) -> std::ops::Range<usize> {
        let height = usize::from(area.height).max(1);
        // One step scrolls by one row. After a jump, the cursor is put in the middle.
        let is_near = (self.top.saturating_sub(1)..=self.top + height).contains(&self.row);
        let top = if is_near {
            self.top
                .clamp((self.row + 1).saturating_sub(height), self.row)
        } else {
            self.row.saturating_sub(height / 2)
        };
        self.top = top.min(self.count.saturating_sub(height));
        self.area = area;
        self.top..self.count.min(self.top + height)
    }

    /// Draws the rows that show. `line` is given each one's index, and whether the cursor is on it.
    pub fn draw<'a>(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        line: impl Fn(usize, bool) -> Line<'a>,
    ) {
        let lines = self.scroll(area).map(|row| line(row, row == self.row));
        draw_lines(frame, area, lines.collect());
    }
}

/// The first two columns of a row.
pub fn pointer(is_at_cursor: bool) -> Span<'static> {
    Span::styled(if is_at_cursor { "▸ " } else { "  " }, theme::TITLE)
}
