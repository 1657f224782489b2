//! The explorer: event, keymap, action, update, draw. This file is the loop, and performs effects.

mod action;
mod kernel;
mod keymap;
mod sheet;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod update;
mod view;
mod workers;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;
use strum::VariantArray;

pub use kernel::KernelPane;
pub use state::{State, Tone};

use crate::catalog::Vendor;
use crate::clipboard;
use crate::compilers::run::Cancel;
use crate::profile::{Edit, Profile};
use crate::settings::Settings;
use action::{Action, Effect, Preference, Report};
use kernel::Subject;
use state::Step;
use terminal::Screen;
use update::update;
use workers::{Event, Workers};

/// How long copying or quitting waits for a probe that would change the command.
const PROBE_PATIENCE: Duration = Duration::from_secs(3);

pub struct Launch {
    pub state: State,
    /// `None` for a user with no home.
    pub profile: Option<PathBuf>,
    /// Compilers to probe behind the first frame.
    pub compilers: Vec<String>,
    /// The settings of a target ID.
    pub changes: Vec<Edit>,
}

pub enum Ending {
    Quit(Box<State>),
    Abort,
}

struct Explorer {
    state: State,
    screen: Screen,
    workers: Workers,
    events: Receiver<Event>,
    profile: Option<PathBuf>,
    /// Changes that could not be saved yet go with the next ones.
    unsaved: Vec<Edit>,
    measuring: Option<(Subject, Cancel)>,
    sweeping: Cancel,
}

pub fn explore(
    Launch {
        mut state,
        profile,
        compilers,
        changes,
    }: Launch,
) -> Result<Ending> {
    let screen = Screen::open().context(
        "the explorer needs a terminal; without one, use `gpuflags search` and `gpuflags export`",
    )?;
    state.size = screen.size()?;
    state.search();
    let (sender, events) = mpsc::channel();
    let workers = Workers(sender);
    let mut explorer = Explorer {
        state,
        screen,
        workers,
        events,
        profile,
        unsaved: Vec::new(),
        measuring: None,
        sweeping: Cancel::default(),
    };
    explorer.screen.draw(&explorer.state)?;

    let Explorer { state, workers, .. } = &explorer;
    workers.listen()?;
    let vendors = Vendor::VARIANTS
        .iter()
        .copied()
        .filter(|vendor| state.loading.contains(vendor));
    let vendors = vendors.sorted_by_key(|vendor| state.vendor() != Some(*vendor));
    workers.find_compilers(
        compilers,
        vendors
            .map(|vendor| (vendor, state.profile.pins.get(&vendor).copied()))
            .collect(),
    );
    let _watcher = state
        .kernel
        .as_ref()
        .map(|kernel| workers.watch(&kernel.path))
        .transpose()?;
    if let Some(Effect::Save(changes)) = explorer.state.change(changes) {
        explorer.save(changes);
    }
    explorer.run()
}

impl Explorer {
    fn run(mut self) -> Result<Ending> {
        loop {
            self.keep_measuring();
            // Typing that is already waiting is taken in before the next frame.
            let event = self.events.try_recv().or_else(|_| {
                self.screen.draw(&self.state)?;
                anyhow::Ok(self.events.recv()?)
            });
            match self.handle(event?)? {
                Some(Effect::Abort) => return Ok(Ending::Abort),
                Some(Effect::Quit) => {
                    return Ok(if self.await_compiler()? {
                        Ending::Quit(Box::new(self.state))
                    } else {
                        Ending::Abort
                    });
                }
                Some(effect) => self.perform(effect)?,
                None => {}
            }
            self.remember();
        }
    }

    fn handle(&mut self, event: Event) -> Result<Option<Effect>> {
        match event {
            Event::Input(input) => {
                return Ok(keymap::action(input, &self.state)
                    .and_then(|action| update(&mut self.state, action)));
            }
            Event::Unless(cancel, _) if cancel.is_cancelled() => {}
            Event::Report(report) | Event::Unless(_, report) => self.report(report),
            Event::KernelChanged => self
                .measuring
                .take()
                .iter()
                .for_each(|(_, cancel)| cancel.cancel()),
            Event::Stop => self.screen.stop()?,
            Event::Continue => self.screen.reclaim()?,
            Event::InputLost => return Ok(Some(Effect::Abort)),
        }
        Ok(None)
    }

    fn perform(&mut self, effect: Effect) -> Result<()> {
        match effect {
            Effect::Save(changes) => self.save(changes),
            Effect::Copy(step) => {
                self.await_compiler()?;
                let copied = self.text_of(step).and_then(|text| clipboard::copy(&text));
                self.report(copied.map_or_else(
                    |error| Report::Failed(format!("{error:#}")),
                    |place| Report::Done(place.into()),
                ));
            }
            Effect::ListCompilers => self.workers.list_compilers(),
            Effect::LoadCompiler(name) => self.workers.load_compiler(name),
            Effect::Sweep => {
                self.sweeping.cancel();
                match self.state.subject() {
                    Some(subject) => self.sweeping = self.workers.sweep(subject),
                    None => self.report(Report::Swept(Err(
                        "the compiler is still being probed".into()
                    ))),
                }
            }
            Effect::StopSweep => self.sweeping.cancel(),
            Effect::Redraw => self.screen.reclaim()?,
            Effect::Suspend if !terminal::suspend_job() => {
                self.report(Report::Failed("there is no shell to suspend to".into()))
            }
            Effect::Suspend | Effect::Quit | Effect::Abort => {}
        }
        Ok(())
    }

    fn report(&mut self, report: Report) {
        update(&mut self.state, Action::Report(report));
    }

    fn text_of(&self, step: Step) -> Result<String> {
        let export = self.state.export().context("choose a GPU first")?;
        match step {
            Step::Compile => export
                .text(self.state.style)
                .with_context(|| export.findings.iter().join("; ")),
            Step::Link => Ok(export.link_text(self.state.style)?),
        }
    }

    fn save(&mut self, changes: Vec<Edit>) {
        self.unsaved.extend(changes);
        let path = self.profile.as_ref().context("there is no home folder");
        match path.and_then(|path| Profile::save(path, &self.unsaved, |_| {})) {
            Ok(profile) => {
                self.unsaved.clear();
                self.report(Report::Saved(profile));
            }
            Err(error) => self.report(Report::Failed(format!("not saved: {error:#}"))),
        }
    }

    /// A pick that cannot be stored costs only a question at the next start.
    fn remember(&mut self) {
        for preference in std::mem::take(&mut self.state.preferences) {
            _ = Settings::update(
                |settings| match preference {
                    Preference::Gpu(gpu) => settings.gpu = Some(gpu.name.clone()),
                    Preference::Compiler(compiler) => {
                        _ = settings
                            .compilers
                            .insert(compiler.vendor(), compiler.name().into())
                    }
                    Preference::Format(vendor, format) => {
                        _ = settings.formats.insert(vendor, format)
                    }
                },
                |_| {},
            );
        }
    }

    /// Starts a compile whenever what would be compiled has changed, and cancels the older one.
    fn keep_measuring(&mut self) {
        let is_new = |subject: &Subject| {
            self.measuring
                .as_ref()
                .is_none_or(|(old, _)| old != subject)
        };
        if let Some(subject) = self.state.subject().filter(is_new) {
            let cancel = self.workers.measure(subject.clone());
            self.measuring
                .replace((subject, cancel))
                .iter()
                .for_each(|(_, older)| older.cancel());
            self.report(Report::Measuring);
        }
    }

    /// Returns false if the user aborts meanwhile. Other keys keep their turn.
    fn await_compiler(&mut self) -> Result<bool> {
        let (deadline, mut typed) = (Instant::now() + PROBE_PATIENCE, Vec::new());
        let is_abort = |input: &crossterm::event::Event, state: &State| {
            matches!(
                keymap::action(input.clone(), state),
                Some(Action::Command(action::Command::Abort))
            )
        };
        while self.state.is_loading()
            && !typed
                .last()
                .is_some_and(|input| is_abort(input, &self.state))
        {
            match self
                .events
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(Event::Input(input)) => typed.push(input),
                Ok(event) => _ = self.handle(event)?,
                Err(_) => break,
            }
        }
        let goes_on = !typed
            .last()
            .is_some_and(|input| is_abort(input, &self.state));
        typed
            .into_iter()
            .for_each(|input| _ = self.workers.0.send(Event::Input(input)));
        Ok(goes_on)
    }
}
