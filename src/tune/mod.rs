//! Looks for the settings that improve a kernel: one at a time in a sweep, or in combination.
//!
//! `search` finds a good combination within a budget. What is good is up to its objective:
//! `by_figure` compiles a kernel, and `by_benchmark` runs the user's command.

mod by_benchmark;
mod by_figure;
mod candidates;
mod experiment;
mod search;
mod statistics;
mod sweep;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use by_benchmark::{Benchmark, BenchmarkOutcome, Metric, tune_by_benchmark};
pub use by_figure::{FigureOutcome, USUAL_COMPILES, tune_by_figure};
pub use candidates::{BlockLimit, Candidate, Candidates, apply, export_with};
pub use experiment::Effect;
pub use search::{Progress, Tuned};
pub use statistics::Spread;
pub use sweep::{Attempt, Sweep, sweep};

/// The time limit for a candidate, so that one which hangs does not hold up the rest.
fn patience(baseline: Duration) -> Duration {
    Duration::from_secs(10 + (baseline * 30).as_secs())
}
