//! Asks the clang driver which of the catalog's flags and target IDs it takes, and how it routes them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::back_end::BackEnd;
use crate::catalog::{
    Behaviour, DriverFlag, Facts, Form, Initial, Kind, Language, Meaning, Opt, Processor,
};
use crate::catalog::{Release, Set, Spelling, Width, catalog};
use crate::compilers::run::ask;

const HIP: &str = "-x hip -nogpuinc";
const ANY_GPU: &str = "--offload-arch=gfx90a";
const MARKED: &str = r#""-mllvm" "-marker""#;

pub fn probe(back_end: &BackEnd, release: &mut Release) -> Result<()> {
    let clang = back_end.program;
    let (flags, behaviours) = rayon::join(|| flags(clang), || behaviours(back_end));
    let flags = flags?;
    let settings = flags.iter().filter(|facts| facts.spellings.is_empty());
    for setting in settings {
        mark_switchable(clang, &setting.id.name, &mut release.processors)?;
    }
    release.add(flags);
    release.behaviours = Some(behaviours?);
    release.exhaustive.insert(Set::Clang);
    Ok(())
}

/// What the driver would run, and its complaints.
fn plan(clang: &Path, language: &str, arguments: &[impl AsRef<str>]) -> Result<String> {
    let start = ["-###", "-nogpulib"].into_iter().chain(language.split(' '));
    let arguments = start
        .chain(arguments.iter().map(AsRef::as_ref))
        .chain(["-c", "/dev/null"]);
    Ok(ask(clang, &arguments.collect_vec())?.stderr)
}

/// What the driver would run to compile and link with one back-end option.
fn link_plan(clang: &Path, language: &str) -> Result<String> {
    let arguments = format!("-### -nogpulib {language} {ANY_GPU} -mllvm -marker /dev/null");
    Ok(ask(clang, &arguments.split(' ').collect_vec())?.stderr)
}

/// The errors of a plan, without the suggestions that name other flags.
fn errors(plan: &str) -> impl Iterator<Item = &str> {
    plan.lines()
        .filter_map(|line| line.split_once(" error: ")?.1.split("did you mean").next())
}

fn behaviours(back_end: &BackEnd) -> Result<BTreeSet<Behaviour>> {
    let hip = plan(
        back_end.program,
        HIP,
        &[ANY_GPU, "-Xarch_device", "-mllvm=-marker"],
    )?;
    let openmp = plan(back_end.program, "-x c -fopenmp", &[ANY_GPU])?;
    let hip_link = link_plan(back_end.program, "-x hip -nogpuinc -fgpu-rdc")?;
    let openmp_link = link_plan(back_end.program, "-x c -fopenmp")?;
    let is_wrapped = |job: &str| job.contains("linker-wrapper") && job.contains(MARKED);
    let repeated = back_end.run(&["-amdgpu-early-ifcvt"; 2])?;
    let observed = [
        (Behaviour::RejectsRepeats, !repeated.status.success()),
        (Behaviour::JoinedMllvm, hip.contains(MARKED)),
        (Behaviour::OffloadLtoByDefault, hip.contains(r#""-flto="#)),
        (
            Behaviour::OpenmpOffloadArch,
            openmp.contains(r#""amdgcn-amd-amdhsa""#),
        ),
        (
            Behaviour::HipLinkGetsMllvm,
            hip_link.contains(r#"=-marker""#),
        ),
        (
            Behaviour::WrapperGeneratesCode,
            openmp_link.lines().any(is_wrapped),
        ),
    ];
    Ok(observed
        .into_iter()
        .filter_map(|(behaviour, seen)| seen.then_some(behaviour))
        .collect())
}

fn flags(clang: &Path) -> Result<Vec<Facts>> {
    let described = catalog()
        .options
        .iter()
        .filter_map(|o| Some((o, o.rules().driver.as_deref()?)));
    let candidates = described
        .map(|(option, flag)| (option, flag, trials(option, flag)))
        .collect_vec();

    // Of two values only the last is checked, so each round tries one more of every flag.
    let mut refused = BTreeSet::new();
    for round in 0..candidates
        .iter()
        .map(|(.., words)| words.len())
        .max()
        .unwrap_or(0)
    {
        let words = candidates
            .iter()
            .filter_map(|(.., words)| words.get(round))
            .collect_vec();
        let plan = plan(clang, &format!("{HIP} {ANY_GPU}"), &words)?;
        for (_, driver, words) in &candidates {
            let Some(word) = words.get(round) else {
                continue;
            };
            let is_for_hip = driver.only.is_empty() || driver.only.contains(&Language::Hip);
            let is_unused =
                is_for_hip && plan.contains(&format!("unused during compilation: '{word}'"));
            if is_unused || errors(&plan).any(|error| refuses(error, word)) {
                refused.insert(word.clone());
            }
        }
    }
    let taken = |word: &str| !refused.contains(word);
    Ok(candidates
        .iter()
        .filter_map(|(option, flag, _)| facts(option, flag, taken))
        .collect())
}

fn refuses(error: &str, word: &str) -> bool {
    let names_value = word.split_once('=').is_some_and(|(flag, value)| {
        error.contains(&format!("'{value}'")) && error.contains(flag.trim_start_matches('-'))
    });
    names_value || (error.contains(&format!("'{word}'")) && !error.contains("only allowed with"))
}

fn trials(option: &Opt, driver: &DriverFlag) -> Vec<String> {
    let Some(flag) = &driver.flag else {
        return Vec::new();
    };
    match sample_values(option, driver)[..] {
        [] => [flag]
            .into_iter()
            .chain(&driver.negation)
            .cloned()
            .collect(),
        ref values => values
            .iter()
            .map(|value| format!("{flag}{value}"))
            .collect(),
    }
}

/// None for a flag that takes no value.
fn sample_values(option: &Opt, driver: &DriverFlag) -> Vec<String> {
    let rules = option.rules();
    let lowest = rules.range.map(|(low, _)| low.to_string());
    let sample = lowest
        .or(rules.example.clone())
        .filter(|_| driver.choices.is_empty());
    driver.choices.iter().cloned().chain(sample).collect()
}

fn facts(option: &Opt, driver: &DriverFlag, taken: impl Fn(&str) -> bool) -> Option<Facts> {
    let (kind, spellings) = match &driver.flag {
        None => (Kind::Switch, Vec::new()),
        Some(flag) if sample_values(option, driver).is_empty() => {
            let on = Spelling::new(flag, Form::Flag, Meaning::Same);
            let off = driver
                .negation
                .iter()
                .map(|n| Spelling::new(n, Form::Flag, Meaning::Inverted));
            let spellings = [on]
                .into_iter()
                .chain(off)
                .filter(|s| taken(&s.text))
                .collect_vec();
            spellings.first()?;
            (
                if driver.negation.is_some() {
                    Kind::Switch
                } else {
                    Kind::Flag
                },
                spellings,
            )
        }
        Some(flag) => {
            let mut values = sample_values(option, driver);
            values.retain(|value| taken(&format!("{flag}{value}")));
            values.first()?;
            let kind = match option.rules().range {
                _ if !driver.choices.is_empty() => Kind::Choice(values),
                Some(_) => Kind::Integer(Width::U32),
                None => Kind::Text,
            };
            (kind, vec![Spelling::new(flag, Form::Joined, Meaning::Same)])
        }
    };
    let default = driver
        .default
        .clone()
        .or((kind == Kind::Flag).then(|| "false".into()));
    let default = default.map_or(Initial::Unset, Initial::Is);
    Some(Facts {
        default,
        ..Facts::new(option.id().clone(), kind, spellings)
    })
}

/// Tries `GPU:setting+` for every GPU that may have it. The driver stops at the first that fails.
fn mark_switchable(clang: &Path, setting: &str, processors: &mut [Processor]) -> Result<()> {
    let may_have = |name: &str| {
        let lacks = catalog()
            .gpu(name)
            .is_some_and(|gpu| catalog().cell(gpu, setting).is_no());
        name.starts_with("gfx") && !lacks
    };
    let id = |processor: &Processor| format!("{}:{setting}+", processor.name);
    let mut ids = processors
        .iter()
        .filter(|p| may_have(&p.name))
        .map(id)
        .collect_vec();
    loop {
        let plan = plan(
            clang,
            HIP,
            &ids.iter()
                .map(|id| format!("--offload-arch={id}"))
                .collect_vec(),
        )?;
        let count = ids.len();
        ids.retain(|id| {
            !errors(&plan).any(|error| error.starts_with(&format!("invalid target ID '{id}'")))
        });
        if ids.len() == count {
            break;
        }
    }
    for processor in processors {
        let is_taken = ids.contains(&id(processor));
        processor
            .switchable
            .get_or_insert_default()
            .extend(is_taken.then(|| setting.to_owned()));
    }
    Ok(())
}
