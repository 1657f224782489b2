//! ocloc, and the other ways into IGC: SYCL, the runtimes' option string and the environment.

mod objections;
mod options;

use super::plan::Plan;
use super::{Commands, Format, Link};
use crate::catalog::Tool;
use crate::fault::Fault;
use crate::invocation::igc::carriers::{self, INTERNAL_KEY, VARIABLE_PREFIX};
use crate::invocation::igc::{Channel, Destination};
use crate::invocation::{Argument, Invocation, Language, Role, Step, TargetRole};
use crate::selection::Finding;

pub fn ocloc(plan: &mut Plan) -> Commands {
    let mut compile = plan.invocation(Tool::Ocloc);
    compile.program.push("compile".into());
    compile.arguments = ocloc_arguments(plan);
    compile.into()
}

/// icpx hands ocloc one string, when it links.
pub fn sycl(plan: &mut Plan) -> Commands {
    const TRIPLE: &str = "spir64_gen";
    let mut start = plan.invocation(Tool::Icpx);
    start.language = Some(Language::Sycl);
    start.push_words(["-fsycl".to_owned(), format!("-fsycl-targets={TRIPLE}")]);

    let mut whole = start.clone();
    let for_ocloc = ocloc_arguments(plan).into_iter();
    whole
        .arguments
        .extend(for_ocloc.map(|argument| argument.within([carriers::sycl_back_end(TRIPLE)])));
    Commands {
        // CMake always compiles and links apart, and icpx warns of the string on a compile.
        compile: if plan.format == Format::Cmake {
            start
        } else {
            whole.clone()
        },
        link: Link::Required(Invocation {
            step: Some(Step::Link),
            ..whole
        }),
    }
}

pub fn opencl(plan: &mut Plan) -> Commands {
    plan.refuse_per_gpu(|_, _| Some(Fault::new("one option string serves every device")));
    let arguments = options::arguments(plan, Destination::Runtime);
    if plan
        .values()
        .any(|value| options::channel(value) == Channel::Internal)
    {
        plan.findings.push(Finding::note(format!(
            "a runtime takes no internal options, so they travel in a key; {VARIABLE_PREFIX}{INTERNAL_KEY} works too"
        )));
    }
    Invocation {
        arguments,
        ..Invocation::default()
    }
    .into()
}

pub fn environment(plan: &mut Plan) -> Commands {
    plan.refuse_per_gpu(|_, _| Some(Fault::new("the environment serves every device")));
    let arguments = options::arguments(plan, Destination::Environment);
    Invocation {
        arguments,
        ..Invocation::default()
    }
    .into()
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
