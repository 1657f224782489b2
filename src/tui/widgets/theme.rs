//! Colours come from the terminal's own palette, so they suit dark and light ones alike, and
//! nothing is told by colour alone.

use ratatui::style::Style;

use crate::tui::state::Tone;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
pub const TITLE: Style = ACCENT.bold();
pub const MATCH: Style = Style::new().magenta().bold().underlined();
pub const SET: Style = Style::new().green().bold();
pub const CURRENT: Style = TITLE.reversed();

pub fn of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Good => Style::new().green(),
        Tone::Warning => Style::new().yellow(),
        Tone::Bad => Style::new().red(),
    }
}

pub fn mark(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "· ",
        Tone::Good => "✓ ",
        Tone::Warning => "! ",
        Tone::Bad => "✗ ",
    }
}
