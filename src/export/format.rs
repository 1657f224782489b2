//! The tools and build systems that a command can be written for.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::catalog::{Compiler, Family, Gpu, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, EnumMessage, VariantArray, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// hipcc, or clang on HIP source
    Hip,
    /// clang with an AMDGPU target, as for OpenCL C
    Clang,
    /// llc on LLVM IR
    Llc,
    /// OpenMP offloading, with clang for AMD and icpx for Intel
    Openmp,
    /// rustc with its AMDGPU target
    Rustc,
    /// Intel's offline compiler
    Ocloc,
    /// The string for clBuildProgram and Level Zero
    Opencl,
    /// icpx, compiling ahead of time
    Sycl,
    /// icpx, leaving the compile to the runtime
    SyclJit,
    /// icpx, ahead of time for these GPUs and just in time for others
    SyclFallback,
    /// CMake, for HIP or SYCL
    Cmake,
    /// Environment variables, for a build that you cannot edit
    Env,
}

impl Format {
    pub fn serves(self, family: Family) -> bool {
        match self {
            Format::Llc | Format::Clang => family != Family::Intel,
            Format::Hip | Format::Rustc => family == Family::Amdgcn,
            Format::Ocloc
            | Format::Opencl
            | Format::Sycl
            | Format::SyclJit
            | Format::SyclFallback => family == Family::Intel,
            Format::Openmp | Format::Cmake | Format::Env => family != Family::R600,
        }
    }

    pub fn serving(family: Family) -> impl Iterator<Item = Format> {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(move |format| format.serves(family))
    }

    /// The format to use when the user names none.
    pub fn usual(gpu: &Gpu, compiler: &Compiler) -> Self {
        match (gpu.family, compiler.program().map(|program| program.tool)) {
            (Family::Intel, Some(Tool::Icpx)) => Format::Sycl,
            (Family::Intel, _) => Format::Ocloc,
            (_, Some(Tool::Llc)) => Format::Llc,
            (Family::R600, _) => Format::Clang,
            (Family::Amdgcn, _) => Format::Hip,
        }
    }

    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    pub(super) fn takes_one_gpu(self) -> bool {
        matches!(self, Format::Llc | Format::Clang | Format::Rustc)
    }
}
