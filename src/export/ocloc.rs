//! ocloc, and the other ways into IGC: SYCL, the runtimes' option string and the environment.

use itertools::Itertools;

use super::igc::{Channels, shared_channels};
use super::plan::Plan;
use super::{Command, Link, words};
use crate::catalog::{Admission, BackEnd, Behaviour, Set, Tool};
use crate::selection::Finding;

const INTERNAL_KEY: &str = "ExtraOCLInternalOptions";

pub fn ocloc(plan: &mut Plan) -> Command {
    let program = vec![plan.program(Tool::Ocloc), "compile".into()];
    Command { program, arguments: arguments(plan), ..Command::default() }
}

/// icpx hands ocloc one string, when it links.
pub fn sycl(plan: &mut Plan) -> Command {
    let quoted = |word: &String| {
        if word.contains([' ', '\'']) {
            format!("\"{}\"", word.replace('"', "\\\""))
        } else {
            word.clone()
        }
    };
    let for_ocloc = arguments(plan).iter().map(quoted).join(" ");
    let compiling = words(["-fsycl", "-fsycl-targets=spir64_gen"]);
    let linking =
        [compiling.clone(), words(["-Xsycl-target-backend=spir64_gen", &for_ocloc])].concat();
    let arguments = if plan.format == super::Format::Cmake { compiling } else { linking.clone() };
    Command {
        program: words(["icpx"]),
        arguments,
        link: Link::Required(linking),
        ..Command::default()
    }
}

pub fn opencl(plan: &mut Plan) -> Command {
    plan.refuse_per_gpu(|_| Some("one option string serves every device".into()));
    let mut channels = shared_channels(plan);
    let internal = std::mem::take(&mut channels.internal);
    if !internal.is_empty() {
        let note = format!(
            "a runtime takes no internal options, so they travel in a key; IGC_{INTERNAL_KEY} works too"
        );
        plan.findings.push(Finding::note(note));
    }
    channels.append_to_key(INTERNAL_KEY, &internal);
    plan.findings.extend(channels.overlong_keys());
    Command { arguments: vec![channels.options()], ..Command::default() }
}

pub fn environment(plan: &mut Plan) -> Command {
    plan.refuse_per_gpu(|_| Some("the environment serves every device".into()));
    let mut channels = shared_channels(plan);
    channels.append_to_key("ExtraOCLOptions", &channels.api.clone());
    channels.append_to_key(INTERNAL_KEY, &channels.internal.clone());
    plan.findings.extend(channels.overlong_keys());
    let environment = channels.keys.into_iter().map(|(key, value)| (format!("IGC_{key}"), value));
    Command { environment: environment.collect(), ..Command::default() }
}

fn arguments(plan: &mut Plan) -> Vec<String> {
    let (compiler, has_device_options) = (plan.compiler, plan.has(Behaviour::DeviceOptions));
    plan.refuse_per_gpu(|value| match value.facts.id.set {
        _ if !has_device_options => Some(format!("the ocloc of {compiler} has no -device_options")),
        Set::Visa | Set::IgcKeys => {
            Some("IGC reads -igc_opts once, for the first device, and keeps it for all".into())
        }
        Set::IgcApi if value.spelling.is_some_and(|s| s.opencl_c != Admission::AsInternal) => None,
        _ => Some("ocloc takes one set of internal options".into()),
    });
    let shared = shared_channels(plan);
    plan.findings.extend(shared.overlong_keys());

    let mut arguments = vec!["-device".into(), plan.units.iter().map(|unit| unit.name).join(",")];
    let mut add = |flag: &[&str], text: String| {
        if !text.is_empty() {
            arguments.extend(flag.iter().map(|word| word.to_string()).chain([text]));
        }
    };
    add(&["-options"], shared.options());
    add(&["-internal_options"], shared.internal.join(" "));
    for unit in &plan.units {
        add(
            &["-device_options", unit.name],
            Channels::of(&plan.own(unit), BackEnd::Scalar).options(),
        );
    }
    arguments
}
