//! What opens over a view: a picker, the value editor or a page. Each owns its keys and its drawing.

pub mod editor;
pub mod kernel_page;
pub mod offer;
pub mod page;
pub mod pages;
pub mod picker;
pub mod pickers;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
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
    fn edit_text(&mut self, _: &[InputRequest]) {}

    /// Catches up with the text, before anything else is done. So a burst of typing costs one search.
    fn refresh(&mut self, _: &State) {}

    fn move_by(&mut self, _: Motion) {}

    /// A click on a row also puts the cursor there.
    fn click(&mut self, _: Position) -> Clicked {
        Clicked::Nothing
    }

    /// `area` is the whole screen but the footer.
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &State);
}

pub enum Clicked {
    Row,
    Outside,
    Nothing,
}

/// Opens a picker if the option has a fixed set of values, and otherwise the editor.
pub fn edit_value(state: &mut State, option: &'static Opt) {
    if let Kind::List(_) = state.facts(option).kind {
        return pickers::choose_list_items(state, option);
    }
    match fixed_values(option, state) {
        Some(values) => pickers::choose_value(state, option, values),
        None => state.open(Editor::new(option, state.value(option))),
    }
}

/// `None` for an option whose value is typed.
pub fn fixed_values(option: &'static Opt, state: &State) -> Option<Vec<Value>> {
    let texts = |choices: &[String]| choices.iter().cloned().map(Value::Text).collect();
    Some(match &state.facts(option).kind {
        Kind::Flag => vec![Value::Switch(true)],
        Kind::Switch => vec![Value::Switch(true), Value::Switch(false)],
        Kind::Choice(choices) => texts(choices),
        _ if !option.rules().values.is_empty() => texts(&option.rules().values),
        _ => return None,
    })
}

/// A box over the view, with a line to type in.
struct Dialog {
    outline: Rect,
    input: Rect,
    body: Rect,
}

impl Dialog {
    /// The body gets `lines`, if the screen has them. The box is centred for `usual_lines`, so that
    /// the input line stays in place while the body grows and shrinks.
    fn draw(frame: &mut Frame, area: Rect, title: &str, lines: usize, usual_lines: usize) -> Self {
        let height = |lines| cells(lines + 3).min(area.height.saturating_sub(2).max(4));
        let mut outline = area.centered(Length(DIALOG_WIDTH), Length(height(usual_lines)));
        outline.height = height(lines);
        let outline = outline.intersection(area);
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme::ACCENT)
            .title(Span::styled(format!(" {title} "), theme::TITLE));
        frame.render_widget(Clear, outline);
        frame.render_widget(&block, outline);
        let [input, body] =
            padded(block.inner(outline)).layout(&Layout::vertical([Length(1), Fill(1)]));
        Self {
            outline,
            input,
            body,
        }
    }
}
