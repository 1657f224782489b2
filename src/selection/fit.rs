//! Whether an option, or one value of it, suits a GPU.

use wildmatch::WildMatch;

use super::target::{code_object_fault, code_object_options};
use super::{Value, integer, target_setting};
use crate::catalog::{Applies, Cell, Compiler, Family, Gpu, Grfs, Opt, catalog};
use crate::fault::Fault;
use crate::text::alternatives;

#[derive(Debug, PartialEq)]
pub enum Fit {
    Suits,
    /// The compiler takes it, and it does nothing.
    Idle(Fault),
    Impossible(Fault),
}

/// With no `value`, says whether the option is of any use on `gpu` at all.
pub fn fit(option: &Opt, value: Option<&Value>, gpu: &Gpu, compiler: &Compiler) -> Fit {
    let name = option.name();
    if option.vendor() != gpu.vendor() {
        let message = format!(
            "{name} is an {} option, and {} is an {} GPU",
            option.vendor(),
            gpu.name,
            gpu.vendor()
        );
        return Fit::Impossible(Fault::new(message));
    }
    if let Some(fault) =
        target_fault(option, value, gpu, compiler).or_else(|| register_fault(option, value, gpu))
    {
        return Fit::Impossible(fault);
    }
    match &option.rules().applies {
        Some(applies) if !covers(applies, gpu) => Fit::Idle(
            Fault::new(format!(
                "{name} does nothing on {}: {}",
                gpu.name, applies.reason
            ))
            .fix(format!("leave it out for {}", gpu.name)),
        ),
        _ => Fit::Suits,
    }
}

/// Whether an option applies to `gpu`. Where that is not known, it is taken to.
fn covers(applies: &Applies, gpu: &Gpu) -> bool {
    let members = || gpu.covers.iter().filter_map(|name| catalog().gpu(name));
    if gpu.row.is_none() {
        return true;
    }
    if glob_key(gpu).is_none() {
        return !gpu.is_generic() || members().any(|gpu| covers(applies, gpu));
    }
    let has_feature = applies
        .feature
        .as_ref()
        .is_some_and(|name| !catalog().cell(gpu, name).is_no());
    has_feature || is_among(&applies.gpus, gpu)
}

pub(super) fn is_among(globs: &[String], gpu: &Gpu) -> bool {
    glob_key(gpu).is_some_and(|key| globs.iter().any(|glob| WildMatch::new(glob).matches(key)))
}

fn glob_key(gpu: &Gpu) -> Option<&str> {
    match gpu.family {
        Family::R600 => Some("r600"),
        Family::Amdgcn => Some(&gpu.name),
        Family::Intel => gpu.version.as_deref(),
    }
}

/// xnack, sramecc, wave size and CU mode can be switched only where the GPU allows.
fn target_fault(
    option: &Opt,
    value: Option<&Value>,
    gpu: &Gpu,
    compiler: &Compiler,
) -> Option<Fault> {
    let (name, target) = (option.name(), &gpu.name);
    let lacks =
        |capability: &str| gpu.family == Family::R600 || catalog().cell(gpu, capability).is_no();
    let leave_out = format!("leave {name} out for {target}");
    if let Some(setting) = target_setting(option) {
        let switchable = compiler
            .processor(gpu)
            .and_then(|processor| processor.switchable.as_ref());
        let message = if lacks(setting) {
            format!("{target} has no {setting}")
        } else if gpu.bits.contains(&format!("{setting}-always")) {
            format!("{setting} is always on for {target}, and cannot be switched")
        } else if !switchable?.iter().any(|known| known == setting) {
            format!("{compiler} cannot switch {setting} on {target}")
        } else {
            return None;
        };
        return Some(Fault::new(message).fix(leave_out));
    }
    if code_object_options().contains(option.id()) {
        return code_object_fault(gpu, value?.label());
    }
    let needs = &option.rules().driver.as_deref()?.capabilities;
    let missing = needs.iter().find(|(when, capability)| {
        value.is_none_or(|value| value.to_string() == **when) && lacks(capability)
    });
    let setting = value.map_or(name.to_owned(), |value| format!("{name}={value}"));
    let (_, capability) = missing?;
    let message = match value {
        Some(_) => format!("{setting} needs {capability}, which {target} lacks"),
        None => format!("{name} cannot be switched on {target}, which lacks {capability}"),
    };
    Some(Fault::new(message).fix(leave_out))
}

/// The number of Intel registers that this asks for. Zero leaves the choice to the compiler.
pub fn register_count(option: &Opt, value: Option<&Value>) -> Option<i128> {
    let count = match option.rules().grfs? {
        Grfs::Fixed(count) => count.into(),
        Grfs::Value => integer(&value?.to_string(), option.id().set)?,
    };
    (count != 0).then_some(count)
}

fn register_fault(option: &Opt, value: Option<&Value>, gpu: &Gpu) -> Option<Fault> {
    let count = register_count(option, value)?;
    let members = gpu.covers.iter().filter_map(|name| catalog().gpu(name));
    [gpu].into_iter().chain(members).find_map(|device| {
        let Cell::Figures(counts) = catalog().cell(device, "grfs") else {
            return None;
        };
        let fault = Fault::new(format!(
            "{} asks for {count} registers, a mode that {} lacks",
            option.name(),
            device.name
        ));
        (!counts.iter().any(|known| i128::from(*known) == count))
            .then(|| fault.fix(format!("it has {}", alternatives(counts))))
    })
}
