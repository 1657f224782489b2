//! How GPUs are named, and whether a compiler knows them.

use itertools::{Itertools, chain};

use super::releases::lacking_gpu;
use super::terms::{Advised, KEEP_ONE, did_you_mean};
use crate::catalog::{Compiler, Gpu, GpuMismatch, NVIDIA_NOT_COVERED, Opt, catalog};
use crate::catalog::{TargetId, TargetSetting};
use crate::diagnostic::declare::{rules, say};
use crate::diagnostic::rule::Severity::Warning;
use crate::text::{alternatives, nearest};

const LIST_THEM: &str = "`gpuflags gpus` lists them all";

rules! {
    /// No GPU has this name. A compiler takes only its own names for targets, and not a product or
    /// a family such as `gfx110X`. The fix gives the targets that were probably meant.
    #[rule("unknown-gpu", Error)]
    #[example("check --compiler llvm-22 -- hipcc --offload-arch=mi300x")]
    enum UnknownGpu<'a> {
        /// Where any name for a GPU would do.
        Name { typed: &'a str, mismatch: &'a GpuMismatch } => match mismatch {
            GpuMismatch::Unknown => say!("no GPU is named `{typed}`").fix(LIST_THEM),
            GpuMismatch::Near(gpu) => say!("no GPU is named `{typed}`").fix(did_you_mean(with_nickname(gpu))),
            GpuMismatch::Several(gpus) => say!("`{typed}` names several GPUs").fix(choose(gpus)),
            GpuMismatch::Nvidia => say!("{NVIDIA_NOT_COVERED}"),
        },
        Target { text: &'a str, meant: Option<MeantTarget<'a>>, compiler: &'a Compiler } =>
            say!("{compiler} has no target named `{text}`")
                .fix(meant.map_or(LIST_THEM.into(), MeantTarget::fix)),
    }

    /// The GPU exists, but this compiler is too old or too new to know it. In a project's own list
    /// of GPUs, or in a branch, this is a warning.
    #[rule("unavailable-gpu", Error)]
    #[example("check --compiler llvm-17 -- hipcc --offload-arch=gfx950")]
    enum UnavailableGpu<'a> {
        InRelease { gpu: &'a Gpu, compiler: &'a Compiler } => lacking_gpu(gpu, compiler),
    }

    /// The GPU is one vendor's, and the compiler or option is the other's.
    #[rule("wrong-vendor", Error)]
    #[example("check --compiler igc-2.40 -- ocloc compile -device gfx942")]
    enum WrongVendor<'a> {
        OfCompiler { gpu: &'a Gpu, compiler: &'a Compiler } =>
            say!("{compiler} compiles for {} GPUs, and {gpu} is {}'s", compiler.vendor(), gpu.vendor())
                .fix(format!("use a compiler such as {}", catalog().newest(gpu.vendor()))),
        OfOption { gpu: &'a Gpu, option: &'a Opt } =>
            say!("{option} is an {} option, and {gpu} is an {} GPU", option.vendor(), gpu.vendor()),
        ForHip { gpu: &'a Gpu } =>
            say!("{gpu} is an Intel GPU, and HIP compiles for AMD's").fix("name an AMD GPU, such as gfx942"),
        ForOcloc { text: &'a str } =>
            say!("{text} is an AMD GPU, and ocloc compiles for Intel's").fix("name an Intel GPU, such as pvc"),
    }

    /// An AMD target ID is miswritten. It is a processor in small letters, and then each setting
    /// once, with a colon before it and + or - after it: `gfx90a:sramecc+:xnack-`. llc and rustc take
    /// only the processor.
    #[rule("bad-target-id", Error)]
    #[example("check --compiler llvm-22 -- hipcc --offload-arch=gfx90a:xnack")]
    enum BadTargetId<'a> {
        TakesNoSettings { gpu: &'a Gpu } =>
            say!("{gpu} takes no settings after `:`").fix(format!("write {gpu}")),
        UnknownSetting { text: &'a str, part: TargetSetting<'a>, gpu: &'a Gpu, settings: &'a [&'a Opt] } => {
            let sign = if part.to_string().ends_with('-') { '-' } else { '+' };
            let near = nearest(part.name(), settings.iter().map(|one| one.name()));
            say!("`{part}` in `{text}` is no target setting").fix(match near {
                Some(near) => format!("write {gpu}:{near}{sign}"),
                None => format!("a target ID takes only {}, each with + or -", alternatives(settings)),
            })
        },
        NoSign { text: &'a str, gpu: &'a Gpu, setting: &'a Opt } =>
            say!("{setting} in `{text}` needs one + or - after it")
                .fix(format!("write {gpu}:{setting}+ or {gpu}:{setting}-")),
        SettingTwice { text: &'a str, setting: &'a Opt } =>
            say!("`{text}` gives {setting} twice").fix(KEEP_ONE),
        OldSyntax { text: &'a str, right: TargetId } =>
            say!("`{text}` is no target ID").fix(format!("write {right}")),
        Capitals { text: &'a str, right: TargetId } =>
            say!("`{text}` is no target ID: letter case matters").fix(format!("write {right}")),
        WithoutDriver { text: &'a str, gpu: &'a Gpu } =>
            say!("llc and rustc take no target ID, and ignore `{text}` altogether")
                .fix(format!("write {gpu}, and give the settings as features, such as -mattr=+xnack"))
                .severity(Warning),
    }

    /// One command names a processor twice, and only one of the two IDs has some setting. clang
    /// refuses that, since both would match the same device.
    #[rule("target-clash", Error)]
    #[example("check --compiler llvm-22 -- hipcc --offload-arch=gfx90a --offload-arch=gfx90a:xnack+")]
    enum TargetClash<'a> {
        Between { one: TargetId, other: TargetId, gpu: &'a Gpu } =>
            say!("{one} and {other} cannot be in one command")
                .fix(format!("give every {gpu} the same settings, each with + or -, or keep one")),
    }

    /// A list of targets is not written as one list with commas. The compiler then reads it as a
    /// single name, or keeps only its last part. An empty list counts too, and so does hipcc's old
    /// flag for one on a clang line.
    #[rule("bad-target-list", Error)]
    #[example("check --compiler llvm-22 -- hipcc '--offload-arch=gfx90a;gfx942'")]
    enum BadTargetList<'a> {
        Separator { text: &'a str, items: &'a [&'a str] } =>
            say!("the compiler reads `{text}` as one target").fix(format!("write {}", items.join(","))),
        SpaceInCmake { items: &'a [&'a str] } =>
            say!("CMake's lists have no spaces, so the compiler takes the second GPU for a file").fix(format!("write \"{}\"", items.join(";"))),
        Empty { flag: &'a str } =>
            say!("a name in {flag} is empty, so the compiler refuses it or builds for its default GPU")
                .fix("name a GPU; a script that detects one may have found none"),
        OfHipcc =>
            say!("--amdgpu-target is an old flag of hipcc, which clang never had").fix("write --offload-arch"),
        Replaced { flag: &'a str, target: &'a str } =>
            say!("only the last {flag} counts, so {target} is not built")
                .fix("write one list, with commas")
                .severity(Warning),
    }

    /// An Intel target has a name that is wrong for its place. ocloc's `-device` takes `pvc`, SYCL
    /// takes `intel_gpu_pvc` or `spir64_gen`, and OpenMP only the latter. icpx does not have a name
    /// for every GPU.
    #[rule("bad-intel-target", Error)]
    #[example("check --compiler igc-2.40 -- ocloc compile -device intel_gpu_pvc")]
    enum BadIntelTarget<'a> {
        ForOcloc { text: &'a str, gpu: &'a Gpu } =>
            say!("{text} is icpx's name, and ocloc rejects it").fix(format!("write {gpu}")),
        ForOpenmp { text: &'a str } =>
            say!("{text} is a target for SYCL, and not for OpenMP")
                .fix("write -fopenmp-targets=spir64_gen -Xopenmp-target-backend \"-device NAME\""),
        /// `names` are icpx's own for `gpu`.
        ForSycl { text: &'a str, gpu: &'a Gpu, names: &'a [&'a String] } =>
            say!("icpx 2025.3 has no SYCL target {text}").fix(match names {
                [] => by_device(gpu),
                _ => format!("write {}", alternatives(names)),
            }),
        UnlistedDevice { text: &'a str, gpu: &'a Gpu, device: &'a str, compiler: &'a Compiler } =>
            say!("for {text}, icpx 2025.3 asks for the device {device}, which the ocloc of {compiler} does not list")
                .fix(by_device(gpu))
                .severity(Warning),
        Triple { name: &'a str } =>
            say!("icpx has no target {name}")
                .fix("write spir64_gen for ahead of time, or spir64 for just in time"),
    }
}

/// What a name that is no target was probably meant to be.
pub enum MeantTarget<'a> {
    /// These targets with `separator` between them, or else one of `generics`.
    Several {
        names: Vec<TargetId>,
        separator: &'a str,
        generics: Vec<Advised<'a>>,
    },
    Exactly(Advised<'a>),
    Near(Advised<'a>),
    OneOf(Vec<&'a Gpu>),
}

impl MeantTarget<'_> {
    fn fix(self) -> String {
        match self {
            MeantTarget::Several {
                names,
                separator,
                generics,
            } => {
                let generics = generics.iter().map(Advised::to_string);
                let choices = chain([names.iter().join(separator)], generics).join(", or ");
                format!("write {choices}")
            }
            MeantTarget::Exactly(gpu) => format!("write {gpu}"),
            MeantTarget::Near(gpu) => did_you_mean(gpu),
            MeantTarget::OneOf(gpus) => choose(&gpus),
        }
    }
}

fn choose(gpus: &[&Gpu]) -> String {
    let candidates = alternatives(gpus.iter().map(|gpu| with_nickname(gpu)));
    format!("choose {candidates}")
}

fn by_device(gpu: &Gpu) -> String {
    format!("write -fsycl-targets=spir64_gen -Xsycl-target-backend=spir64_gen \"-device {gpu}\"")
}

fn with_nickname(gpu: &Gpu) -> String {
    gpu.nickname().map_or(gpu.name.clone(), |nickname| {
        format!("{} ({nickname})", gpu.name)
    })
}
