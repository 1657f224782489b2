//! What the explorer knows of the kernel given with `--kernel`.

use std::path::PathBuf;

use itertools::Itertools;

use super::{Filter, State, Tone};
use crate::catalog::{Compiler, Gpu, Opt};
use crate::figures::{KernelChanges, Trial};
use crate::selection::Selection;
use crate::text::counted;
use crate::tui::messages::Effect;
use crate::tune::{Attempt, Sweep};

pub struct KernelPane {
    pub path: PathBuf,
    /// More arguments for every compile.
    pub extra: Vec<String>,
    /// The last finished measurement and the program that made it, or why there is none.
    pub trial: Option<Result<(&'static Compiler, Box<Trial>), String>>,
    /// A newer measurement is on its way.
    pub is_stale: bool,
    pub sweep: SweepState,
}

pub enum SweepState {
    NotRun,
    Running { done: usize, total: usize },
    Done(Box<Sweep>),
}

/// Everything that a measurement depends on, except the file's contents.
#[derive(Clone, PartialEq)]
pub struct CompileJob {
    pub path: PathBuf,
    pub extra: Vec<String>,
    pub gpu: &'static Gpu,
    pub compiler: &'static Compiler,
    pub selection: Selection,
}

impl KernelPane {
    pub fn new(path: PathBuf, extra: Vec<String>) -> Self {
        Self {
            path,
            extra,
            trial: None,
            is_stale: false,
            sweep: SweepState::NotRun,
        }
    }
}

impl State {
    /// With the values that the command has, and none that it leaves out.
    pub fn compile_job(&self) -> Option<CompileJob> {
        let kernel = self.kernel.as_ref().filter(|_| !self.is_loading())?;
        let gpu = self.gpu?;
        let mut selection = self.selection().clone();
        for finding in self.export()?.findings {
            if let Some(id) = finding.option.as_ref().filter(|_| finding.is_error()) {
                selection.remove(id);
            }
        }
        Some(CompileJob {
            path: kernel.path.clone(),
            extra: kernel.extra.clone(),
            gpu,
            compiler: self.compiler(gpu.vendor()),
            selection,
        })
    }

    pub fn mark_figures_stale(&mut self) {
        if let Some(kernel) = &mut self.kernel {
            kernel.is_stale = true;
        }
    }

    pub(super) fn show_figures(&mut self, trial: Result<(&'static Compiler, Box<Trial>), String>) {
        if let Some(kernel) = &mut self.kernel {
            kernel.trial = Some(trial);
            kernel.is_stale = false;
        }
    }

    pub fn toggle_sweep(&mut self) {
        if self.require_gpu(None).is_none() {
            return;
        }
        let Some(kernel) = &mut self.kernel else {
            return;
        };
        if matches!(kernel.sweep, SweepState::Running { .. }) {
            self.drop_sweep();
            self.say(Tone::Plain, "the sweep was stopped");
        } else {
            kernel.sweep = SweepState::Running { done: 0, total: 0 };
            self.queue(Effect::StartSweep);
        }
    }

    /// Stops a sweep that is running, and forgets one that is done.
    pub(super) fn drop_sweep(&mut self) {
        let Some(kernel) = &mut self.kernel else {
            return;
        };
        kernel.sweep = SweepState::NotRun;
        self.queue(Effect::StopSweep);
        if self.filter == Filter::Effective {
            self.filter_by(Filter::Everything);
        }
    }

    pub(super) fn show_sweep_progress(&mut self, done: usize, total: usize) {
        if let Some(kernel) = &mut self.kernel {
            kernel.sweep = SweepState::Running { done, total };
        }
    }

    pub(super) fn show_sweep(&mut self, outcome: Result<Box<Sweep>, String>) {
        let sweep = match outcome {
            Ok(sweep) => sweep,
            Err(error) => {
                self.drop_sweep();
                return self.say(Tone::Bad, error);
            }
        };
        let options = sweep.changed.iter().map(|attempt| attempt.option.id());
        let count = options.unique().count();
        let summary = format!(
            "the code is changed by {}; {} failed",
            counted(count, "option"),
            counted(sweep.failed.len(), "compile")
        );
        if let Some(kernel) = &mut self.kernel {
            kernel.sweep = SweepState::Done(sweep);
        }
        self.filter_by(match count {
            0 => Filter::Everything,
            _ => Filter::Effective,
        });
        self.say(Tone::Good, summary);
    }

    /// The settings that the sweep found to change the code, best first.
    pub fn effective_settings(&self) -> &[Attempt<Vec<KernelChanges>>] {
        match self.kernel.as_ref().map(|kernel| &kernel.sweep) {
            Some(SweepState::Done(sweep)) => &sweep.changed,
            _ => &[],
        }
    }

    /// `None` unless the sweep found that `option` changes the code; 0 is the best.
    pub fn sweep_rank(&self, option: &Opt) -> Option<usize> {
        let mut attempts = self.effective_settings().iter();
        attempts.position(|attempt| attempt.option == option)
    }

    /// Such as `off: VGPRs -3, scratch bytes +68`, for each value that changed the code.
    pub fn effects_of(&self, option: &Opt) -> Vec<String> {
        self.effective_settings()
            .iter()
            .filter(|attempt| attempt.option == option)
            .map(|attempt| format!("{}: {}", attempt.value.label(), differences(attempt)))
            .collect()
    }
}

fn differences(attempt: &Attempt<Vec<KernelChanges>>) -> String {
    let changes = attempt.outcome.iter().flat_map(|kernel| &kernel.changes);
    let text = changes
        .filter_map(|change| match change.difference()? {
            0 => None,
            difference => Some(format!("{} {difference:+}", change.figure)),
        })
        .join(", ");
    if text.is_empty() {
        return "other code, same figures".into();
    }
    text
}
