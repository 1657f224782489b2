//! Asks IGC to dump its assembly, and collects the files that it writes.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::figures::Compiled;
use crate::figures::igc_dump::{self, Dump};
use crate::invocation::igc::carriers;
use crate::invocation::{Argument, Invocation, Language, Payload, Role};

pub const DUMPING: [(&str, &str); 2] =
    [("IGC_ShaderDumpEnable", "1"), ("IGC_DumpToCustomDir", ".")];

/// Older ocloc adds no `.bin`.
const BINARIES: [&str; 2] = ["binary.bin", "binary"];

/// People give ocloc's users plain options such as `-DN=4`, which belong in its `-options`.
pub fn move_into_options(invocation: &mut Invocation) {
    const OCLOCS_OWN: [&str; 5] = [
        "compile",
        "-spirv_input",
        "-llvm_input",
        "-output_no_suffix",
        "-q",
    ];
    invocation
        .arguments
        .retain(|argument| !OCLOCS_OWN.contains(&argument.word.text.as_str()));
    for argument in &mut invocation.arguments {
        let outermost = argument.carriers.first().map(|carrier| carrier.payload);
        if matches!(
            outermost,
            None | Some(Payload::Keys | Payload::FinalizerFlag)
        ) {
            argument.carriers.insert(0, carriers::options());
        }
    }
}

pub fn ask_for_binary(invocation: &mut Invocation, kernel: &str, language: Language) {
    // ocloc hands IGC the text of the kernel, and not where it came from.
    if let Some(folder) = Path::new(kernel)
        .parent()
        .filter(|_| language == Language::OpenclC)
    {
        let include = Argument::new(Role::Other, format!("-I{}", folder.display()));
        invocation
            .arguments
            .insert(0, include.within([carriers::options()]));
    }
    let kind = match language {
        Language::SpirV => Some("-spirv_input"),
        Language::Bitcode => Some("-llvm_input"),
        _ => None,
    };
    invocation.program.push("compile".into());
    invocation.push_words(["-file", kernel].into_iter().chain(kind));
    invocation.push_words(["-output", BINARIES[1], "-output_no_suffix"]);
}

pub fn read(folder: &Path) -> Result<Compiled> {
    let binary = BINARIES
        .iter()
        .find_map(|name| fs::read(folder.join(name)).ok());
    let mut dumps = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "asm") {
            dumps.push(Dump {
                stem: path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                assembly: String::from_utf8_lossy(&fs::read(&path)?).into(),
                machine_code: fs::read(path.with_extension("dat")).unwrap_or_default(),
            });
        }
    }
    Ok(igc_dump::read(&dumps, &binary.unwrap_or_default()))
}
