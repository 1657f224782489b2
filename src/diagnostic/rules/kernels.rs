//! What a compile, a built file or a comparison shows.

use std::path::Path;

use itertools::Itertools;
use strum::Display;

use super::terms::OVERRIDE;
use crate::catalog::{Gpu, TargetId, TargetSetting, Vendor};
use crate::diagnostic::Fault;
use crate::diagnostic::declare::{rules, say};
use crate::diagnostic::rule::Severity::{Note, Warning};
use crate::text::{alternatives, counted};

const NEW_BASELINE: &str = "if that is intended, save a new baseline with --json";

fn shown(path: impl AsRef<Path>) -> String {
    crate::text::one_line(&path.as_ref().to_string_lossy()).into_owned()
}

rules! {
    /// One of several files could not be read or compiled, so its kernels are not listed. A zip file
    /// inside another is not opened, which is a warning.
    #[rule("unread-file", Error)]
    #[example("kernels app cut.so", given = "a program `app`, and a library `cut.so` that is cut short")]
    enum UnreadFile<'a> {
        Unopened { file: &'a Path, reason: &'a str } => say!("cannot read {}: {reason}", shown(file)),
        Damaged { file: &'a Path, reason: &'a str } =>
            say!("cannot read {}, which may be cut short or damaged: {reason}", shown(file)),
        OtherKind { file: &'a Path, what: &'a Fault } => {
            let wording = say!("{} is no built binary or kernel source, but {}", shown(file), what.message);
            match &what.fix {
                Some(fix) => wording.fix(fix),
                None => wording,
            }
        },
        NotCompiled { file: &'a Path, reason: &'a str } => say!("cannot compile {}: {reason}", shown(file)),
        NoArchives { file: &'a Path, archives: &'a [String] } =>
            say!("{} keeps its GPU code in kpack archives, and they are missing: none at {} has it", shown(file), alternatives(archives.iter().map(shown)))
                .fix("install the package with the code for your GPU, or give that wheel too"),
        Nested { file: &'a Path } =>
            say!("{} is a zip file inside another, and was not opened", shown(file))
                .fix("unpack the outer one")
                .severity(Warning),
    }

    /// A built file has no machine code that the GPU of `--gpu` can load. If it has SPIR-V, which
    /// the driver compiles when the program runs, this is a note.
    #[rule("no-loadable-code", Error)]
    #[example("kernels app --gpu gfx1100", given = "a program `app` that was built only for gfx90a:xnack-")]
    enum NoLoadableCode<'a> {
        /// `gpus` are those of `device` that have no code.
        Absent { gpus: &'a str, device: &'a TargetId, built: &'a [TargetId] } => match built {
            [] => say!("there is no code that {gpus} can load"),
            _ => say!("there is no code that {gpus} can load, only for {}", built.iter().join(", ")),
        }
        .fix(format!("build it for {device}")),
        NoArchive { file: &'a Path, gpu: &'a str, archives: &'a [String], built: &'a [TargetId] } => say!(
            "there is no code that {gpu} can load from {}, because its kpack archive {} is missing or lacks it{}; at run time this shows as \"device kernel image is invalid\"",
            shown(file),
            alternatives(archives.iter().map(shown)),
            if built.is_empty() { String::new() } else { format!(" (it has archives for {})", built.iter().join(", ")) }
        )
        .fix(format!("install the package with the code for {gpu}")),
        BeforeLink { gpus: &'a str, file: &'a Path } =>
            say!("there is no machine code that {gpus} can load, but the bitcode in {} may become some", shown(file))
                .fix("the link makes the machine code, so give the linked file"),
        AmongRead { gpus: &'a str } =>
            say!("there is no code that {gpus} can load in the files that could be read; the others may have some"),
        OnlySpirV { gpus: &'a str } =>
            say!("there is no machine code for {gpus}, but there is SPIR-V, which the driver compiles when the program runs")
                .severity(Note),
        Rebuilt { gpus: &'a str, built: &'a [&'a TargetId] } =>
            say!("the machine code is for {}, but it keeps its SPIR-V, from which the driver rebuilds it for {gpus} when the program runs", built.iter().join(", "))
                .fix(format!("for figures, build it for {gpus}"))
                .severity(Note),
        Unknown { gpus: &'a str } =>
            say!("some of the code names no known GPU, so whether it runs on {gpus} is unknown").severity(Warning),
    }

    /// A built file has code for the GPU, but only for one of its modes or for some of the kernels or files.
    /// If `HSA_OVERRIDE_GFX_VERSION` makes it load another GPU's code, this is a note.
    #[rule("partial-code", Warning)]
    #[example("kernels app --gpu gfx90a", given = "a program `app` that was built only for gfx90a:xnack-")]
    enum PartialCode<'a> {
        NeedsSettings { device: &'a TargetId, settings: &'a [TargetSetting<'a>] } =>
            say!("it runs on {device} only with {}", settings.iter().join(" and "))
                .fix("`rocminfo` shows your GPU's target ID; give all of it to --gpu"),
        Overridden { version: &'a str, own: &'a Gpu, other: &'a Gpu } =>
            say!("{OVERRIDE}={version} makes {own} load the code for {other}")
                .fix("unset it to see the GPU's own")
                .severity(Note),
        LacksFiles { device: &'a TargetId, files: &'a [&'a Path] } => {
            const MOST_NAMED: usize = 5;
            let names = files.iter().take(MOST_NAMED).map(shown).join(", ");
            let more = if files.len() > MOST_NAMED { ", …" } else { "" };
            say!("there is no code that {device} can load in {}: {names}{more}", counted(files.len(), "file"))
        },
        LacksKernels { device: &'a TargetId, count: usize } =>
            say!("other GPUs have {} that {device} lacks", counted(count, "kernel")),
    }

    /// A kernel is worse than in the file of `--baseline`.
    #[rule("regression", Error)]
    #[example("kernels app --baseline before.json", given = "the `--json` of an earlier `app`, in which a kernel spilled less")]
    enum WorseKernels {
        Counted { count: usize } => say!("{} got worse", counted(count, "kernel")),
    }

    /// Something could not be compared with the file of `--baseline`. That is so if the two have no
    /// kernel in common, if a GPU has left the build, or if a figure has become unknown. A GPU that
    /// is new is only a warning.
    #[rule("not-compared", Error)]
    #[example("kernels app --baseline other.json", given = "the `--json` of an `app` that was built for another GPU")]
    enum NotCompared<'a> {
        EmptyBaseline =>
            say!("nothing was compared, because the baseline has no kernel, or none that --name picks")
                .fix(NEW_BASELINE),
        NothingInCommon =>
            say!("nothing was compared, because no kernel is in both builds for the same GPU").fix(NEW_BASELINE),
        GpusGone { gpus: &'a [String] } =>
            say!("there is now no kernel for {}, which the baseline has kernels for", alternatives(gpus))
                .fix("restore the target, give --gpu to compare only some GPUs, or save a new baseline"),
        GoneFromFile { file: &'a Path, gpus: &'a [String] } =>
            say!("{} now has no kernel for {}, as it had in the baseline", shown(file), alternatives(gpus))
                .fix(NEW_BASELINE),
        UnknownFigures { count: usize } =>
            say!("{} cannot be judged, because a figure is unknown or has become a lower bound", counted(count, "kernel")),
        NewTargets { targets: &'a [&'a TargetId] } =>
            say!("the baseline has no kernel for {}, so its kernels count as new", alternatives(targets)).severity(Warning),
        NotAsked { targets: &'a [&'a TargetId] } =>
            say!("--gpu leaves out the baseline's {}", targets.iter().join(", ")).severity(Note),
    }

    /// The compiler succeeded, but a kernel is missing from its output or cannot run as it is.
    #[rule("broken-kernel", Error)]
    #[example("try k.cl --gpu acm-g10 --compiler ocloc ForceOCLSIMDWidth=32", given = "an old ocloc, and a kernel that requires a sub-group size of 16")]
    enum BrokenKernel<'a> {
        Vanished { count: usize, first: &'a str } =>
            say!("{} vanished with no error from the compiler, such as {first}", counted(count, "kernel")),
        WrongWidth { kernel: &'a str, compiled: u64, declared: u64 } =>
            say!("{kernel} got code for {compiled} lanes, but its binary tells the runtime {declared}")
                .fix("do not force a SIMD width on a kernel that requires a sub-group size"),
    }

    /// The figures leave something out, so those of your own build may differ.
    #[rule("incomplete-figures", Warning)]
    #[example("try k.cl --gpu gfx90a --compiler clang", given = "clang, and a kernel that calls a function which nothing defines")]
    enum IncompleteFigures<'a> {
        UndefinedSymbols { names: &'a [&'a str] } =>
            say!("the kernel uses {}, which nothing defines, so the figures leave that code out and allow for an unknown call", names.join(", "))
                .fix("if it is no function of your own, install ROCm's device libraries, or use the __builtin_amdgcn functions"),
        UnreadableMetadata { error: &'a dyn std::error::Error } =>
            say!("spills are unknown, because the metadata is unreadable: {error}"),
        WithoutLink { reason: &'a str } =>
            say!("the figures are not those of the build's link, because {reason}"),
        OneOfSeveral { count: usize, object: &'a str } =>
            say!("the build compiles this file {count} times for this GPU, and the figures are those of {object}")
                .fix("`gpuflags kernels` lists them all; to work on another, give its command after --"),
        WithVariables { names: &'a [String] } =>
            say!("the compiler also gets options from {}, which may override your settings, and which a line that you copy will not have", names.join(", "))
                .severity(Note),
        LinesOfOtherCode { kernel: &'a str } =>
            say!("debug information changes the code of {kernel}, so its lines are those of other code than its figures"),
        VariablesOfOtherCode { kernel: &'a str } =>
            say!("its variables were named by a compile with -g, which gives {kernel} other code but as many bytes of arrays")
                .severity(Note),
        OtherVariables { kernel: &'a str } =>
            say!("-g changes the arrays that {kernel} has in scratch, so its variables are not those of its figures and lines"),
        SourceChanged { source: &'a Path } =>
            say!("{} has changed since it was compiled, so its lines may have moved", shown(source)),
        NoMachineCode { kind: Unread } => say!("the {kind} in it has no figures").severity(Note),
    }

    /// Triton compiled a variant of a kernel that needs more LDS than the GPU has, so it cannot be launched.
    #[rule("too-much-lds", Warning)]
    #[example("kernels cache", given = "a `cache` of Triton with a kernel whose tiles are too large")]
    enum TooMuchLds<'a> {
        ForTriton { file: &'a Path, bytes: u64, target: &'a TargetId, most: u64 } =>
            say!("{} cannot be launched, as it needs {bytes} bytes of LDS and {target} has {most}", shown(file))
                .fix("use smaller blocks, or a lower num_stages"),
    }

    /// The compiler printed a warning while the kernel was measured.
    #[rule("compiler-warning", Warning)]
    #[example("try k.cl --gpu gfx90a --compiler clang", given = "clang, and a kernel that it warns of")]
    enum CompilerWarning<'a> {
        Printed { place: &'a str, text: &'a str } => say!("the compiler says: {place}{text}"),
        More { count: usize } => say!("the compiler gave {count} more warnings").severity(Note),
    }
}

/// What a built file can hold that has no figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Unread {
    #[strum(to_string = "LLVM bitcode")]
    Bitcode,
    /// Which the vendor's driver compiles when the program runs.
    #[strum(to_string = "SPIR-V")]
    SpirV(Vendor),
    #[strum(to_string = "code for other devices")]
    Other,
}
