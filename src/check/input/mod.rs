//! From text to invocations: a compilation database, CMake, or free text as the last resort.

mod build_files;
mod cmake;
mod collector;
pub mod database;
mod document;
mod free_text;
mod guards;
mod implied;
mod limits;
mod log;
mod messages;
mod reports;
mod response;
mod windows;

pub use build_files::{FileKind, file_kind, mentions_flags};
pub use collector::parse_arguments;
pub use document::Document;
pub use guards::{Condition, Guard, Guards, name_of};
pub use limits::MAX_BYTES;
pub use log::is_binary;
pub use response::{NoFiles, ResponseFiles};
