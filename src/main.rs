//! A terminal explorer for GPU compiler options. `docs/architecture.md` explains the layout.

#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

// With no I/O.
mod catalog;
mod check;
mod describe;
mod export;
mod fault;
mod figures;
mod invocation;
mod search;
mod selection;
mod sources;
mod text;

// With I/O.
mod binary_file;
mod cli;
mod clipboard;
mod compilers;
mod files;
mod local_gpu;
mod measure;
mod profile;
mod response_files;
mod settings;
mod shutdown;
mod tui;
mod tune;
mod unix;

fn main() {
    shutdown::exit(cli::run() as i32)
}
