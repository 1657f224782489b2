//! The flags, variables and programs that say what their neighbours are.

use super::scope::{Language, Program, Role, Step, Via};

/// What a carrier's argument is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cargo {
    /// One LLVM option.
    LlvmOption,
    /// LLVM options separated by spaces.
    LlvmOptions,
    /// One word that is read as if it stood alone, but goes to a linker.
    LinkerWord(Via),
    /// One word that is read as if it stood alone.
    Word,
    /// `+xnack,-sramecc`
    Features,
    Targets(Role),
    /// The arguments that a SYCL compiler passes on when it links.
    SyclBackEnd,
    Api(Via),
    Internal(Via),
    Keys,
    Finalizer(Via),
    /// A device, then its API options.
    DeviceOptions,
    /// Something that is none of our business, whatever it looks like.
    Nothing,
}

pub fn of_flag(name: &str) -> Option<Cargo> {
    Some(match name {
        "-mllvm" | "--mllvm" => Cargo::LlvmOption,
        "-Cllvm-args" | "llvm-args" => Cargo::LlvmOptions,
        "-Xlinker" | "-plugin-opt" | "--plugin-opt" => Cargo::LinkerWord(Via::Linker),
        "--device-linker" => Cargo::LinkerWord(Via::OffloadLinker),
        _ if name.starts_with("-Xoffload-linker") => Cargo::LinkerWord(Via::OffloadLinker),
        "-Xclang" | "-Xopenmp-target" => Cargo::Word,
        "-mattr" | "--mattr" | "mattr" | "-target-feature" | "-Ctarget-feature"
        | "target-feature" => Cargo::Features,
        "--offload-arch" | "--amdgpu-target" | "--cuda-gpu-arch" => {
            Cargo::Targets(Role::OffloadArch)
        }
        "-mcpu" | "--mcpu" | "mcpu" | "-march" | "-target-cpu" | "-Ctarget-cpu" | "target-cpu" => {
            Cargo::Targets(Role::Cpu)
        }
        "-device" => Cargo::Targets(Role::Device),
        "-fsycl-targets" => Cargo::Targets(Role::Mentioned),
        "-Xs" | "-Xsycl-target-backend" | "-Xopenmp-target-backend" => Cargo::SyclBackEnd,
        "-options" => Cargo::Api(Via::Options),
        "-internal_options" => Cargo::Internal(Via::Options),
        "-device_options" => Cargo::DeviceOptions,
        "-igc_opts" => Cargo::Keys,
        "-Xfinalizer" | "-visaopts" => Cargo::Finalizer(Via::Xfinalizer),
        "-o" | "-output" | "-out_dir" | "-aux-target-cpu" | "--no-offload-arch" => Cargo::Nothing,
        _ => return None,
    })
}

/// Flags whose `=TRIPLE` only says which target the next word is for.
pub fn takes_triple(name: &str) -> bool {
    matches!(
        name,
        "-Xsycl-target-backend" | "-Xopenmp-target" | "-Xopenmp-target-backend"
    )
}

/// For a key, `name` is without `IGC_`, and `via` says how it was set.
pub fn of_key(name: &str, via: Via) -> Option<Cargo> {
    Some(match name {
        "VISAOptions" => Cargo::Finalizer(via),
        "ExtraOCLOptions" => Cargo::Api(Via::Environment),
        "ExtraOCLInternalOptions" => Cargo::Internal(Via::Environment),
        _ => return None,
    })
}

pub fn of_variable(name: &str) -> Option<Cargo> {
    const TARGET_LISTS: [&str; 5] = [
        "GPU_TARGETS",
        "ROCM_ARCH",
        "HIP_ARCHITECTURES",
        "GPU_ARCHS",
        "AMDGPU_TARGET",
    ];
    match name {
        _ if name.starts_with("HSA_OVERRIDE_GFX_VERSION") => Some(Cargo::Targets(Role::Override)),
        _ if name.starts_with("SYCL_PROGRAM_") && name.ends_with("_OPTIONS") => {
            Some(Cargo::Api(Via::Environment))
        }
        _ if TARGET_LISTS.iter().any(|list| name.ends_with(list)) => {
            Some(Cargo::Targets(Role::Listed))
        }
        _ => of_key(name.strip_prefix("IGC_")?, Via::Environment),
    }
}

/// Whether a project's own variable or flag of this name probably lists GPUs.
pub fn suggests_targets(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["ARCH", "TARGET", "GFX", "GPU", "DEVICE", "AOT"]
        .iter()
        .any(|hint| name.contains(hint))
}

/// The build step that a variable or CMake command of this name feeds.
pub fn step_of(name: &str) -> Step {
    match name {
        "HIPCC_COMPILE_FLAGS_APPEND" | "target_compile_options" | "add_compile_options" => {
            Step::Compile
        }
        "target_link_options" | "add_link_options" | "target_link_libraries" => Step::Link,
        _ if name.contains("LINK") || name.contains("LDFLAGS") => Step::Link,
        _ => Step::Unknown,
    }
}

/// CMake drops a repeated item of these commands, and keeps a quoted one as a single argument.
pub fn deduplicates(command: &str) -> bool {
    command.ends_with("_compile_options") || command.ends_with("_link_options")
}

pub fn program(word: &str) -> Option<Program> {
    let file = word.rsplit(['/', '\\']).next()?;
    let file = [".exe", ".bat", ".bin"]
        .iter()
        .find_map(|suffix| file.strip_suffix(suffix))
        .unwrap_or(file);
    Some(
        match file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-') {
            "hipcc" | "clang" | "clang++" | "amdclang" | "amdclang++" | "clang-cl" => {
                Program::Driver
            }
            "llc" | "opt" | "rustc" => Program::BackEnd,
            "ocloc" | "ocloc-current" => Program::Ocloc,
            "icpx" | "icx" | "icx-cl" | "dpcpp" => Program::Sycl,
            "gcc" | "g++" | "nvcc" | "cl" | "gfortran" => Program::Other,
            _ => return None,
        },
    )
}

pub fn language(word: &str) -> Option<Language> {
    match word {
        "-spirv_input" | "-llvm_input" | "-fsycl" => Some(Language::SpirV),
        "hip" | "-xhip" | "--hip-link" => Some(Language::Hip),
        _ if word.starts_with("-fopenmp") => Some(Language::Openmp),
        _ if word.ends_with("hipcc") || word.ends_with(".hip") => Some(Language::Hip),
        _ if word.ends_with(".spv") => Some(Language::SpirV),
        _ => word.ends_with(".cl").then_some(Language::OpenclC),
    }
}
