//! The background work on the user's kernels: at most one job of each kind, and the watchers that
//! start them again.

use std::path::PathBuf;
use std::time::SystemTime;

use super::messages::Message;
use super::state::{CompileJob, Measurement, State, TaskKind, Tone};
use super::watcher::Watcher;
use super::workers::{Event, Workers};
use crate::compilers::run::Cancel;
use crate::measure::database_file;

pub struct KernelJobs {
    workers: Workers,
    /// The newest compile, whether or not it has finished.
    compile: Option<Compile>,
    task: Cancel,
    /// Ends the task early, but lets it report.
    stop_task: Cancel,
    binary_read: Cancel,
    source_search: Cancel,
    source_watcher: Watcher,
    binary_watcher: Watcher,
    /// The headers that the last successful compile read.
    headers: Vec<PathBuf>,
}

struct Compile {
    job: CompileJob,
    started: SystemTime,
    cancel: Cancel,
}

impl KernelJobs {
    pub fn new(workers: Workers) -> Self {
        Self {
            compile: None,
            task: Cancel::default(),
            stop_task: Cancel::default(),
            binary_read: Cancel::default(),
            source_search: Cancel::default(),
            source_watcher: workers.watcher(|| Event::SourceChanged),
            binary_watcher: workers.watcher(|| Event::BinaryChanged),
            headers: Vec::new(),
            workers,
        }
    }

    /// Starts a compile whenever what would be compiled has changed, and cancels the older one.
    pub fn keep_measuring(&mut self, state: &mut State) {
        let job = state.compile_job();
        let is_dropped = state
            .kernels
            .source
            .as_ref()
            .is_some_and(|file| file.measurement.is_none() && !file.is_stale);
        if job.as_ref() == self.compile.as_ref().map(|compile| &compile.job) && !is_dropped {
            return;
        }
        self.stop_measuring();
        let Some(job) = job else { return };
        self.compile = Some(Compile {
            started: SystemTime::now(),
            cancel: self.workers.measure(job.clone()),
            job,
        });
        self.watch_source();
        state.mark_figures_stale();
    }

    /// The next call of `keep_measuring` starts again.
    pub fn stop_measuring(&mut self) {
        if let Some(compile) = self.compile.take() {
            compile.cancel.cancel();
        }
    }

    /// Learns from a finished compile which headers to watch.
    pub fn observe(&mut self, message: &Message) {
        if let Message::Measured(Ok(Measurement { trial, .. })) = message {
            let both = [&trial.baseline, &trial.selected].map(|compiled| &compiled.dependencies);
            self.headers = both.into_iter().flatten().cloned().collect();
            self.watch_source();
        }
    }

    fn watch_source(&self) {
        if let Some(Compile { job, started, .. }) = &self.compile {
            let files = self.headers.iter().chain([&job.path]).cloned();
            let database = job.options.database.as_deref().map(database_file);
            self.source_watcher
                .watch(files.chain(database).collect(), *started);
        }
    }

    pub fn start_task(&mut self, task: TaskKind, state: &mut State) {
        self.drop_task();
        let kernel = state.kernels.picked().map(|row| row.kernel.clone());
        let Some((job, kernel)) = state.compile_job().zip(kernel) else {
            return state.receive(Message::TaskFailed(
                "the compiler is still being probed".into(),
            ));
        };
        self.stop_task = Cancel::default();
        self.task = self
            .workers
            .run_task(task, job, kernel, self.stop_task.clone());
    }

    pub fn finish_task(&self) {
        self.stop_task.cancel();
    }

    pub fn drop_task(&self) {
        self.task.cancel();
        self.finish_task();
    }

    pub fn read_binary(&mut self, state: &State) {
        let Some(binary) = &state.kernels.binary else {
            return;
        };
        self.binary_watcher
            .watch(vec![binary.path.clone()], SystemTime::now());
        self.binary_read.cancel();
        self.binary_read = self.workers.read_binary(binary.path.clone());
    }

    pub fn list_sources(&mut self, state: &mut State) {
        let kernels = &state.kernels;
        let Some(database) = kernels.build.database.clone() else {
            return;
        };
        let picked = kernels.binary.as_ref().and(kernels.picked());
        let kernel = picked.map(|row| row.kernel.clone());
        self.source_search.cancel();
        self.source_search = self.workers.list_sources(database, kernel);
        state.say(Tone::Plain, "looking through the build's files…");
    }
}
