//! Asks IGC to dump its assembly, and reads the figures from the dumps.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::extra::anchored;
use super::figure::{code_lines, number_after};
use super::input::Input;
use super::{Compiled, Figure, Kernel};
use crate::export::{quote_for_igc, words};

pub const DUMPING: [(&str, &str); 2] =
    [("IGC_ShaderDumpEnable", "1"), ("IGC_DumpToCustomDir", ".")];

const API: &str = "-options";
const INTERNAL: &str = "-internal_options";
/// Older ocloc adds no `.bin`.
const BINARIES: [&str; 2] = ["binary.bin", "binary"];
/// Holds a program's symbols; it is no kernel of the user's.
const SYMBOL_TABLE: &str = "Intel_Symbol_Table_Void_Program";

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
    let paths: Vec<_> = folder
        .read_dir()?
        .map_ok(|entry| entry.path())
        .try_collect()?;
    let listings = paths
        .iter()
        .filter(|path| path.extension().is_some_and(|e| e == "asm"));
    let dumps: Vec<_> = listings
        .map(|path| Dump::read(path, binary.as_deref().unwrap_or_default()))
        .try_collect()?;

    // IGC may compile a kernel again, or at several widths, and keep any one of the results.
    let dumps = dumps
        .into_iter()
        .flatten()
        .filter(|dump| dump.kernel.name != SYMBOL_TABLE);
    let ranked = dumps.sorted_by_key(|dump| {
        let width = dump.kernel.figures.get(&Figure::Simd).copied();
        (
            dump.kernel.name.clone(),
            Reverse((dump.is_in_binary, dump.retry, width)),
        )
    });
    let kept = ranked.dedup_by(|one, other| one.kernel.name == other.kernel.name);
    let (kernels, assembly) = kept.map(|dump| (dump.kernel, dump.code)).unzip();
    Ok(Compiled {
        kernels,
        assembly,
        ..Compiled::default()
    })
}

struct Dump {
    kernel: Kernel,
    code: String,
    is_in_binary: bool,
    retry: u32,
}

impl Dump {
    /// From a file such as `OCL_asmHASH_1_simd16_entry_0001.asm`, beside which lies its machine code.
    fn read(path: &Path, binary: &[u8]) -> Result<Option<Self>> {
        let bytes = fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        let name = text
            .lines()
            .find_map(|line| line.strip_prefix("//.kernel "));
        let Some(name) = name.map(str::trim) else {
            return Ok(None);
        };

        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let scalar_parts = stem
            .strip_prefix("OCL_")
            .unwrap_or_default()
            .split('_')
            .collect_vec();
        let simd = scalar_parts
            .iter()
            .find_map(|part| part.strip_prefix("simd")?.parse().ok());
        let figures = [
            (Figure::Grfs, number_after(&text, "numGRF=")),
            (Figure::Simd, simd),
            (
                Figure::SpillBytes,
                number_after(&text, "//.spill size ").or(Some(0)),
            ),
            (Figure::Instructions, number_after(&text, "//.instCount ")),
        ];
        let machine_code = fs::read(path.with_extension("dat")).unwrap_or_default();
        Ok(Some(Self {
            kernel: Kernel::new(name, figures),
            code: normalised(name, &text),
            is_in_binary: !machine_code.is_empty()
                && binary
                    .windows(machine_code.len())
                    .any(|window| window == machine_code),
            retry: scalar_parts
                .get(1)
                .and_then(|part| part.parse().ok())
                .unwrap_or(0),
        }))
    }
}

fn normalised(name: &str, text: &str) -> String {
    // Constants moved to nowhere stamp the code with a hash of the source and the options.
    let is_stamp = |line: &str| match line.split_whitespace().collect_vec()[..] {
        ["(W)", "mov", _, "null<1>:ud", constant, ..] => constant.starts_with("0x"),
        _ => false,
    };
    let mut lines = code_lines(text, "//").filter(|line| !is_stamp(line));
    format!(".kernel {name}\n{}\n", lines.join("\n"))
}
