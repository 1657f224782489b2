//! The arguments that ask LLVM for AMDGPU assembly.

use crate::catalog::Tool;
use crate::invocation::{Invocation, Language};

pub fn ask_for_assembly(invocation: &mut Invocation, kernel: &str, language: Language) {
    let request: &[&str] = match language {
        _ if invocation.tool == Some(Tool::Llc) => &[],
        Language::Hip => &["-x", "hip", "--cuda-device-only", "-S"],
        Language::OpenclC => &["-x", "cl", "-S"],
        _ => &["-x", "ir", "-nogpulib", "-S"],
    };
    if !invocation.flags().any(|flag| flag.text().starts_with("-O")) {
        invocation.push_words(["-O3"]);
    }
    invocation.push_words(request.iter().copied().chain([kernel, "-o", "-"]));
}
