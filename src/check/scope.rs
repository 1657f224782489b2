//! What was found in one command, list or variable, before any compiler judges it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::catalog::{Set, Vendor};
use crate::selection::Finding;

/// Of a variable or target, in bytes. Names are copied to their neighbours, so they must be short.
pub const LONGEST_NAME: usize = 200;

/// Scopes that say the same are equal wherever they stand, so a compilation database is judged
/// once for each distinct command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub program: Option<Program>,
    pub step: Step,
    pub language: Option<Language>,
    pub flags: Vec<Flag>,
    pub targets: Vec<TargetName>,
    /// Mistakes of form, which no compiler would forgive.
    pub slips: Vec<(Argument, Finding)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// hipcc or clang.
    Driver,
    /// llc, opt or rustc, which take no target ID.
    BackEnd,
    Ocloc,
    Sycl,
    /// A compiler for the host, or for another vendor.
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Step {
    #[default]
    Unknown,
    Compile,
    Link,
}

/// Later ones are better evidence: hipcc with `-fopenmp` still compiles HIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Openmp,
    OpenclC,
    Hip,
    SpirV,
}

/// Some text and the top-level word of the input that holds it, which equality ignores.
#[derive(Clone, Debug, Eq)]
pub struct Argument {
    pub text: String,
    pub span: Range<usize>,
}

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Hash for Argument {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flag {
    /// The word as it was written, which may hold a value.
    pub argument: Argument,
    /// The words after it that belong to it.
    pub values: Vec<String>,
    /// The channel that it is in. `Amdgpu` stands for all of LLVM's back end.
    pub channel: Set,
    pub via: Via,
    /// From `-Xarch_` or `-device_options`.
    pub only_for: Option<String>,
    /// Which of several `-options`, `-igc_opts` or `-Xfinalizer` it came in.
    pub carriage: Carriage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Carriage {
    pub options: u32,
    pub igc_opts: u32,
    pub xfinalizer: u32,
}

/// What carried a flag to its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// Nothing did, but the name is unmistakable.
    Nothing,
    /// Nothing did, and the name could be another tool's.
    Guess,
    Mllvm,
    JoinedMllvm,
    OffloadLinker,
    Linker,
    /// `-mattr` and its like.
    Features,
    /// It stands among the arguments that a SYCL compiler gives ocloc, outside `-options`.
    OclocArgument,
    /// ocloc's `-options` or `-internal_options`.
    Options,
    IgcOpts,
    Environment,
    Xfinalizer,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetName {
    pub argument: Argument,
    pub role: Role,
}

/// What the place where a GPU's name stands demands of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    OffloadArch,
    Cpu,
    /// ocloc's `-device`.
    Device,
    /// An item of a variable that lists targets.
    Listed,
    /// A word where an Intel GPU may stand, which counts if it is or nearly is one.
    Suspected,
    /// A known name that stands anywhere else.
    Mentioned,
    /// `HSA_OVERRIDE_GFX_VERSION`.
    Override,
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.targets.is_empty() && self.slips.is_empty()
    }

    pub fn speaks(&mut self, language: Language) {
        self.language = self.language.max(Some(language));
    }

    /// The vendors of its targets, of its language, and of those flags that `count`.
    pub fn vendors(&self, count: impl Fn(&Flag) -> bool) -> impl Iterator<Item = Vendor> {
        let of_flags = self
            .flags
            .iter()
            .filter(move |flag| count(flag))
            .map(Flag::vendor);
        let built = self
            .targets
            .iter()
            .filter(|name| name.role != Role::Override);
        let of_language = (self.language == Some(Language::Hip)).then_some(Vendor::Amd);
        of_flags
            .chain(built.map(TargetName::vendor))
            .chain(of_language)
    }

    /// A whole command links unless it says otherwise.
    pub fn links(&self) -> bool {
        self.step == Step::Link || (self.step == Step::Unknown && self.program.is_some())
    }

    pub fn offloads(&self) -> bool {
        self.language == Some(Language::Hip)
            || self.targets.iter().any(|t| t.role == Role::OffloadArch)
    }
}

impl Flag {
    pub fn vendor(&self) -> Vendor {
        self.channel.vendor()
    }

    pub fn is_uncarried(&self) -> bool {
        matches!(self.via, Via::Nothing | Via::Guess)
    }

    /// `-DX=Y` and `-D X=Y` are IGC's and CMake's alike, so they are read both ways.
    pub fn may_be_cmakes(&self) -> bool {
        (self.via, self.channel) == (Via::Guess, Set::IgcApi)
    }

    pub fn is_for_linker(&self) -> bool {
        matches!(self.via, Via::Linker | Via::OffloadLinker)
    }

    /// The name without dashes, and what follows `=`.
    pub fn split(&self) -> (&str, Option<&str>) {
        let bare = self.argument.text.trim_start_matches('-');
        let bare = if self.channel == Set::IgcKeys {
            bare.trim_start_matches("IGC_")
        } else {
            bare
        };
        bare.split_once('=')
            .map_or((bare, None), |(name, value)| (name, Some(value)))
    }
}

/// Whether a shell, Make, CMake or Python would put something else in its place.
pub fn is_computed(text: &str) -> bool {
    text.contains(['$', '%', '{', '@', '`', '<', '*'])
}

pub fn clipped(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}
