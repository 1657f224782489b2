//! A carrier is a flag or variable that hands its payload on: `-mllvm`, `-options`, `IGC_VISAOptions`.

use super::{TargetRole, igc, llvm};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Carrier {
    /// As it is written, such as `-Xarch_gfx90a`.
    pub name: String,
    pub payload: Payload,
    pub join: Join,
    /// The target that it is restricted to.
    pub only_for: Option<String>,
    /// Tells apart the lists of one command: the second `-options` has 1.
    pub index: usize,
}

/// What a carrier holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Payload {
    /// One more word for the compiler, as after `-Xarch_device` or `-Xclang`.
    DriverWord,
    LinkerWord,
    /// One word for the linker of device code.
    OffloadLinkerWord,
    LlvmOption,
    /// LLVM options with spaces between them.
    LlvmOptions,
    /// `+xnack,-sramecc`
    Features,
    Targets(TargetRole),
    /// What a SYCL compiler gives to ocloc, when it compiles ahead of time.
    OclocArguments,
    /// What a SYCL compiler keeps for the runtime, which compiles just in time.
    JitOptions,
    /// What a SYCL compiler gives to the back end of a CPU, or of another vendor's GPU.
    ForeignArguments,
    ApiOptions,
    /// A device, and then API options for it.
    DeviceOptions,
    InternalOptions,
    /// The `KEY=VALUE` pairs of `-igc_opts`.
    Keys,
    /// Finalizer options in the key `VISAOptions`.
    FinalizerKey,
    /// Finalizer options in `-Xfinalizer` or `-visaopts`.
    FinalizerFlag,
    /// One word for the finalizer, in an `-Xfinalizer` of its own.
    FinalizerWord,
    /// Environment variables, as `NAME=VALUE`.
    Variables,
    Input,
    Output,
    /// A value that we have no need to understand, whatever it looks like.
    Opaque,
}

/// What stands between a carrier and its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Join {
    /// They are separate words.
    Space,
    Equals,
    Comma,
    /// The carrier is not written at all, as with the string of `clBuildProgram`.
    Implicit,
}

impl Carrier {
    pub fn new(name: impl Into<String>, payload: Payload, join: Join) -> Self {
        Self {
            name: name.into(),
            payload,
            join,
            only_for: None,
            index: 0,
        }
    }

    pub fn environment() -> Self {
        Self::new("", Payload::Variables, Join::Implicit)
    }

    /// The carrier that `word` starts with, and its payload if that is in the same word.
    pub fn split(word: &str) -> Option<(Self, Option<&str>)> {
        // Without a dash, a carrier is a linker's or rustc's `NAME=VALUE`.
        if !word.starts_with('-') && !word.contains('=') {
            return None;
        }
        if let Some(found) = llvm::carriers::with_suffix(word).or(igc::carriers::with_triple(word))
        {
            return Some(found);
        }
        let (name, joined) = word.split_once('=').unzip();
        let name = name.unwrap_or(word);
        let payload = llvm::carriers::payload_of(name)
            .or_else(|| igc::carriers::payload_of(name))
            .or_else(|| file_payload_of(name))?;
        let join = if joined.is_some() {
            Join::Equals
        } else {
            Join::Space
        };
        Some((Self::new(name, payload, join), joined))
    }

    /// How many words after `word` are its payload, and so no arguments of their own.
    pub fn words_after(word: &str) -> usize {
        match Self::split(word) {
            Some((carrier, None)) if carrier.payload == Payload::DeviceOptions => 2,
            Some((carrier, None)) if !carrier.payload.is_argument() => 1,
            _ => 0,
        }
    }

    /// The environment or CMake variable of this name, if it holds targets or options.
    pub fn variable(name: &str) -> Option<Self> {
        let payload = llvm::carriers::payload_of_variable(name)
            .or_else(|| igc::carriers::payload_of_variable(name))?;
        Some(Self::new(name, payload, Join::Equals))
    }
}

impl Payload {
    /// Whether it is one word that is read like any other argument, and so may be a carrier itself.
    pub fn is_argument(self) -> bool {
        matches!(
            self,
            Payload::DriverWord | Payload::LinkerWord | Payload::OffloadLinkerWord
        )
    }

    /// What stands between its items. `None` if it is a single word.
    pub(super) fn separator(self) -> Option<&'static str> {
        match self {
            Payload::Features | Payload::Targets(_) | Payload::Keys => Some(","),
            Payload::LlvmOptions
            | Payload::OclocArguments
            | Payload::JitOptions
            | Payload::ForeignArguments
            | Payload::ApiOptions
            | Payload::DeviceOptions
            | Payload::InternalOptions
            | Payload::FinalizerKey
            | Payload::FinalizerFlag => Some(" "),
            Payload::DriverWord
            | Payload::LinkerWord
            | Payload::OffloadLinkerWord
            | Payload::LlvmOption
            | Payload::FinalizerWord
            | Payload::Variables
            | Payload::Input
            | Payload::Output
            | Payload::Opaque => None,
        }
    }
}

/// The flags that are followed by a file or another value, which must not pass for an input.
fn file_payload_of(name: &str) -> Option<Payload> {
    Some(match name {
        "-file" => Payload::Input,
        "-o"
        | "-output"
        | "-out_dir"
        | "-MF"
        | "-MT"
        | "-MQ"
        | "-MJ"
        | "--serialize-diagnostics" => Payload::Output,
        "-aux-target-cpu" | "--no-offload-arch" | "-include" | "-imacros" | "-include-pch"
        | "-isystem" | "-iquote" | "-idirafter" | "-isysroot" => Payload::Opaque,
        _ => return None,
    })
}
