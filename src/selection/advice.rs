//! The settings to try for a goal, on one GPU with one compiler.

use itertools::Itertools;

use super::fit::is_among;
use super::judge;
use super::setting::Selection;
use super::value::Value;
use crate::catalog::{Compiler, Goal, GoalStep, Gpu, Opt, catalog};
use crate::diagnostic::Severity;

/// More than this is no longer a place to start.
const MOST_SUGGESTIONS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub option: &'static Opt,
    pub value: Value,
    /// What this value does for the goal, in at most 60 characters.
    pub why: &'static str,
}

/// Each goal that has something to try, with its `suggestions`.
pub fn goals(
    gpu: Option<&Gpu>,
    compiler: &'static Compiler,
) -> Vec<(&'static Goal, Vec<Suggestion>)> {
    let all = catalog().goals.iter();
    all.map(|goal| (goal, suggestions(goal, gpu, compiler)))
        .filter(|(_, suggestions)| !suggestions.is_empty())
        .collect()
}

/// The goals for which `option` is suggested, each with the value to try.
pub fn goals_served_by(
    option: &Opt,
    gpu: Option<&Gpu>,
    compiler: &'static Compiler,
) -> Vec<(&'static Goal, Value)> {
    let mentions_it = |goal: &&Goal| goal.steps.iter().any(|step| step.option == *option.id());
    let with_value = |goal| {
        let mut all = suggestions(goal, gpu, compiler).into_iter();
        Some((goal, all.find(|one| one.option == option)?.value))
    };
    let goals = catalog().goals.iter();
    goals.filter(mentions_it).filter_map(with_value).collect()
}

/// What to try first comes first. With no `gpu`, what helps only some GPUs is included.
pub fn suggestions(
    goal: &'static Goal,
    gpu: Option<&Gpu>,
    compiler: &'static Compiler,
) -> Vec<Suggestion> {
    let steps = goal.steps.iter();
    steps
        .filter_map(|step| suggestion(step, gpu, compiler))
        // A later step with the same option is a fallback.
        .unique_by(|suggestion| suggestion.option.id())
        .take(MOST_SUGGESTIONS)
        .collect()
}

/// `None` if the step would change nothing, or the judge would warn of it.
fn suggestion(
    step: &'static GoalStep,
    gpu: Option<&Gpu>,
    compiler: &'static Compiler,
) -> Option<Suggestion> {
    let facts = compiler.release.facts(&step.option)?;
    let value = Value::Text(step.value.clone()).as_kind(&facts.kind);
    let helps = step.gpus.is_empty() || gpu.is_none_or(|gpu| is_among(&step.gpus, gpu));
    if !helps || Value::default_of(facts).as_ref() == Some(&value) {
        return None;
    }
    let selection = Selection::from([(step.option.clone(), value.clone())]);
    let findings = judge(&selection, gpu, compiler).findings;
    if findings.iter().any(|f| f.severity > Severity::Note) {
        return None;
    }
    Some(Suggestion {
        option: catalog().option(&step.option)?,
        value,
        why: &step.why,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(goal: &str, gpu: &str, release: &str) -> Vec<String> {
        let goal = catalog().goals.iter().find(|g| g.name == goal).unwrap();
        let (gpu, compiler) = (catalog().gpu(gpu), catalog().release(release));
        let found = suggestions(goal, Some(gpu.unwrap()), compiler.unwrap());
        let text = |one: &Suggestion| format!("{}={}", one.option.name(), one.value);
        found.iter().map(text).collect()
    }

    #[test]
    fn suggestions_follow_the_gpu() {
        let spills = |gpu| suggested("spills", gpu, "igc-2.40");
        assert_eq!(spills("acm-g10")[0], "256-GRF-per-thread=true");
        // Iris Xe has no large register file. Where there is a width of 8, IGC takes it by itself.
        assert_eq!(spills("tgllp")[0], "no-spill=true");
        assert!(spills("bmg-g21").contains(&"ForceOCLSIMDWidth=16".into()));
        assert!(!spills("acm-g10").contains(&"ForceOCLSIMDWidth=16".into()));
    }

    #[test]
    fn suggestions_follow_the_compiler() {
        let scheduling = |release| suggested("scheduling", "gfx942", release);
        assert_eq!(scheduling("llvm-22")[0], "amdgpu-sched-strategy=max-ilp");
        assert_eq!(
            scheduling("llvm-19")[0],
            "amdgpu-enable-max-ilp-scheduling-strategy=true"
        );
        // LLVM 23 has it on by default.
        let vgpr_form = "amdgpu-mfma-vgpr-form=true".to_owned();
        assert!(scheduling("llvm-22").contains(&vgpr_form));
        assert!(!scheduling("llvm-23").contains(&vgpr_form));
    }

    #[test]
    fn current_gpus_have_something_to_try_for_every_goal() {
        for name in [
            "gfx90a", "gfx942", "gfx1100", "gfx1201", "acm-g10", "pvc", "bmg-g21",
        ] {
            let gpu = catalog().gpu(name).unwrap();
            let found = goals(Some(gpu), catalog().newest(gpu.vendor()));
            assert_eq!(found.len(), catalog().goals.len(), "{name}");
        }
    }

    #[test]
    fn every_step_is_suggested_somewhere_and_fits_a_row() {
        let catalog = catalog();
        for goal in &catalog.goals {
            for step in goal.steps.iter() {
                let is_this = |one: &Suggestion| std::ptr::eq(one.why, step.why.as_str());
                let compilers = catalog.releases.iter().rev().map(|r| catalog.compiler(r));
                let mut pairs = compilers
                    .filter(|compiler| compiler.release.facts(&step.option).is_some())
                    .cartesian_product(&catalog.gpus);
                let is_reached = pairs.any(|(compiler, gpu)| {
                    suggestions(goal, Some(gpu), compiler).iter().any(is_this)
                });
                assert!(is_reached, "{}: {}", goal.name, step.option);
                assert!(step.why.len() <= 60, "{}", step.why);
            }
        }
    }
}
