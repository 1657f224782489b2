//! What `export` cannot write in a format, or writes otherwise than it was asked.

use strum::Display;

use super::terms::needs_code_object;
use crate::catalog::{BackEnd, Compiler, Gpu, Opt, Tool};
use crate::diagnostic::declare::{rules, say};
use crate::diagnostic::rule::Severity::{Note, Warning};
use crate::text::alternatives;

rules! {
    /// The format cannot build these GPUs with this compiler, or its tool has no such flag.
    #[rule("wrong-format", Error)]
    #[example("export --compiler llvm-22 --gpu gfx90a,gfx942 --format llc")]
    enum WrongFormat<'a> {
        ForGpu { format: &'a str, gpu: &'a Gpu, others: &'a [String] } =>
            say!("the {format} format cannot target {gpu}").fix(format!("use {}", alternatives(others))),
        ForSeveralGpus { format: &'a str } =>
            say!("{format} compiles for one GPU at a time").fix("export each GPU, or use hip"),
        ForSyntax { format: &'a str, syntax: &'a str, others: &'a [String] } => {
            let wording = say!("the {format} format has no {syntax} syntax");
            match others {
                [] => wording.fix("leave out --syntax"),
                _ => wording.fix(format!("use {}", alternatives(others))),
            }
        },
        ForTriton { format: &'a str, compiler: &'a Compiler } =>
            say!("{compiler} does not take the {format} format").fix("use the triton format, or another compiler"),
        ForBuildFlag { words: &'a [String] } =>
            say!("{} is about linking or bundling, which hipRTC does in its own way", words.join(" "))
                .fix("use the hip format, or unset it"),
        TargetInVariable { option: &'a Opt } =>
            say!("{option} is part of the target, which the program gives to hipRTC itself")
                .fix("use the c or python syntax, or unset it"),
        ForClangCl { what: &'a str } =>
            say!("clang-cl cannot be used for {what}").fix("choose the clang++ beside it as the compiler"),
        OpenmpTooOld { compiler: &'a Compiler } =>
            say!("{compiler} does not take --offload-arch for OpenMP").fix("use a later release"),
        ForClangFlag { words: &'a [String], tool: Tool } =>
            say!("{} is a clang driver flag, and {tool} has no equivalent", words.join(" "))
                .fix("use the clang or hip format, or unset it"),
        ForIcpxFlag { words: &'a [String], format: &'a str } =>
            say!("{} is a flag of icpx, which the {format} format does not run", words.join(" "))
                .fix("use the sycl format, or unset it"),
    }

    /// hipRTC runs LLVM inside your program, and an option that this LLVM lacks ends the process.
    /// Unless the compiler is a ROCm or a hipcc, only what every ROCm for the GPU takes is exported.
    #[rule("unknown-to-hiprtc", Error)]
    #[example("export --compiler llvm-22 --gpu gfx942 --format hiprtc amdgpu-sched-strategy=max-ilp")]
    enum UnknownToHiprtc<'a> {
        InSomeRocm { option: &'a Opt, rocm: &'a Compiler } =>
            say!("{rocm} does not take {option} in this form, and what hipRTC's LLVM refuses can end your process")
                .fix("choose the ROCm release or the hipcc that your hipRTC came with as the compiler"),
        OfOtherRelease { compiler: &'a Compiler } =>
            say!("this is for the hipRTC of {compiler}; another one ends the process if it lacks an -mllvm option")
                .severity(Note),
    }

    /// The value has a character that cannot be quoted on its way to the compiler. IGC's strings
    /// have no escapes, rustc splits at spaces, and CMake and the shells of Windows act on some
    /// characters however they are quoted.
    #[rule("unquotable-value", Error)]
    #[example("export --compiler igc-2.40 --gpu pvc --format ocloc DumpToCustomDir=a,b")]
    enum UnquotableValue<'a> {
        Cmake { option: &'a Opt, character: char } =>
            say!("CMake would interpret the `{character}` in the value of {option}"),
        Cmd { text: &'a str } =>
            say!("cmd cannot pass on `{text}` as it is").fix("change that value, or use another syntax"),
        CmdLength { most: usize } =>
            say!("the line is longer than the {most} characters that cmd takes").fix("use the powershell syntax"),
        Powershell { text: &'a str } =>
            say!("not every PowerShell can pass on `{text}` as it is").fix("change that value, or use another syntax"),
        Rustc { option: &'a Opt } => say!("rustc splits -Cllvm-args at spaces, and {option} holds one"),
        Hiprtc { option: &'a Opt } =>
            say!("hipRTC splits its variable at spaces, and {option} holds one").fix("use the c or python syntax"),
        Triton { option: &'a Opt } => say!("Triton splits llvm_fn_attrs at commas, and {option} holds one"),
        Igc { option: &'a Opt, character: char, string: IgcString } => {
            let wording = say!("{string} cannot carry the `{character}` in {option}");
            if string == IgcString::Keys { wording.fix("use the env format") } else { wording }
        },
    }

    /// The value cannot be for one source file alone. It is part of the target, or it acts in a
    /// step that all files share.
    #[rule("not-per-file", Error)]
    #[example("export --compiler llvm-22 --gpu gfx90a --format cmake --file /dev/null xnack")]
    enum NotPerFile<'a> {
        WholeBuild { option: &'a Opt } =>
            say!("{option} must be the same for every file of a build").fix("set it for the whole build"),
        /// `values` names an option or a file.
        SharedStep { values: &'a str } =>
            say!("the values of {values} act where the code is generated, and this build does that with one set of options")
                .fix("set them for the whole build, or unset fgpu-rdc or fsycl-rdc"),
        Name { path: &'a str, character: char } =>
            say!("CMake would interpret the {character:?} in {path}").fix("rename it"),
    }

    /// The command has something that you did not set, because the rest would not work without it.
    #[rule("added-flag", Note)]
    #[example("export --compiler llvm-19 --gpu gfx11-generic")]
    enum AddedFlag<'a> {
        CodeObject { option: &'a Opt, gpu: &'a Gpu, version: &'a str } =>
            say!("{option} was added: {}", needs_code_object(gpu, version)),
        NoOffloadLto { flag: &'a str, compiler: &'a Compiler } =>
            say!("{flag} was added: without it {compiler} loses per-GPU options"),
        NoSyclRdc { file: &'a str } =>
            say!("-fno-sycl-rdc was added for {file}, so that its own compile runs IGC; its kernels cannot call another file's functions"),
        BackEnd { name: &'a str, back_end: BackEnd, needed_by: &'a str } =>
            say!("-{name} was added: only the {back_end} back end, which takes no OpenCL C, reads {needed_by}"),
        NoCache { variable: &'a str } =>
            say!("{variable} was added: an older runtime would load programs that it cached under other IGC_ variables"),
        AlwaysCompile { variable: &'a str, option: &'a Opt } =>
            say!("{variable} was added: Triton would use a kernel that it cached without {option}")
                .fix("give these runs their own TRITON_CACHE_DIR, so that others do not get their kernels"),
        InternalKey { key: &'a str } =>
            say!("a runtime takes no internal options, so they are passed in a registry key; IGC_{key} works too"),
    }

    /// What the format prints reaches more, or less, than you may expect.
    #[rule("format-reach", Note)]
    #[example("export --compiler llvm-22 --gpu gfx942 --format env")]
    enum FormatReach<'a> {
        OneFile { file: &'a str } => say!("this is for {file} alone, with its own values"),
        WithoutFiles { files: &'a [&'a str] } =>
            say!("this leaves out the values that are saved for {}", files.join(", "))
                .fix("export each with --file, or use the cmake format"),
        OnlyHipcc =>
            say!("only hipcc reads these variables: CMake's HIP language runs clang itself, and ignores them")
                .fix("use the cmake format there"),
        EveryHiprtcCompile =>
            say!("this reaches every hipRTC compile of the process, for any GPU, and the program's own options win"),
        OwnCompiler { given: &'a Compiler, compiler: &'a Compiler } =>
            say!("Triton brings its own LLVM, so this is for {compiler} and not {given}")
                .fix("choose your release of Triton as the compiler"),
        TritonVariables =>
            say!("a launch cannot carry the variables in the comment")
                .fix("set them before Python starts; the sh syntax prints them alone")
                .severity(Warning),
        TritonKeywords { keywords: &'a str } =>
            say!("variables cannot carry keyword arguments").fix(format!("add {keywords} to the launch")).severity(Warning),
        Fallback => say!("the values that all these GPUs share also go to the fallback, and so to any other GPU"),
    }

    /// The option reaches only some kinds of SYCL kernel. IGC compiles ESIMD kernels and ordinary
    /// ones with different back ends, which read different options.
    #[rule("missed-kernels", Note)]
    #[example("export --compiler igc-2.40 --gpu pvc --format sycl ForceOCLSIMDWidth=16")]
    enum MissedKernels<'a> {
        Esimd { option: &'a Opt } => say!("{option} misses ESIMD kernels"),
        Ordinary { option: &'a Opt } => say!("{option} reaches only ESIMD kernels"),
        All { option: &'a Opt } =>
            say!("{option} is for ESIMD kernels, which it cannot reach just in time")
                .fix("build ahead of time, with the sycl format")
                .severity(Warning),
    }

    /// Keys in a runtime's option string hold for the whole process. IGC reads `-igc_opts` once,
    /// so they are lost unless this is the first program, and otherwise stay for all later ones.
    #[rule("keys-at-run-time", Warning)]
    #[example("export --compiler igc-2.40 --gpu pvc --format opencl ForceOCLSIMDWidth=16")]
    enum KeysAtRunTime {
        InOptionString =>
            say!("-igc_opts acts only on the first program that a process builds, and then stays for all later ones")
                .fix("give keys, finalizer options and internal options with the env format"),
    }
}

/// A string that takes values to IGC.
#[derive(Clone, Copy, PartialEq, Display)]
pub enum IgcString {
    #[strum(to_string = "IGC's option string")]
    Options,
    #[strum(to_string = "-igc_opts")]
    Keys,
    #[strum(to_string = "VISAOptions")]
    VisaOptions,
    #[strum(to_string = "the finalizer's option string")]
    Finalizer,
    #[strum(to_string = "the scalar back end's -Xfinalizer")]
    ScalarXfinalizer,
}
