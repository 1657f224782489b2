//! The programs that a build runs. Several of them drive the same back end.

use bitcode::{Decode, Encode};
use strum::Display;

use super::Vendor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Llc,
    Clang,
    Hipcc,
    Flang,
    Rustc,
    Ocloc,
    Icpx,
    /// A compiler for the host or for another vendor, such as gcc or nvcc.
    Other,
}

/// Whose arguments a driver of clang or icpx takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub enum DriverMode {
    #[default]
    Gnu,
    /// MSVC's, as clang-cl does, and icx on Windows.
    Cl,
}

impl Tool {
    /// The vendor whose back end it drives: LLVM's for AMD, IGC for Intel.
    pub fn vendor(self) -> Option<Vendor> {
        match self {
            Tool::Llc | Tool::Clang | Tool::Hipcc | Tool::Flang | Tool::Rustc => Some(Vendor::Amd),
            Tool::Ocloc | Tool::Icpx => Some(Vendor::Intel),
            Tool::Other => None,
        }
    }

    /// The tool that a command's first word names, such as `/opt/rocm/bin/amdclang++` or `llc-19`.
    pub fn of_program(word: &str) -> Option<Self> {
        let file = without_extension(word.rsplit(['/', '\\']).next()?);
        let name = file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        // As in `hipcc-rocm6`. What follows clang's name makes another program, such as `clang-tidy`.
        let name = match name.split_once('-') {
            Some((stem @ ("hipcc" | "ocloc" | "icpx"), _)) => stem,
            _ => name,
        };
        Some(match name {
            "hipcc" => Tool::Hipcc,
            "clang" | "clang++" | "amdclang" | "amdclang++" | "clang-cl" | "amdclang-cl" => {
                Tool::Clang
            }
            "llc" | "opt" => Tool::Llc,
            "rustc" => Tool::Rustc,
            "ocloc" => Tool::Ocloc,
            "icpx" | "icx" | "icx-cl" | "dpcpp" | "dpcpp-cl" => Tool::Icpx,
            "gcc" | "g++" | "nvcc" | "cl" | "gfortran" => Tool::Other,
            _ if name.ends_with("-gnu-gcc") || name.ends_with("-gnu-g++") => Tool::Other,
            _ => return None,
        })
    }
}

/// The name of a program's `file`, without what Windows or the HIP SDK adds to it.
fn without_extension(file: &str) -> &str {
    let endings = [".exe", ".EXE", ".bat", ".bin"].into_iter();
    endings.fold(file, |name, ending| {
        name.strip_suffix(ending).unwrap_or(name)
    })
}
