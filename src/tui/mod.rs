//! The explorer. `docs/developers/architecture.md` follows a key press through these modules.

mod app;
mod bindings;
mod compiler_jobs;
mod event_loop;
mod events;
mod file_jobs;
mod jobs;
mod kernel_jobs;
mod keys;
mod notice;
mod overlays;
mod panes;
mod recompiler;
mod saver;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod views;
mod watcher;
mod widgets;

pub use event_loop::{Ending, Launch, explore};
pub use notice::Tone;
pub use state::{Kernels, State};
pub use terminal::Mouse;
