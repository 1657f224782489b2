//! Turns a selection into a run of the compiler, through the exporter, so that what is measured is
//! what is exported.

use std::path::{self, Path};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::language::{format_for, language_of};
use super::{Build, amd, base, intel, paths, rocm};
use crate::catalog::{Opt, Program, Tool, Vendor, catalog};
use crate::compilers::clang_behind_hipcc;
use crate::compilers::run::{Cancel, Run, ask, run};
use crate::export::{Export, Format, export};
use crate::fault::Fault;
use crate::figures::{Compiled, amd_assembly};
use crate::invocation::llvm::moves_code_generation;
use crate::invocation::{Invocation, Language, Parser, Word};
use crate::selection::{Finding, Selection, Target, Value};

const MOST_COMPLAINT_LINES: usize = 20;

/// What all the compiles of a build share, worked out once.
pub struct Runner<'a> {
    pub build: &'a Build,
    pub language: Language,
    pub limit: Duration,
    format: Format,
    /// The program and the user's own arguments.
    base: Invocation,
    /// Absolute, because a compile runs in a folder of its own.
    kernel: String,
    cancel: &'a Cancel,
}

/// A compile that is ready to run.
pub struct Job {
    /// The program and its arguments.
    pub arguments: Vec<String>,
    findings: Vec<Finding>,
}

impl Job {
    pub(super) fn with(&self, more: &[&str]) -> Vec<String> {
        self.arguments
            .iter()
            .cloned()
            .chain(more.iter().map(|word| word.to_string()))
            .collect()
    }
}

impl<'a> Runner<'a> {
    pub fn new(build: &'a Build, cancel: &'a Cancel) -> Result<Self> {
        let language = language_of(&build.kernel)?;
        let cannot = || format!("{} does not compile {language}", build.compiler);
        let program = build.compiler.program().with_context(cannot)?;
        let format = format_for(language, program.tool).with_context(cannot)?;
        let kernel = path::absolute(&build.kernel)?;
        let mut runner = Self {
            build,
            language,
            limit: build.limit,
            format,
            base: base_command(program, format, &build.extra)?,
            kernel: kernel
                .to_str()
                .context("the kernel's path is not UTF-8")?
                .to_owned(),
            cancel,
        };
        match build.gpu.vendor() {
            Vendor::Amd if language.is_llvm_ir() => runner.refuse_ir_of_another_gpu()?,
            Vendor::Amd => {
                let opt_outs = rocm::opt_outs(&runner)?;
                runner.base.push_words(opt_outs);
            }
            Vendor::Intel => {}
        }
        Ok(runner)
    }

    pub fn compile(&self, selection: &Selection) -> Result<Compiled> {
        self.run(self.job(selection)?)
    }

    /// An error if the exporter refuses `selection`.
    pub fn job(&self, selection: &Selection) -> Result<Job> {
        let (export, mut left_out) = self.measurable_export(selection)?;
        let settings = export
            .commands
            .context("the GPU cannot be expressed")?
            .compile;
        let mut invocation = self.base.clone();
        base::apply(&mut invocation, settings);
        left_out.extend(base::remove_deferring_flags(&mut invocation));
        match self.build.gpu.vendor() {
            Vendor::Amd => amd::ask_for_assembly(&mut invocation, &self.kernel, self.language),
            Vendor::Intel => intel::ask_for_binary(&mut invocation, &self.kernel, self.language),
        }
        let command = invocation.render();
        Ok(Job {
            arguments: [command.program.clone(), command.arguments()].concat(),
            findings: left_out
                .into_iter()
                .map(measured_without)
                .chain(export.findings)
                .collect(),
        })
    }

    /// The export of `selection` without the values that leave no code to measure, and their options.
    fn measurable_export(&self, selection: &Selection) -> Result<(Export, Vec<&'static Opt>)> {
        let Build { gpu, compiler, .. } = *self.build;
        let export_of = |selection| export(&[Target { gpu, selection }], compiler, self.format);
        let whole = export_of(selection.clone());
        let mut errors = whole.findings.iter().filter(|finding| finding.is_error());
        ensure!(!whole.has_errors(), errors.join("\nerror: "));

        let turned_on = selection
            .iter()
            .filter(|(_, value)| **value != Value::Switch(false));
        let options = turned_on.filter_map(|(id, _)| catalog().option(id));
        let deferring = options
            .filter(|option| moves_code_generation(option))
            .collect_vec();
        if deferring.is_empty() {
            return Ok((whole, deferring));
        }
        let mut measurable = selection.clone();
        measurable.retain(|id, _| deferring.iter().all(|option| option.id() != id));
        Ok((export_of(measurable), deferring))
    }

    pub fn run(
        &self,
        Job {
            arguments,
            findings,
        }: Job,
    ) -> Result<Compiled> {
        let run = self.succeed(&arguments)?;
        let mut compiled = match self.build.gpu.vendor() {
            Vendor::Amd => amd_assembly::read(&run.stdout),
            Vendor::Intel => intel::read(&run.folder)?,
        };
        let (compiler, kernel) = (self.build.compiler, self.build.kernel.display());
        ensure!(
            !compiled.kernels.is_empty(),
            "{compiler} made no kernel of {kernel}{}",
            self.complaint(&run)
        );
        compiled.findings.extend(findings);
        Ok(Compiled {
            arguments,
            ..compiled
        })
    }

    /// Runs a command line, whatever comes of it.
    pub(super) fn attempt(&self, arguments: &[String]) -> Result<Run> {
        let (program, arguments) = arguments
            .split_first()
            .context("there is no program to run")?;
        let mut command = Command::new(program);
        command.args(arguments);
        match self.build.gpu.vendor() {
            // A stack trace takes far longer to symbolize than the compile took.
            Vendor::Amd => command.env("LLVM_DISABLE_SYMBOLIZATION", "1"),
            Vendor::Intel => command.envs(intel::DUMPING),
        };
        run(&mut command, self.limit, self.cancel)
    }

    fn succeed(&self, arguments: &[String]) -> Result<Run> {
        let run = self.attempt(arguments)?;
        let (compiler, status) = (self.build.compiler, run.status);
        let verb = if status.code().is_some() {
            "failed"
        } else {
            "crashed"
        };
        ensure!(
            status.success(),
            "{compiler} {verb} ({status}){}",
            self.complaint(&run)
        );
        Ok(run)
    }

    /// What the compiler said from its first error on, each line after a newline.
    fn complaint(&self, run: &Run) -> String {
        let said = match self.build.gpu.vendor() {
            Vendor::Amd => run.stderr.clone(),
            Vendor::Intel => run.both_streams(),
        };
        let lines = said
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect_vec();
        let first_error = lines
            .iter()
            .position(|line| line.to_lowercase().contains("error"));
        let lines = lines
            .iter()
            .skip(first_error.unwrap_or(0))
            .take(MOST_COMPLAINT_LINES);
        lines.map(|line| format!("\n{line}")).collect()
    }

    /// A function's `target-cpu` beats `-mcpu`, so the figures would be another GPU's.
    fn refuse_ir_of_another_gpu(&self) -> Result<()> {
        let print_ir: &[&str] = match self.format {
            Format::Llc => &["-stop-after=pre-isel-intrinsic-lowering"],
            _ => &["-emit-llvm", "-Xclang", "-disable-llvm-passes"],
        };
        let ir = self
            .succeed(&self.job(&Selection::new())?.with(print_ir))?
            .stdout;
        let mut named = ir
            .split("\"target-cpu\"=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next());
        let (kernel, gpu) = (self.build.kernel.display(), self.build.gpu);
        if let Some(other) = named.find(|name| gpu.spellings().all(|own| own != *name)) {
            let fault = Fault::new(format!(
                "{kernel} was made for {other}, and its target-cpu beats -mcpu"
            ));
            bail!(fault.fix(format!(
                "give --gpu {other}, or make it again for {}",
                gpu.name
            )));
        }
        Ok(())
    }
}

fn base_command(program: &Program, format: Format, extra: &[String]) -> Result<Invocation> {
    let mut command = match (program.tool, format) {
        // hipcc would add its HIP options to any other language.
        (Tool::Hipcc, Format::Clang) => {
            let banner = ask(Path::new(&program.command), &["--version"])?.both_streams();
            Invocation::new(
                Tool::Clang,
                clang_behind_hipcc(&banner)?.display().to_string(),
            )
        }
        (tool, _) => Invocation::new(tool, &program.command),
    };
    let words = extra.iter().map(Word::from).collect();
    Parser::default()
        .command(&mut command, words)
        .map_err(Fault::from)?;
    base::strip(&mut command);
    if format == Format::Ocloc {
        intel::move_into_options(&mut command);
    }
    paths::make_absolute(&mut command);
    Ok(command)
}

fn measured_without(option: &Opt) -> Finding {
    let reason = "it leaves code generation to the link, which sees the whole program";
    Finding::warning(format!(
        "the figures are without {}: {reason}",
        option.name()
    ))
    .about(option.id())
}
