//! A list to choose from, which typing narrows.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_input::{Input, InputRequest};
use unicode_width::UnicodeWidthStr;

use super::{Overlay, draw_dialog};
use crate::text::squash;
use crate::tui::keys::Priority::High;
use crate::tui::keys::{Binding, ENTER, HasBindings};
use crate::tui::messages::Request;
use crate::tui::state::State;
use crate::tui::widgets::{Cursor, Motion, draw_input, edit_input, fitted, pointer, theme};

const MOST_ROWS: usize = 28;

/// Given what was typed, returns the indices of the rows that match it, best first.
type Matcher = fn(&str, &[PickerRow], &State) -> Vec<usize>;
type RowSource = Box<dyn Fn(&State) -> Vec<PickerRow>>;

pub struct Picker {
    title: String,
    input: Input,
    rows: Vec<PickerRow>,
    /// The indices of the rows that match the input.
    shown: Vec<usize>,
    cursor: Cursor,
    matcher: Matcher,
    /// For a picker that stays open: makes the rows again after each choice.
    reload: Option<RowSource>,
}

pub struct PickerRow {
    pub label: String,
    detail: String,
    is_current: bool,
    choose: Box<dyn Fn(&mut State)>,
}

impl PickerRow {
    pub fn new(label: impl ToString, choose: impl Fn(&mut State) + 'static) -> Self {
        Self {
            label: label.to_string(),
            detail: String::new(),
            is_current: false,
            choose: Box::new(choose),
        }
    }

    pub fn detail(mut self, detail: impl ToString) -> Self {
        self.detail = detail.to_string();
        self
    }

    pub fn current_if(mut self, is_current: bool) -> Self {
        self.is_current = is_current;
        self
    }

    fn line(&self, is_at_cursor: bool, label_width: usize, width: usize) -> Line<'static> {
        let (label_style, detail_style) = if is_at_cursor {
            (theme::TITLE, theme::PLAIN)
        } else {
            (theme::STRONG, theme::FAINT)
        };
        let detail_width = width.saturating_sub(label_width + 4);
        Line::from(vec![
            pointer(is_at_cursor),
            Span::styled(if self.is_current { "● " } else { "  " }, theme::SET),
            Span::styled(fitted(&self.label, label_width), label_style),
            Span::styled(fitted(&self.detail, detail_width), detail_style),
        ])
    }
}

impl HasBindings for Picker {
    const BINDINGS: &'static [Binding<Self>] =
        &[Binding::new(ENTER, "Choose this row", Self::choose).hint(High, "choose")];
}

impl Picker {
    pub fn new(title: impl ToString, rows: impl IntoIterator<Item = PickerRow>) -> Self {
        let rows = Vec::from_iter(rows);
        let mut cursor = Cursor::default();
        let current = rows.iter().position(|row| row.is_current);
        cursor.place(current.unwrap_or(0), rows.len());
        Self {
            title: title.to_string(),
            input: Input::default(),
            shown: (0..rows.len()).collect(),
            rows,
            cursor,
            matcher: match_words,
            reload: None,
        }
    }

    /// A picker that stays open, so that several rows can be chosen.
    pub fn multiple(
        title: &str,
        state: &State,
        rows: impl Fn(&State) -> Vec<PickerRow> + 'static,
    ) -> Self {
        let mut picker = Self::new(title, rows(state));
        picker.reload = Some(Box::new(rows));
        picker
    }

    pub fn matching_with(self, matcher: Matcher) -> Self {
        Self { matcher, ..self }
    }

    fn choose(&mut self, state: &mut State) {
        let Some(&index) = self.shown.get(self.cursor.row()) else {
            return;
        };
        if self.reload.is_none() {
            state.request(Request::CloseOverlay);
        }
        (self.rows[index].choose)(state);
        if let Some(reload) = &self.reload {
            self.rows = reload(state);
        }
    }
}

impl Overlay for Picker {
    fn edit_text(&mut self, edits: &[InputRequest], state: &State) {
        if edit_input(&mut self.input, edits) {
            self.shown = match self.input.value().trim() {
                "" => (0..self.rows.len()).collect(),
                typed => (self.matcher)(typed, &self.rows, state),
            };
            self.cursor.place(0, self.shown.len());
        }
    }

    fn move_by(&mut self, motion: Motion) {
        self.cursor.move_by(motion);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &State) {
        let [input, list] = draw_dialog(frame, area, &self.title, self.rows.len().min(MOST_ROWS));
        draw_input(frame, input, &self.input, "type to narrow");
        if self.shown.is_empty() {
            return frame.render_widget(Line::styled("Nothing matches.", theme::FAINT), list);
        }
        let width = usize::from(list.width);
        let widest = self.rows.iter().map(|row| row.label.width()).max();
        let label_width = widest.unwrap_or(0).min(width / 2) + 2;
        self.cursor.draw(frame, list, |row, is_at_cursor| {
            self.rows[self.shown[row]].line(is_at_cursor, label_width, width)
        });
    }
}

/// The rows that hold every typed word. Those whose label starts with the text come first.
fn match_words(typed: &str, rows: &[PickerRow], _: &State) -> Vec<usize> {
    let words = typed.split_whitespace().map(squash).collect_vec();
    let holds_all = |row: &PickerRow| {
        let text = squash(&row.label) + &squash(&row.detail);
        words.iter().all(|word| text.contains(word))
    };
    let start = words.concat();
    rows.iter()
        .positions(holds_all)
        .sorted_by_key(|&index| !squash(&rows[index].label).starts_with(&start))
        .collect()
}
