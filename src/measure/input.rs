//! The kinds of kernel file, and which tools take them.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use strum::Display;

use crate::catalog::Tool;
use crate::export::Format;
use crate::fault::Fault;
use crate::text::alternatives;

#[derive(Clone, Copy, Debug, PartialEq, Display)]
pub enum Input {
    #[strum(to_string = "OpenCL C")]
    OpenclC,
    #[strum(to_string = "HIP")]
    Hip,
    #[strum(to_string = "LLVM IR as text")]
    IrText,
    #[strum(to_string = "LLVM bitcode")]
    Bitcode,
    #[strum(to_string = "SPIR-V")]
    SpirV,
}

const EXTENSIONS: [(&str, Input); 9] = [
    ("cl", Input::OpenclC),
    ("hip", Input::Hip),
    ("cu", Input::Hip),
    ("cpp", Input::Hip),
    ("cc", Input::Hip),
    ("cxx", Input::Hip),
    ("ll", Input::IrText),
    ("bc", Input::Bitcode),
    ("spv", Input::SpirV),
];

impl Input {
    /// The kind of the file at `path`, which must be readable.
    pub fn of(path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let metadata = path.metadata().with_context(cannot_read)?;
        ensure!(metadata.is_file(), "{} is not a file", path.display());
        File::open(path).with_context(cannot_read)?;

        let extension = path.extension().unwrap_or_default();
        let known = EXTENSIONS
            .iter()
            .find(|(known, _)| extension.eq_ignore_ascii_case(known));
        let (_, input) = known.ok_or_else(|| {
            let extensions = alternatives(EXTENSIONS.map(|(known, _)| format!(".{known}")));
            Fault::new(format!("cannot tell the language of {}", path.display()))
                .fix(format!("its name must end in {extensions}"))
        })?;
        Ok(*input)
    }

    /// The format of the command with which `tool` compiles this, if it can.
    pub fn format(self, tool: Tool) -> Option<Format> {
        match (tool, self) {
            (Tool::Clang | Tool::Hipcc, Input::Hip) => Some(Format::Hip),
            (Tool::Clang | Tool::Hipcc, Input::OpenclC | Input::IrText | Input::Bitcode) => {
                Some(Format::Clang)
            }
            (Tool::Llc, Input::IrText | Input::Bitcode) => Some(Format::Llc),
            (Tool::Ocloc, Input::OpenclC | Input::Bitcode | Input::SpirV) => Some(Format::Ocloc),
            _ => None,
        }
    }

    pub fn is_ir(self) -> bool {
        matches!(self, Input::IrText | Input::Bitcode)
    }
}
