//! ocloc, and the other ways into IGC: icpx, the runtimes' option string and the environment.

mod icpx;
mod objections;
mod options;

pub use icpx::{openmp, sycl, sycl_jit, sycl_with_fallback};

use super::Commands;
use super::plan::Plan;
use crate::catalog::{Set, Tool};
use crate::fault::Fault;
use crate::invocation::igc::carriers::{self, INTERNAL_KEY, VARIABLE_PREFIX};
use crate::invocation::igc::{Channel, Destination};
use crate::invocation::{Argument, Carrier, Invocation, Role, TargetRole};
use crate::selection::Finding;

/// Turns off the runtime's disk cache of compiled programs.
const NO_CACHE: &str = "NEO_CACHE_PERSISTENT=0";

pub fn ocloc(plan: &mut Plan) -> Commands {
    refuse_flags_of_icpx(plan);
    let mut compile = plan.invocation(Tool::Ocloc);
    compile.program.push("compile".into());
    compile.arguments = ocloc_arguments(plan);
    compile.into()
}

pub fn opencl(plan: &mut Plan) -> Commands {
    refuse_flags_of_icpx(plan);
    plan.refuse_per_gpu(|_, _| Some(Fault::new("every device gets the same option string")));
    let arguments = options::arguments(plan, Destination::Runtime);
    if plan
        .values()
        .any(|value| options::channel(value) == Channel::Internal)
    {
        plan.findings.push(Finding::note(format!(
            "a runtime takes no internal options, so they are passed in a registry key; {VARIABLE_PREFIX}{INTERNAL_KEY} works too"
        )));
    }
    Invocation {
        arguments,
        ..Invocation::default()
    }
    .into()
}

pub fn environment(plan: &mut Plan) -> Commands {
    refuse_flags_of_icpx(plan);
    plan.refuse_per_gpu(|_, _| Some(Fault::new("the environment serves every device")));
    let mut arguments = options::arguments(plan, Destination::Environment);
    if !arguments.is_empty() {
        arguments.push(Argument::new(Role::Other, NO_CACHE).within([Carrier::environment()]));
        plan.findings.push(Finding::note(format!(
            "{NO_CACHE} was added: an older runtime would load programs that it cached under other {VARIABLE_PREFIX} variables"
        )));
    }
    Invocation {
        arguments,
        ..Invocation::default()
    }
    .into()
}

fn refuse_flags_of_icpx(plan: &mut Plan) {
    let format = plan.format;
    plan.refuse(|value| {
        let flag = value.words.join(" ");
        let message = format!("{flag} is a flag of icpx, which the {format} format does not run");
        let fault = Fault::new(message).fix("use the sycl format, or unset it");
        (value.facts.id.set == Set::Icpx).then_some(fault)
    });
}

fn ocloc_arguments(plan: &mut Plan) -> Vec<Argument> {
    let route = options::route(plan);
    plan.refuse_per_gpu(|value, device| {
        let arguments = options::carried(value, route, Destination::Device(device));
        let mut flags = arguments.iter().filter_map(Argument::as_flag);
        flags.find_map(|flag| route.per_gpu_obstacle(flag))
    });
    let options = options::arguments(plan, Destination::Ocloc);
    let devices = plan.units.iter().map(|unit| {
        Argument::new(Role::Target(TargetRole::Device), unit.name).within([carriers::device()])
    });
    devices.chain(options).collect()
}
