//! Why a builtin, intrinsic or instruction did not compile.

use itertools::Itertools;

use super::Diagnosis;
use crate::catalog::{Gpu, Operation, catalog};
use crate::fault::Fault;
use crate::text::alternatives;

/// A longer list of GPUs is left to `gpus --feature`.
const MOST_LISTED: usize = 16;

pub fn on_gpus(operation: &'static Operation, diagnosis: &Diagnosis) -> Fault {
    let gpus = || diagnosis.gpus.iter().copied();
    let lacking = gpus().filter(|gpu| operation.on(gpu).is_no()).collect_vec();
    let Some(first) = lacking.first() else {
        let reason = gpus().find_map(|gpu| although_present(operation, gpu, diagnosis));
        return reason.unwrap_or_else(|| {
            let message = format!(
                "{}; {} is for {}",
                diagnosis.cause(),
                operation.name,
                whereabouts(operation)
            );
            Fault::new(message).fix(diagnosis.fixes(None))
        });
    };
    let (names, name) = (lacking.iter().map(|gpu| &gpu.name), &operation.name);
    let message = format!(
        "{name} does not exist on {}; it is for {}",
        alternatives(names),
        whereabouts(operation)
    );
    Fault::new(message).fix(diagnosis.fixes(use_instead(&operation.forms_on(first), first)))
}

pub fn in_releases(operation: &Operation, diagnosis: &Diagnosis) -> Fault {
    let releases = catalog().release_ranges(operation.releases());
    let fix = format!("use a release that has it: {releases}");
    Fault::new(diagnosis.cause()).fix(diagnosis.fixes(Some(fix)))
}

pub fn with_wrong_operands(instruction: &Operation, diagnosis: &Diagnosis) -> Fault {
    let message = format!("{}: {}", instruction.name, diagnosis.cause());
    Fault::new(message).fix(diagnosis.fixes(None))
}

/// Why it fails on a GPU that has it: the wave size, the release, or the form of its operands.
fn although_present(
    operation: &'static Operation,
    gpu: &Gpu,
    diagnosis: &Diagnosis,
) -> Option<Fault> {
    let (name, compiler) = (&operation.name, diagnosis.compiler);
    if operation.on_with(gpu, compiler).is_no() {
        let releases = catalog().release_ranges(operation.releases_on(gpu));
        let fault = Fault::new(format!("{} has {name}, but not in {compiler}", gpu.name));
        return Some(fault.fix(format!("use a release that has it: {releases}")));
    }
    let needs = diagnosis.message.capture("feature").unwrap_or_default();
    for (size, fix) in [(64, "add"), (32, "remove")] {
        if needs.contains(&format!("wavefrontsize{size}")) {
            let fault = Fault::new(format!("{} has {name} only in waves of {size}", gpu.name));
            return Some(fault.fix(format!("{fix} -mwavefrontsize64")));
        }
    }
    let (own, others): (Vec<_>, Vec<_>) =
        operation.builtins().partition(|one| one.on(gpu).is_yes());
    let other = others.first()?;
    let message = format!(
        "{} takes {name} with other operands than the code gives; {} is for {}",
        gpu.name,
        other.name,
        whereabouts(other)
    );
    Some(Fault::new(message).fix(diagnosis.fixes(use_instead(&own, gpu))))
}

fn use_instead(forms: &[&Operation], gpu: &Gpu) -> Option<String> {
    let names = alternatives(forms.iter().map(|form| &form.name));
    (!forms.is_empty()).then(|| format!("on {} use {names}, whose operands may differ", gpu.name))
}

fn whereabouts(operation: &Operation) -> String {
    let name = &operation.name;
    let gpus = operation
        .gpus()
        .filter(|gpu| !gpu.is_generic() && gpu.successor.is_none());
    match &gpus.map(|gpu| &gpu.name).collect_vec()[..] {
        [] => "no GPU".to_owned(),
        few if few.len() <= MOST_LISTED => few.iter().join(", "),
        many => format!(
            "{} GPUs from {} on, which `gpuflags gpus --feature {name}` lists",
            many.len(),
            many[0]
        ),
    }
}
