//! Compiles the user's kernel to see what a selection does to it. No GPU is involved.

mod amd;
mod bench;
mod candidates;
mod comparison;
mod extra;
mod figure;
mod input;
mod intel;
mod rig;
mod rocm;
mod sweep;

pub use bench::{Bench, USUAL_LIMIT};
pub use candidates::Scope;
pub use comparison::{Change, KernelChanges, Trial};
pub use figure::{Compiled, Figure, Kernel};
pub use sweep::{Attempt, Sweep, sweep};

pub const STATIC_FIGURES: &str = "These are the compiler's static figures, not run times.";
