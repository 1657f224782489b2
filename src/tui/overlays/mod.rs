//! What opens over a view: a picker, the value editor or a page. Each owns its keys and its drawing.

pub mod editor;
pub mod page;
pub mod pages;
pub mod picker;
pub mod pickers;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Clear};
use tui_input::InputRequest;

use super::keys::Shortcuts;
use super::state::State;
use super::widgets::{Motion, cells, padded, theme};
use crate::catalog::{Kind, Opt};
use crate::selection::Value;
use editor::Editor;

const DIALOG_WIDTH: u16 = 84;

pub trait Overlay: Shortcuts {
    /// Takes what the user types or pastes.
    fn edit_text(&mut self, _: &[InputRequest], _: &State) {}

    fn move_by(&mut self, _: Motion) {}

    /// `area` is the whole screen but the footer.
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &State);
}

/// Opens a picker if the option has a fixed set of values, and otherwise the editor.
pub fn edit_value(state: &mut State, option: &'static Opt) {
    let texts = |choices: &[String]| choices.iter().cloned().map(Value::Text).collect();
    let values = match &state.facts(option).kind {
        Kind::List(_) => return pickers::choose_list_items(state, option),
        Kind::Flag => vec![Value::Switch(true)],
        Kind::Switch => vec![Value::Switch(true), Value::Switch(false)],
        Kind::Choice(choices) => texts(choices),
        _ if !option.rules().values.is_empty() => texts(&option.rules().values),
        _ => return state.open(Editor::new(option, state.value(option))),
    };
    pickers::choose_value(state, option, values);
}

/// Draws a box in the middle of `area`. Returns its first line, and the `height` lines under that.
fn draw_dialog(frame: &mut Frame, area: Rect, title: &str, height: usize) -> [Rect; 2] {
    let height = cells(height + 3).min(area.height.saturating_sub(2).max(4));
    let area = area.centered(Length(DIALOG_WIDTH), Length(height));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::ACCENT)
        .title(Span::styled(format!(" {title} "), theme::TITLE));
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    padded(block.inner(area)).layout(&Layout::vertical([Length(1), Fill(1)]))
}
