//! The one judge of a selection against a GPU and a compiler.

use itertools::Itertools;

use super::{
    Finding, Fit, Selection, Severity, Value, fit, known_failures, register_count, spell,
    target_setting, value,
};
use crate::catalog::{Compiler, Facts, Gpu, Kind, Meaning, Opt, OptionId, Risk, Set, Spelling};
use crate::catalog::{catalog, version_key};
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
    let newest = catalog()
        .release_names(option.releases)
        .pop()
        .and_then(|name| catalog().release(name));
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

/// What stands between `compiler` and `gpu`, if anything.
pub fn judge_gpu(gpu: &Gpu, compiler: &Compiler) -> Option<Finding> {
    let name = &gpu.name;
    if gpu.vendor() != compiler.vendor() {
        let message = format!(
            "{compiler} compiles for {} GPUs, and {name} is {}'s",
            compiler.vendor(),
            gpu.vendor()
        );
        return Some(Finding::error(message).fix(format!(
            "use a compiler such as {}",
            catalog().newest(gpu.vendor())
        )));
    }
    let Some(processor) = compiler.processor(gpu) else {
        let releases = catalog().release_ranges(gpu.releases);
        let fix = match &gpu.successor {
            Some(successor) => format!("use its successor {successor}, or {releases}"),
            None => format!("it is in {releases}"),
        };
        let fault = Fault::new(format!("{compiler} does not know {name}"));
        return Some(
            fault
                .maybe_fix((!releases.is_empty()).then_some(fix))
                .into(),
        );
    };
    processor
        .assumed
        .then(|| Finding::note(assumption(name, compiler)))
}

/// Why `compiler` cannot take `option`, and what to do instead.
pub fn lacking(option: &Opt, compiler: &Compiler) -> Fault {
    let (name, releases) = (option.name(), catalog().release_ranges(option.releases));
    let own = version_key(compiler.shipped_name());
    let having = catalog().release_names(option.releases);
    let is_gone = having.last().is_some_and(|last| version_key(last) < own);
    let history = match having.first() {
        _ if option.vendor() != compiler.vendor() || having.is_empty() => "",
        _ if is_gone => ", which was removed",
        Some(first) if version_key(first) > own => ", which is newer",
        _ => "",
    };
    let asserts = if option.facts.asserts_only {
        " (builds with assertions only)"
    } else {
        ""
    };
    let only_in = (!having.is_empty()).then(|| format!("it is in {releases}{asserts}"));
    let replacement = option.rules().replaced_by.as_ref().filter(|_| is_gone);
    let replacement = replacement.map(|id| {
        format!(
            "use {} instead",
            id.split_once('/').map_or(&**id, |(_, rest)| rest)
        )
    });
    let fix = replacement
        .into_iter()
        .chain(only_in)
        .reduce(|a, b| format!("{a}; {b}"));
    Fault::new(format!("{compiler} does not have {name}{history}")).maybe_fix(fix)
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

fn assumption(name: &str, compiler: &Compiler) -> String {
    let base = compiler.release.base.as_deref().unwrap_or_default();
    format!("whether {compiler} has {name} is unknown, so it is written as for {base}")
}

fn cautions(option: &Opt, facts: &Facts, value: &Value, compiler: &Compiler) -> Vec<Finding> {
    let name = option.name();
    let mut findings = Vec::new();
    let is_change = Value::default_of(facts)
        .or(Value::default_of(&option.facts))
        .as_ref()
        != Some(value);
    findings.extend(match option.risk().filter(|_| is_change) {
        // Public flags are documented promises about the code, which projects make on purpose.
        Some(Risk::WrongCode) if matches!(facts.id.set, Set::Clang | Set::IgcApi) => {
            Some(Finding::note(format!(
                "{name} may produce wrong code where the kernel relies on the default"
            )))
        }
        Some(Risk::WrongCode) => Some(
            Finding::warning(format!("{name} may produce wrong code"))
                .fix("test the results, or leave it out"),
        ),
        Some(Risk::Numerics) => Some(Finding::note(format!("{name} changes numerical results"))),
        Some(Risk::NoEffect) => Some(Finding::note(format!(
            "{name} has no effect in current releases"
        ))),
        _ => None,
    });
    if facts.assumed && facts.id.set == Set::Amdgpu {
        findings.push(Finding::note(assumption(name, compiler)));
    }
    if facts.asserts_only {
        findings.push(Finding::warning(format!(
            "{name} exists only in builds of {compiler} with assertions"
        )));
    }
    findings
}

fn among_others(spelled: &Spelled, all: &[Spelled], compiler: &Compiler) -> Vec<Finding> {
    let (name, rules) = (spelled.option.name(), spelled.option.rules());
    let given = |id: &OptionId| all.iter().find(|other| other.option.id() == id);
    let is_on = |value: &Value| *value != Value::Switch(false) && value.label() != "0";
    let mut findings = Vec::new();
    for needed in rules.needs.iter().filter(|_| is_on(&spelled.value)) {
        let Some(facts) = compiler.release.facts(needed) else {
            continue;
        };
        let value = given(needed)
            .map(|other| other.value.clone())
            .or(Value::default_of(facts));
        // An option with no default may well be on.
        let is_off = value.map_or(!facts.kind.is_boolean(), |value| !is_on(&value));
        if is_off {
            findings.push(
                Finding::note(format!("{name} acts only together with {}", needed.name))
                    .fix(format!("set {needed} too")),
            );
        }
    }
    let required = rules
        .driver
        .as_deref()
        .and_then(|driver| driver.requires.get(&spelled.value.to_string()));
    let is_set = |setting: &String| {
        all.iter()
            .any(|o| *setting == format!("{}={}", o.option.name(), o.value))
    };
    if let Some(settings) = required.filter(|settings| !settings.iter().any(is_set)) {
        let message = format!("{compiler} refuses {} on its own", spelled.words.join(" "));
        findings.push(Finding::error(message).fix(format!("also set {}", alternatives(settings))));
    }
    let count = |spelled: &Spelled| register_count(spelled.option, Some(&spelled.value));
    for other in all.iter().filter(|other| other.option != spelled.option) {
        let rival = other.option.name();
        match count(spelled).zip(count(other)) {
            Some((own, theirs)) if own < theirs => findings.push(
                Finding::warning(format!("{name} asks for {own} registers and conflicts with {rival}, which asks for {theirs}"))
                    .fix("keep one of them"),
            ),
            None if rules.overridden_by.contains(other.option.id()) && is_on(&other.value) => {
                findings.push(Finding::warning(format!("{rival} overrides {name}")).fix("keep one of them"));
            }
            _ => {}
        }
    }
    findings
}
