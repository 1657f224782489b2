//! The language of a kernel file, and which tools take it.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::catalog::Tool;
use crate::export::Format;
use crate::fault::Fault;
use crate::invocation::Language;
use crate::text::alternatives;

const CPP_EXTENSIONS: [&str; 4] = ["cu", "cpp", "cc", "cxx"];

/// The file must be readable.
pub fn language_of(path: &Path) -> Result<Language> {
    let cannot_read = || format!("cannot read {}", path.display());
    let metadata = path.metadata().with_context(cannot_read)?;
    ensure!(metadata.is_file(), "{} is not a file", path.display());
    File::open(path).with_context(cannot_read)?;

    let extension = path.extension().unwrap_or_default();
    if CPP_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
    {
        return Ok(Language::Hip);
    }
    Language::of_file(path).ok_or_else(|| {
        let known = Language::EXTENSIONS
            .iter()
            .map(|(known, _)| known)
            .chain(&CPP_EXTENSIONS);
        let endings = alternatives(known.map(|known| format!(".{known}")));
        Fault::new(format!("cannot tell the language of {}", path.display()))
            .fix(format!("its name must end in {endings}"))
            .into()
    })
}

/// The format of the command with which `tool` compiles `language`, if it can.
pub fn format_for(language: Language, tool: Tool) -> Option<Format> {
    use Language::{Bitcode, Hip, IrText, OpenclC, SpirV};
    match (tool, language) {
        (Tool::Clang | Tool::Hipcc, Hip) => Some(Format::Hip),
        (Tool::Clang | Tool::Hipcc, OpenclC | IrText | Bitcode) => Some(Format::Clang),
        (Tool::Llc, IrText | Bitcode) => Some(Format::Llc),
        (Tool::Ocloc, OpenclC | Bitcode | SpirV) => Some(Format::Ocloc),
        _ => None,
    }
}
