//! What is left of a CUDA build in a command for an AMD GPU.

use itertools::Itertools;

use super::argument::{Argument, Word};
use super::command::Invocation;
use super::language::Language;
use crate::catalog::{Vendor, catalog};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::ForNvidia;

/// Without an AMD target, hipcc may be driving nvcc.
pub fn report_leftovers(invocation: &mut Invocation) {
    let is_for_amd = || {
        invocation
            .targets()
            .any(|name| name.word.text.starts_with("gfx"))
    };
    if !invocation.is_clang_driver() || invocation.language != Some(Language::Hip) || !is_for_amd()
    {
        return;
    }
    let leftovers = invocation
        .arguments
        .iter()
        .filter_map(leftover)
        .collect_vec();
    invocation.syntax_errors.extend(leftovers);
}

fn leftover(Argument { word, carriers, .. }: &Argument) -> Option<(Word, Finding)> {
    let text = word.text.as_str();
    let mistake = match &carriers[..] {
        // With one dash, clang takes many of nvcc's flags for something else.
        [] if text.starts_with("--") => {
            let name = text.split('=').next()?;
            let mut flags = catalog().nvcc_flags.iter();
            let flag = flags.find(|flag| flag.spellings().contains(&name))?;
            let instead = &flag.on(Vendor::Amd).summary;
            ForNvidia::Flag { name, instead }
        }
        [list] if list.name == "--offload-arch" && text.starts_with("sm_") => {
            ForNvidia::Target { text }
        }
        _ => return None,
    };
    Some((word.clone(), mistake.into()))
}
