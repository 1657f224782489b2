//! Makes of the events of a Windows console what a terminal would have sent.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

/// Fewer keys than this can pile up while the machine is busy.
const SHORTEST_PASTE: usize = 8;

/// `burst` is what arrived at once. The console reports each key going down and coming up, and a
/// paste as keys, whose line ends would each press Enter.
pub fn input_of(mut burst: Vec<Event>) -> Vec<Event> {
    burst.retain(|event| !matches!(event, Event::Key(key) if key.kind == KeyEventKind::Release));
    let mut input = Vec::new();
    for run in burst.chunk_by(|one, next| character(one).is_some() && character(next).is_some()) {
        match run.len() {
            SHORTEST_PASTE.. => input.push(Event::Paste(run.iter().flat_map(character).collect())),
            _ => input.extend_from_slice(run),
        }
    }
    input
}

fn character(event: &Event) -> Option<char> {
    let key = event.as_key_event()?;
    let held = key.modifiers - KeyModifiers::SHIFT;
    match key.code {
        // A line feed comes as ctrl and Enter.
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        // AltGr comes as both.
        KeyCode::Char(typed)
            if held.is_empty() || held == KeyModifiers::CONTROL | KeyModifiers::ALT =>
        {
            Some(typed)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;

    fn keys(text: &str, kinds: &[KeyEventKind]) -> Vec<Event> {
        let events = |typed| {
            let (code, held) = match typed {
                '\n' => (KeyCode::Enter, KeyModifiers::NONE),
                '\x19' => (KeyCode::Char('y'), KeyModifiers::CONTROL),
                '@' => (
                    KeyCode::Char('@'),
                    KeyModifiers::CONTROL | KeyModifiers::ALT,
                ),
                _ => (KeyCode::Char(typed), KeyModifiers::NONE),
            };
            let event = move |&kind| Event::Key(KeyEvent::new_with_kind(code, held, kind));
            kinds.iter().map(event)
        };
        text.chars().flat_map(events).collect()
    }

    #[test]
    fn a_key_counts_once_and_a_burst_is_a_paste() {
        use KeyEventKind::{Press, Release};
        let input = |text| input_of(keys(text, &[Press, Release]));
        assert_eq!(input("ab\n"), keys("ab\n", &[Press]));
        let paste = vec![Event::Paste("hipcc @flags\n-O3\n".into())];
        assert_eq!(
            input("hipcc @flags\n-O3\n\x19a"),
            [paste, keys("\x19a", &[Press])].concat()
        );
    }
}
