//! Kernels and their figures, read from what a compiler writes.

pub mod amd_assembly;
mod comparison;
mod figure;
pub mod igc_dump;

pub use comparison::{Change, KernelChanges, Trial, compare};
pub use figure::{Compiled, Figure, Kernel};

pub const STATIC_FIGURES: &str = "These are the compiler's static figures, not run times.";
