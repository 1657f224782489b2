//! Holds the components, and passes each key to the one that it is meant for. No I/O happens here.

mod draw;
pub mod global_keys;
mod mouse;

use crossterm::event::Event;
use tui_input::backend::crossterm::to_input_request;

pub use draw::Colour;

use super::bindings::{Shortcut, Shortcuts};
use super::keys::Key;
use super::overlays::{self, Overlay, help, pages, pickers};
use super::panes::detail::DetailPane;
use super::state::{Action, Message, Placement, Popup, Request, State};
use super::views::{self, View};
use super::widgets::{Buttons, Motion, as_typing};
use global_keys::{Everywhere, InEveryOverlay, InEveryView};

pub struct App {
    pub state: State,
    views: Vec<Box<dyn View>>,
    /// The index of the view on screen.
    current: usize,
    overlay: Option<Box<dyn Overlay>>,
    detail: DetailPane,
    buttons: Buttons,
}

impl App {
    pub fn new(mut state: State) -> Self {
        state.search(Placement::BestHit);
        let views = views::all();
        let first = views.iter().position(|view| view.opens_first(&state));
        Self {
            views,
            current: first.unwrap_or(views::OPTIONS),
            overlay: None,
            detail: DetailPane::default(),
            buttons: Buttons::default(),
            state,
        }
    }

    pub fn handle(&mut self, event: Event) {
        if let Event::Mouse(mouse) = event {
            self.handle_mouse(mouse);
        } else if let Some(action) = self.action_of(event) {
            self.state.status = None;
            self.perform(action);
        }
    }

    pub fn receive(&mut self, message: Message) {
        // A list that arrives late must not replace what the user has opened since.
        if self.overlay.is_some() && matches!(message, Message::Listed(_)) {
            return;
        }
        self.state.receive(message);
        self.serve_requests(None);
    }

    fn action_of(&self, event: Event) -> Option<Action> {
        match event {
            Event::Key(key) => match self.shortcut_of(key.into()) {
                Some(shortcut) => Some(Action::Run(shortcut.help)),
                None => to_input_request(&event).map(Action::Type),
            },
            Event::Paste(text) => Some(Action::Paste(text)),
            _ => None,
        }
    }

    fn shortcut_of(&self, key: Key) -> Option<Shortcut> {
        let mut live = self.live_shortcuts().into_iter();
        live.find(|shortcut| shortcut.key == Some(key))
    }

    /// The shortcuts that work now, starting with those of the overlay or the view.
    fn live_shortcuts(&self) -> Vec<Shortcut> {
        let components: [&dyn Shortcuts; 3] = match &self.overlay {
            Some(overlay) => [overlay.as_ref(), &InEveryOverlay, &Everywhere],
            None => [self.view(), &InEveryView, &Everywhere],
        };
        let mut live: Vec<Shortcut> = Vec::new();
        for shortcut in components.into_iter().flat_map(Shortcuts::shortcuts) {
            // A view can take a key for itself.
            let is_taken = shortcut.key.is_some() && live.iter().any(|own| own.key == shortcut.key);
            if (shortcut.is_live)(&self.state) && !is_taken {
                live.push(shortcut);
            }
        }
        live
    }

    fn perform(&mut self, action: Action) {
        match (action.clone(), &mut self.overlay) {
            (Action::Run(help), _) => self.run(help),
            (Action::Type(edit), Some(overlay)) => overlay.edit_text(&[edit]),
            (Action::Type(edit), None) => self.state.edit_query(&[edit]),
            (Action::Paste(text), Some(overlay)) => overlay.edit_text(&as_typing(&text)),
            (Action::Paste(text), None) => self.state.paste(&text),
        }
        self.serve_requests(Some(action));
    }

    fn run(&mut self, help: &str) {
        self.refresh();
        let components: [&mut dyn Shortcuts; 3] = match &mut self.overlay {
            Some(overlay) => [overlay.as_mut(), &mut InEveryOverlay, &mut Everywhere],
            None => [
                self.views[self.current].as_mut(),
                &mut InEveryView,
                &mut Everywhere,
            ],
        };
        for component in components {
            component.run(help, &mut self.state);
        }
    }

    /// `cause` is the action during which the requests were made.
    fn serve_requests(&mut self, cause: Option<Action>) {
        for request in self.state.take_requests() {
            match request {
                Request::Open(popup) => self.open(popup),
                Request::CloseOverlay => self.overlay = None,
                Request::OpenMenu => self.open_menu(),
                Request::OpenHelp => {
                    self.overlay = Some(Box::new(help::page(&self.live_shortcuts())))
                }
                Request::OpenDetails => self.open_details(),
                Request::AskForGpu(vendor) => {
                    let then = cause.clone();
                    self.open(Popup::Gpus { vendor, then });
                }
                Request::Perform(action) => self.perform(action),
                Request::Move(motion) => self.move_cursor(motion),
                Request::ScrollDetails(motion) => self.detail.scroll.move_by(motion),
                Request::NextView => self.show_next(),
                Request::PreviousView => self.show_previous(),
                Request::ShowOptions => self.show(views::OPTIONS),
                Request::ShowFeatures => self.show(views::FEATURES),
                Request::ShowCode => self.show(views::CODE),
                Request::BackToOptions => {
                    self.current = views::OPTIONS;
                    self.state.search(Placement::SameRow);
                }
            }
        }
    }

    fn move_cursor(&mut self, motion: Motion) {
        match &mut self.overlay {
            Some(overlay) => overlay.move_by(motion),
            None => self.views[self.current].cursor().move_by(motion),
        }
    }

    fn open(&mut self, popup: Popup) {
        self.overlay = overlays::open(popup, &mut self.state);
    }

    fn open_menu(&mut self) {
        let menu = pickers::menu(&self.state, self.live_shortcuts());
        self.overlay = Some(Box::new(menu));
    }

    fn open_details(&mut self) {
        if let Some(details) = self.view().details(&self.state) {
            self.overlay = Some(Box::new(pages::details(details)));
        }
    }

    fn view(&self) -> &dyn View {
        self.views[self.current].as_ref()
    }

    /// From a view where the query finds nothing, this skips ahead to one where it does.
    fn show_next(&mut self) {
        self.refresh();
        let with_matches = self.other_view_with_matches();
        let next = self.tabs().find(|&index| index > self.current);
        let index = with_matches.map(|(index, _)| index).or(next);
        self.show(index.unwrap_or(views::OPTIONS));
    }

    fn show_previous(&mut self) {
        let previous = self.tabs().rfind(|&index| index < self.current);
        self.show(previous.unwrap_or(self.views.len() - 1));
    }

    /// The indices of the views that are offered.
    fn tabs(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.views.len()).filter(|&index| self.views[index].is_offered(&self.state))
    }

    pub fn shows_code(&self) -> bool {
        self.current == views::CODE
    }

    /// If this view has no rows: the next one that has, and what it found.
    fn other_view_with_matches(&self) -> Option<(usize, String)> {
        if self.view().found().is_some() || self.view().why_empty(&self.state).is_some() {
            return None;
        }
        let mut indices = (self.current..self.views.len()).chain(0..self.current);
        indices.find_map(|index| Some((index, self.views[index].found()?)))
    }

    /// The query comes along to the new view, unless it finds nothing there.
    fn show(&mut self, index: usize) {
        self.current = index;
        self.state.search(Placement::BestHit);
        self.refresh();
        if self.view().found().is_none() {
            self.state.clear_query();
        }
    }

    /// Runs the search that is due. Waiting until its result is needed means that a burst of typing
    /// costs one search.
    fn refresh(&mut self) {
        if let Some(overlay) = &mut self.overlay {
            overlay.refresh(&self.state);
        }
        let Some(placement) = self.state.run_due_search() else {
            return;
        };
        // An empty view names the next one that has matches.
        for index in (self.current..self.views.len()).chain(0..self.current) {
            self.views[index].refresh(&self.state, placement);
            if self.views[index].found().is_some() {
                break;
            }
        }
    }
}
