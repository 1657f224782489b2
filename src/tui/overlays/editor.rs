//! Edits a value as text, and judges it as it is typed.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Rect;
use tui_input::{Input, InputRequest};

use super::{Overlay, draw_dialog};
use crate::catalog::Opt;
use crate::describe::option_sheet;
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
    fn edit_text(&mut self, edits: &[InputRequest], _: &State) {
        edit_input(&mut self.input, edits);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &State) {
        let [input, rest] = draw_dialog(frame, area, self.option.name(), 4);
        draw_input(frame, input, &self.input, "unset");
        let sheet = option_sheet(self.option, state.compiler(self.option.vendor()), None);
        let basics = sheet
            .rows
            .iter()
            .filter(|(label, _)| ["Type", "Default"].contains(&label.as_str()))
            .map(|(label, value)| format!("{label}: {value}"))
            .join("   ");
        let mut lines = wrapped(&basics, rest.width, theme::FAINT);
        if let Some(objection) = self.objection(state) {
            lines.extend(notice_lines(&objection, rest.width));
        }
        draw_lines(frame, rest, lines);
    }
}
