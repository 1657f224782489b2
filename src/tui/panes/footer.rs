//! The last line: the status if there is one, and otherwise hints at the keys that work now.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use crate::tui::keys::{Priority, Shortcut};
use crate::tui::state::State;
use crate::tui::widgets::{clipped, notice_lines, theme};

const MOST_STATUS_LINES: usize = 3;
const GAP: &str = "  ";

pub fn lines(state: &State, shortcuts: &[Shortcut], width: u16) -> Vec<Line<'static>> {
    match &state.status {
        Some(status) => clipped(notice_lines(status, width), MOST_STATUS_LINES, "…"),
        None => vec![hints(shortcuts, width.into())],
    }
}

fn hints(shortcuts: &[Shortcut], width: usize) -> Line<'static> {
    let mut hints = shortcuts.iter().filter_map(hint).collect_vec();
    hints.sort_by_key(|(priority, _)| *priority);
    // The gap after the last hint need not fit.
    while hints.iter().map(|(_, hint)| hint.width()).sum::<usize>() > width + GAP.len() {
        let may_go = |(priority, _): &(Priority, Line)| *priority != Priority::Pinned;
        match hints.iter().rposition(may_go) {
            Some(least_important) => _ = hints.remove(least_important),
            None => break,
        }
    }
    hints.into_iter().flat_map(|(_, hint)| hint).collect()
}

fn hint(shortcut: &Shortcut) -> Option<(Priority, Line<'static>)> {
    let (priority, word) = shortcut.hint?;
    let key = Span::styled(shortcut.key?.label(), theme::TITLE);
    let word = Span::styled(format!(" {word}{GAP}"), theme::FAINT);
    Some((priority, Line::from(vec![key, word])))
}
