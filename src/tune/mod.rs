//! Looks for the settings that improve a kernel: one at a time in a sweep, or in combination.
//!
//! `search` finds a good combination within a budget. What is good is up to its objective:
//! `by_figure` compiles a kernel, and `by_benchmark` runs the user's command.

mod by_benchmark;
mod by_figure;
mod candidates;
mod experiment;
mod screening;
mod search;
mod statistics;
mod sweep;
#[cfg(test)]
mod tests;

pub use by_benchmark::{Benchmark, BenchmarkOutcome, Metric, tune_by_benchmark};
pub use by_figure::{FigureOutcome, USUAL_COMPILES, tune_by_figure};
pub use candidates::{BlockLimit, Candidate, Candidates, apply, export_with};
pub use experiment::CodeChange;
pub use search::{Controls, Progress, Tuned};
pub use statistics::Spread;
pub use sweep::{Attempt, Sweep, sweep};
