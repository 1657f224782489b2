//! The one table of bindings behind dispatch, the footer, the menu and `docs/keys.md`.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use super::action::{Action, Command, Motion};
use super::state::{Overlay, State, Step, View};

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Plain(KeyCode),
    Control(char),
    /// Reached through the menu alone.
    None,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Even with an overlay open.
    Always,
    AnyView,
    Options,
    /// The GPU and feature views.
    Hardware,
    /// Wherever there is a table wider than the screen.
    Tables,
    /// The option view, with `--kernel`.
    Kernel,
}

pub struct Binding {
    pub key: Key,
    pub place: Place,
    pub command: Command,
    /// Its word in the footer, for the few that are there.
    pub hint: Option<&'static str>,
    pub help: &'static str,
}

const fn bind(
    key: Key,
    place: Place,
    command: Command,
    hint: &'static str,
    help: &'static str,
) -> Binding {
    Binding {
        key,
        place,
        command,
        hint: if hint.is_empty() { None } else { Some(hint) },
        help,
    }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use {Command as C, Key::{Control, Plain}, KeyCode as K, Place::*};
    &[
        bind(Plain(K::Enter),     Options,  C::Activate,               "set",      "Toggle the switch, or edit the value"),
        bind(Plain(K::Enter),     Hardware, C::Activate,               "pick",     "Work on this GPU"),
        bind(Control('y'),        AnyView,  C::Copy(Step::Compile),    "copy",     "Copy the command"),
        bind(Control('t'),        AnyView,  C::ChooseGpu,              "GPU",      "Choose the GPU"),
        bind(Control('r'),        Options,  C::ToggleOnlySet,          "only set", "Show only the options that are set"),
        bind(Control('a'),        Hardware, C::Mark,                   "mark",     "Mark this GPU for comparison"),
        bind(Control('v'),        Hardware, C::Compare,                "compare",  "Compare the marked GPUs and this one"),
        bind(Plain(K::Tab),       AnyView,  C::NextView,               "view",     "Next view"),
        bind(Control('v'),        Kernel,   C::Diff,                   "diff",     "Show the kernel's assembly diff"),
        bind(Control('a'),        Kernel,   C::Sweep,                  "sweep",    "Find the options that change the kernel, or stop looking"),
        bind(Control('k'),        AnyView,  C::ChooseCompiler,         "compiler", "Choose the compiler"),
        bind(Control('f'),        AnyView,  C::ChooseFormat,           "format",   "Choose the format"),
        bind(Control('o'),        Options,  C::ChooseFilter,           "filter",   "Filter by set or topic"),
        bind(Control('x'),        AnyView,  C::Undo,                   "undo",     "Undo"),
        bind(Control('e'),        Options,  C::Edit,                   "",         "Choose the value: unset, on, off and so on"),
        bind(Plain(K::Delete),    Options,  C::Unset,                  "",         "Unset the option"),
        bind(Control('d'),        AnyView,  C::Details,                "",         "Read the details on a full page"),
        bind(Control('g'),        AnyView,  C::Findings,               "",         "Read the whole command and every finding"),
        bind(Control('n'),        AnyView,  C::CopyValues,             "",         "Copy this GPU's values to another GPU"),
        bind(Key::None,           AnyView,  C::Copy(Step::Link),       "",         "Copy the link command"),
        bind(Key::None,           AnyView,  C::ToggleFlagsOnly,        "",         "Show or leave out the program's name"),
        bind(Key::None,           AnyView,  C::ClearValues,            "",         "Unset every value of this GPU"),
        bind(Key::None,           AnyView,  C::LoadQuery,              "",         "Load the search text as a flag line, as pasting does"),
        bind(Plain(K::BackTab),   AnyView,  C::PreviousView,           "",         "Previous view"),
        bind(Plain(K::Up),        Always,   C::Move(Motion::Up),       "",         "Up"),
        bind(Plain(K::Down),      Always,   C::Move(Motion::Down),     "",         "Down"),
        bind(Plain(K::PageUp),    Always,   C::Move(Motion::PageUp),   "",         "Page up"),
        bind(Plain(K::PageDown),  Always,   C::Move(Motion::PageDown), "",         "Page down"),
        bind(Plain(K::Left),      Tables,   C::Move(Motion::Left),     "",         "Previous column"),
        bind(Plain(K::Right),     Tables,   C::Move(Motion::Right),    "",         "Next column"),
        bind(Control('l'),        Always,   C::Redraw,                 "",         "Redraw the screen"),
        bind(Control('z'),        Always,   C::Suspend,                "",         "Suspend"),
        bind(Plain(K::Char('?')), AnyView,  C::Menu,                   "more",     "Open the menu of every action"),
        bind(Plain(K::Esc),       Always,   C::Back,                   "quit",     "Close the overlay, clear the search, or quit and print the command"),
        bind(Control('c'),        Always,   C::Abort,                  "",         "Abort, printing nothing"),
    ]
};

impl Key {
    pub fn label(self) -> String {
        match self {
            Key::Plain(KeyCode::BackTab) => "shift-tab".into(),
            Key::Plain(code) => code.to_string().to_lowercase(),
            Key::Control(letter) => format!("^{}", letter.to_ascii_uppercase()),
            Key::None => String::new(),
        }
    }

    fn of(event: KeyEvent) -> Self {
        match event.code {
            // What a newline is to a terminal in raw mode.
            KeyCode::Char('j') if event.modifiers == KeyModifiers::CONTROL => {
                Key::Plain(KeyCode::Enter)
            }
            KeyCode::Char(letter) if event.modifiers == KeyModifiers::CONTROL => {
                Key::Control(letter)
            }
            code => Key::Plain(code),
        }
    }
}

impl Place {
    /// Whether the view beneath any overlay is such a place.
    pub fn holds(self, state: &State) -> bool {
        match self {
            Place::Always | Place::AnyView => true,
            Place::Options => state.view == View::Options,
            Place::Hardware => state.view != View::Options,
            Place::Tables => state.view == View::Features,
            Place::Kernel => state.view == View::Options && state.kernel.is_some(),
        }
    }
}

pub fn action(event: Event, state: &State) -> Option<Action> {
    let key = match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => Key::of(key),
        Event::Paste(text) => return Some(Action::Paste(text)),
        Event::Resize(width, height) => return Some(Action::Resize { width, height }),
        _ => return None,
    };
    let is_live = |binding: &&Binding| match &state.overlay {
        None => binding.place.holds(state),
        Some(Overlay::Page(_)) if binding.place == Place::Tables => true,
        Some(_) => {
            matches!(binding.command, Command::Activate | Command::Copy(_))
                || binding.place == Place::Always
        }
    };
    let is_inside_query = state.query.cursor() < state.query.value().chars().count();
    match BINDINGS
        .iter()
        .filter(is_live)
        .find(|binding| binding.key == key)
    {
        Some(binding) if binding.command == Command::Unset && is_inside_query => {
            Some(Action::Type(InputRequest::DeleteNextChar))
        }
        Some(binding) => Some(Action::Command(binding.command)),
        None => to_input_request(&event).map(Action::Type),
    }
}
