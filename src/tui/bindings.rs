//! Key bindings. Each component lists its own, and dispatch, the footer, the menu and
//! `docs/reference/keys.md` all read those lists.

use super::keys::Key;
use super::state::State;

/// Decides which hints stay when the footer is too narrow for all, and their order in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    High,
    Low,
    /// At the end of the footer, and never dropped.
    Pinned,
}

/// The part of a binding that the user sees.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// `None` for an action that is only in the menu.
    pub key: Option<Key>,
    /// Its line in the menu and in the docs. No two shortcuts on one screen share it.
    pub help: &'static str,
    /// Its word in the footer, for the few that are there.
    pub hint: Option<(Priority, &'static str)>,
    pub is_in_menu: bool,
    pub is_live: fn(&State) -> bool,
}

/// A shortcut, and what it does to the component `T` and the shared state.
pub struct Binding<T> {
    shortcut: Shortcut,
    run: fn(&mut T, &mut State),
}

impl<T> Binding<T> {
    pub const fn new(key: Key, help: &'static str, run: fn(&mut T, &mut State)) -> Self {
        let mut binding = Self::menu_only(help, run);
        binding.shortcut.key = Some(key);
        binding
    }

    pub const fn menu_only(help: &'static str, run: fn(&mut T, &mut State)) -> Self {
        let shortcut = Shortcut {
            key: None,
            help,
            hint: None,
            is_in_menu: true,
            is_live: |_| true,
        };
        Self { shortcut, run }
    }

    pub const fn hint(mut self, priority: Priority, word: &'static str) -> Self {
        self.shortcut.hint = Some((priority, word));
        self
    }

    pub const fn not_in_menu(mut self) -> Self {
        self.shortcut.is_in_menu = false;
        self
    }

    pub const fn only_if(mut self, is_live: fn(&State) -> bool) -> Self {
        self.shortcut.is_live = is_live;
        self
    }
}

/// A component with keys of its own.
pub trait HasBindings: Sized + 'static {
    const BINDINGS: &'static [Binding<Self>];

    /// For a component that does not always have them all.
    fn bindings(&self) -> &'static [Binding<Self>] {
        Self::BINDINGS
    }
}

/// The bindings of a component whose type is not known. Implement `HasBindings` to get this.
pub trait Shortcuts {
    fn shortcuts(&self) -> Vec<Shortcut>;

    /// Does nothing if the binding with this `help` is another component's.
    fn run(&mut self, help: &str, state: &mut State);
}

impl<T: HasBindings> Shortcuts for T {
    fn shortcuts(&self) -> Vec<Shortcut> {
        self.bindings()
            .iter()
            .map(|binding| binding.shortcut)
            .collect()
    }

    fn run(&mut self, help: &str, state: &mut State) {
        let is_it = |binding: &&Binding<T>| binding.shortcut.help == help;
        if let Some(binding) = self.bindings().iter().find(is_it) {
            (binding.run)(self, state);
        }
    }
}
