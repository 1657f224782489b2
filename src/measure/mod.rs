//! Compiles the user's kernel to see what a selection does to it. No GPU is involved.

mod amd;
mod base;
mod build;
mod intel;
mod language;
mod paths;
mod rocm;
mod runner;

pub use build::{Build, USUAL_LIMIT};
pub use language::language_of;
pub use runner::Runner;
