//! A terminal explorer for GPU compiler options. `docs/developers/architecture.md` explains the layout.
//!
//! The command line is the only supported interface.

#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

// With no I/O.
mod catalog;
mod check;
mod describe;
mod diagnostic;
mod export;
mod figures;
mod invocation;
mod patch;
mod search;
mod selection;
mod text;

// With I/O.
mod cli;
mod compilers;
mod measure;
mod platform;
mod store;
mod tui;
mod tune;
mod workbench;

/// What this package's generators use; it may change in any release. It is public only for them,
/// because the compiler does not report public code that is dead.
#[cfg(feature = "xtask")]
pub mod for_xtask {
    pub use crate::catalog::{Facts, Form, Kind, Meaning, Opt, Processor, Spelling};
    pub use crate::catalog::{Family, Gpu, IcpxTarget, Initial, OptionId, Release, ReleaseId};
    pub use crate::catalog::{Risk, Series, Set, Vendor, Version, catalog};
    pub use crate::catalog::{TritonRoute, Width};
    pub use crate::compilers::probe::described_flag;
    pub use crate::compilers::read::read as read_compiler;
    pub use crate::figures::Standing;
}

/// Does what the command line asks, and exits.
pub fn run() -> ! {
    platform::shutdown::exit(cli::run() as i32)
}
