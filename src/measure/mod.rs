//! Compiles the user's kernel to see what a selection does to it. No GPU is involved.

mod amd;
mod build;
mod extra;
mod input;
mod intel;
mod rocm;
mod runner;

pub use build::{Build, USUAL_LIMIT};
pub use input::Input;
pub use runner::{Runner, defers_codegen};
