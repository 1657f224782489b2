//! The long search that runs in the background for the picked kernel. There is at most one.

use strum::Display;

use crate::selection::Selection;
use crate::tui::messages::Effect;
use crate::tui::state::{Filter, State, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Display)]
pub enum TaskKind {
    #[strum(to_string = "sweeping")]
    Sweep,
    #[strum(to_string = "tuning")]
    Tune,
}

pub struct RunningTask {
    pub task: TaskKind,
    pub progress: TaskProgress,
    /// The values that it started from.
    pub(super) base: Selection,
}

#[derive(Default)]
pub struct TaskProgress {
    pub done: usize,
    pub total: usize,
    /// Such as `12 VGPR spills`.
    pub best: Option<String>,
}

impl State {
    pub fn running_task(&self) -> Option<&RunningTask> {
        self.kernels.source.as_ref()?.running.as_ref()
    }

    /// Starts `task`, or if it is running, stops it and keeps what it has found.
    pub fn toggle_task(&mut self, task: TaskKind) {
        match self.running_task().map(|running| running.task) {
            Some(running) if running == task => {
                self.queue(Effect::FinishTask);
                self.say(Tone::Plain, "stopping…");
            }
            Some(other) => self.say(Tone::Plain, format!("{other} is still under way")),
            None if self.require_gpu(None).is_some() => self.start_task(task),
            None => {}
        }
    }

    fn start_task(&mut self, task: TaskKind) {
        let (base, kernels) = (self.selection().clone(), &mut self.kernels);
        let is_compiled = |symbol: &str| kernels.measurement()?.before(symbol).map(drop);
        let picked = kernels.picked().cloned();
        let picked = picked.filter(|row| is_compiled(&row.kernel.name).is_some());
        let Some((source, picked)) = kernels.source.as_mut().zip(picked) else {
            return self.say(Tone::Plain, "the kernel has not been compiled yet");
        };
        source.running = Some(RunningTask {
            task,
            progress: TaskProgress::default(),
            base,
        });
        // The results are this kernel's, even if another becomes the worst.
        kernels.picked = Some(picked);
        self.queue(Effect::StartTask(task));
    }

    pub(in crate::tui) fn show_task_progress(&mut self, progress: TaskProgress) {
        let source = self.kernels.source.as_mut();
        if let Some(running) = source.and_then(|source| source.running.as_mut()) {
            running.progress = progress;
        }
    }

    pub(in crate::tui) fn end_task(&mut self) -> Option<RunningTask> {
        self.kernels.source.as_mut()?.running.take()
    }

    /// Stops the task, and forgets what earlier ones found. Returns whether there was any of this.
    pub(in crate::tui) fn drop_task_results(&mut self) -> bool {
        let Some(source) = &mut self.kernels.source else {
            return false;
        };
        let (sweep, offer) = (source.sweep.take(), source.offer.take());
        let was_running = self.end_task().is_some();
        if was_running {
            self.queue(Effect::DropTask);
        }
        if self.filter == Filter::Effective {
            self.filter_by(Filter::Everything);
        }
        was_running || sweep.is_some() || offer.is_some()
    }
}
