//! Keys and pastes while an overlay is open.

use tui_input::{Input, InputRequest};

use super::moved;
use super::paste::typed;
use crate::selection::Value;
use crate::tui::action::{Action, Command, Effect, Motion, Pick};
use crate::tui::state::{Editor, Overlay, Page, Picker, State, Tone};

const SIDEWAYS: usize = 16;

impl State {
    /// The overlay closes unless its handler puts it back.
    pub(super) fn in_overlay(&mut self, action: Action) -> Option<Effect> {
        match (self.overlay.take()?, action) {
            (_, Action::Command(Command::Back)) => None,
            (Overlay::Picker(picker), action) => self.in_picker(picker, action),
            (Overlay::Editor(editor), action) => self.in_editor(editor, action),
            (Overlay::Page(_), Action::Command(Command::Activate)) => None,
            (Overlay::Page(page), action) => {
                self.overlay = Some(Overlay::Page(self.scrolled(page, action)));
                None
            }
        }
    }

    fn in_picker(&mut self, mut picker: Picker, action: Action) -> Option<Effect> {
        let mut effect = None;
        match (
            action,
            picker
                .shown
                .get(picker.row)
                .map(|&index| picker.entries[index].pick.clone()),
        ) {
            (Action::Command(Command::Activate), Some(pick @ Pick::ListItem(option, _))) => {
                effect = self.pick(pick, None);
                picker.entries = self.list_entries(option);
            }
            (Action::Command(Command::Activate), Some(pick)) => {
                return self.pick(pick, picker.then);
            }
            (Action::Command(Command::Move(motion)), _) => {
                picker.row = moved(picker.row, motion, 10, picker.shown.len())
            }
            (action, _) => {
                if type_into(&mut picker.input, action) {
                    self.narrow(&mut picker);
                }
            }
        }
        self.overlay = Some(Overlay::Picker(picker));
        effect
    }

    fn in_editor(&mut self, mut editor: Editor, action: Action) -> Option<Effect> {
        let is_enter = matches!(action, Action::Command(Command::Activate));
        type_into(&mut editor.input, action);
        let text = editor.input.value().trim();
        let value = (!text.is_empty()).then(|| Value::Text(text.to_owned()));
        editor.remark = value
            .as_ref()
            .and_then(|value| self.objection(editor.option, value));
        if is_enter
            && editor
                .remark
                .as_ref()
                .is_none_or(|remark| remark.tone != Tone::Bad)
        {
            return self.set(editor.option, value);
        }
        self.overlay = Some(Overlay::Editor(editor));
        None
    }

    fn scrolled(&self, page: Page, action: Action) -> Page {
        let height = usize::from(self.size.1.saturating_sub(3)).max(1);
        let widest = page
            .lines
            .iter()
            .map(|(_, line)| line.len())
            .max()
            .unwrap_or(0);
        match action {
            Action::Command(Command::Move(Motion::Left)) => Page {
                left: page.left.saturating_sub(SIDEWAYS),
                ..page
            },
            Action::Command(Command::Move(Motion::Right))
                if page.left + usize::from(self.size.0) < widest + 2 =>
            {
                Page {
                    left: page.left + SIDEWAYS,
                    ..page
                }
            }
            Action::Command(Command::Move(motion)) => Page {
                top: moved(
                    page.top,
                    motion,
                    height,
                    page.lines.len().saturating_sub(height) + 1,
                ),
                ..page
            },
            _ => page,
        }
    }
}

/// Returns whether the text changed.
fn type_into(input: &mut Input, action: Action) -> bool {
    let requests = match action {
        Action::Type(request) => vec![request],
        Action::Paste(text) => typed(&text).map(InputRequest::InsertChar).collect(),
        _ => Vec::new(),
    };
    requests
        .into_iter()
        .filter_map(|request| input.handle(request))
        .filter(|change| change.value)
        .count()
        > 0
}
