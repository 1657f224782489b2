//! Edits a value as text, and judges it as it is typed.

use ratatui::Frame;
use ratatui::layout::Rect;
use tui_input::{Input, InputRequest};

use super::{DIALOG_WIDTH, Dialog, Overlay};
use crate::catalog::Opt;
use crate::describe::{as_typed, value_hint};
use crate::selection::Value;
use crate::tui::keys::Priority::High;
use crate::tui::keys::{Binding, ENTER, HasBindings};
use crate::tui::messages::Request;
use crate::tui::state::{Notice, State, Tone};
use crate::tui::widgets::{draw_input, draw_lines, edit_input, notice_lines, theme, wrapped};

pub struct Editor {
    option: &'static Opt,
    input: Input,
}

impl HasBindings for Editor {
    const BINDINGS: &'static [Binding<Self>] = &[Binding::new(
        ENTER,
        "Set the value, or unset it if the text is empty",
        Self::accept,
    )
    .hint(High, "set, or unset if empty")];
}

impl Editor {
    pub fn new(option: &'static Opt, value: Option<&Value>) -> Self {
        let input = Input::new(value.map(Value::to_string).unwrap_or_default());
        Self { option, input }
    }

    fn value(&self) -> Option<Value> {
        let text = self.input.value().trim();
        (!text.is_empty()).then(|| Value::Text(text.to_owned()))
    }

    fn objection(&self, state: &State) -> Option<Notice> {
        state.objection(self.option, &self.value()?)
    }

    /// The editor stays open for as long as it shows an error.
    fn accept(&mut self, state: &mut State) {
        let objection = self.objection(state);
        if objection.is_none_or(|notice| notice.tone != Tone::Bad) {
            state.request(Request::CloseOverlay);
            state.set(self.option, self.value());
        }
    }
}

impl Overlay for Editor {
    fn edit_text(&mut self, edits: &[InputRequest]) {
        edit_input(&mut self.input, edits);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &State) {
        let width = DIALOG_WIDTH.min(area.width).saturating_sub(4);
        let compiler = state.compiler(self.option.vendor());
        let hint = value_hint(self.option, compiler);
        let mut lines = wrapped(&hint, width, theme::FAINT);
        let usual_lines = lines.len();
        if let Some(objection) = self.objection(state) {
            lines.extend(notice_lines(&objection, width));
        }
        let title = as_typed(self.option, compiler);
        let dialog = Dialog::draw(frame, area, title, lines.len(), usual_lines);
        draw_input(frame, dialog.input, &self.input, "unset");
        draw_lines(frame, dialog.body, lines);
    }
}
