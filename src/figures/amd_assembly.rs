//! Reads the figures from the comments and metadata of AMDGPU assembly.

use itertools::Itertools;

use super::figure::{code_lines, number_after};
use super::{Compiled, Figure, Kernel};
use crate::selection::Finding;

const BEGIN: &str = "; -- Begin function ";
const END: &str = "; -- End function";
/// From clang 21 each OpenCL kernel has a callable twin, which is dead code unless it is called.
const TWIN: &str = "__clang_ocl_kern_imp_";
/// Lines that are no code: they echo the command line or repeat the figures.
const NOISE: [&str; 5] = [
    "__hip_cuid_",
    ".ident\t",
    ".set ",
    ".amdgcn_target ",
    ".amdhsa_code_object_version ",
];

pub fn read(assembly: &str) -> Compiled {
    let (code, metadata) = assembly
        .split_once("\t.amdgpu_metadata")
        .unwrap_or((assembly, ""));
    let entries = metadata.split("\n  - ").collect_vec();
    let kernels = functions(code)
        .filter(|(name, text)| is_kernel(name, text))
        .map(|(name, text)| {
            let is_own = |entry: &&&str| {
                let symbol = entry
                    .split_once(".symbol:")
                    .and_then(|(_, rest)| rest.lines().next());
                symbol
                    .is_some_and(|s| s.trim_matches([' ', '\'']).strip_suffix(".kd") == Some(name))
            };
            kernel(name, text, entries.iter().find(is_own).unwrap_or(&""))
        });
    let undefined = undefined_symbols(code);
    let caveat = (!undefined.is_empty()).then(|| {
        let names = undefined.join(", ");
        Finding::warning(format!("the kernel uses {names}, which nothing defines, so the figures leave that code out and allow for an unknown call"))
            .fix("install ROCm's device libraries, or use the __builtin_amdgcn functions")
    });
    Compiled {
        kernels: kernels.collect(),
        assembly: normalised(code),
        findings: caveat.into_iter().collect(),
        ..Compiled::default()
    }
}

/// The functions and variables that the code refers to, but does not define.
pub fn undefined_symbols(assembly: &str) -> Vec<&str> {
    let references = assembly
        .lines()
        .filter(|line| line.contains("rel32@lo") || line.contains("rel64"));
    let symbols = references.filter_map(|line| line.split('@').next()?.rsplit([' ', '(']).next());
    let is_defined = |symbol: &&str| {
        [format!("\n{symbol}:"), format!("\t.type\t{symbol},@object")]
            .iter()
            .any(|d| assembly.contains(d))
    };
    symbols
        .unique()
        .filter(|symbol| !is_defined(symbol))
        .collect()
}

/// Each function's name, and its text with the comments that follow it.
fn functions(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.split(BEGIN)
        .skip(1)
        .filter_map(|function| function.split_once('\n'))
}

fn is_kernel(name: &str, text: &str) -> bool {
    // R600 reports no figures, and does not tell kernels from other functions.
    text.contains("\n; Kernel info:")
        || (text.contains(";SQ_PGM_RESOURCES") && !name.starts_with(TWIN))
}

/// A comment is an expression where it depends on a callee; the metadata then has the number.
fn kernel(name: &str, text: &str, metadata: &str) -> Kernel {
    let comment = |label: &str| number_after(text, &format!("\n; {label}"));
    let field = |key: &str| number_after(metadata, &format!(".{key}:"));
    // Only a GPU that has AGPRs gets a comment on them.
    let has_none = text.contains("; NumVgprs:") && !text.contains("; NumAgprs:");
    let agprs = comment("NumAgprs:")
        .or(field("agpr_count"))
        .or(has_none.then_some(0));
    // `vgpr_count` takes in the AGPRs, in a way that cannot be undone.
    let vgprs_alone = field("vgpr_count").filter(|_| agprs == Some(0));
    let figures = [
        (Figure::Vgprs, comment("NumVgprs:").or(vgprs_alone)),
        (Figure::Agprs, agprs),
        (
            Figure::Sgprs,
            comment("TotalNumSgprs:")
                .or(comment("NumSgprs:"))
                .or(field("sgpr_count")),
        ),
        (Figure::VgprSpills, field("vgpr_spill_count")),
        (Figure::SgprSpills, field("sgpr_spill_count")),
        (
            Figure::ScratchBytes,
            comment("ScratchSize:").or(field("private_segment_fixed_size")),
        ),
        (Figure::LdsBytes, comment("LDSByteSize:")),
        (Figure::Occupancy, comment("Occupancy:")),
        (Figure::CodeBytes, comment("codeLenInByte =")),
    ];
    Kernel::new(name, figures)
}

fn normalised(assembly: &str) -> String {
    let mut live = assembly.to_owned();
    let twins = functions(assembly).filter(|(name, _)| name.starts_with(TWIN));
    for (name, text) in twins.filter(|(name, _)| !assembly.contains(&format!("{name}@"))) {
        let body = text.split_once(END).map_or(text, |(body, _)| body);
        live = live.replacen(&format!("{name}\n{body}"), "\n", 1);
    }
    let lines =
        code_lines(&live, ";").filter(|line| !NOISE.iter().any(|noise| line.contains(noise)));
    lines.flat_map(|line| [line, "\n"]).collect()
}
