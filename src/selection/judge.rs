//! The one judge of a selection against a GPU and a compiler.

use itertools::Itertools;

use super::availability::{assumption, lacking};
use super::{Finding, Fit, Selection, Severity, Value, fit, known_failures};
use super::{register_count, spell, target_setting, value};
use crate::catalog::{Compiler, Facts, Gpu, Kind, Meaning, Opt, OptionId, Risk, Set};
use crate::catalog::{Spelling, catalog};
use crate::fault::Fault;
use crate::text::alternatives;

/// A value in the words of one compiler.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelled {
    pub option: &'static Opt,
    pub facts: &'static Facts,
    pub value: Value,
    /// `None`, and no words, for a setting that the target ID carries.
    pub spelling: Option<&'static Spelling>,
    pub words: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// Every value with no error against it.
    pub spelled: Vec<Spelled>,
    pub findings: Vec<Finding>,
}

pub fn judge(selection: &Selection, gpu: Option<&Gpu>, compiler: &'static Compiler) -> Verdict {
    let mut verdict = Verdict::default();
    for (id, value) in selection {
        let Verdict { spelled, findings } = match compiler.option(id) {
            Some(option) => judge_value(option, value, gpu, compiler),
            None => refused(
                id,
                Fault::new(format!("neither {compiler} nor the catalog has {id}"))
                    .fix("unset it, or name the compiler that has it"),
            ),
        };
        verdict.spelled.extend(spelled);
        verdict.findings.extend(findings);
    }
    for spelled in &verdict.spelled {
        let findings = among_others(spelled, &verdict.spelled, compiler);
        verdict.findings.extend(
            findings
                .into_iter()
                .map(|finding| finding.about(spelled.option.id())),
        );
    }
    let is_refused = |id| {
        verdict
            .findings
            .iter()
            .any(|f| f.is_error() && f.option.as_ref() == Some(id))
    };
    verdict
        .spelled
        .retain(|spelled| !is_refused(spelled.option.id()));
    verdict
}

/// Judges one value on its own.
fn judge_value(
    option: &'static Opt,
    value: &Value,
    gpu: Option<&Gpu>,
    compiler: &'static Compiler,
) -> Verdict {
    let id = option.id();
    let mut findings = Vec::new();
    match gpu.map_or(Fit::Suits, |gpu| fit(option, Some(value), gpu, compiler)) {
        Fit::Suits => {}
        Fit::Idle(fault) => findings.push(Finding::new(Severity::Warning, fault)),
        Fit::Impossible(fault) => return refused(id, fault),
    }
    let Some(facts) = compiler.facts(option) else {
        return refused(id, lacking(option, compiler));
    };
    let value = &value.as_kind(&facts.kind);
    if *value == Value::Switch(false) && facts.kind == Kind::Flag {
        return Verdict::default();
    }
    findings.extend(value::check(option, facts, value, compiler));

    let (spelling, words) = spell(facts, value).unzip();
    if spelling.is_none()
        && target_setting(option).is_none()
        && !findings.iter().any(Finding::is_error)
    {
        findings.push(inexpressible(facts, value, compiler).into());
    }
    findings.extend(known_failures(option, value, gpu, compiler, None));
    findings.extend(cautions(option, facts, value, compiler));
    let spelled = Spelled {
        option,
        facts,
        value: value.clone(),
        spelling,
        words: words.unwrap_or_default(),
    };
    Verdict {
        spelled: if findings.iter().any(Finding::is_error) {
            Vec::new()
        } else {
            vec![spelled]
        },
        findings: findings
            .into_iter()
            .map(|finding| finding.about(id))
            .collect(),
    }
}

/// The findings about storing a value. An option that only this compiler lacks may still be stored,
/// so its value is judged by the newest release that has it.
pub fn vet(
    option: &'static Opt,
    value: &Value,
    gpu: &Gpu,
    compiler: &'static Compiler,
) -> Vec<Finding> {
    let newest = catalog().newest_of(option.releases);
    match newest.filter(|_| compiler.facts(option).is_none() && option.vendor() == gpu.vendor()) {
        None => judge_value(option, value, Some(gpu), compiler).findings,
        Some(other) => {
            let mut findings = judge_value(option, value, Some(gpu), other).findings;
            findings.push(
                Finding::new(Severity::Warning, lacking(option, compiler)).about(option.id()),
            );
            findings
        }
    }
}

fn refused(id: &OptionId, fault: Fault) -> Verdict {
    Verdict {
        spelled: Vec::new(),
        findings: vec![Finding::from(fault).about(id)],
    }
}

fn inexpressible(facts: &Facts, value: &Value, compiler: &Compiler) -> Fault {
    let carried = facts
        .spellings
        .iter()
        .filter_map(|spelling| match &spelling.meaning {
            Meaning::Carries(value) => Some(value),
            _ => None,
        });
    let values = alternatives(carried.unique());
    let fix = if values.is_empty() {
        "unset it".into()
    } else {
        format!("it can only be {values} there")
    };
    Fault::new(format!(
        "{compiler} has no way to set {} to {value}",
        facts.id.name
    ))
    .fix(fix)
}

fn cautions(option: &Opt, facts: &Facts, value: &Value, compiler: &Compiler) -> Vec<Finding> {
    let name = option.name();
    let mut findings = Vec::from_iter(risk(option, facts, value));
    if facts.assumed && facts.id.set == Set::Amdgpu {
        findings.push(assumption(name, compiler));
    }
    if facts.asserts_only {
        findings.push(Finding::warning(format!(
            "{name} exists only in builds of {compiler} with assertions"
        )));
    }
    findings
}

/// The option's risk, unless `value` is its default or its safe direction.
fn risk(option: &Opt, facts: &Facts, value: &Value) -> Option<Finding> {
    let name = option.name();
    let default = Value::default_of(facts).or(Value::default_of(&option.facts));
    if default.as_ref() == Some(value) || option.rules().safe == Some(value.to_string()) {
        return None;
    }
    Some(match option.risk()? {
        Risk::WrongCode if option.rules().limits_block => Finding::note(format!(
            "{name} may produce wrong code unless every launch has at most {value} threads in a block"
        )),
        // Projects give documented flags such as `-ffast-math` on purpose, so this is only a note.
        Risk::WrongCode if matches!(facts.id.set, Set::Clang | Set::Icpx | Set::IgcApi) => {
            Finding::note(format!(
                "{name} may produce wrong code where the kernel relies on the default"
            ))
        }
        Risk::WrongCode => Finding::warning(format!("{name} may produce wrong code"))
            .fix("test the results, or leave it out"),
        Risk::Numerics => Finding::note(format!("{name} changes numerical results")),
        Risk::NoEffect => Finding::note(format!("{name} has no effect in current releases")),
        Risk::Tuning | Risk::Diagnostic => return None,
    })
}

/// What is wrong with one value, given all the values that are set with it.
fn among_others(spelled: &Spelled, all: &[Spelled], compiler: &Compiler) -> Vec<Finding> {
    let mut findings = unmet_needs(spelled, all, compiler);
    findings.extend(refusal_on_its_own(spelled, all, compiler));
    let others = all.iter().filter(|other| other.option != spelled.option);
    findings.extend(others.filter_map(|other| conflict(spelled, other)));
    findings
}

fn is_on(value: &Value) -> bool {
    *value != Value::Switch(false) && value.label() != "0"
}

fn unmet_needs(spelled: &Spelled, all: &[Spelled], compiler: &Compiler) -> Vec<Finding> {
    let is_off = |needed: &&OptionId| {
        let Some(facts) = compiler.release.facts(needed) else {
            return false;
        };
        let given = all.iter().find(|other| other.option.id() == *needed);
        let given = given.map(|other| other.value.clone());
        match given.or(Value::default_of(facts)) {
            Some(value) => !is_on(&value),
            // A switch with no default may well be on.
            None => !facts.kind.is_boolean(),
        }
    };
    let name = spelled.option.name();
    let note = |needed: &OptionId| {
        Finding::note(format!("{name} acts only together with {}", needed.name))
            .fix(format!("set {needed} too"))
    };
    let needs = spelled.option.rules().needs.iter();
    let unmet = needs.filter(|_| is_on(&spelled.value)).filter(is_off);
    unmet.map(note).collect()
}

/// The driver takes some values only beside another flag.
fn refusal_on_its_own(spelled: &Spelled, all: &[Spelled], compiler: &Compiler) -> Option<Finding> {
    let driver = spelled.option.rules().driver.as_deref()?;
    let companions = driver.requires.get(&spelled.value.to_string())?;
    let as_setting = |other: &Spelled| format!("{}={}", other.option.name(), other.value);
    if all.iter().any(|o| companions.contains(&as_setting(o))) {
        return None;
    }
    let message = format!("{compiler} refuses {} on its own", spelled.words.join(" "));
    Some(Finding::error(message).fix(format!("also set {}", alternatives(companions))))
}

fn conflict(spelled: &Spelled, other: &Spelled) -> Option<Finding> {
    let (name, rival) = (spelled.option.name(), other.option.name());
    let count = |spelled: &Spelled| register_count(spelled.option, Some(&spelled.value));
    let overriders = &spelled.option.rules().overridden_by;
    let message = match count(spelled).zip(count(other)) {
        Some((own, theirs)) if own < theirs => format!(
            "{name} asks for {own} registers and conflicts with {rival}, which asks for {theirs}"
        ),
        None if overriders.contains(other.option.id()) && is_on(&other.value) => {
            format!("{rival} overrides {name}")
        }
        _ => return None,
    };
    Some(Finding::warning(message).fix("keep one of them"))
}
