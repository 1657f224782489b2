//! The explorer. `docs/architecture.md` follows a key press through these modules.

mod app;
mod event_loop;
mod kernel_jobs;
mod kernel_work;
mod keys;
mod messages;
mod overlays;
mod panes;
mod saver;
mod source_files;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod views;
mod watcher;
mod widgets;
mod workers;

pub use event_loop::{Ending, Launch, explore};
pub use state::{BuildOptions, Kernels, State, Tone};
pub use terminal::Mouse;
