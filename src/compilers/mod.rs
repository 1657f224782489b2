//! Finds, probes and runs the user's compilers, and reads definition files.

mod cache;
mod choice;
mod definitions;
mod facts;
mod find;
mod installed;
pub mod probe;
pub mod read;
mod reading;
mod rocm;
pub mod run;

pub use choice::{Choice, Reason, announcement, choices, first_installed, usual};
pub use find::{find, fingerprint, load, locate, with_unlisted};
pub use probe::installed_clang;
