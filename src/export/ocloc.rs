//! ocloc, and the other ways into IGC: SYCL, the runtimes' option string and the environment.

use itertools::Itertools;

use super::igc::{Channel, Channels, INTERNAL_KEY, back_end_of, settle_back_end, shared_channels};
use super::plan::Plan;
use super::{Command, Format, Link, words};
use crate::catalog::{BackEnd, Behaviour, Tool};
use crate::selection::Finding;

pub fn ocloc(plan: &mut Plan) -> Command {
    let program = vec![plan.program(Tool::Ocloc), "compile".into()];
    Command {
        program,
        arguments: arguments(plan),
        ..Command::default()
    }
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
    let linking = [
        compiling.clone(),
        words(["-Xsycl-target-backend=spir64_gen", &for_ocloc]),
    ]
    .concat();
    let arguments = if plan.format == Format::Cmake {
        compiling
    } else {
        linking.clone()
    };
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
    Command {
        arguments: vec![channels.options()],
        ..Command::default()
    }
}

pub fn environment(plan: &mut Plan) -> Command {
    plan.refuse_per_gpu(|_| Some("the environment serves every device".into()));
    let mut channels = shared_channels(plan);
    channels.append_to_key("ExtraOCLOptions", &channels.api.clone());
    channels.append_to_key(INTERNAL_KEY, &channels.internal.clone());
    plan.findings.extend(channels.overlong_keys());
    let environment = channels
        .keys
        .into_iter()
        .map(|(key, value)| (format!("IGC_{key}"), value));
    Command {
        environment: environment.collect(),
        ..Command::default()
    }
}

fn arguments(plan: &mut Plan) -> Vec<String> {
    let (compiler, has_device_options) = (plan.compiler, plan.has(Behaviour::DeviceOptions));
    let (back_end, _) = settle_back_end(plan);
    plan.refuse_per_gpu(|value| match Channel::of(value) {
        _ if !has_device_options => Some(format!("the ocloc of {compiler} has no -device_options")),
        _ if back_end_of([value.facts].into_iter()) != BackEnd::Scalar => {
            Some("one input file goes to one back end".into())
        }
        Channel::Api => None,
        Channel::Finalizer if back_end == BackEnd::Vc => None,
        Channel::Internal => Some("ocloc takes one set of internal options".into()),
        _ => Some("IGC reads -igc_opts once, for the first device, and keeps it for all".into()),
    });
    plan.findings.extend(family_with_own_values(plan));
    let shared = shared_channels(plan);
    plan.findings.extend(shared.overlong_keys());

    let mut arguments = vec![
        "-device".into(),
        plan.units.iter().map(|unit| unit.name).join(","),
    ];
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
            Channels::of(&plan.own(unit), back_end).options(),
        );
    }
    arguments
}

fn family_with_own_values(plan: &Plan) -> Option<Finding> {
    let is_family = |name: &str| name.starts_with("xe") || name.starts_with("gen");
    let unit = plan
        .units
        .iter()
        .find(|unit| is_family(unit.name) && !plan.own(unit).is_empty())?;
    let message = format!(
        "{} has values of its own, but -device_options takes no family",
        unit.name
    );
    Some(Finding::error(message).fix("name its devices instead"))
}
