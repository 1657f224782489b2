//! Turns a selection into a run of the compiler, through the exporter, so that what is measured is
//! what is exported.

use std::path::{self, Path};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::input::Input;
use super::{Build, amd, extra, intel, rocm};
use crate::catalog::{Opt, Program, Tool, catalog};
use crate::compilers::clang_behind_hipcc;
use crate::compilers::run::{Cancel, Run, ask, run};
use crate::export::{Format, export, words};
use crate::figures::{Compiled, amd_assembly};
use crate::selection::{Finding, Selection, Target, Value};

const MOST_COMPLAINT_LINES: usize = 20;

/// What all the compiles of a build share, worked out once.
pub struct Runner<'a> {
    pub build: &'a Build,
    pub input: Input,
    pub limit: Duration,
    format: Format,
    program: String,
    /// Absolute, because a compile runs in a folder of its own.
    kernel: String,
    extra: Vec<String>,
    cancel: &'a Cancel,
}

/// A compile that is ready to run.
pub struct Job {
    pub arguments: Vec<String>,
    findings: Vec<Finding>,
}

impl<'a> Runner<'a> {
    pub fn new(build: &'a Build, cancel: &'a Cancel) -> Result<Self> {
        let Build {
            kernel, compiler, ..
        } = build;
        let input = Input::of(kernel)?;
        let cannot = || format!("{compiler} does not compile {input}");
        let Program { command, tool } = compiler.program().with_context(cannot)?;
        let format = input.format(*tool).with_context(cannot)?;
        let program = match (tool, format) {
            // hipcc would add its HIP options to any other language.
            (Tool::Hipcc, Format::Clang) => {
                let banner = ask(Path::new(command), &["--version"])?.both_streams();
                clang_behind_hipcc(&banner)?.display().to_string()
            }
            _ => command.clone(),
        };
        let kernel = path::absolute(kernel)?;
        let kernel = kernel
            .to_str()
            .context("the kernel's path is not UTF-8")?
            .to_owned();
        let extra = extra::anchored(&build.extra);
        let mut runner = Self {
            build,
            input,
            limit: build.limit,
            format,
            program,
            kernel,
            extra,
            cancel,
        };
        match format {
            Format::Ocloc => {}
            _ if input.is_ir() => runner.refuse_ir_of_another_gpu()?,
            _ => runner.extra.extend(rocm::opt_outs(&runner)?),
        }
        Ok(runner)
    }

    pub fn compile(&self, selection: &Selection) -> Result<Compiled> {
        self.run(self.job(selection)?)
    }

    /// An error if the exporter refuses `selection`.
    pub fn job(&self, selection: &Selection) -> Result<Job> {
        let export_of = |selection| {
            export(
                &[Target {
                    gpu: self.build.gpu,
                    selection,
                }],
                self.build.compiler,
                self.format,
            )
        };
        let whole = export_of(selection.clone());
        let mut errors = whole.findings.iter().filter(|finding| finding.is_error());
        ensure!(!whole.has_errors(), errors.join("\nerror: "));

        let (deferring, measurable): (Selection, _) =
            selection.clone().into_iter().partition(|(id, value)| {
                catalog()
                    .option(id)
                    .is_some_and(|option| defers_codegen(option, value))
            });
        let export = if deferring.is_empty() {
            whole
        } else {
            export_of(measurable)
        };
        let left_out = deferring.keys().map(|id| {
            let reason = "it leaves code generation to the link, which sees the whole program";
            Finding::warning(format!("the figures are without {}: {reason}", id.name)).about(id)
        });
        let exported = export
            .command
            .context("the GPU cannot be expressed")?
            .arguments;
        let arguments = match self.format {
            Format::Ocloc => intel::arguments(exported, &self.extra, &self.kernel, self.input)?,
            _ => amd::arguments(exported, &self.extra, &self.kernel, self.input, self.format),
        };
        Ok(Job {
            arguments: [vec![self.program.clone()], arguments].concat(),
            findings: left_out.chain(export.findings).collect(),
        })
    }

    pub fn run(
        &self,
        Job {
            arguments,
            findings,
        }: Job,
    ) -> Result<Compiled> {
        let run = self.succeed(&arguments)?;
        let mut compiled = match self.format {
            Format::Ocloc => intel::read(&run.folder)?,
            _ => amd_assembly::read(&run.stdout),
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
    pub fn attempt(&self, arguments: &[String]) -> Result<Run> {
        let mut command = Command::new(&self.program);
        command.args(arguments.iter().skip(1));
        match self.format {
            Format::Ocloc => command.envs(intel::DUMPING),
            // A stack trace takes far longer to symbolize than the compile took.
            _ => command.env("LLVM_DISABLE_SYMBOLIZATION", "1"),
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
        let said = if self.format == Format::Ocloc {
            run.both_streams()
        } else {
            run.stderr.clone()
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
        let print_ir = match self.format {
            Format::Llc => words(["-stop-after=pre-isel-intrinsic-lowering"]),
            _ => words(["-emit-llvm", "-Xclang", "-disable-llvm-passes"]),
        };
        let ir = self
            .succeed(&[self.job(&Selection::new())?.arguments, print_ir].concat())?
            .stdout;
        let named = ir
            .split("\"target-cpu\"=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next());
        let mut others = named.filter(|name| self.build.gpu.spellings().all(|own| own != *name));
        let Some(other) = others.next() else {
            return Ok(());
        };
        bail!(
            "{} was made for {other}, and its target-cpu beats -mcpu; give --gpu {other}, or make it again for {}",
            self.build.kernel.display(),
            self.build.gpu.name
        )
    }
}

/// With such a value a compile yields IR, and no code to measure.
pub fn defers_codegen(option: &Opt, value: &Value) -> bool {
    let defers = option
        .rules()
        .driver
        .as_deref()
        .is_some_and(|driver| driver.defers_codegen);
    defers && *value != Value::Switch(false)
}
