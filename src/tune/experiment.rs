//! Compiles a file with candidates on top of a base, and compares each result with the baseline.

use anyhow::{Result, bail};

use super::{Candidate, Candidates, apply};
use crate::compilers::run::Cancel;
use crate::figures::{Compiled, Figure, Kernel, KernelChanges, Trial};
use crate::files::hash;
use crate::measure::{Build, Job, Replay, Runner};
use crate::selection::{Selection, Target};

pub struct Experiment<'a> {
    runner: Runner<'a>,
    base: &'a Selection,
    /// The whole file.
    baseline: Compiled,
    replay: Option<Replay>,
}

/// What some candidates did to the wanted kernels.
#[derive(Clone, Debug)]
pub struct CodeChange {
    pub kernels: Vec<KernelChanges>,
    /// Equal for equal code. `None` if the code is the baseline's.
    pub code: Option<u64>,
    /// The figures, before and after, are not those of the whole file.
    pub is_screened: bool,
}

impl<'a> Experiment<'a> {
    /// Compiles the baseline.
    pub fn new(build: &'a Build, base: &'a Selection, cancel: &'a Cancel) -> Result<Self> {
        let mut runner = Runner::new(build, cancel)?;
        let baseline = runner.compile(base)?;
        build.ensure_name_matches(&baseline)?;
        runner.executor.expect_to_take(baseline.duration);
        Ok(Self {
            runner,
            base,
            baseline,
            replay: None,
        })
    }

    /// From now on `screen` repeats only the back end's work, if that is possible.
    pub fn prepare_replay(&mut self) -> Result<()> {
        self.replay = Replay::prepare(&self.runner, &self.job([])?, &self.baseline);
        Ok(())
    }

    pub fn has_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether `screen` would give `job` an effect that is marked as screened.
    pub fn only_screens(&self, job: &Job) -> bool {
        self.replay
            .as_ref()
            .is_some_and(|replay| !replay.is_exact && replay.takes(job))
    }

    pub fn baseline(&self) -> Compiled {
        self.baseline.narrowed(self.runner.build.name.as_deref())
    }

    pub fn candidates(&self, wanted: &Candidates) -> Result<Vec<Candidate>> {
        let build = self.runner.build;
        let base = Target {
            gpu: build.gpu,
            selection: self.base.clone(),
        };
        Ok(wanted.list(&base, build.compiler, build.format()?, Some(build.language)))
    }

    pub fn job<'c>(&self, candidates: impl IntoIterator<Item = &'c Candidate>) -> Result<Job> {
        let (selection, macros) = apply(self.base, candidates);
        self.runner.job(&selection, &macros)
    }

    /// The quickest way to an effect.
    pub fn screen(&self, job: &Job) -> Result<CodeChange> {
        let Some((replay, compiled)) = self
            .replay
            .as_ref()
            .and_then(|replay| Some((replay, replay.run(&self.runner, job)?)))
        else {
            return self.confirm(job);
        };
        Ok(CodeChange {
            is_screened: !replay.is_exact,
            ..self.compare(&replay.baseline, &compiled?)?
        })
    }

    /// With the very command that the build would run.
    pub fn confirm(&self, job: &Job) -> Result<CodeChange> {
        self.compare(&self.baseline, &self.runner.run(job)?)
    }

    /// How many of the file's other kernels get a worse `figure`, since flags apply to them too.
    pub fn others_made_worse(&self, candidates: &[Candidate], figure: Figure) -> Result<usize> {
        let Some(name) = &self.runner.build.name else {
            return Ok(0);
        };
        let compiled = self.runner.run(&self.job(candidates)?)?;
        let badness = |kernel: &Kernel| kernel.figure(figure).map(|value| figure.badness(value));
        let is_worse = |before: &&Kernel| {
            let mut after = compiled.kernels.iter();
            after.any(|after| after.name == before.name && badness(after) > badness(before))
        };
        let others = self
            .baseline
            .kernels
            .iter()
            .filter(|kernel| !kernel.matches(name));
        Ok(others.filter(is_worse).count())
    }

    fn compare(&self, baseline: &Compiled, compiled: &Compiled) -> Result<CodeChange> {
        if let Some(loss) = compiled.loss_of_kernels(baseline) {
            bail!(loss.message);
        }
        let name = self.runner.build.name.as_deref();
        let trial = Trial {
            baseline: baseline.narrowed(name),
            selected: compiled.narrowed(name),
        };
        let figures: Vec<_> = trial
            .selected
            .kernels
            .iter()
            .map(|kernel| &kernel.figures)
            .collect();
        let code = hash((&trial.selected.assembly, figures));
        Ok(CodeChange {
            kernels: trial.rows(),
            code: (!trial.is_identical()).then_some(code),
            is_screened: false,
        })
    }
}

impl CodeChange {
    /// Summed over the kernels for which it is known. Positive if the figure got better.
    pub fn gain(&self, figure: Figure) -> Option<i128> {
        let changes = self.kernels.iter().flat_map(|kernel| &kernel.changes);
        let gains = changes
            .filter(|change| change.figure == figure)
            .filter_map(|change| change.gain());
        gains.reduce(|sum, gain| sum + gain)
    }
}
