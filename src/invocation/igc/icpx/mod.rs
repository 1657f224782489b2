//! What icpx builds for each target, and what it tells ocloc on its own. Seen in icpx 2025.3.

pub(in crate::invocation) mod parse;
pub(in crate::invocation) mod syntax;

use super::Route;
use crate::catalog::{BackEnd, Behaviour, Compiler, DriverFlag, Gpu, IcpxTarget};
use crate::catalog::{CodeGeneration, Meaning, Opt, OptionId, Set, catalog};
use crate::invocation::{Carrier, Flag, Invocation, Payload, spelling};
use crate::selection::Finding;

/// The target that ocloc compiles, for whatever `-device` says.
pub const AHEAD_OF_TIME: &str = "spir64_gen";
/// The target that stays SPIR-V until the runtime compiles it.
pub const JUST_IN_TIME: &str = "spir64";
/// What the name of a target for one GPU starts with.
pub const GPU_PREFIX: &str = "intel_gpu_";

/// An item of `-fsycl-targets` or `-fopenmp-targets`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Triple<'a> {
    JustInTime,
    AheadOfTime,
    /// It gets an ocloc run of its own, whose `-device` icpx writes.
    Named(&'a str),
    /// A CPU, or another vendor's GPU.
    Foreign(&'a str),
}

impl<'a> Triple<'a> {
    pub fn of(text: &'a str) -> Self {
        match text.split('-').next().unwrap_or(text) {
            JUST_IN_TIME | "spir" | "spirv64" => Triple::JustInTime,
            AHEAD_OF_TIME => Triple::AheadOfTime,
            _ if text.starts_with(GPU_PREFIX) => {
                let target = catalog().icpx_gpu(text).and_then(|gpu| gpu.icpx.as_ref());
                Triple::Named(target.map_or(text, |target| &target.name))
            }
            _ => Triple::Foreign(text),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Triple::JustInTime => JUST_IN_TIME,
            Triple::AheadOfTime => AHEAD_OF_TIME,
            Triple::Named(name) | Triple::Foreign(name) => name,
        }
    }

    pub fn runs_ocloc(self) -> bool {
        matches!(self, Triple::AheadOfTime | Triple::Named(_))
    }
}

/// Whether it is `-Xs` or one of its kind.
pub fn is_back_end(carrier: &Carrier) -> bool {
    matches!(
        carrier.payload,
        Payload::OclocArguments | Payload::JitOptions | Payload::ForeignArguments
    )
}

/// The target of `-Xsycl-target-backend=TARGET`. Without one, the string is for every target.
fn triple_of(carrier: &Carrier) -> Option<Triple<'_>> {
    Some(Triple::of(carrier.name.split_once('=')?.1))
}

/// icpx's own target for `gpu`, if it has one and ocloc knows the device that icpx then asks for.
pub fn named_target(gpu: &'static Gpu, compiler: &Compiler) -> Option<&'static IcpxTarget> {
    let target = gpu.icpx.as_ref()?;
    let device = target.ocloc_device.replace('_', "-");
    compiler.release.processor(&device).map(|_| target)
}

/// A warning if the ocloc of `compiler` predates what icpx hands to it.
pub fn outdated_ocloc(compiler: &Compiler) -> Option<Finding> {
    if compiler.release.has(Behaviour::DeviceOptions) {
        return None;
    }
    let version = compiler.release.driver.as_ref()?;
    let message = format!(
        "ocloc {version} is too old for icpx 2025: it lacks -device_options, which icpx passes for pvc, and can abort on SYCL kernels"
    );
    Some(Finding::warning(message).fix("put a newer ocloc first on PATH"))
}

/// Why a SYCL build must not be given the API option `name`, if it must not.
pub fn loses_kernels(name: &str, compiler: &Compiler) -> Option<String> {
    let back_end = Route::selected_by([name].into_iter(), compiler).back_end;
    (back_end != BackEnd::Scalar).then(|| {
        format!(
            "with -{name}, a SYCL build silently loses its ordinary kernels, and ESIMD kernels do not need it"
        )
    })
}

/// A value of `-ftarget-register-alloc-mode`, such as `pvc:large`.
#[derive(Clone, Copy)]
pub struct RegisterMode {
    pub option: &'static Opt,
    pub value: &'static str,
}

impl RegisterMode {
    /// The mode for which icpx gives IGC the option `word`.
    pub fn passing(word: &str) -> Option<Self> {
        let option = catalog().option(&OptionId::new(Set::Icpx, "ftarget-register-alloc-mode"))?;
        let mut modes = option.rules().driver.as_deref()?.igc.iter();
        let (value, _) = modes.find(|(_, passed)| *passed == word)?;
        Some(Self { option, value })
    }

    pub fn acts_on(self, gpu: &Gpu) -> bool {
        gpu.name == self.device()
    }

    /// Whether icpx calls IGC's option deprecated anywhere in an ocloc run for `gpu`, which fails a
    /// build with `-Werror`. It does so for `pvc-vg` too, on which the mode does not act.
    pub fn is_demanded_for(self, gpu: &Gpu) -> bool {
        gpu.name.starts_with(self.device())
    }

    fn device(self) -> &'static str {
        self.value.split(':').next().unwrap_or_default()
    }
}

/// Whether the flag has icpx put a list of keys before the user's, where IGC reads only the first.
pub fn hides_keys(flag: &DriverFlag, compiler: &Compiler) -> bool {
    flag.igc.values().any(|passed| passed.contains("-igc_opts"))
        && !compiler.release.has(Behaviour::ChecksIgcOpts)
}

/// Whether it is the compile that runs ocloc, as under `-fno-sycl-rdc`. Otherwise the link does.
pub fn generates_code_in_compile(invocation: &Invocation) -> bool {
    let turns_off = |flag: Flag| {
        let found = spelling::find(flag.text(), Set::Icpx).filter(|_| flag.set == Set::Icpx)?;
        let place = found.option.rules().driver.as_deref()?.code_generation;
        (place == Some(CodeGeneration::Link)).then(|| found.spelling.meaning == Meaning::Inverted)
    };
    invocation.flags().rev().find_map(turns_off) == Some(true)
}
