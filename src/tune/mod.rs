//! Looks for the settings that improve a kernel.

mod candidates;
mod sweep;

pub use candidates::Candidates;
pub use sweep::{Attempt, Sweep, sweep};
