//! The arguments that ask LLVM for AMDGPU assembly.

use super::input::Input;
use crate::export::{Format, words};

/// Settings come after `extra`, so that they win.
pub fn arguments(
    exported: Vec<String>,
    extra: &[String],
    kernel: &str,
    input: Input,
    format: Format,
) -> Vec<String> {
    let mut arguments = match (format, input) {
        (Format::Llc, _) => Vec::new(),
        (_, Input::Hip) => words(["-x", "hip", "--cuda-device-only", "-S"]),
        (_, Input::OpenclC) => words(["-x", "cl", "-S"]),
        _ => words(["-x", "ir", "-nogpulib", "-S"]),
    };
    arguments.extend(extra.iter().cloned().chain(exported));
    if !arguments.iter().any(|word| word.starts_with("-O")) {
        arguments.push("-O3".into());
    }
    [arguments, words([kernel, "-o", "-"])].concat()
}
