//! A line for a POSIX shell.

use super::line::Shell;
use crate::export::shell::quote;

pub const SH: Shell = Shell {
    quote: |word| quote(word).into_owned(),
    program: |word| quote(word).into_owned(),
    assign: |name, value| format!("{name}={}", quote(value)),
    then: " ",
    obstacle: |_| None,
};
