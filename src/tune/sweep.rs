//! Tries options one at a time, to find those that change a kernel.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::Candidates;
use super::candidates::candidates;
use crate::catalog::Opt;
use crate::compilers::run::Cancel;
use crate::figures::{Compiled, Figure, KernelChanges, compare};
use crate::measure::{Build, Runner};
use crate::selection::{Selection, Value};

#[derive(Clone, Debug)]
pub struct Sweep {
    pub baseline: Compiled,
    /// Best first. The code differs, though the figures may not.
    pub changed: Vec<Attempt<Vec<KernelChanges>>>,
    pub unchanged: Vec<Attempt<()>>,
    /// Each with what went wrong.
    pub failed: Vec<Attempt<String>>,
}

/// One value of one option, and what came of it.
#[derive(Clone, Debug)]
pub struct Attempt<T> {
    pub option: &'static Opt,
    pub value: Value,
    /// The program and its arguments.
    pub arguments: Vec<String>,
    pub outcome: T,
}

/// Compiles `base` with each candidate in turn. `progress` is told how many are done, out of how many.
pub fn sweep(
    build: &Build,
    base: &Selection,
    wanted: &Candidates,
    cancel: &Cancel,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Sweep> {
    let mut runner = Runner::new(build, cancel)?;
    let start = Instant::now();
    let baseline = runner.compile(base)?;
    runner.limit = runner.limit.min(patience(start.elapsed()));
    let jobs = candidates(&runner, base, wanted)
        .into_iter()
        .filter_map(|(option, value)| {
            let mut selection = base.clone();
            selection.insert(option.id().clone(), value.clone());
            // What the exporter refuses could not be used anyway.
            Some((option, value, runner.job(&selection).ok()?))
        });
    let jobs = jobs.collect_vec();

    let (done, total) = (AtomicUsize::new(0), jobs.len());
    progress(0, total);
    let running = jobs
        .into_par_iter()
        .with_max_len(1)
        .filter(|_| !cancel.is_cancelled());
    let attempts = running.map(|(option, value, job)| {
        let arguments = job.arguments.clone();
        let outcome = runner.run(job).map(|compiled| {
            (!compiled.has_same_code(&baseline))
                .then(|| compare(&baseline.kernels, &compiled.kernels))
        });
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        (
            Attempt {
                option,
                value,
                arguments,
                outcome: (),
            },
            outcome,
        )
    });
    let attempts: Vec<_> = attempts.collect();
    ensure!(!cancel.is_cancelled(), "the sweep was cancelled");

    let mut sweep = Sweep {
        baseline,
        changed: vec![],
        unchanged: vec![],
        failed: vec![],
    };
    for (attempt, outcome) in attempts {
        match outcome {
            Ok(Some(kernels)) => sweep.changed.push(attempt.with(kernels)),
            Ok(None) => sweep.unchanged.push(attempt),
            Err(error) => sweep.failed.push(attempt.with(format!("{error:#}"))),
        }
    }
    sweep.rank(Figure::usual(build.gpu.vendor()));
    Ok(sweep)
}

/// An option that makes the compiler hang should not hold up the sweep of a quick kernel.
fn patience(baseline: Duration) -> Duration {
    Duration::from_secs(10 + (baseline * 30).as_secs())
}

impl Sweep {
    /// Puts the greatest gain in `figure` first and an unknown one last. The other figures break ties.
    pub fn rank(&mut self, figure: Figure) {
        self.changed.sort_by_cached_key(|attempt| {
            let figures = [figure].into_iter().chain(Figure::of(figure.vendor()));
            Reverse(figures.map(|figure| attempt.gain(figure)).collect_vec())
        });
    }
}

impl Attempt<()> {
    fn with<T>(self, outcome: T) -> Attempt<T> {
        Attempt {
            option: self.option,
            value: self.value,
            arguments: self.arguments,
            outcome,
        }
    }
}

impl Attempt<Vec<KernelChanges>> {
    /// Summed over the kernels for which it is known.
    fn gain(&self, figure: Figure) -> Option<i128> {
        let changes = self.outcome.iter().flat_map(|kernel| &kernel.changes);
        changes
            .filter(|change| change.figure == figure)
            .filter_map(|change| change.gain())
            .sum1()
    }
}
