//! A source file, a target and a program that compiles the one for the other.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::input::SourceFile;
use crate::catalog::{Compiler, Opt, catalog};
use crate::compilers::run::Cancel;
use crate::compilers::with_unlisted;
use crate::export::{Export, Format, export};
use crate::figures::{Compiled, Figure, KernelFilter, Trial};
use crate::invocation::Language;
use crate::measure::{Attributes, Build, Runner};
use crate::platform::files::RealPath;
use crate::selection::{Selection, Target, target_setting};
use crate::tune::{self, Candidates, Controls, FigureOutcome, Sweep, Tuned};

pub struct Workbench {
    pub(super) build: Build,
    /// With the values that every compile starts from.
    pub target: Target,
    /// The compiler is the one that the build's own command names.
    pub has_builds_compiler: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WantedCompiler {
    /// This one, or a program of this release. Nothing else will do.
    Required(&'static Compiler),
    /// Any installed program will do if this one will not.
    Preferred(&'static Compiler),
    /// The build's own, and without a build as for `Preferred`.
    Usual(&'static Compiler),
}

/// Where a patch is applied, with every link resolved as in the patch's own paths.
pub fn current_folder() -> Result<PathBuf> {
    Path::new(".")
        .real_path()
        .context("the current folder is gone")
}

impl Workbench {
    pub fn new(
        source: &SourceFile,
        target: Target,
        wanted: WantedCompiler,
        kernels: KernelFilter,
    ) -> Result<Self> {
        use WantedCompiler::{Preferred, Required, Usual};
        let builds_own = match wanted {
            Usual(_) => source.built_with(target.gpu)?,
            Required(_) | Preferred(_) => None,
        };
        // A program may take an option that neither its help nor the catalog lists.
        let names = || target.selection.keys().map(|id| id.name.as_str());
        let asked = |compiler| with_unlisted(compiler, names());
        let mut build = match builds_own.map_or(wanted, Required) {
            Required(compiler) => Build::new(&source.file, target.gpu, asked(compiler))?,
            Preferred(compiler) | Usual(compiler) => {
                Build::nearest(&source.file, target.gpu, asked(compiler))?
            }
        };
        build.kernels = kernels;
        build.limit = source.timeout;
        Ok(Self {
            build,
            target,
            has_builds_compiler: builds_own.is_some(),
        })
    }

    /// Takes the flags of these options out of the build's own command.
    pub fn without(mut self, options: Vec<&'static Opt>) -> Self {
        self.build.without = options;
        self
    }

    pub fn with_attributes(mut self, attributes: Attributes) -> Self {
        self.build.attributes = attributes;
        self
    }

    pub fn has_attributes(&self) -> bool {
        !self.build.attributes.is_empty()
    }

    pub fn kernels(&self) -> &KernelFilter {
        &self.build.kernels
    }

    /// Whether it differs in nothing from the build with the values `before`.
    pub fn is_idle(&self, before: &Selection) -> bool {
        *before == self.target.selection && self.is_as_built()
    }

    fn is_as_built(&self) -> bool {
        self.build.without.is_empty() && !self.has_attributes()
    }

    pub fn compiler(&self) -> &'static Compiler {
        *self.build.compiler
    }

    /// What the build compiles the file to.
    pub fn object(&self) -> Option<String> {
        self.build.file.object(self.build.gpu)
    }

    /// The format of the command that is measured.
    pub fn format(&self) -> Result<Format> {
        self.build.format()
    }

    /// Every kernel of the file, with the values.
    pub fn compile(&self, cancel: &Cancel) -> Result<Compiled> {
        Runner::new(&self.build, cancel)?.compile(&self.target.selection)
    }

    /// The values that say what the GPU is: those of its target ID. A trial keeps them on both sides.
    pub fn target_settings(&self) -> Selection {
        let mut settings = self.target.selection.clone();
        settings.retain(|id, _| catalog().option(id).and_then(target_setting).is_some());
        settings
    }

    /// Compiles the whole file as it is with `before`, and with the values and attributes.
    pub fn compare(&self, before: &Selection, cancel: &Cancel) -> Result<Trial> {
        let runner = Runner::new(&self.build, cancel)?;
        let as_built = match self.is_as_built() {
            true => &runner,
            false => &Runner::new(
                &Build {
                    without: Vec::new(),
                    attributes: Vec::new(),
                    ..self.build.clone()
                },
                cancel,
            )?,
        };
        let (after, before) = (
            runner.job(&self.target.selection, &[])?,
            as_built.job(before, &[])?,
        );
        let (baseline, selected) = rayon::join(|| as_built.run(&before), || runner.run(&after));
        let baseline = baseline?;
        self.build.ensure_has_kernel(&baseline)?;
        let mut selected = selected.context("the kernel compiles only without the settings")?;
        selected
            .findings
            .extend(selected.loss_of_kernels(&baseline));
        Ok(Trial { baseline, selected })
    }

    /// The line that gives the build its values.
    pub fn export(&self) -> Result<Export> {
        let targets = tune::line_targets(&self.build, &self.target.selection)?;
        Ok(export(&targets, self.compiler(), self.format()?))
    }

    /// Tries each candidate on top of the values, and ranks them `by` a figure, or else by what is
    /// better. `progress` is told how many are done, out of how many.
    pub fn sweep(
        &self,
        wanted: &Candidates,
        by: Option<Figure>,
        cancel: &Cancel,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Sweep> {
        let base = &self.target.selection;
        tune::sweep(&self.build, base, wanted, by, cancel, progress)
    }

    /// Looks for the combination that gains most, or improves the figure `by`, and harms no kernel.
    pub fn tune(
        &self,
        wanted: &Candidates,
        by: Option<Figure>,
        controls: Controls,
    ) -> Result<Tuned<FigureOutcome>> {
        tune::tune_by_figure(&self.build, &self.target.selection, wanted, by, controls)
    }

    /// Whether a limit on the size of a block would give one of these kernels more registers.
    pub fn would_gain_from_block_limit(&self, compiled: &Compiled) -> bool {
        let mut kernels = compiled.kernels.iter();
        self.takes_block_limit() && kernels.any(|one| one.spills_for_block_size(self.target.gpu))
    }

    pub fn takes_block_limit(&self) -> bool {
        self.build.language == Language::Hip
    }
}
