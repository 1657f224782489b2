//! A terminal explorer for GPU compiler options. `docs/architecture.md` explains the layout.

// With no I/O; each imports only from those before it in `docs/architecture.md`.
mod catalog;
mod check;
mod describe;
mod export;
mod fault;
mod search;
mod selection;
mod text;

// With I/O.
mod cli;
mod clipboard;
mod compilers;
mod files;
mod local_gpu;
mod profile;
mod settings;
mod shutdown;
mod trial;
mod tui;

fn main() {
    shutdown::exit(cli::run() as i32)
}
