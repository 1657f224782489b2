//! Finds where in the source the kernels spill, by compiling once more with debug information.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use itertools::{Itertools, chain};

use super::bench::Workbench;
use crate::catalog::{KernelLanguage, Tool, Vendor};
use crate::compilers::run::Cancel;
use crate::describe::{AnnotatedKernel, SourceText};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::IncompleteFigures;
use crate::export::can_carry;
use crate::figures::lines::{KernelLines, LineReader, Unknown, has_same_code};
use crate::figures::occupancy::LARGEST_BLOCK;
use crate::figures::{Change, Compiled, Figure, Kernel, KernelFilter, short_names};
use crate::invocation::Language;
use crate::measure::Runner;
use crate::platform::files;
use crate::platform::files::RealPath;
use crate::selection::{Cures, Selection, cures, limits_blocks};

const LINES: &[&str] = &["-gline-tables-only"];
/// Only full debug information names the variables, but it is likelier to change the code.
const VARIABLES: &[&str] = &["-g", STACK_LAYOUT];
/// From LLVM 17 on, this tracking loses the names of some variables. Older ones refuse the flag.
const NO_TRACKING: &[&str] = &["-Xclang", "-fexperimental-assignment-tracking=disabled"];
const STACK_LAYOUT: &str = "-Rpass-analysis=stack-frame-layout";
const STACK_LAYOUT_OF_LLC: &str = "-pass-remarks-analysis=stack-frame-layout";

const LARGEST_SOURCE: u64 = 64 << 20;

type Attempt = Result<Compiled, Unknown>;

/// The compiles of one file with one selection. Those with debug information are made when needed.
struct Compiles<'a> {
    bench: &'a Workbench,
    runner: Runner,
    selection: &'a Selection,
    plain: Compiled,
    with_lines: OnceCell<Attempt>,
    with_variables: OnceCell<Attempt>,
    attributes: OnceCell<String>,
}

impl Compiles<'_> {
    fn attempt(&self, flags: &[&str]) -> Attempt {
        let compiled = self.runner.compile_with(self.selection, flags);
        compiled.map_err(|error| Unknown::Failed(format!("{error:#}")))
    }

    fn with_lines(&self) -> &Attempt {
        let has_level = || {
            self.plain
                .arguments
                .iter()
                .any(|word| word.starts_with("-O"))
        };
        self.with_lines.get_or_init(|| match self.bench.language() {
            // IR has the debug information that it was made with, and can be given no more.
            None => Ok(self.plain.clone()),
            // icpx tells IGC only of full debug information, and with that its usual level is -O0.
            Some(KernelLanguage::Sycl) if has_level() => self.attempt(&["-g"]),
            Some(KernelLanguage::Sycl) => self.attempt(&["-g", "-O2"]),
            Some(KernelLanguage::Hip | KernelLanguage::OpenCl) => self.attempt(LINES),
        })
    }

    fn with_variables(&self) -> &Attempt {
        if self.bench.target.gpu.vendor() == Vendor::Intel {
            return self.with_lines();
        }
        let tool = self.bench.build.compiler.program.tool;
        self.with_variables
            .get_or_init(|| match self.bench.language() {
                None if tool == Tool::Llc => self.attempt(&[STACK_LAYOUT_OF_LLC]),
                None => self.attempt(&[STACK_LAYOUT]),
                Some(_) => {
                    let untracked = self.attempt(&[VARIABLES, NO_TRACKING].concat());
                    untracked.or_else(|_| self.attempt(VARIABLES))
                }
            })
    }

    /// The lines of the IR that give each function its attributes, which may limit its registers.
    fn attributes(&self, kernel: &Kernel) -> &str {
        // A kernel that spills to scratch has shown where its limit is.
        if kernel.figure(Figure::ScratchSpillBytes) > Some(0) {
            return "";
        }
        self.attributes.get_or_init(|| {
            let ir = self
                .runner
                .front_end_text(self.selection)
                .unwrap_or_default();
            let is_read =
                |line: &&str| line.starts_with("define ") || line.starts_with("attributes ");
            ir.lines().filter(is_read).join("\n")
        })
    }

    /// The compile that names the kernel's variables, if it has any in scratch.
    fn for_variables(&self, kernel: &Kernel) -> Option<&Attempt> {
        let has_none = kernel.figure(Figure::ScratchArrayBytes) == Some(0);
        (kernel.vendor() == Some(Vendor::Amd) && !has_none).then(|| self.with_variables())
    }

    /// The compile to take the kernel's lines from, and what to say if it has none. One that has the
    /// plain compile's code is preferred, and of those one that is needed anyway.
    fn for_lines(&self, kernel: &Kernel) -> (&Compiled, Unknown) {
        let others = [Self::with_lines, Self::with_variables].into_iter();
        let mut attempts = chain(self.for_variables(kernel), others.map(|get| get(self))).flatten();
        let faithful = attempts.find(|compiled| has_same_code(kernel, &self.plain, compiled));
        match faithful.map_or_else(|| self.with_lines().as_ref(), Ok) {
            Ok(compiled) if self.bench.language().is_some() => (compiled, Unknown::NoLines),
            Ok(compiled) => (compiled, Unknown::InputWithoutLines),
            Err(failure) => (&self.plain, failure.clone()),
        }
    }

    /// Says so if the kernel's lines or its variables are from other code than its figures.
    fn other_code(&self, kernel: &Kernel, for_lines: &Compiled) -> Option<Finding> {
        let differs = |other: &&Compiled| !has_same_code(kernel, &self.plain, other);
        let name = &short_names([kernel]).concat();
        if differs(&for_lines) {
            return Some(IncompleteFigures::LinesOfOtherCode { kernel: name }.into());
        }
        let for_variables = self.for_variables(kernel)?.as_ref().ok().filter(differs)?;
        let other = for_variables
            .kernels
            .iter()
            .find(|other| other.name == kernel.name);
        let arrays = Change::between(Figure::ScratchArrayBytes, Some(kernel), other);
        Some(match arrays.has_moved() {
            true => IncompleteFigures::OtherVariables { kernel: name }.into(),
            false => IncompleteFigures::VariablesOfOtherCode { kernel: name }.into(),
        })
    }
}

impl Workbench {
    /// The `wanted` kernels, as they are compiled with `selection`.
    pub fn annotate(
        &self,
        selection: &Selection,
        wanted: &KernelFilter,
        cancel: &Cancel,
    ) -> Result<Vec<AnnotatedKernel>> {
        let runner = Runner::new(&self.build, cancel)?;
        let compiles = Compiles {
            bench: self,
            plain: runner.compile(selection)?,
            runner,
            selection,
            with_lines: OnceCell::new(),
            with_variables: OnceCell::new(),
            attributes: OnceCell::new(),
        };
        let (gpu, source) = (self.target.gpu, &self.build.file.path);
        let locate = |name: &Path| locate(name, source, &compiles.plain.dependencies);
        // Each compile's debug information, and each source file, is read once for all kernels.
        let (mut readers, mut texts) = (HashMap::new(), HashMap::new());
        let annotate = |kernel: &Kernel| {
            let (compiled, why_no_lines) = compiles.for_lines(kernel);
            let reader = readers
                .entry(std::ptr::from_ref(compiled))
                .or_insert_with(|| LineReader::new(compiled, gpu, source, &locate, why_no_lines));
            let stack_layout = match compiles.for_variables(kernel) {
                Some(Ok(compiled)) => Ok(compiled.printed.as_str()),
                Some(Err(failure)) => Err(failure.clone()),
                None => Err(Unknown::NoStackLayout),
            };
            let mut lines = reader.read(kernel, stack_layout, compiles.attributes(kernel));
            lines.kernel.target = self.target.id();
            let text = |file: usize| {
                let known = texts.entry(lines.files[file].clone());
                (
                    file,
                    known.or_insert_with_key(|path| read_source(path)).clone(),
                )
            };
            let files = lines.shown_places().map(|place| place.file).unique();
            Ok(AnnotatedKernel {
                sources: files.map(text).collect(),
                cures: self.cures(&lines, selection)?,
                compiler: self.compiler(),
                findings: Vec::from_iter(compiles.other_code(kernel, compiled)),
                lines,
            })
        };
        let kernels = compiles.plain.kernels.iter();
        kernels
            .filter(|one| wanted.matches(one))
            .map(annotate)
            .collect()
    }

    /// `None` for IR.
    fn language(&self) -> Option<KernelLanguage> {
        match self.build.language {
            Language::Hip => Some(KernelLanguage::Hip),
            Language::OpenclC => Some(KernelLanguage::OpenCl),
            Language::Sycl => Some(KernelLanguage::Sycl),
            _ => None,
        }
    }

    /// Without the options that are set already, or that this build cannot take.
    fn cures(&self, lines: &KernelLines, selection: &Selection) -> Result<Vec<Cures>> {
        let (gpu, compiler, format) = (self.target.gpu, self.compiler(), self.format()?);
        // An attribute in the source wins over the option.
        let has_own_block = |kernel: &Kernel| kernel.max_block != Some(LARGEST_BLOCK);
        let for_cause = |cause| {
            let mut found = cures(cause, self.language(), gpu, compiler);
            found.options.retain(|one| {
                selection.get(one.option.id()) != Some(&one.value)
                    && can_carry(one, gpu, compiler, format)
                    && !(limits_blocks(one) && has_own_block(&lines.kernel))
            });
            found
        };
        Ok(lines.causes().into_iter().map(for_cause).collect())
    }
}

/// The file that debug information calls `name`. With `-ffile-prefix-map` there is no such file, so
/// it is the one that the compiler read whose path ends most like it.
fn locate(name: &Path, source: &Path, dependencies: &[PathBuf]) -> PathBuf {
    let whole = |path: &Path| path.real_path().ok();
    let shared_end = |path: &Path| {
        let pairs = path.components().rev().zip(name.components().rev());
        pairs
            .take_while(|(own, other)| own == other && *own != Component::CurDir)
            .count()
    };
    let similar = || {
        let read = dependencies.iter().map(PathBuf::as_path).chain([source]);
        let likeliest = read.max_by_key(|path| shared_end(path));
        whole(likeliest.filter(|path| shared_end(path) > 0)?)
    };
    let exact = if name.is_absolute() {
        whole(name)
    } else {
        None
    };
    exact
        .or_else(similar)
        .or_else(|| whole(name))
        .unwrap_or_else(|| name.to_owned())
}

pub(super) fn read_source(path: &Path) -> SourceText {
    // Debug information may name anything, and opening a pipe would wait for ever.
    if path.exists() && !path.is_file() {
        return SourceText::unreadable("it is not a file");
    }
    match files::read_text(path, LARGEST_SOURCE) {
        Ok(text) => SourceText::new(&text),
        Err(error) => SourceText::unreadable(error),
    }
}
