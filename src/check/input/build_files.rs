//! Which files are likely to hold a build's flags.

use std::path::Path;

use super::database;

/// How likely a file of this name is to hold a build's flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    BuildFile,
    /// A script or configuration.
    Script,
    /// A program's source, or a test, which gives wrong flags and GPUs on purpose.
    Code,
    Prose,
    Log,
    Other,
}

pub fn file_kind(name: &str) -> FileKind {
    const STEMS: [&str; 8] = [
        "Makefile",
        "makefile",
        "GNUmakefile",
        "Dockerfile",
        "Containerfile",
        "BUILD",
        "meson",
        "configure",
    ];
    const BUILD_EXTENSIONS: [&str; 5] = ["cmake", "mk", "bzl", "bazel", "dockerfile"];
    const SCRIPT_EXTENSIONS: [&str; 19] = [
        "sh", "bash", "bat", "cmd", "ps1", "psm1", "py", "nix", "toml", "yml", "yaml", "json",
        "inc", "env", "cfg", "bazelrc", "spec", "ebuild", "sbatch",
    ];
    const CODE_EXTENSIONS: &[&str] = &[
        "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "inl", "cu", "cuh", "hip", "cl", "ll", "mlir",
        "td", "s", "rs", "go", "js", "ts", "jl", "f90", "m", "mm", "metal", "comp", "glsl", "wgsl",
        "java", "swift", "patch", "diff",
    ];
    const PROSE_EXTENSIONS: [&str; 8] = ["md", "mdx", "rst", "adoc", "html", "tex", "ipynb", "svg"];
    let stem = name.split('.').next().unwrap_or(name);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(
        name,
        "CMakeLists.txt" | "CMakePresets.json" | database::FILE_NAME
    ) || BUILD_EXTENSIONS.contains(&extension)
        || (STEMS.contains(&stem) && extension != "md")
    {
        return FileKind::BuildFile;
    }
    let is_test = extension == "py" && (stem.starts_with("test_") || stem.ends_with("_test"));
    let is_among = |extensions: &[&str]| extensions.contains(&&*extension.to_ascii_lowercase());
    if name == "build.rs" || (is_among(&SCRIPT_EXTENSIONS) && !is_test) {
        FileKind::Script
    } else if is_test || is_among(CODE_EXTENSIONS) {
        FileKind::Code
    } else if is_among(&PROSE_EXTENSIONS) {
        FileKind::Prose
    } else if is_among(&["log", "out", "err"]) {
        FileKind::Log
    } else {
        FileKind::Other
    }
}

impl FileKind {
    /// For a file that was only found in a folder. Reading the words of all source and data would be
    /// slow, and would take some of them for GPUs.
    pub fn is_worth_reading(self, path: &Path, text: &str) -> bool {
        const NAMES: [&str; 8] = [
            "gfx9",
            "gfx1",
            "gfx8",
            "amdgpu",
            "intel_gpu_",
            "-ze-",
            "hipcc",
            "ocloc",
        ];
        let may_be_log = path.extension().is_none_or(|own| own == "txt");
        match self {
            Self::BuildFile | Self::Script | Self::Log => true,
            Self::Code | Self::Prose => mentions_flags(text),
            Self::Other => {
                may_be_log || mentions_flags(text) || NAMES.iter().any(|name| text.contains(name))
            }
        }
    }
}

/// Whether `text` has a flag or variable that only a GPU build would have.
pub fn mentions_flags(text: &str) -> bool {
    const SIGNS: [&str; 14] = [
        "amdgpu-target",
        "HSA_OVERRIDE",
        "-mllvm",
        "offload-arch",
        "-mcpu=gfx",
        "llvm-args",
        "-fsycl",
        "-device ",
        "-igc_opts",
        "IGC_",
        "GPU_TARGETS",
        "GPU_ARCHS",
        "ROCM_ARCH",
        "HIP_ARCHITECTURES",
    ];
    SIGNS.iter().any(|sign| text.contains(sign))
}
