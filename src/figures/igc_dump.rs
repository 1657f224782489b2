//! Reads the figures from the assembly that IGC dumps.

use std::cmp::Reverse;

use itertools::Itertools;

use super::figure::{code_lines, number_after};
use super::{Compiled, Figure, Kernel};

/// Holds a program's symbols; it is no kernel of the user's.
const SYMBOL_TABLE: &str = "Intel_Symbol_Table_Void_Program";

/// The files that IGC writes for one compile of one kernel.
pub struct Dump {
    /// The files' name without its extension, such as `OCL_asmHASH_1_simd16_entry_0001`.
    pub stem: String,
    pub assembly: String,
    pub machine_code: Vec<u8>,
}

/// IGC may compile a kernel again, or at several widths, and keep any one of the results. So of
/// each kernel's dumps, this takes the one whose code is in `binary`.
pub fn read(dumps: &[Dump], binary: &[u8]) -> Compiled {
    let compiles = dumps.iter().filter_map(|dump| Some((dump.kernel()?, dump)));
    let ranked = compiles
        .filter(|(kernel, _)| kernel.name != SYMBOL_TABLE)
        .sorted_by_cached_key(|(kernel, dump)| {
            let preference = (dump.is_in(binary), dump.retry(), dump.simd_width());
            (kernel.name.clone(), Reverse(preference))
        });
    let (kernels, assembly) = ranked
        .dedup_by(|(one, _), (other, _)| one.name == other.name)
        .map(|(kernel, dump)| {
            let code = normalised(&kernel.name, &dump.assembly);
            (kernel, code)
        })
        .unzip();
    Compiled {
        kernels,
        assembly,
        ..Compiled::default()
    }
}

impl Dump {
    fn kernel(&self) -> Option<Kernel> {
        let text = &self.assembly;
        let name = text
            .lines()
            .find_map(|line| line.strip_prefix("//.kernel "))?;
        let figures = [
            (Figure::Grfs, number_after(text, "numGRF=")),
            (Figure::Simd, self.simd_width()),
            (
                Figure::SpillBytes,
                number_after(text, "//.spill size ").or(Some(0)),
            ),
            (Figure::Instructions, number_after(text, "//.instCount ")),
        ];
        Some(Kernel::new(name.trim(), figures))
    }

    /// Only the scalar back end puts the retry and the width in a file's name.
    fn name_parts(&self) -> impl Iterator<Item = &str> {
        self.stem
            .strip_prefix("OCL_")
            .unwrap_or_default()
            .split('_')
    }

    fn simd_width(&self) -> Option<u64> {
        self.name_parts()
            .find_map(|part| part.strip_prefix("simd")?.parse().ok())
    }

    fn retry(&self) -> u32 {
        self.name_parts()
            .nth(1)
            .and_then(|part| part.parse().ok())
            .unwrap_or(0)
    }

    fn is_in(&self, binary: &[u8]) -> bool {
        !self.machine_code.is_empty() && memchr::memmem::find(binary, &self.machine_code).is_some()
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
