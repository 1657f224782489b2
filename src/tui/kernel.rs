//! What the explorer knows of the kernel given with `--kernel`.

use std::path::PathBuf;

use itertools::Itertools;

use super::state::State;
use crate::catalog::{Compiler, Gpu, Opt};
use crate::figures::{KernelChanges, Trial};
use crate::selection::Selection;
use crate::tune::{Attempt, Sweep};

pub struct KernelPane {
    pub path: PathBuf,
    /// More arguments for every compile.
    pub extra: Vec<String>,
    /// The last finished measurement and the program that made it, or why there is none.
    pub trial: Option<Result<(&'static Compiler, Box<Trial>), String>>,
    /// A newer measurement is on its way.
    pub is_stale: bool,
    pub sweep: Sweeping,
}

pub enum Sweeping {
    NotRun,
    Running { done: usize, total: usize },
    Done(Box<Sweep>),
}

/// Everything that a measurement depends on, but for the file's contents.
#[derive(Clone, PartialEq)]
pub struct Subject {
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
            sweep: Sweeping::NotRun,
        }
    }

    /// Best first.
    pub fn effective(&self) -> &[Attempt<Vec<KernelChanges>>] {
        match &self.sweep {
            Sweeping::Done(sweep) => &sweep.changed,
            Sweeping::NotRun | Sweeping::Running { .. } => &[],
        }
    }

    /// Such as `off: VGPRs -3, scratch bytes +68`, for each value that changed the code.
    pub fn effects_of(&self, option: &Opt) -> impl Iterator<Item = String> {
        self.effective()
            .iter()
            .filter(move |attempt| attempt.option == option)
            .map(|attempt| {
                let changes = attempt.outcome.iter().flat_map(|kernel| &kernel.changes);
                let moved = changes
                    .filter_map(|c| {
                        Some(format!(
                            "{} {:+}",
                            c.figure,
                            c.difference().filter(|d| *d != 0)?
                        ))
                    })
                    .join(", ");
                format!(
                    "{}: {}",
                    attempt.value.label(),
                    if moved.is_empty() {
                        "other code, same figures"
                    } else {
                        &moved
                    }
                )
            })
    }
}

impl State {
    /// With the values that the command has, and none that it leaves out.
    pub fn subject(&self) -> Option<Subject> {
        let (kernel, gpu) = (
            self.kernel.as_ref().filter(|_| !self.is_loading())?,
            self.gpu?,
        );
        let compiler = self.compiler(gpu.vendor());
        let (mut selection, findings) = (self.selection().clone(), self.export()?.findings);
        selection.retain(|id, _| {
            !findings
                .iter()
                .any(|f| f.is_error() && f.option.as_ref() == Some(id))
        });
        Some(Subject {
            path: kernel.path.clone(),
            extra: kernel.extra.clone(),
            gpu,
            compiler,
            selection,
        })
    }
}
