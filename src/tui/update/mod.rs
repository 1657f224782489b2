//! How each action changes the state. Nothing here does I/O.

mod hits;
mod overlay;
mod pages;
mod paste;
mod pickers;
mod reports;
mod values;

use strum::VariantArray;

use super::action::{Action, Command, Effect, Motion, Preference};
use super::kernel::Sweeping;
use super::state::{Deferred, Filter, State, Tone, View};
use crate::catalog::{Gpu, Set};
use crate::export::Style;

pub fn update(state: &mut State, action: Action) -> Option<Effect> {
    if !matches!(action, Action::Report(_) | Action::Resize { .. }) {
        state.status = None;
    }
    match action {
        Action::Resize { width, height } => state.size = (width, height),
        Action::Report(report) => state.receive(report),
        Action::Command(
            command @ (Command::Abort | Command::Suspend | Command::Redraw | Command::Copy(_)),
        ) => {
            return state.run(command);
        }
        action if state.overlay.is_some() => return state.in_overlay(action),
        Action::Command(command) => return state.run(command),
        Action::Paste(text) => return state.paste(text),
        Action::Type(request) => {
            if state
                .query
                .handle(request)
                .is_some_and(|change| change.value)
            {
                state.search();
            }
        }
    }
    None
}

impl State {
    fn run(&mut self, command: Command) -> Option<Effect> {
        match command {
            Command::Abort => return Some(Effect::Abort),
            Command::Suspend => return Some(Effect::Suspend),
            Command::Redraw => return Some(Effect::Redraw),
            Command::Back if self.query.value().is_empty() => return Some(Effect::Quit),
            Command::Back => {
                self.query.reset();
                self.search();
            }
            Command::Move(motion) => self.move_cursor(motion),
            Command::NextView => {
                self.show(View::VARIANTS[(self.view as usize + 1) % View::VARIANTS.len()])
            }
            Command::PreviousView => {
                self.show(View::VARIANTS[(self.view as usize + 2) % View::VARIANTS.len()])
            }
            Command::Menu => self.open_menu(),
            Command::ChooseGpu => self.open_gpu_picker(None, None),
            Command::ChooseCompiler => return Some(Effect::ListCompilers),
            Command::ChooseFilter => self.open_filter_picker(),
            Command::ToggleOnlySet if self.filter == Filter::OnlySet => {
                self.filter_by(Filter::Everything)
            }
            Command::ToggleOnlySet => self.filter_by(Filter::OnlySet),
            Command::ToggleFlagsOnly if self.style == Style::FlagsOnly => {
                self.style = Style::WithProgram
            }
            Command::ToggleFlagsOnly => self.style = Style::FlagsOnly,
            Command::Details => self.open_details(),
            Command::Mark => self.mark(),
            Command::Compare => self.open_comparison(),
            Command::Undo => return self.undo(),
            Command::LoadQuery => {
                let line = self.query.value_and_reset();
                return self.paste(line);
            }
            Command::Activate if self.view != View::Options => {
                self.pick_gpu(self.gpu_at_cursor()?);
                self.query.reset();
                self.view = View::Options;
                self.search();
            }
            _ => return self.run_for_gpu(command),
        }
        None
    }

    /// The commands that need a GPU, which ask for one first if there is none.
    fn run_for_gpu(&mut self, command: Command) -> Option<Effect> {
        let concerns_option = matches!(command, Command::Activate | Command::Edit);
        let vendor = if concerns_option {
            Some(self.option_at_cursor()?.vendor())
        } else {
            None
        };
        let Some(gpu) = self
            .gpu
            .filter(|gpu| vendor.is_none_or(|vendor| vendor == gpu.vendor()))
        else {
            self.open_gpu_picker(vendor, Some(Deferred::Command(command)));
            return None;
        };
        match command {
            Command::Activate => return self.activate(self.option_at_cursor()?, gpu),
            Command::Edit => self.edit(self.option_at_cursor()?),
            Command::Unset => return self.set(self.option_at_cursor()?, None),
            Command::ClearValues => return self.change(self.replacement(gpu, &Default::default())),
            Command::Copy(step) => return Some(Effect::Copy(step)),
            Command::CopyValues => self.open_copy_picker(gpu),
            Command::ChooseFormat => self.open_format_picker(gpu),
            Command::Findings => self.open_findings(),
            Command::Diff => self.open_diff(),
            Command::Sweep => return self.toggle_sweep(),
            _ => {}
        }
        None
    }

    fn move_cursor(&mut self, motion: Motion) {
        let page = usize::from(self.size.1 / 2);
        match motion {
            Motion::Left => self.column = self.column.saturating_sub(1),
            Motion::Right => {
                self.column =
                    (self.column + 1).min(self.hits.matrix.columns.len().saturating_sub(1))
            }
            _ => self.row = moved(self.row, motion, page, self.row_count()),
        }
    }

    /// The query comes along, unless it finds nothing there.
    fn show(&mut self, view: View) {
        self.view = view;
        self.search();
        if self.row_count() == 0 {
            self.query.reset();
            self.search();
        }
    }

    fn filter_by(&mut self, filter: Filter) {
        self.filter = filter;
        self.search();
    }

    fn pick_gpu(&mut self, gpu: &'static Gpu) {
        self.preferences.push(Preference::Gpu(gpu));
        self.switch_gpu(Some(gpu));
    }

    fn switch_gpu(&mut self, gpu: Option<&'static Gpu>) {
        if gpu != self.gpu {
            let is_foreign = |set: Set| gpu.is_some_and(|gpu| gpu.vendor() != set.vendor());
            if matches!(self.filter, Filter::Set(set) if is_foreign(set))
                || self.filter == Filter::Effective
            {
                self.filter = Filter::Everything;
            }
            self.kernel
                .iter_mut()
                .for_each(|kernel| kernel.sweep = Sweeping::NotRun);
        }
        self.gpu = gpu;
        self.search_in_place();
    }

    fn mark(&mut self) {
        let Some(gpu) = self.gpu_at_cursor() else {
            return;
        };
        match self.marked.iter().position(|marked| *marked == gpu) {
            Some(index) => _ = self.marked.remove(index),
            None => self.marked.push(gpu),
        }
        self.move_cursor(Motion::Down);
    }

    fn toggle_sweep(&mut self) -> Option<Effect> {
        let kernel = self.kernel.as_mut()?;
        if matches!(kernel.sweep, Sweeping::Running { .. }) {
            kernel.sweep = Sweeping::NotRun;
            self.say(Tone::Plain, "the sweep was stopped");
            return Some(Effect::StopSweep);
        }
        kernel.sweep = Sweeping::Running { done: 0, total: 0 };
        Some(Effect::Sweep)
    }
}

fn moved(row: usize, motion: Motion, page: usize, count: usize) -> usize {
    let row = match motion {
        Motion::Up => row.saturating_sub(1),
        Motion::Down => row + 1,
        Motion::PageUp => row.saturating_sub(page),
        Motion::PageDown => row + page,
        Motion::Left | Motion::Right => row,
    };
    row.min(count.saturating_sub(1))
}
