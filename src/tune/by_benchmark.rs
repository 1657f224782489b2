//! Tunes for the user's own commands, which build with the candidate's flags and measure the result.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use regex_lite::Regex;

use super::experiment::{Experiment, Screening};
use super::search::{Combination, History, Objective, Search};
use super::{Candidate, Candidates, Controls, Spread, Tuned, export_with};
use crate::catalog::Compiler;
use crate::compilers::run::{Cancel, Run, TimedOut, run_as_given};
use crate::export::{Format, Style};
use crate::measure::Build;
use crate::platform::files::hash;
use crate::platform::os;
use crate::selection::Target;

const FLAGS_VARIABLE: &str = "GPUFLAGS";
const LINK_VARIABLE: &str = "GPUFLAGS_LINK";
/// The most fresh runs, of the winner and of the baseline each.
const MOST_FRESH_RUNS: usize = 8;
/// With a smaller budget no run can be spared for warming up.
const WARM_UP_BUDGET: usize = 20;
const SHOWN_LINES: usize = 5;

pub struct Benchmark<'a> {
    pub command: BenchmarkCommand<'a>,
    pub metric: Metric,
    pub limit: Duration,
    pub base: &'a Target,
    pub compiler: &'static Compiler,
    pub format: Format,
    /// A file that the command builds, so that candidates which give it the same code are run once.
    pub kernel: Option<&'a Build>,
}

/// Each is for `sh -c`.
#[derive(Clone, Copy)]
pub struct BenchmarkCommand<'a> {
    /// It is not timed. Without it, `run` builds too.
    pub build: Option<&'a str>,
    pub run: &'a str,
}

/// What the commands are told of a candidate.
type Variables = [(&'static str, String); 2];

pub enum Metric {
    WallTime,
    /// The last match in the command's output, or its first group if it has one.
    Lowest(Regex),
    Highest(Regex),
}

#[derive(Clone, Debug)]
pub struct BenchmarkOutcome {
    /// Of the fresh runs, if the result is confirmed.
    pub baseline: Spread,
    pub best: Spread,
    /// What led the search, but did not beat the baseline in fresh runs.
    pub rejected: Vec<Candidate>,
}

struct BenchmarkObjective<'a> {
    benchmark: &'a Benchmark<'a>,
    experiment: Option<Experiment<'a>>,
    cancel: &'a Cancel,
    /// Those of the last build, if it succeeded.
    built: Mutex<Option<Variables>>,
}

pub fn tune_by_benchmark(
    benchmark: &Benchmark,
    wanted: &Candidates,
    controls: Controls,
) -> Result<Tuned<BenchmarkOutcome>> {
    let Benchmark {
        base,
        compiler,
        format,
        ..
    } = *benchmark;
    let with_kernel = benchmark.kernel.map(|build| {
        Experiment::new(
            build,
            &base.selection,
            Screening::WholeCompile,
            controls.cancel,
        )
    });
    let objective = BenchmarkObjective {
        benchmark,
        experiment: with_kernel.transpose()?,
        cancel: controls.cancel,
        built: Mutex::default(),
    };
    let language = benchmark.kernel.map(|build| build.language);
    let candidates = wanted.list(base, compiler, format, language);
    // What holds for every candidate is an error, and no reason to rule out each in turn.
    let macros = candidates.iter().filter(|one| one.option().is_none());
    export_with(base, macros, compiler, format)?;

    let mut history = History::new(&objective, &candidates, controls);
    if matches!(benchmark.metric, Metric::WallTime) && controls.budget >= WARM_UP_BUDGET {
        history.evaluate(&[Combination::new()]);
        history.forget_samples();
    }
    let tuned = search_with_noise(history, &objective)?;
    objective
        .experiment
        .iter()
        .try_for_each(Experiment::ensure_sound)?;
    tuned.ensure_any_worked(candidates.len())?;
    Ok(tuned)
}

/// Runs the baseline, searches, and then confirms the winner with runs that had no part in choosing it.
pub(super) fn search_with_noise<O: Objective>(
    mut history: History<O>,
    objective: &O,
) -> Result<Tuned<BenchmarkOutcome>> {
    let baseline = Combination::new();
    history.evaluate(std::slice::from_ref(&baseline));
    // Up to a sixth of the budget goes to learning how much runs differ.
    for _ in 1..(history.controls.budget / 6).clamp(2, 5) {
        if history.failure(&baseline).is_none() {
            history.sample(&baseline);
        }
    }
    ensure_baseline_works(&history)?;
    // About another sixth is kept for the fresh runs, but a third of what is left always goes to the search.
    let fresh_rounds = (history.controls.budget / 12).clamp(1, MOST_FRESH_RUNS);
    history.reserved = 2 * fresh_rounds.min(history.left() / 3);
    let mut search = Search::new(history);
    search.run();

    let history = &mut search.history;
    let winner = history.best.clone();
    let fresh = fresh_runs(history, [&baseline, &winner]);
    let spread = |costs: &[f64]| {
        Spread::of(
            &costs
                .iter()
                .map(|cost| objective.value(*cost))
                .collect_vec(),
        )
    };
    let [before, after] = fresh
        .clone()
        .unwrap_or([&baseline, &winner].map(|c| history.samples(c).to_vec()));
    let holds = history.failure(&winner).is_none()
        && (fresh.is_none() || history.noise().is_significant(&after, &before));
    let mut outcome = BenchmarkOutcome {
        baseline: spread(&before),
        best: spread(&after),
        rejected: Vec::new(),
    };
    let mut tuned = search.result(fresh.is_some() || winner.is_empty() || !holds);
    if !holds {
        outcome.rejected = std::mem::take(&mut tuned.settings);
        outcome.best = outcome.baseline;
    }
    Ok(tuned.map(|()| outcome))
}

fn ensure_baseline_works<O: Objective>(history: &History<O>) -> Result<()> {
    let failure = history.failure(&Combination::new());
    if let Some(reason) = failure.or(history.baseline_failure.as_deref()) {
        bail!("in a run of the baseline, {reason}");
    }
    ensure!(
        history.has(&Combination::new()),
        "it was stopped before the first run ended"
    );
    Ok(())
}

/// The costs of new runs of both, in turns, so that a machine which warms up favours neither.
fn fresh_runs<O: Objective>(
    history: &mut History<O>,
    pair: [&Combination; 2],
) -> Option<[Vec<f64>; 2]> {
    history.reserved = 0;
    let rounds = (history.left() / 2).min(MOST_FRESH_RUNS);
    let mut costs = [Vec::new(), Vec::new()];
    if pair[0] == pair[1] || rounds == 0 {
        return None;
    }
    for side in [0, 1, 1, 0].into_iter().cycle().take(2 * rounds) {
        costs[side].push(history.sample(pair[side])?);
    }
    Some(costs)
}

impl Metric {
    pub fn unit(&self) -> &'static str {
        match self {
            Metric::WallTime => " s",
            Metric::Lowest(_) | Metric::Highest(_) => "",
        }
    }
}

impl Benchmark<'_> {
    fn variables(&self, candidates: &[&Candidate]) -> Result<Variables> {
        let export = export_with(
            self.base,
            candidates.iter().copied(),
            self.compiler,
            self.format,
        )?;
        let export = export.in_shell(os::SCRIPT_SHELL).without_errors()?;
        Ok([
            (
                FLAGS_VARIABLE,
                export.text(Style::FlagsOnly).unwrap_or_default(),
            ),
            (
                LINK_VARIABLE,
                export.link_text(Style::FlagsOnly).unwrap_or_default(),
            ),
        ])
    }
}

impl BenchmarkObjective<'_> {
    fn measure(&self, candidates: &[&Candidate]) -> Result<f64> {
        let variables = self.benchmark.variables(candidates)?;
        self.build(&variables)?;
        let start = Instant::now();
        let run = self.shell("the command", self.benchmark.command.run, &variables)?;
        let seconds = start.elapsed().as_secs_f64();
        match &self.benchmark.metric {
            Metric::WallTime => Ok(seconds),
            Metric::Lowest(pattern) | Metric::Highest(pattern) => {
                let number =
                    last_number(pattern, &run.stdout).or_else(|| last_number(pattern, &run.stderr));
                number.with_context(|| {
                    format!(
                        "the command printed no number that `{pattern}` matches{}",
                        ending(&run)
                    )
                })
            }
        }
    }

    /// Each build takes the place of the one before, so only the last can be used again.
    fn build(&self, variables: &Variables) -> Result<()> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(command) = self.benchmark.command.build
            && built.as_ref() != Some(variables)
        {
            // One that fails may have replaced some of the files.
            *built = None;
            self.shell("the build", command, variables)?;
            *built = Some(variables.clone());
        }
        Ok(())
    }

    /// An error unless it succeeds in time. `what` is its name in that error.
    fn shell(&self, what: &str, command: &str, variables: &Variables) -> Result<Run> {
        let (mut shell, limit) = (os::shell(command), self.benchmark.limit);
        shell.envs(variables.clone());
        let run = match run_as_given(&mut shell, limit, self.cancel) {
            Err(error) if error.is::<TimedOut>() => {
                let seconds = limit.as_secs();
                bail!("{what} did not finish within {seconds} s; --timeout sets that limit")
            }
            run => run?,
        };
        ensure!(
            run.status.success(),
            "{what} failed ({}){}",
            run.status,
            ending(&run)
        );
        Ok(run)
    }
}

/// The last lines that it printed, each after a newline.
fn ending(run: &Run) -> String {
    let printed = run.both_streams();
    let lines = printed.lines().tail(SHOWN_LINES);
    lines.map(|line| format!("\n{line}")).join("")
}

fn last_number(pattern: &Regex, printed: &str) -> Option<f64> {
    let found = pattern.captures_iter(printed).last()?;
    let text = found.get(1).or(found.get(0))?.as_str();
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

impl Objective for BenchmarkObjective<'_> {
    const IS_NOISY: bool = true;

    fn identity(&self, candidates: &[&Candidate]) -> Result<u64, String> {
        // The host's code may use a macro too, as for the size of a launch.
        let macros = candidates
            .iter()
            .filter(|candidate| candidate.option().is_none())
            .join(" ");
        let identity = || match &self.experiment {
            Some(experiment) => {
                let job = experiment.job(candidates.iter().copied())?;
                Ok(hash((experiment.confirm(&job)?.code, &macros)))
            }
            None => anyhow::Ok(hash(self.benchmark.variables(candidates)?)),
        };
        identity().map_err(|error| format!("{error:#}"))
    }

    fn cost(&self, candidates: &[&Candidate], _: u64) -> Result<f64, String> {
        let measured = self.measure(candidates);
        measured
            .map(|value| self.value(value))
            .map_err(|error| format!("{error:#}"))
    }

    fn value(&self, cost: f64) -> f64 {
        match self.benchmark.metric {
            Metric::Highest(_) => -cost,
            Metric::WallTime | Metric::Lowest(_) => cost,
        }
    }
}
