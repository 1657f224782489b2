//! Judges the GPU names of a line.

use itertools::Itertools;

use super::gpu_names::{bare_gpu_name, resembles_gpu, unmistakable_gpu};
use super::reading::Suggestions;
use super::scope::{Language, Program, Role, Scope, TargetName};
use crate::catalog::{Compiler, Family, Gpu, Vendor, catalog};
use crate::fault::Fault;
use crate::selection::{Finding, Selection, Severity, Target, parse_target};
use crate::text::alternatives;

impl TargetName {
    pub fn vendor(&self) -> Vendor {
        match (self.role, unmistakable_gpu(&self.argument.text)) {
            (_, Some(gpu)) => gpu.vendor(),
            (Role::Device | Role::Suspected, None) => Vendor::Intel,
            _ if self.argument.text.starts_with("intel_gpu_") => Vendor::Intel,
            _ => Vendor::Amd,
        }
    }
}

/// The target that a name is or was meant to be, and what is wrong with how it is written.
type Read = (Option<Target>, Option<Finding>);

pub fn read(
    name: &TargetName,
    scope: &Scope,
    compiler: &'static Compiler,
    suggestions: &Suggestions,
) -> Read {
    let text = bare_gpu_name(&name.argument.text);
    let read = match name.vendor() {
        Vendor::Intel => read_intel(text, name.role, scope, compiler),
        Vendor::Amd => read_amd(text, name.role, scope, compiler),
    };
    read.unwrap_or_else(|| {
        let processor = text.split(':').next().unwrap_or(text);
        let fix = suggestions
            .allow_one()
            .then(|| meant(processor, name.vendor(), compiler))
            .flatten();
        let is_target = name.role != Role::Suspected || fix.is_some();
        let fault = Fault::new(format!("{compiler} has no target named `{processor}`"));
        let fix = fix.unwrap_or("`gpuflags gpus` lists them all".into());
        (None, is_target.then(|| fault.fix(fix).into()))
    })
}

/// `None` if no GPU has this name.
fn read_intel(text: &str, role: Role, scope: &Scope, compiler: &Compiler) -> Option<Read> {
    let Some(gpu) = intel_device(text) else {
        let is_range_or_number =
            text.contains([':', '.']) || text.starts_with("0x") || text.parse::<u32>().is_ok();
        return is_range_or_number.then_some((None, None));
    };
    // Build files write the CPUs of the same code names in capitals: BDW, SKL.
    let is_cpu =
        role == Role::Mentioned && text == text.to_uppercase() && compiler.processor(gpu).is_none();
    Some(match role {
        _ if is_cpu => (None, None),
        Role::OffloadArch | Role::Cpu if scope.language == Some(Language::Hip) => {
            let message = format!("{} is an Intel GPU, and HIP compiles for AMD's", gpu.name);
            (
                None,
                Some(Finding::error(message).fix("name an AMD GPU, such as gfx942")),
            )
        }
        _ => (
            Some(Target {
                gpu,
                selection: Selection::new(),
            }),
            None,
        ),
    })
}

/// `None` if no GPU has this name.
fn read_amd(text: &str, role: Role, scope: &Scope, compiler: &'static Compiler) -> Option<Read> {
    if role == Role::Device {
        let finding = Finding::error(format!(
            "{text} is an AMD GPU, and ocloc compiles for Intel's"
        ));
        return Some((None, Some(finding.fix("name an Intel GPU, such as pvc"))));
    }
    let processor = text.split(':').next().unwrap_or(text);
    let is_exact =
        catalog().gpu(processor).is_some() || compiler.release.processor(processor).is_some();
    // Build files list families such as `gfx94X-dcgpu`, which mean something to them alone.
    if role == Role::Listed && text.starts_with("gfx") && !is_exact && !resembles_gpu(text) {
        return Some((None, None));
    }
    let is_mention = matches!(role, Role::Mentioned | Role::Suspected);
    if !is_exact && !is_mention && !text.contains("xnack") {
        return None;
    }
    match parse_target(text, &[compiler]) {
        Err(fault) => Some((None, Some(fault.into()))),
        Ok(target) if is_mention => Some((Some(target), None)),
        Ok(target) => is_exact.then(|| {
            let finding = miswritten(text, &target, scope);
            (Some(target), finding)
        }),
    }
}

fn miswritten(text: &str, target: &Target, scope: &Scope) -> Option<Finding> {
    if text != text.to_lowercase() {
        let finding = Finding::error(format!("`{text}` is no target ID: letter case matters"));
        return Some(finding.fix(format!("write {}", target.id())));
    }
    (scope.program == Some(Program::BackEnd) && text.contains(':')).then(|| {
        let name = &target.gpu.name;
        Finding::warning(format!(
            "llc and rustc take no target ID, and ignore `{text}` altogether"
        ))
        .fix(format!(
            "write {name}, and give the settings as features, such as -mattr=+xnack"
        ))
    })
}

/// ocloc takes an acronym in any case, an IP version or a PCI id.
fn intel_device(text: &str) -> Option<&'static Gpu> {
    let pci_id = text
        .strip_prefix("0x")
        .and_then(|hex| u16::from_str_radix(hex, 16).ok());
    let version = text.replace('_', ".");
    let is_it = |gpu: &&Gpu| {
        gpu.version.as_ref() == Some(&version) || pci_id.is_some_and(|id| gpu.pci_ids.contains(&id))
    };
    let by_number = || {
        catalog()
            .gpus
            .iter()
            .filter(|gpu| gpu.family == Family::Intel)
            .find(is_it)
    };
    unmistakable_gpu(text)
        .filter(|_| !text.contains(':'))
        .or_else(by_number)
}

/// A fix for a name that is no target, if it is a product's name or close to a target's.
fn meant(text: &str, vendor: Vendor, compiler: &'static Compiler) -> Option<String> {
    let of_vendor = |gpu: &&Gpu| gpu.vendor() == vendor;
    let without_prefix = catalog().gpu(&format!("gfx{text}")).filter(of_vendor);
    match without_prefix.map_or_else(|| catalog().find_gpu(text, &[compiler]), Ok) {
        Ok(gpu) => of_vendor(&gpu).then(|| format!("write {}", gpu.name)),
        // A word such as `gpu` or `max` is part of many products' names.
        Err(unknown) => unknown.fix.filter(|fix| {
            fix.starts_with("did you mean")
                || (fix.starts_with("choose") && text.contains(char::is_numeric))
        }),
    }
}

/// `HSA_OVERRIDE_GFX_VERSION` makes the runtime load the code of another target, which must be built.
pub fn check_override(text: &str, built: &[&'static Gpu]) -> Option<Finding> {
    let amd = || {
        catalog()
            .gpus
            .iter()
            .filter(|gpu| gpu.family == Family::Amdgcn && !gpu.is_generic())
    };
    let Some(gpu) = amd().find(|gpu| gpu.version.as_deref() == Some(text)) else {
        let meant = amd().find(|gpu| {
            let is_cut_short = gpu
                .version
                .as_ref()
                .is_some_and(|version| *version == format!("{text}.0"));
            is_cut_short
                || gpu.name.trim_start_matches("gfx")
                    == text.trim_start_matches("gfx").replace('.', "")
        });
        let fix =
            meant.and_then(|gpu| Some(format!("write {} for {}", gpu.version.as_ref()?, gpu.name)));
        let fault = Fault::new(format!(
            "`{text}` is not the ISA version of any GPU, such as 10.3.0 for gfx1030"
        ));
        return Some(Finding::new(Severity::Error, fault.maybe_fix(fix)));
    };
    let built = built
        .iter()
        .filter(|built| built.family == Family::Amdgcn)
        .collect_vec();
    let is_built = built
        .iter()
        .any(|built| **built == gpu || built.covers.contains(&gpu.name));
    let names = alternatives(built.iter().map(|gpu| &gpu.name));
    (!built.is_empty() && !is_built).then(|| {
        Finding::warning(format!(
            "the override makes the runtime look for {} code, but only {names} is built",
            gpu.name
        ))
        .fix(format!("build for {}, or remove the override", gpu.name))
    })
}
