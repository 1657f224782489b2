//! Judges the GPU names of a line.

use itertools::Itertools;

use super::recognise::{bare_gpu_name, resembles_gpu, unmistakable_gpu};
use super::scope::{Program, Role, Scope, TargetName};
use crate::catalog::{Compiler, Family, Gpu, Vendor, catalog};
use crate::fault::Fault;
use crate::selection::{Finding, Severity, Target, parse_target};
use crate::text::alternatives;

impl TargetName {
    pub fn vendor(&self) -> Vendor {
        match (self.role, unmistakable_gpu(&self.argument.text)) {
            (_, Some(gpu)) => gpu.vendor(),
            (Role::Device, None) => Vendor::Intel,
            _ if self.argument.text.starts_with("intel_gpu_") => Vendor::Intel,
            _ => Vendor::Amd,
        }
    }
}

/// The target that `name` is or was meant to be, and what is wrong with how it is written.
pub fn read(
    name: &TargetName,
    scope: &Scope,
    compiler: &'static Compiler,
) -> (Option<Target>, Option<Finding>) {
    let text = bare_gpu_name(&name.argument.text);
    let of = |gpu| Target { gpu, selection: Default::default() };
    if name.vendor() == Vendor::Intel {
        let found = intel_device(text).map(of);
        let is_range = text.contains(':')
            || text.parse::<u32>().is_ok()
            || text.starts_with("0x")
            || text.contains('.');
        return match (found, name.role) {
            (Some(target), Role::OffloadArch | Role::Cpu)
                if scope.language == Some(super::scope::Language::Hip) =>
            {
                (
                    None,
                    Some(Finding::error(format!(
                        "{} is an Intel GPU, and HIP compiles for AMD's",
                        target.gpu.name
                    ))),
                )
            }
            (None, _) if !is_range => (None, Some(misnamed(text, Vendor::Intel, compiler))),
            (found, _) => (found, None),
        };
    }
    if name.role == Role::Device {
        return (
            None,
            Some(Finding::error(format!("{text} is an AMD GPU, and ocloc compiles for Intel's"))),
        );
    }
    let processor = text.split(':').next().unwrap_or(text);
    let is_exact =
        catalog().gpu(processor).is_some() || compiler.release.processor(processor).is_some();
    match parse_target(text, &[compiler]) {
        // Build files list families such as `gfx94X-dcgpu`, which mean something to them alone.
        _ if name.role == Role::Listed
            && text.starts_with("gfx")
            && !is_exact
            && !resembles_gpu(text) =>
        {
            (None, None)
        }
        Err(fault) if is_exact || text.contains("xnack") => (None, Some(fault.into())),
        Ok(target) if name.role == Role::Mentioned => (Some(target), None),
        Ok(target) if is_exact && text != text.to_lowercase() => {
            let finding = Finding::error(format!("`{text}` is no target ID: letter case matters"))
                .fix(format!("write {}", target.id()));
            (Some(target), Some(finding))
        }
        Ok(target) if is_exact => {
            let finding =
                (scope.program == Some(Program::BackEnd) && text.contains(':')).then(|| {
                    Finding::warning(format!(
                        "llc and rustc take no target ID, and ignore `{text}` altogether"
                    ))
                    .fix(format!(
                        "write {}, and give the settings as features, such as -mattr=+xnack",
                        target.gpu.name
                    ))
                });
            (Some(target), finding)
        }
        _ => (None, Some(misnamed(processor, Vendor::Amd, compiler))),
    }
}

/// ocloc takes an acronym in any case, an IP version or a PCI id.
fn intel_device(text: &str) -> Option<&'static Gpu> {
    let pci_id = text.strip_prefix("0x").and_then(|hex| u16::from_str_radix(hex, 16).ok());
    let version = text.replace('_', ".");
    let is_it = |gpu: &&Gpu| {
        gpu.version.as_ref() == Some(&version) || pci_id.is_some_and(|id| gpu.pci_ids.contains(&id))
    };
    let by_number = || catalog().gpus.iter().filter(|gpu| gpu.family == Family::Intel).find(is_it);
    unmistakable_gpu(text).filter(|_| !text.contains(':')).or_else(by_number)
}

fn misnamed(text: &str, vendor: Vendor, compiler: &'static Compiler) -> Finding {
    let rejection = Fault::new(format!("{compiler} has no target named `{text}`"));
    match catalog().find_gpu(text, &[compiler]) {
        Ok(gpu) if gpu.vendor() == vendor => rejection.fix(format!("write {}", gpu.name)).into(),
        Ok(_) => rejection.into(),
        Err(unknown) => rejection.maybe_fix(unknown.fix).into(),
    }
}

/// `HSA_OVERRIDE_GFX_VERSION` makes the runtime load the code of another target, which must be built.
pub fn check_override(text: &str, built: &[&'static Gpu]) -> Option<Finding> {
    let amd =
        || catalog().gpus.iter().filter(|gpu| gpu.family == Family::Amdgcn && !gpu.is_generic());
    let Some(gpu) = amd().find(|gpu| gpu.version.as_deref() == Some(text)) else {
        let meant = amd().find(|gpu| {
            let is_cut_short =
                gpu.version.as_ref().is_some_and(|version| *version == format!("{text}.0"));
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
    let built = built.iter().filter(|built| built.family == Family::Amdgcn).collect_vec();
    let is_built = built.iter().any(|built| **built == gpu || built.covers.contains(&gpu.name));
    let names = alternatives(built.iter().map(|gpu| &gpu.name));
    (!built.is_empty() && !is_built).then(|| {
        Finding::warning(format!(
            "the override makes the runtime look for {} code, but only {names} is built",
            gpu.name
        ))
        .fix(format!("build for {}, or remove the override", gpu.name))
    })
}
