//! llc and rustc, which reach LLVM's back end with no clang driver.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::plan::Plan;
use super::{Command, words};
use crate::catalog::{DriverFlag, Family, Gpu, Tool};
use crate::fault::Fault;
use crate::selection::Spelled;

type Equivalents = fn(&DriverFlag) -> &BTreeMap<String, String>;

pub fn llc(plan: &mut Plan) -> Command {
    let (gpu, name) = (plan.units[0].gpu, plan.units[0].name);
    let mut arguments = vec![format!("-mtriple={}", triple(gpu)), format!("-mcpu={name}")];
    arguments.extend(translate(plan, |driver| &driver.llc, "-mattr=", ""));
    Command {
        program: vec![plan.program(Tool::Llc)],
        arguments,
        ..Command::default()
    }
}

pub fn rustc(plan: &mut Plan) -> Command {
    plan.refuse(|value| {
        let message = format!(
            "rustc splits -Cllvm-args at spaces, and {} holds one",
            value.option.name()
        );
        value
            .value
            .label()
            .contains(char::is_whitespace)
            .then(|| Fault::new(message))
    });
    let (gpu, name) = (plan.units[0].gpu, plan.units[0].name);
    let mut arguments = vec![
        format!("--target={}", triple(gpu)),
        format!("-Ctarget-cpu={name}"),
    ];
    arguments.extend(translate(
        plan,
        |driver| &driver.rustc,
        "-Ctarget-feature=",
        "-Cllvm-args=",
    ));
    Command {
        program: words(["rustc"]),
        arguments,
        ..Command::default()
    }
}

pub fn triple(gpu: &Gpu) -> &'static str {
    if gpu.family == Family::R600 {
        "r600"
    } else {
        "amdgcn-amd-amdhsa"
    }
}

fn translate(
    plan: &mut Plan,
    equivalents: Equivalents,
    features_flag: &str,
    carrier: &str,
) -> Vec<String> {
    let equivalent = |value: &Spelled| {
        let (table, text) = (equivalents(value.driver()?), value.value.to_string());
        Some(table.get(&text).or(table.get("*"))?.replace("{}", &text))
    };
    let feature = |value: &Spelled| {
        Some(format!(
            "{}{}",
            if value.is_on() { '+' } else { '-' },
            value.driver()?.feature.as_ref()?
        ))
    };
    let format = plan.format;
    plan.refuse(|value| {
        let is_expressible = value.is_back_end() || feature(value).or(equivalent(value)).is_some();
        let message = format!(
            "{} is a clang driver flag, and {format} has no equivalent",
            value.words.join(" ")
        );
        (!is_expressible)
            .then(|| Fault::new(message).fix("use the clang or hip format, or unset it"))
    });
    let features = plan.values().filter_map(feature).join(",");
    let features = (!features.is_empty()).then(|| format!("{features_flag}{features}"));
    let options = plan
        .values()
        .filter(|value| value.is_back_end())
        .flat_map(|value| &value.words);
    let options = options.map(|word| format!("{carrier}{word}"));
    features
        .into_iter()
        .chain(plan.values().filter_map(equivalent))
        .chain(options)
        .collect()
}
