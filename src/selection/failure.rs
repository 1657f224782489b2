//! Failures that were seen although the compiler knows the option.

use super::fit::is_among;
use super::{Finding, Severity, Value};
use crate::catalog::{BackEnd, Compiler, Failure, Gpu, Opt, When};
use crate::fault::Fault;

/// With a `back_end`, those peculiar to it; without, all the others.
pub fn known_failures(
    option: &Opt,
    value: &Value,
    gpu: Option<&Gpu>,
    compiler: &Compiler,
    back_end: Option<BackEnd>,
) -> Vec<Finding> {
    let applies = |failure: &&Failure| {
        failure
            .releases
            .iter()
            .any(|release| release == compiler.shipped_name())
            && (failure.values.is_empty() || failure.values.contains(&value.to_string()))
            && (failure.gpus.is_empty() || gpu.is_some_and(|gpu| is_among(&failure.gpus, gpu)))
            && failure.back_end == back_end
    };
    let finding = |failure: &Failure| {
        let (severity, verb) = match failure.when {
            When::Always => (Severity::Error, "fails"),
            When::Sometimes => (Severity::Warning, "can fail"),
        };
        let message = format!(
            "{}={value} {verb} on {compiler}: {}",
            option.name(),
            failure.reason
        );
        Finding::new(severity, Fault::new(message).fix("leave it out")).about(option.id())
    };
    option
        .rules()
        .fails
        .iter()
        .filter(applies)
        .map(finding)
        .collect()
}
