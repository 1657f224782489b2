//! Failures that were seen although the compiler knows the option.

use super::fit::is_among;
use super::{Finding, Severity, Value};
use crate::catalog::{BackEnd, Compiler, Gpu, KnownFailure, Opt, When};
use crate::fault::Fault;

/// With a `back_end`, those peculiar to it; without, all the others.
pub fn known_failures(
    option: &Opt,
    value: &Value,
    gpu: Option<&Gpu>,
    compiler: &Compiler,
    back_end: Option<BackEnd>,
) -> Vec<Finding> {
    let applies = |failure: &&KnownFailure| {
        (failure.values.is_empty() || failure.values.contains(&value.to_string()))
            && (failure.gpus.is_empty() || gpu.is_some_and(|gpu| is_among(&failure.gpus, gpu)))
            && failure.back_end == back_end
    };
    let finding = |failure: &KnownFailure| {
        let (severity, outcome) = outcome_on(compiler, failure)?;
        let message = format!("{}={value} {outcome}: {}", option.name(), failure.reason);
        Some(Finding::new(severity, Fault::new(message).fix("leave it out")).about(option.id()))
    };
    let failures = option.rules().fails.iter();
    failures.filter(applies).filter_map(finding).collect()
}

/// How surely `failure` happens on `compiler`, and the words for that. `None` if it does not.
fn outcome_on(compiler: &Compiler, failure: &KnownFailure) -> Option<(Severity, String)> {
    let (severity, verb) = match failure.when {
        When::Always => (Severity::Error, "fails"),
        When::Sometimes => (Severity::Warning, "can fail"),
    };
    let own = compiler.shipped();
    if failure.releases.contains(&own.id) {
        return Some((severity, format!("{verb} on {compiler}")));
    }
    // A fork may have mended what fails upstream, so that is never more than a warning. Where the
    // failure names any release of the fork, the fork was tried and the others are sound.
    let upstream = own.upstream.as_ref()?;
    let was_tried = failure.releases.iter().any(|id| id.series == own.id.series);
    let words = format!("{verb} on {upstream}, which {compiler} is based on");
    (failure.releases.contains(upstream) && !was_tried).then_some((Severity::Warning, words))
}
