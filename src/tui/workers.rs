//! The threads behind the screen. Each sends what it learns to the event loop.

use std::path::Path;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use crossterm::event::{Event as Input, MouseEventKind};
use notify::{RecursiveMode, Watcher};

use super::messages::Message;
use super::saver::SaveEvent;
use super::state::CompileJob;
use crate::catalog::{Compiler, Vendor};
use crate::compilers::run::Cancel;
use crate::compilers::{self, announcement};
use crate::measure::Build;
use crate::settings::Settings;
use crate::tune::{Candidates, sweep};
use crate::unix::{self, JobSignal};

pub enum Event {
    Input(Input),
    Message(Message),
    /// To be dropped if the job has been cancelled since it sent this.
    FromJob(Cancel, Message),
    Save(SaveEvent),
    KernelChanged,
    Stop,
    Continue,
    InputLost,
}

#[derive(Clone)]
pub struct Workers {
    events: Sender<Event>,
}

impl Workers {
    pub fn new(events: Sender<Event>) -> Self {
        Self { events }
    }

    /// Sending fails only after the loop has ended, when the event no longer matters.
    fn send(&self, event: Event) {
        _ = self.events.send(event);
    }

    fn report(&self, outcome: Result<Message>) {
        let message = outcome.unwrap_or_else(|error| Message::Failed(format!("{error:#}")));
        self.send(Event::Message(message));
    }

    fn spawn(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let workers = self.clone();
        thread::spawn(move || work(&workers));
    }

    /// Like `spawn`, for work that ends with one message and can be cancelled.
    fn spawn_job(&self, work: impl FnOnce(&Self, &Cancel) -> Message + Send + 'static) -> Cancel {
        let cancel = Cancel::default();
        let handle = cancel.clone();
        self.spawn(move |workers| {
            let message = work(workers, &cancel);
            workers.send(Event::FromJob(cancel, message));
        });
        handle
    }

    /// Passes on the terminal's input, and the signals of job control.
    pub fn listen(&self) -> Result<()> {
        self.spawn(|workers| {
            while let Ok(input) = crossterm::event::read() {
                if !is_mouse_motion(&input) {
                    workers.send(Event::Input(input));
                }
            }
            workers.send(Event::InputLost);
        });
        let signals = unix::job_signals()?;
        self.spawn(move |workers| {
            for signal in signals {
                workers.send(match signal {
                    JobSignal::Stop => Event::Stop,
                    JobSignal::Continue => Event::Continue,
                });
            }
        });
        Ok(())
    }

    /// Loads the `named` compilers, then the usual one for each `wanted` vendor that still has none.
    /// Each vendor comes with the release that the profile pins, if any.
    pub fn find_compilers(
        &self,
        named: Vec<String>,
        mut wanted: Vec<(Vendor, Option<&'static Compiler>)>,
    ) {
        let found = |compiler| Message::CompilerFound {
            compiler,
            announcement: announcement(compiler, None),
        };
        self.spawn(move |workers| {
            for name in named {
                let compiler = compilers::find(&name);
                if let Ok(compiler) = compiler {
                    wanted.retain(|(vendor, _)| *vendor != compiler.vendor());
                }
                workers.report(compiler.map(found));
            }
            for (vendor, pinned) in wanted {
                // The header names the compiler, so the reason for choosing it is not announced.
                let (compiler, _) = compilers::usual(vendor, pinned);
                workers.report(Ok(found(compiler)));
            }
        });
    }

    pub fn list_compilers(&self) {
        self.spawn(|workers| {
            let choices = Settings::load().map(|settings| compilers::choices(&settings));
            workers.report(choices.map(Message::CompilersListed));
        });
    }

    pub fn load_compiler(&self, name: String) {
        self.spawn(move |workers| {
            workers.report(compilers::find(&name).map(Message::CompilerLoaded));
        });
    }

    pub fn measure(&self, job: CompileJob) -> Cancel {
        self.spawn_job(move |_, cancel| {
            let measured = build_of(&job).and_then(|build| {
                let trial = build.trial(&job.selection, cancel)?;
                Ok((build.compiler, Box::new(trial)))
            });
            Message::Measured(measured.map_err(|error| format!("{error:#}")))
        })
    }

    pub fn sweep(&self, job: CompileJob) -> Cancel {
        self.spawn_job(move |workers, cancel| {
            let progress = |done, total| {
                let message = Message::SweepProgress { done, total };
                workers.send(Event::FromJob(cancel.clone(), message));
            };
            let candidates = Candidates::default();
            let swept = build_of(&job)
                .and_then(|build| sweep(&build, &job.selection, &candidates, cancel, progress));
            Message::Swept(swept.map(Box::new).map_err(|error| format!("{error:#}")))
        })
    }

    /// Watches the kernel's folder until the result is dropped, because editors save by replacing
    /// the file.
    pub fn watch(&self, kernel: &Path) -> Result<impl Watcher + use<>> {
        let (workers, kernel) = (self.clone(), kernel.canonicalize()?);
        let folder = kernel.parent().context("the kernel is in no folder")?;
        let folder = folder.to_owned();
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if event.is_ok_and(|event| !event.kind.is_access() && event.paths.contains(&kernel))
                {
                    workers.send(Event::KernelChanged);
                }
            })?;
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }
}

/// The terminal reports every move of the mouse, and none is worth a frame.
fn is_mouse_motion(input: &Input) -> bool {
    use MouseEventKind::{Drag, Moved, Up};
    matches!(input, Input::Mouse(mouse) if matches!(mouse.kind, Moved | Drag(_) | Up(_)))
}

fn build_of(job: &CompileJob) -> Result<Build> {
    let mut build = Build::nearest(&job.path, job.gpu, job.compiler)?;
    build.extra = job.extra.clone();
    Ok(build)
}
