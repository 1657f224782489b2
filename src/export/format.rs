//! The names of `--format`. Each stands for a toolchain and a syntax.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, EnumString, VariantArray};

use super::syntax::Syntax;
use super::tool::Toolchain;
use crate::catalog::{Compiler, DriverMode, Family, Gpu, Tool, Vendor, catalog};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::WrongFormat;
use crate::selection::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, EnumMessage, VariantArray, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// hipcc, or clang on HIP source
    Hip,
    /// clang with an AMDGPU target, as for OpenCL C
    Clang,
    /// llc on LLVM IR
    Llc,
    /// OpenMP offloading, with clang or flang for AMD and icpx for Intel
    Openmp,
    /// rustc with its AMDGPU target
    Rustc,
    /// Keyword arguments for the launch of a Triton kernel
    Triton,
    /// The options of hipRTC, which compiles at run time
    Hiprtc,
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
    /// A format that has one toolchain gives it for either vendor; `serves` says whether it fits.
    fn usual_meaning(self, vendor: Vendor) -> (Toolchain, Syntax) {
        use Vendor::{Amd, Intel};
        match (self, vendor) {
            (Format::Hip, _) => (Toolchain::Hip, Syntax::Sh),
            (Format::Clang, _) => (Toolchain::Clang, Syntax::Sh),
            (Format::Llc, _) => (Toolchain::Llc, Syntax::Sh),
            (Format::Openmp, Amd) => (Toolchain::ClangOpenmp, Syntax::Sh),
            (Format::Openmp, Intel) => (Toolchain::IcpxOpenmp, Syntax::Sh),
            (Format::Rustc, _) => (Toolchain::Rustc, Syntax::Sh),
            (Format::Triton, _) => (Toolchain::Triton, Syntax::Keywords),
            (Format::Hiprtc, _) => (Toolchain::Hiprtc, Syntax::C),
            (Format::Ocloc, _) => (Toolchain::Ocloc, Syntax::Sh),
            (Format::Opencl, _) => (Toolchain::Opencl, Syntax::Plain),
            (Format::Sycl, _) => (Toolchain::Sycl, Syntax::Sh),
            (Format::SyclJit, _) => (Toolchain::SyclJit, Syntax::Sh),
            (Format::SyclFallback, _) => (Toolchain::SyclFallback, Syntax::Sh),
            (Format::Cmake, Amd) => (Toolchain::Hip, Syntax::Cmake),
            (Format::Cmake, Intel) => (Toolchain::Sycl, Syntax::Cmake),
            (Format::Env, Amd) => (Toolchain::HipccVariables, Syntax::Sh),
            (Format::Env, Intel) => (Toolchain::IgcVariables, Syntax::Sh),
        }
    }

    /// With no `syntax`, or one that it lacks, a format is in its usual one.
    pub(super) fn meaning(
        self,
        syntax: Option<Syntax>,
        compiler: &Compiler,
    ) -> (Toolchain, Syntax) {
        let (toolchain, usual) = self.usual_meaning(compiler.vendor());
        let syntax = syntax.filter(|&syntax| self.has(syntax)).unwrap_or(usual);
        let tool = compiler.program().map(|program| program.tool);
        match (toolchain, syntax) {
            (Toolchain::Hiprtc, _) if syntax.is_shell() => (Toolchain::HiprtcVariable, syntax),
            (Toolchain::Triton, _) if syntax.is_shell() => (Toolchain::TritonVariables, syntax),
            (Toolchain::Triton, _) => (toolchain, Syntax::Keywords),
            (Toolchain::ClangOpenmp, _) if tool == Some(Tool::Flang) => {
                (Toolchain::FlangOpenmp, syntax)
            }
            _ => (toolchain, syntax),
        }
    }

    /// Those that `--syntax` takes with this format.
    pub fn syntaxes(self) -> impl Iterator<Item = Syntax> {
        let all = Syntax::value_variants().iter().copied();
        all.filter(move |&syntax| self.has(syntax))
    }

    /// Those of them that give another text than no `--syntax` does, for a user of `shell`.
    pub fn other_syntaxes(
        self,
        compiler: &Compiler,
        shell: Syntax,
    ) -> impl Iterator<Item = Syntax> {
        let (toolchain, usual) = self.meaning(None, compiler);
        let usual = (toolchain, if usual.is_shell() { shell } else { usual });
        self.syntaxes()
            .filter(move |&syntax| self.meaning(Some(syntax), compiler) != usual)
    }

    fn has(self, syntax: Syntax) -> bool {
        match self {
            Format::Cmake => false,
            Format::Env => syntax.is_shell(),
            Format::Opencl => !syntax.is_shell(),
            Format::Triton => syntax != Syntax::C,
            _ => true,
        }
    }

    /// The compiler that judges the values. Triton brings its own, whatever else is installed.
    pub fn compiler(self, given: &'static Compiler) -> &'static Compiler {
        if self == Format::Triton && given.vendor() == Vendor::Amd && !given.is_triton() {
            return catalog().newest_triton();
        }
        given
    }

    /// The format that stands for `toolchain` in its usual syntax.
    pub fn of(toolchain: Toolchain) -> Option<Self> {
        toolchain.definition().format.parse().ok()
    }

    pub fn serves(self, family: Family) -> bool {
        let (toolchain, _) = self.usual_meaning(family.vendor());
        toolchain.serves(family)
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
            _ if compiler.is_triton() => Format::Triton,
            (Family::Amdgcn, Some(Tool::Flang)) => Format::Openmp,
            (_, Some(Tool::Llc)) => Format::Llc,
            (Family::R600, _) => Format::Clang,
            (Family::Amdgcn, _) => Format::Hip,
        }
    }

    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// What it prints in `syntax`.
    pub fn summary_in(self, syntax: Syntax) -> &'static str {
        match (self, syntax) {
            (Format::Hiprtc, _) if syntax.is_shell() => "The variable that hipRTC reads",
            (Format::Triton, _) if syntax.is_shell() => "Triton's variables alone",
            _ => syntax.get_documentation().unwrap_or_default(),
        }
    }

    pub(super) fn obstacle(
        self,
        syntax: Option<Syntax>,
        targets: &[Target],
        compiler: &Compiler,
    ) -> Option<Finding> {
        let format = &self.to_string();
        if let Some(syntax) = syntax.filter(|&syntax| !self.has(syntax)) {
            let syntax = &syntax.to_string();
            let others = &Vec::from_iter(self.syntaxes().map(|other| other.to_string()));
            return Some(
                WrongFormat::ForSyntax {
                    format,
                    syntax,
                    others,
                }
                .into(),
            );
        }
        if compiler.is_triton() && self != Format::Triton {
            return Some(WrongFormat::ForTriton { format, compiler }.into());
        }
        let is_clang_cl = compiler
            .program()
            .is_some_and(|own| (own.tool, own.mode) == (Tool::Clang, DriverMode::Cl));
        if is_clang_cl && matches!(self, Format::Clang | Format::Openmp) {
            let what = &format!("the {format} format");
            return Some(WrongFormat::ForClangCl { what }.into());
        }
        let mut gpus = targets.iter().map(|target| target.gpu);
        let gpu = gpus.find(|gpu| !self.serves(gpu.family))?;
        let others = Self::serving(gpu.family).map(|other| other.to_string());
        let others = &others.collect::<Vec<_>>();
        Some(
            WrongFormat::ForGpu {
                format,
                gpu,
                others,
            }
            .into(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolchain_names_a_format_that_stands_for_it() {
        for &toolchain in Toolchain::VARIANTS {
            let vendor = toolchain.definition().families[0].vendor();
            let format = Format::of(toolchain).unwrap();
            let syntaxes = format.syntaxes().map(Some).chain([None]);
            let mut meant =
                syntaxes.map(|syntax| format.meaning(syntax, catalog().newest(vendor)).0);
            // No shipped release is a flang.
            assert!(toolchain == Toolchain::FlangOpenmp || meant.any(|one| one == toolchain));
        }
    }

    #[test]
    fn each_front_end_names_a_format_and_a_syntax_that_it_has() {
        for front_end in &catalog().front_ends {
            let format: Format = front_end.format.parse().unwrap();
            let syntax = front_end.syntax.as_ref().map(|name| name.parse().unwrap());
            assert!(syntax.is_none_or(|syntax| format.has(syntax)));
        }
    }
}
