//! The source file that is compiled on each toggle, and its latest figures.

use std::path::PathBuf;

use super::{Block, KernelCode, Offer, RunningTask};
use crate::catalog::{Compiler, Gpu};
use crate::export::{CodeUnit, Format};
use crate::figures::{Kernel, Trial};
use crate::selection::Selection;
use crate::store::profile::SourcePath;
use crate::tui::notice::Tone;
use crate::tui::state::{Placement, State};
use crate::workbench::{Attributes, BuildOptions, Sweep, WantedCompiler};

pub struct MeasuredFile {
    pub path: PathBuf,
    /// As a profile knows it.
    pub real_path: SourcePath,
    /// `None` until a program has been found that compiles it for this GPU.
    pub setup: Option<CompileSetup>,
    /// The last compile that finished, or why it failed.
    pub measurement: Option<Result<Measurement, String>>,
    /// Something has changed since `measurement`, and a newer one is on its way.
    pub is_stale: bool,
    /// Meanwhile, the new figures of one kernel, from a compile of it alone.
    pub screened: Option<Kernel>,
    pub block: Block,
    /// These four are for the picked kernel.
    pub code: KernelCode,
    pub running: Option<RunningTask>,
    pub sweep: Option<Sweep>,
    pub offer: Option<Offer>,
}

/// How the file is compiled.
#[derive(Clone, Copy)]
pub struct CompileSetup {
    pub compiler: &'static Compiler,
    pub format: Format,
    /// The compiler is the one that the build's own command names.
    pub is_from_build: bool,
    pub takes_block_limit: bool,
    pub code_unit: CodeUnit,
}

pub struct Measurement {
    pub trial: Box<Trial>,
    pub compiler: &'static Compiler,
    /// The explorer's own, which the patch is for.
    pub folder: PathBuf,
}

/// Everything that a measurement depends on, except the contents of files.
#[derive(Clone, PartialEq)]
pub struct CompileRequest {
    pub path: PathBuf,
    pub options: BuildOptions,
    pub gpu: &'static Gpu,
    pub compiler: WantedCompiler,
    pub selection: Selection,
    pub attributes: Attributes,
}

impl CompileRequest {
    pub fn differs_only_in_values(&self, other: &Self) -> bool {
        (&self.path, &self.options, self.gpu, self.compiler)
            == (&other.path, &other.options, other.gpu, other.compiler)
            && self.attributes == other.attributes
    }
}

impl MeasuredFile {
    pub(super) fn new(path: PathBuf) -> Self {
        Self {
            real_path: SourcePath::new(&path),
            path,
            setup: None,
            measurement: None,
            is_stale: false,
            screened: None,
            block: Block::NotAsked,
            code: KernelCode::default(),
            running: None,
            sweep: None,
            offer: None,
        }
    }
}

impl Measurement {
    /// The kernel with this symbol, without the settings.
    pub fn before(&self, symbol: &str) -> Option<&Kernel> {
        let kernels = &self.trial.baseline.kernels;
        kernels.iter().find(|kernel| kernel.name == symbol)
    }

    /// The kernel with this symbol, with the settings.
    pub fn after(&self, symbol: &str) -> Option<&Kernel> {
        let kernels = &self.trial.selected.kernels;
        kernels.iter().find(|kernel| kernel.name == symbol)
    }
}

impl State {
    /// With the values that the command has, and none that it leaves out.
    pub fn compile_request(&self) -> Option<CompileRequest> {
        let source = self.kernels.source.as_ref()?;
        let gpu = self.gpu?;
        if self.is_loading() {
            return None;
        }
        let mut selection = self.selection().into_owned();
        for finding in self.export_after(&[])?.findings {
            if let Some(id) = &finding.option
                && finding.is_error()
            {
                selection.remove(id);
            }
        }
        let compiler = self.compiler(gpu.vendor());
        Some(CompileRequest {
            path: source.path.clone(),
            options: self.kernels.options.clone(),
            gpu,
            compiler: match self.chosen_compilers.contains(&gpu.vendor()) {
                true => WantedCompiler::Preferred(compiler),
                false => WantedCompiler::Usual(compiler),
            },
            selection,
            attributes: self.attributes(),
        })
    }

    /// Whether the compiler or the format on screen may still change by itself.
    pub fn is_command_provisional(&self) -> bool {
        let is_unresolved =
            |file: &MeasuredFile| file.setup.is_none() && file.measurement.is_none();
        let source = self.kernels.source.as_ref();
        self.is_loading() || (self.gpu.is_some() && source.is_some_and(is_unresolved))
    }

    /// Goes on with one of the database's files.
    pub fn choose_source(&mut self, path: PathBuf) {
        self.close_source();
        let picked = self.kernels.picked().map(|row| &row.kernel);
        let own = picked.and_then(|kernel| self.kernels.source_of(kernel));
        if own.is_some_and(|own| own != path) {
            self.kernels.picked = None;
        }
        self.kernels.open_source(path);
        if self.kernels.binary.is_none() {
            self.list_kernels();
        }
        self.show_options();
    }

    pub(super) fn close_source(&mut self) {
        self.drop_measurement();
        self.kernels.source = None;
    }

    /// For a change after which the old figures would mislead, such as another GPU.
    pub(in crate::tui) fn drop_measurement(&mut self) {
        self.drop_task_results();
        if let Some(source) = &mut self.kernels.source {
            *source = MeasuredFile {
                block: source.block,
                ..MeasuredFile::new(source.path.clone())
            };
        }
    }

    pub fn mark_figures_stale(&mut self) {
        if let Some(source) = &mut self.kernels.source {
            source.is_stale = true;
            source.screened = None;
        }
    }

    /// The figures stay on screen, marked as out of date, until the file has been compiled again.
    pub fn note_changed_files(&mut self) {
        if self.drop_task_results() {
            self.say(
                Tone::Warning,
                "the source has changed, so what sweeping or tuning found was dropped",
            );
        }
    }

    /// The command is written for the build's own compiler.
    pub(in crate::tui) fn use_setup(&mut self, setup: CompileSetup) {
        if setup.is_from_build && self.compiler(setup.compiler.vendor()) != setup.compiler {
            self.use_compiler(setup.compiler);
        }
        if let Some(source) = &mut self.kernels.source {
            source.setup = Some(setup);
        }
        self.search(Placement::SameRow);
    }

    pub(in crate::tui) fn show_screened(&mut self, kernel: Kernel) {
        if let Some(source) = &mut self.kernels.source {
            // A compile that is found in the cache can overtake it.
            source.screened = source.is_stale.then_some(kernel);
        }
    }

    /// The picked kernel's screened figures, until the confirmed ones arrive.
    pub fn screened_kernel(&self) -> Option<&Kernel> {
        let screened = self.kernels.source.as_ref()?.screened.as_ref()?;
        (self.kernels.picked()?.kernel.name == screened.name).then_some(screened)
    }

    pub(in crate::tui) fn show_measurement(&mut self, outcome: Result<Measurement, String>) {
        if let Some(source) = &mut self.kernels.source {
            source.measurement = Some(outcome);
            source.is_stale = false;
            source.screened = None;
        }
        if self.kernels.binary.is_none() {
            self.list_kernels();
        } else if let (None, Some(measurement)) =
            (self.kernels.picked(), self.kernels.measurement())
        {
            // The file was chosen, and not one of its kernels.
            let mut list = super::KernelList::of_trial(&measurement.trial);
            list.sort(None);
            self.kernels.picked = list.rows.into_iter().next();
        }
    }
}
