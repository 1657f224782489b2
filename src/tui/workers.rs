//! The threads behind the screen. Each sends what it learns to the one event loop.

use std::path::Path;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use notify::{RecursiveMode, Watcher};
use signal_hook::consts::{SIGCONT, SIGTSTP};
use signal_hook::iterator::Signals;

use super::action::Report;
use super::kernel::Subject;
use crate::catalog::{Compiler, Vendor};
use crate::compilers::run::Cancel;
use crate::compilers::{self, announcement};
use crate::measure::Build;
use crate::settings::Settings;
use crate::tune::{Candidates, sweep};

pub enum Event {
    Input(crossterm::event::Event),
    Report(Report),
    /// From a worker that may have been cancelled since it sent this.
    Unless(Cancel, Report),
    KernelChanged,
    Stop,
    Continue,
    InputLost,
}

#[derive(Clone)]
pub struct Workers(pub Sender<Event>);

impl Workers {
    /// Once the loop has ended nobody needs to know.
    fn send(&self, event: Event) {
        _ = self.0.send(event);
    }

    fn spawn(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let workers = self.clone();
        thread::spawn(move || work(&workers));
    }

    fn report(&self, outcome: Result<Report>) {
        self.send(Event::Report(
            outcome.unwrap_or_else(|error| Report::Failed(format!("{error:#}"))),
        ));
    }

    pub fn listen(&self) -> Result<()> {
        self.spawn(|workers| {
            while let Ok(event) = crossterm::event::read() {
                workers.send(Event::Input(event));
            }
            workers.send(Event::InputLost);
        });
        let mut signals = Signals::new([SIGTSTP, SIGCONT])?;
        self.spawn(move |workers| {
            signals.forever().for_each(|signal| {
                workers.send(if signal == SIGTSTP {
                    Event::Stop
                } else {
                    Event::Continue
                })
            });
        });
        Ok(())
    }

    /// Loads the `named` compilers, then the usual one for each vendor that is still without.
    pub fn find_compilers(
        &self,
        named: Vec<String>,
        mut wanted: Vec<(Vendor, Option<&'static Compiler>)>,
    ) {
        self.spawn(move |workers| {
            for name in named {
                workers.report(compilers::find(&name).map(|compiler| {
                    wanted.retain(|(vendor, _)| *vendor != compiler.vendor());
                    Report::Found {
                        compiler,
                        remark: announcement(compiler, None),
                    }
                }));
            }
            for (vendor, pinned) in wanted {
                // The header says which it is.
                let (compiler, _) = compilers::usual(vendor, pinned);
                workers.report(Ok(Report::Found {
                    compiler,
                    remark: announcement(compiler, None),
                }));
            }
        });
    }

    pub fn list_compilers(&self) {
        self.spawn(|workers| {
            workers.report(
                Settings::load().map(|settings| Report::Compilers(compilers::choices(&settings))),
            )
        });
    }

    pub fn load_compiler(&self, name: String) {
        self.spawn(move |workers| workers.report(compilers::find(&name).map(Report::Switched)));
    }

    pub fn measure(&self, subject: Subject) -> Cancel {
        self.on_build(subject, |build, subject, cancel, _| {
            let trial = build.and_then(|build| {
                Ok((
                    build.compiler,
                    Box::new(build.trial(&subject.selection, cancel)?),
                ))
            });
            Report::Measured(trial.map_err(|error| format!("{error:#}")))
        })
    }

    pub fn sweep(&self, subject: Subject) -> Cancel {
        self.on_build(subject, |build, subject, cancel, workers| {
            let progress = |done, total| {
                workers.send(Event::Unless(
                    cancel.clone(),
                    Report::Sweeping { done, total },
                ))
            };
            let swept = build.and_then(|build| {
                sweep(
                    &build,
                    &subject.selection,
                    &Candidates::default(),
                    cancel,
                    progress,
                )
            });
            Report::Swept(swept.map(Box::new).map_err(|error| format!("{error:#}")))
        })
    }

    fn on_build(
        &self,
        subject: Subject,
        work: fn(Result<Build>, &Subject, &Cancel, &Self) -> Report,
    ) -> Cancel {
        let cancel = Cancel::default();
        let own = cancel.clone();
        self.spawn(move |workers| {
            let build = Build::nearest(&subject.path, subject.gpu, subject.compiler);
            let build = build.map(|build| Build {
                extra: subject.extra.clone(),
                ..build
            });
            workers.send(Event::Unless(
                own.clone(),
                work(build, &subject, &own, workers),
            ));
        });
        cancel
    }

    /// Editors save by replacing a file, so this watches its folder. It ends when the result is dropped.
    pub fn watch(&self, kernel: &Path) -> Result<impl Watcher + use<>> {
        let (workers, kernel) = (self.clone(), kernel.canonicalize()?);
        let folder = kernel
            .parent()
            .context("the kernel is in no folder")?
            .to_owned();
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
