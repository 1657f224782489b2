//! What we say about an option, as opposed to what a compiler says. These are the keys of `data/options`.

use std::collections::BTreeMap;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::{BackEnd, Deferred, Meaning, OptionId, ReleaseId};

/// What a list or a search needs.
#[derive(Debug, Deserialize, Encode, Decode)]
pub struct Doc {
    /// At most 60 characters, for a row of a list.
    pub summary: Deferred<String>,
    pub topic: Topic,
    pub risk: Risk,
    #[serde(default)]
    /// Real projects tune it, so it ranks higher.
    pub common: bool,
    #[serde(skip)]
    pub advice: Advice,
    /// Its place among the details of all options.
    #[serde(skip)]
    pub details: usize,
}

#[derive(Debug, Deserialize, Encode, Decode)]
pub struct Details {
    pub description: String,
    /// When a kernel engineer should try it.
    pub when: Option<String>,
    /// The upstream file that backs the description.
    pub source: String,
    #[serde(default)]
    pub keywords: Vec<String>,
    /// Boxed because most options have none.
    #[serde(skip)]
    pub rules: Option<Box<Rules>>,
}

/// What we tell a kernel engineer about using an option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub enum Advice {
    #[default]
    None,
    /// Its details say when to use it.
    When,
    /// Its rules name another option to prefer.
    Prefer,
    /// It is a tuning option, and we know of no reason to try it on a kernel.
    ForDevelopers,
}

/// What the judge knows about an option beyond its type.
#[derive(Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The only values that make sense, where the compiler takes any.
    pub values: Vec<String>,
    /// For a value that came later than the option: the first release of each series that acts on it.
    pub since: BTreeMap<String, Vec<ReleaseId>>,
    /// The value that does not have the option's risk, where that is not simply the default.
    pub safe: Option<String>,
    pub range: Option<(i64, i64)>,
    /// What a sweep tries: a few numbers, or the part of an enum that is worth it.
    pub sweep: Vec<String>,
    /// Its value is the most threads that a block may have, which is safe if no launch has more.
    pub limits_block: bool,
    /// Its value names a kernel, which gets the large register file.
    pub enlarges_kernel: bool,
    /// tune may choose it unasked: it can save scratch or registers, and is fit for a release build.
    pub recommendable: bool,
    /// A value that compiles.
    pub example: Option<String>,
    /// The options that it depends on, and those that it yields to.
    pub needs: Vec<OptionId>,
    pub overridden_by: Vec<OptionId>,
    /// `SET/NAME[=VALUE]` of a different option that took over.
    pub replaced_by: Option<String>,
    /// Of several options that do one job, the one to use.
    pub prefer: Option<OptionId>,
    /// Earlier names that upstream records nowhere.
    pub formerly: BTreeMap<String, Meaning>,
    /// The GPUs on which it does anything, from source or a diff of the assembly.
    pub applies: Option<Applies>,
    pub grfs: Option<Grfs>,
    pub driver: Option<Box<DriverFlag>>,
    pub fails: Vec<KnownFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Encode, Decode)]
#[derive(Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Topic {
    Registers,
    Scheduling,
    Memory,
    Inlining,
    Math,
    Matrix,
    ControlFlow,
    Instructions,
    Hazards,
    Linking,
    Language,
    Pipeline,
    Target,
    Debugging,
    Dumps,
    Workarounds,
    Graphics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Encode, Decode, Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    #[strum(to_string = "tuning")]
    Tuning,
    #[strum(to_string = "diagnostic")]
    Diagnostic,
    #[strum(to_string = "changes numerical results")]
    Numerics,
    #[strum(to_string = "may produce wrong code")]
    WrongCode,
    #[strum(to_string = "no effect")]
    NoEffect,
}

/// The GPUs on which an option does anything.
#[derive(Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Applies {
    /// Globs over AMD names and Intel IP versions; `r600` stands for that whole family.
    #[serde(default)]
    pub gpus: Vec<String>,
    pub feature: Option<String>,
    pub reason: String,
}

impl Applies {
    /// Whether it rules out only the R600 family, which few people compile for.
    pub fn is_every_amdgcn_gpu(&self) -> bool {
        self.gpus == ["gfx*"]
    }
}

/// How an option asks for a number of Intel registers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum Grfs {
    Value,
    Fixed(u32),
}

/// A flag of clang's or icpx's driver: what to probe for, and what stands for it in other tools.
#[derive(Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(default, deny_unknown_fields)]
pub struct DriverFlag {
    /// The flag, or the start of one that takes a value. Target features have none.
    pub flag: Option<String>,
    pub negation: Option<String>,
    pub choices: Vec<String>,
    /// Flags that people expect to exist, each with the one that does.
    pub mistaken: BTreeMap<String, String>,
    pub default: Option<String>,
    pub scope: FlagScope,
    pub host: HostCode,
    /// The values that are meant for the host too, where it is spared the others.
    pub included_values: Vec<String>,
    pub long_form: Option<LongForm>,
    /// The kinds of compile that it acts in, where that is not all of them.
    pub only: Vec<CompileKind>,
    /// The subtarget feature that it switches.
    pub feature: Option<String>,
    /// The driver has no flag for that feature, so it goes through `-Xclang -target-feature`.
    pub bare_feature: bool,
    /// The capability that a value needs.
    pub capabilities: BTreeMap<String, String>,
    /// For a value that the driver refuses alone: `NAME=VALUE` settings, one of which it needs.
    pub requires: BTreeMap<String, Vec<String>>,
    /// The setting of the target ID without which a value does not reach device code.
    pub needs_in_target: BTreeMap<String, String>,
    /// By value, the narrower flags that it undoes if it comes after them.
    pub overrides: BTreeMap<String, Vec<String>>,
    /// Equivalent arguments by value, where `*` is any value and `{}` stands for it.
    pub llc: BTreeMap<String, String>,
    pub rustc: BTreeMap<String, String>,
    /// Where device code is generated once it is turned on.
    pub code_generation: Option<CodeGeneration>,
    /// The steps that need it, in a build whose link generates the code.
    pub steps: Steps,
    /// What icpx gives to IGC for it, by value.
    pub igc: BTreeMap<String, String>,
    /// A driver that knows it may still call it unused in a plain HIP compile.
    pub may_go_unused: bool,
    /// It is about linking or bundling, which hipRTC does in its own way.
    pub misses_hiprtc: bool,
    /// For a flag of clang's.
    pub cl: InClangCl,
}

/// What clang-cl does with a flag that has no `/clang:` before it.
#[derive(Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum InClangCl {
    #[default]
    Ignored,
    Taken,
    /// Only by these releases of LLVM, and by those that are based on them.
    TakenBy(Vec<ReleaseId>),
}

impl InClangCl {
    pub fn is_taken_by(&self, upstream: &ReleaseId) -> bool {
        match self {
            InClangCl::Ignored => false,
            InClangCl::Taken => true,
            InClangCl::TakenBy(releases) => releases.contains(upstream),
        }
    }
}

impl DriverFlag {
    pub fn acts_in(&self, kind: CompileKind) -> bool {
        self.only.is_empty() || self.only.contains(&kind)
    }
}

/// What becomes of the host's code under a driver flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum HostCode {
    /// The driver gives the flag to the device's jobs alone.
    #[default]
    Untouched,
    /// The driver would give it to the host too, so it goes behind `-Xarch_device`.
    Spared,
    /// It is meant for both sides, or they must agree on it.
    Included,
}

/// `--optimize=1` for `-O1`. Every clang takes it behind `-Xarch_`, and hipcc does not take it for
/// the level of the whole command.
#[derive(Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct LongForm {
    pub flag: String,
    /// Those with which it means the same.
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum CodeGeneration {
    /// In the link step.
    Link,
    /// In a device link that the compile runs itself.
    OwnLink,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum Steps {
    #[default]
    Compile,
    Link,
    Both,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum FlagScope {
    /// One GPU of a command can have it alone, through `-Xarch_` or because its value names the GPU.
    #[default]
    Gpu,
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Encode, Decode, Display)]
#[serde(rename_all = "kebab-case")]
pub enum CompileKind {
    /// clang with an AMDGPU `--target`, as for OpenCL C.
    #[strum(to_string = "direct (--target=amdgcn)")]
    Direct,
    #[strum(to_string = "HIP")]
    Hip,
    #[strum(to_string = "OpenMP")]
    Openmp,
    #[strum(to_string = "SYCL ahead-of-time")]
    Sycl,
    #[strum(to_string = "SYCL just-in-time")]
    SyclJit,
}

/// A failure that was seen although the compiler knows the option.
#[derive(Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    pub releases: Vec<ReleaseId>,
    /// The values that fail, where others do not.
    #[serde(default)]
    pub values: Vec<String>,
    /// Globs as in `Applies`, where other GPUs do not fail.
    #[serde(default)]
    pub gpus: Vec<String>,
    /// The one IGC back end that fails.
    pub back_end: Option<BackEnd>,
    pub reason: String,
    #[serde(default)]
    pub when: When,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "lowercase")]
pub enum When {
    /// With some kernels, GPUs or inputs, so the judge warns.
    #[default]
    Sometimes,
    /// So the judge refuses it.
    Always,
}
