//! The tests that need no compiler. They are one binary, because each binary costs a link.
//!
//! Those that need a terminal, or a shell script in place of a compiler, run only on Unix.
#![cfg_attr(
    windows,
    allow(unused_imports, dead_code, reason = "only those tests use them")
)]

mod check;
mod cli;
#[cfg(unix)]
mod database;
#[cfg(unix)]
mod explorer;
mod export;
mod files;
mod front_ends;
mod gate;
mod kernels;
mod layers;
mod manual;
mod messages;
mod profile;
#[cfg(unix)]
mod quoting;
mod readers;
mod releases;
mod rules;
mod trees;
#[cfg(unix)]
mod trial;
#[cfg(unix)]
mod tune;
mod windows;
