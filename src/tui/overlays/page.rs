//! Text that fills the screen, to read and scroll.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};

use super::Overlay;
use crate::tui::keys::{Binding, ENTER, HasBindings, LEFT, RIGHT};
use crate::tui::messages::Request;
use crate::tui::state::State;
use crate::tui::widgets::{Motion, cells, draw_rule, padded};

const SIDEWAYS_STEP: usize = 16;

pub struct Page {
    title: String,
    /// Makes the lines for a given width.
    layout: Box<dyn Fn(u16) -> Vec<Line<'static>>>,
    lines: Vec<Line<'static>>,
    /// Where the lines were last drawn.
    area: Rect,
    top: usize,
    left: usize,
}

impl HasBindings for Page {
    const BINDINGS: &'static [Binding<Self>] = &[
        Binding::new(LEFT, "Scroll left", Self::scroll_left),
        Binding::new(RIGHT, "Scroll right", Self::scroll_right),
        Binding::new(ENTER, "Close the page", |_, state| {
            state.request(Request::CloseOverlay)
        }),
    ];
}

impl Page {
    pub fn new(title: &str, layout: impl Fn(u16) -> Vec<Line<'static>> + 'static) -> Self {
        Self {
            title: title.to_owned(),
            layout: Box::new(layout),
            lines: Vec::new(),
            area: Rect::ZERO,
            top: 0,
            left: 0,
        }
    }

    fn scroll_left(&mut self, _: &mut State) {
        self.left = self.left.saturating_sub(SIDEWAYS_STEP);
    }

    fn scroll_right(&mut self, _: &mut State) {
        let right = self.left + usize::from(self.area.width);
        if self.lines.iter().any(|line| line.width() > right) {
            self.left += SIDEWAYS_STEP;
        }
    }

    fn last_top(&self) -> usize {
        self.lines.len().saturating_sub(self.area.height.into())
    }
}

impl Overlay for Page {
    fn move_by(&mut self, motion: Motion) {
        self.top = motion.from(self.top, self.area.height.into(), self.last_top());
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &State) {
        let [top, body, bottom] = area.layout(&Layout::vertical([Length(1), Fill(1), Length(1)]));
        let body = padded(body);
        if body.width != self.area.width {
            self.lines = (self.layout)(body.width);
        }
        self.area = body;
        self.top = self.top.min(self.last_top());

        let end = self.lines.len().min(self.top + usize::from(body.height));
        let text = Paragraph::new(self.lines[self.top..end].to_vec());
        let position = if end < self.lines.len() {
            format!("{end} of {} lines", self.lines.len())
        } else {
            String::new()
        };
        frame.render_widget(Clear, area);
        draw_rule(frame, top, &self.title);
        frame.render_widget(text.scroll((0, cells(self.left))), body);
        draw_rule(frame, bottom, &position);
        frame.set_cursor_position((area.right().saturating_sub(1), bottom.y));
    }
}
