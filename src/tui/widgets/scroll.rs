//! Scrolling, for lists and for text.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState};

use super::{cells, padded, theme};

const WHEEL_STEP: usize = 3;
const SIDEWAYS_STEP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    WheelUp,
    WheelDown,
}

impl Motion {
    /// Where this leads from `position`, going no further than `last`.
    pub fn apply(self, position: usize, page: usize, last: usize) -> usize {
        let position = match self {
            Motion::Up => position.saturating_sub(1),
            Motion::Down => position + 1,
            Motion::PageUp => position.saturating_sub(page),
            Motion::PageDown => position + page,
            Motion::WheelUp => position.saturating_sub(WHEEL_STEP),
            Motion::WheelDown => position + WHEEL_STEP,
        };
        position.min(last)
    }
}

/// How far a text is scrolled.
#[derive(Default)]
pub struct Scroll {
    top: usize,
    left: usize,
    /// Where the text was last drawn, and its size then.
    area: Rect,
    height: usize,
    width: usize,
}

impl Scroll {
    pub fn contains(&self, position: Position) -> bool {
        self.area.contains(position)
    }

    pub fn move_by(&mut self, motion: Motion) {
        self.top = motion.apply(self.top, self.area.height.into(), self.last_top());
    }

    pub fn move_left(&mut self) {
        self.left = self.left.saturating_sub(SIDEWAYS_STEP);
    }

    pub fn move_right(&mut self) {
        if self.is_cut_at_right() {
            self.left += SIDEWAYS_STEP;
        }
    }

    pub fn is_cut_at_right(&self) -> bool {
        self.left + usize::from(padded(self.area).width) < self.width
    }

    /// Draws `lines` in `padded(area)`, with the scrollbar in the margin.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, lines: &[Line]) {
        (self.area, self.height) = (area, lines.len());
        self.top = self.top.min(self.last_top());
        let shown = self.top..lines.len().min(self.top + usize::from(area.height));
        let visible = lines[shown.clone()].to_vec();
        self.width = visible.iter().map(Line::width).max().unwrap_or(0);
        let text = Paragraph::new(visible).scroll((0, cells(self.left)));
        frame.render_widget(text, padded(area));
        draw_scrollbar(frame, area, shown, lines.len());
    }

    fn last_top(&self) -> usize {
        self.height.saturating_sub(self.area.height.into())
    }
}

/// In the last column of `area`, unless all `count` rows are `shown`.
pub fn draw_scrollbar(frame: &mut Frame, area: Rect, shown: Range<usize>, count: usize) {
    if shown.len() >= count || area.is_empty() {
        return;
    }
    let mut position = ScrollbarState::new(count - shown.len() + 1)
        .viewport_content_length(shown.len())
        .position(shown.start);
    let scrollbar = Scrollbar::new(ScrollbarOrientation::VerticalRight)
        .begin_symbol(None)
        .end_symbol(None)
        .track_symbol(None)
        .thumb_symbol("▐")
        .thumb_style(theme::ACCENT.not_dim().not_bold());
    frame.render_stateful_widget(scrollbar, area, &mut position);
}
