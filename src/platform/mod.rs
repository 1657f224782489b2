//! The machine: processes, signals, files, the terminal, the clipboard and its GPUs.

pub mod clipboard;
pub mod confine;
pub mod editor;
pub mod files;
#[cfg(any(windows, test))]
mod key_bursts;
pub mod local_gpu;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod os;
pub mod response_files;
pub mod shutdown;
