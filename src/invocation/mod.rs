//! One compiler command, typed. `export` builds one, `check` parses one, and `measure` runs one.
//!
//! `llvm` and `igc` each hold what is particular to a back end: the carriers that take an option
//! there, how they are parsed, and where a flag ends up.

mod argument;
mod carrier;
mod carrier_words;
pub mod cl;
mod command;
mod flag_option;
mod host_compiler;
pub mod igc;
mod language;
pub mod llvm;
mod nvidia;
mod parse;
mod render;
pub mod spelling;
mod target_role;
pub mod targets;
#[cfg(test)]
mod tests;
mod token;

pub use argument::{Argument, Flag, Role, TargetName, Word, is_computed};
pub use carrier::{Carrier, Join, Payload};
pub use command::{Invocation, Step};
pub use language::Language;
pub use parse::Parser;
pub use target_role::TargetRole;
pub use token::{MAX_DEPTH, TooDeep};
