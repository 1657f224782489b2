//! A line of text that the user edits.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_input::{Input, InputRequest};

use super::{cells, theme};

/// What is typed or pasted past this is dropped.
const MOST_CHARACTERS: usize = 1024;

/// The edits that would type `text` as one line with no control characters.
pub fn as_typing(text: &str) -> Vec<InputRequest> {
    text.trim()
        .chars()
        .take(MOST_CHARACTERS)
        .map(|c| InputRequest::InsertChar(if c.is_control() { ' ' } else { c }))
        .collect()
}

/// Returns whether the text changed, and not only the position in it.
pub fn edit_input(input: &mut Input, edits: &[InputRequest]) -> bool {
    let mut has_changed = false;
    for &edit in edits {
        let is_insertion = matches!(edit, InputRequest::InsertChar(_));
        if is_insertion && input.value().chars().count() >= MOST_CHARACTERS {
            break;
        }
        has_changed |= input.handle(edit).is_some_and(|change| change.value);
    }
    has_changed
}

/// A prompt and its text, scrolled to keep the terminal's cursor in view.
pub fn draw_input(frame: &mut Frame, area: Rect, input: &Input, placeholder: &str) {
    const PROMPT: &str = "> ";
    let room = usize::from(area.width).saturating_sub(PROMPT.len() + 1);
    let scroll = input.visual_scroll(room);
    let text = match input.value() {
        "" => Span::styled(placeholder, theme::FAINT),
        value => Span::styled(String::from_iter(value.chars().skip(scroll)), theme::STRONG),
    };
    let prompt = Span::styled(PROMPT, theme::TITLE);
    frame.render_widget(Line::from(vec![prompt, text]), area);

    let column = cells(PROMPT.len() + input.visual_cursor().saturating_sub(scroll));
    let x = area.x + column.min(area.width.saturating_sub(1));
    frame.set_cursor_position((x, area.y));
}
