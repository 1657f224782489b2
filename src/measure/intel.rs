//! Asks IGC to dump its assembly, and collects the files that it writes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::extra::anchored;
use super::input::Input;
use crate::export::{quote_for_igc, words};
use crate::figures::Compiled;
use crate::figures::igc_dump::{self, Dump};

pub const DUMPING: [(&str, &str); 2] =
    [("IGC_ShaderDumpEnable", "1"), ("IGC_DumpToCustomDir", ".")];

const API: &str = "-options";
const INTERNAL: &str = "-internal_options";
/// Older ocloc adds no `.bin`.
const BINARIES: [&str; 2] = ["binary.bin", "binary"];

/// `extra` joins the exported option strings, since older ocloc keeps only the last of each.
pub fn arguments(
    mut exported: Vec<String>,
    extra: &[String],
    kernel: &str,
    input: Input,
) -> Result<Vec<String>> {
    let (mut api, mut internal) = (Vec::new(), Vec::new());
    let mut rest = extra.iter();
    while let Some(word) = rest.next() {
        let mut string = || {
            let split = rest.next().and_then(|text| shlex::split(text));
            split
                .map(|words| anchored(&words))
                .with_context(|| format!("{word} needs a string of options"))
        };
        match word.as_str() {
            API => api.extend(string()?),
            INTERNAL => internal.extend(string()?),
            _ => api.push(word.clone()),
        }
    }
    ensure!(
        !api.iter().any(|word| word.contains("igc_opts")),
        "IGC may read only one -igc_opts; give its keys as settings, not after `--`"
    );
    // ocloc hands IGC the text of the kernel, and not where it came from.
    if let Some(folder) = Path::new(kernel)
        .parent()
        .filter(|_| input == Input::OpenclC)
    {
        api.insert(0, format!("-I{}", folder.display()));
    }
    merge(&mut exported, API, &api);
    merge(&mut exported, INTERNAL, &internal);

    let kind = match input {
        Input::SpirV => words(["-spirv_input"]),
        Input::Bitcode => words(["-llvm_input"]),
        _ => Vec::new(),
    };
    let output = words(["-output", BINARIES[1], "-output_no_suffix"]);
    Ok([words(["compile", "-file", kernel]), kind, exported, output].concat())
}

/// Puts `options` at the start of the string that follows `flag`.
fn merge(arguments: &mut Vec<String>, flag: &str, options: &[String]) {
    let text = options.iter().map(|option| quote_for_igc(option)).join(" ");
    match arguments.iter_mut().skip_while(|word| *word != flag).nth(1) {
        _ if text.is_empty() => {}
        Some(string) => *string = format!("{text} {string}"),
        None => arguments.extend([flag.to_owned(), text]),
    }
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
