//! The background work on the user's kernels, which the workbench does.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::jobs::{Job, JobKind, Jobs};
use super::state::{Annotations, CodeRequest, CodeWork, TaskKind, TaskProgress};
use super::state::{CompileRequest, CompileSetup, Measurement, Message, Popup, State};
use crate::figures::{Kernel, KernelFilter};
use crate::workbench::{self, Candidates, Controls, Progress, Screener, SourceFile, Workbench};

/// Empty until its job has ended.
pub type ScreenerSlot = Arc<OnceLock<Option<Screener>>>;

impl Jobs {
    /// Lists the database's files, the likeliest to hold the binary's picked kernel first.
    pub fn list_sources(&mut self, state: &State) {
        let kernels = &state.kernels;
        let Some(database) = kernels.options.database.clone() else {
            return;
        };
        let picked = kernels.binary.as_ref().and(kernels.picked());
        let kernel = picked.map(|row| row.kernel.clone());
        self.start(JobKind::List, move |job| {
            let candidates = workbench::find_sources(&database, kernel.as_ref(), &job.stop)?;
            job.report(Message::Listed(Popup::Sources(candidates)));
            Ok(())
        });
    }

    pub fn prepare_screener(&mut self, request: CompileRequest, symbol: String) -> ScreenerSlot {
        let slot = ScreenerSlot::default();
        let filled = Arc::clone(&slot);
        self.start(JobKind::PrepareScreener, move |job| {
            // Without one a toggle only takes longer, and its compile reports what is wrong.
            let bench = open(&request, KernelFilter::Symbol(symbol));
            _ = filled.set(
                bench
                    .and_then(|bench| bench.screener(&job.stop))
                    .unwrap_or(None),
            );
            job.report(Message::ScreenerPrepared);
            Ok(())
        });
        slot
    }

    pub fn compile(&mut self, request: CompileRequest, slot: Option<ScreenerSlot>) {
        self.start(JobKind::Compile, move |job| {
            let (values, reporter) = (request.selection.clone(), job.clone());
            // It may not be ready yet, and the whole compile does not wait for it.
            std::thread::spawn(move || {
                let kernel = slot?.wait().as_ref()?.screen(&values)?;
                reporter.report(Message::Screened(kernel));
                Some(())
            });
            let outcome = measure(&request, job).map_err(|error| explained(&request, &error));
            job.report(Message::Measured(outcome));
            Ok(())
        });
    }

    pub fn annotate(&mut self, work: CodeWork) {
        if let CodeWork::Cancel = work {
            return self.cancel(JobKind::Annotate);
        }
        self.start(JobKind::Annotate, move |job| {
            let outcome = match &work {
                CodeWork::Start(request) => annotate(request, job),
                CodeWork::ReadAssembly(kernel) => read_assembly(kernel),
                CodeWork::Cancel => return Ok(()),
            };
            let outcome = outcome.map_err(|error| format!("{error:#}"));
            job.report(Message::Annotated(outcome.map(Box::new)));
            Ok(())
        });
    }

    pub fn start_task(&mut self, task: TaskKind, state: &mut State) {
        let symbol = state.kernels.picked().map(|row| row.kernel.name.clone());
        let Some((request, symbol)) = state.compile_request().zip(symbol) else {
            let reason = "the compiler is still being probed";
            return state.receive(Message::TaskFailed(reason.into()));
        };
        let wanted = state.candidates();
        self.start(JobKind::Task, move |job| {
            // On the shared threads, the compile for a toggle would wait for the whole task.
            let threads = rayon::ThreadPoolBuilder::new().build()?;
            let outcome = threads.install(|| {
                let bench = open(&request, KernelFilter::Symbol(symbol.to_string()))?;
                run_task(task, &bench, &wanted, job)
            });
            job.report(outcome.unwrap_or_else(|error| Message::TaskFailed(format!("{error:#}"))));
            Ok(())
        });
    }
}

/// The database is read each time, since the build may have changed it.
fn open(request: &CompileRequest, kernels: KernelFilter) -> Result<Workbench> {
    let source = SourceFile::open(&request.path, &request.options)?;
    let target = source.target_with(request.gpu, request.selection.clone());
    let bench = Workbench::new(&source, target, request.compiler, kernels)?;
    Ok(bench.with_attributes(request.attributes.clone()))
}

fn measure(request: &CompileRequest, job: &Job) -> Result<Measurement> {
    let bench = open(request, KernelFilter::All)?;
    job.report(Message::SetUp(CompileSetup {
        compiler: bench.compiler(),
        format: bench.format()?,
        is_from_build: bench.has_builds_compiler,
        takes_block_limit: bench.takes_block_limit(),
        code_unit: bench.code_unit(),
    }));
    Ok(Measurement {
        trial: Box::new(bench.compare(&bench.target_settings(), &job.stop)?),
        compiler: bench.compiler(),
        folder: workbench::current_folder()?,
    })
}

fn annotate(request: &CodeRequest, job: &Job) -> Result<Annotations> {
    let bench = open(&request.compile, KernelFilter::All)?;
    let kernel = KernelFilter::Symbol(request.symbol.clone());
    let (plain, chosen) = (bench.target_settings(), &bench.target.selection);
    let with_values = || anyhow::Ok(bench.annotate(chosen, &kernel, &job.stop)?.pop());
    let without_values = || {
        if bench.is_idle(&plain) {
            return Ok(None);
        }
        let as_built = open(&request.compile, KernelFilter::All)?.with_attributes(Vec::new());
        anyhow::Ok(as_built.annotate(&plain, &kernel, &job.stop)?.pop())
    };
    let (after, before) = rayon::join(with_values, without_values);
    Ok(Annotations {
        after: after?.context("this compile does not hold the kernel; pick another in Kernels")?,
        before: before?,
    })
}

fn read_assembly(kernel: &Kernel) -> Result<Annotations> {
    let path = kernel.file.as_ref().and_then(|file| file.assembly.as_ref());
    let after = workbench::annotate_assembly(path.context("it has no assembly")?, &[kernel])?.pop();
    Ok(Annotations {
        after: after.context("only assembly with a compiler's comments can be shown")?,
        before: None,
    })
}

fn explained(request: &CompileRequest, error: &anyhow::Error) -> String {
    match request.options.unused_database(&request.path) {
        Some(folder) => format!(
            "To compile it as its build does, start with --db {}\n{error:#}",
            folder.display()
        ),
        None => format!("{error:#}"),
    }
}

fn run_task(task: TaskKind, bench: &Workbench, wanted: &Candidates, job: &Job) -> Result<Message> {
    let report = |done, total, best| {
        job.report(Message::TaskProgress(TaskProgress { done, total, best }));
    };
    Ok(match task {
        TaskKind::Sweep => {
            let progress = |done, total| report(done, total, None);
            Message::Swept(Box::new(bench.sweep(wanted, None, &job.stop, progress)?))
        }
        TaskKind::Tune => {
            let controls = Controls {
                budget: workbench::USUAL_COMPILES,
                cancel: &job.stop,
                progress: &|now: Progress| report(now.evaluations, now.budget, now.value),
            };
            Message::Tuned(Box::new(bench.tune(wanted, None, controls)?))
        }
    })
}
