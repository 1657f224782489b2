//! The options and values that a sweep tries.

use wildmatch::WildMatch;

use crate::catalog::{Admission, Facts, Kind, Opt, Risk, Set, catalog};
use crate::invocation::Language;
use crate::invocation::igc::Route;
use crate::invocation::llvm::moves_code_generation;
use crate::measure::Runner;
use crate::selection::{Fit, Selection, Value, fit, spell};

/// Which options to try. An empty list of sets or names rules nothing out.
#[derive(Clone, Debug)]
pub struct Candidates {
    pub risks: Vec<Risk>,
    pub sets: Vec<Set>,
    /// Names, aliases or ids, where `*` stands for anything.
    pub names: Vec<String>,
}

impl Default for Candidates {
    fn default() -> Self {
        Self {
            risks: vec![Risk::Tuning],
            sets: Vec::new(),
            names: Vec::new(),
        }
    }
}

impl Candidates {
    fn covers(&self, option: &Opt) -> bool {
        let is_named = |glob: &String| {
            let (glob, id) = (
                WildMatch::new(glob.trim_start_matches('-')),
                option.id().to_string(),
            );
            option
                .aliases()
                .into_iter()
                .chain([option.name(), &id])
                .any(|name| glob.matches(name))
        };
        option.risk().is_some_and(|risk| self.risks.contains(&risk))
            && (self.sets.is_empty() || self.sets.contains(&option.id().set))
            && (self.names.is_empty() || self.names.iter().any(is_named))
    }
}

/// Each value in `wanted` that could make a difference on top of `base`.
pub fn candidates(
    runner: &Runner,
    base: &Selection,
    wanted: &Candidates,
) -> Vec<(&'static Opt, Value)> {
    let (gpu, compiler) = (runner.build.gpu, runner.build.compiler);
    let api_options = base.keys().filter(|id| id.set == Set::IgcApi);
    let route = Route::selected_by(api_options.map(|id| id.name.as_str()), compiler);

    let options = catalog()
        .options
        .iter()
        .filter(|option| wanted.covers(option));
    let options = options
        .filter_map(|option| Some((option, compiler.facts(option)?)))
        .filter(|(_, facts)| route.reads(facts));
    let candidates = options.flat_map(|(option, facts)| {
        let current = base.get(option.id()).cloned().or(Value::default_of(facts));
        let is_worth_trying = move |value: &Value| {
            Some(value) != current.as_ref()
                && fit(option, Some(value), gpu, compiler) == Fit::Suits
                && !(moves_code_generation(option) && *value == Value::Switch(true))
                && is_admitted(facts, value, runner.language)
        };
        values(option, facts)
            .into_iter()
            .filter(is_worth_trying)
            .map(move |value| (option, value))
    });
    candidates.collect()
}

fn values(option: &Opt, facts: &Facts) -> Vec<Value> {
    let rules = option.rules();
    let texts = match &facts.kind {
        Kind::Flag => return vec![Value::Switch(true)],
        Kind::Switch => return vec![Value::Switch(true), Value::Switch(false)],
        _ if !rules.sweep.is_empty() => &rules.sweep,
        _ if !rules.values.is_empty() => &rules.values,
        kind => kind.choices(),
    };
    texts.iter().cloned().map(Value::Text).collect()
}

/// IGC takes some options with SPIR-V only.
fn is_admitted(facts: &Facts, value: &Value, language: Language) -> bool {
    let is_refused = spell(facts, value).is_some_and(|(s, _)| s.opencl_c == Admission::Refused);
    !(is_refused && language == Language::OpenclC && facts.id.set == Set::IgcApi)
}
