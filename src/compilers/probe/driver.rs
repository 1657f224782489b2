//! Asks the clang driver which of the catalog's flags and target IDs it takes, and how it routes them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::answer::ask_unless_crashed;
use super::llvm::LlvmProgram;
use crate::catalog::{
    Behaviour, CompileKind, DriverFlag, Facts, Form, Initial, Kind, Meaning, Opt, Processor,
};
use crate::catalog::{DriverMode, Release, Set, Spelling, Width, catalog};

const HIP: &str = "-x hip -nogpuinc";
const ANY_GPU: &str = "--offload-arch=gfx90a";
const MARKED: &str = r#""-mllvm" "-marker""#;

pub fn probe(program: &LlvmProgram, release: &mut Release) -> Result<()> {
    let clang = program.path;
    let plan_hip = |words: &[&str]| plan(clang, &format!("{HIP} {ANY_GPU}"), words);
    let flags = || flags(Set::Clang, CompileKind::Hip, &plan_hip);
    let (flags, behaviours) = rayon::join(flags, || behaviours(program));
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

/// Replaces the flags of clang in `release` with those that flang takes.
pub fn probe_flang(flang: &Path, release: &mut Release) -> Result<()> {
    let language = format!("-x f95 -fopenmp {ANY_GPU}");
    let plan_openmp = |words: &[&str]| plan(flang, &language, words);
    release.options.retain(|facts| facts.id.set != Set::Clang);
    release.add(flags(Set::Clang, CompileKind::Openmp, &plan_openmp)?);
    Ok(())
}

/// Only in MSVC's mode does a driver take `/?` for a request for help.
pub fn mode(driver: &Path, banner: &str) -> Result<DriverMode> {
    let is_cl =
        banner.contains("-windows-msvc") && ask_unless_crashed(driver, &["/?"])?.status.success();
    Ok(if is_cl {
        DriverMode::Cl
    } else {
        DriverMode::Gnu
    })
}

pub fn compiles_hip(clang_cl: &Path) -> Result<bool> {
    let plan = ask_unless_crashed(clang_cl, &["-###", ANY_GPU])?.stderr;
    Ok(!plan.contains("unknown argument ignored"))
}

/// What the driver would run, and its complaints.
fn plan(clang: &Path, language: &str, arguments: &[impl AsRef<str>]) -> Result<String> {
    let start = ["-###", "-nogpulib"].into_iter().chain(language.split(' '));
    let arguments = start
        .chain(arguments.iter().map(AsRef::as_ref))
        .chain(["-c", "-"]);
    Ok(ask_unless_crashed(clang, &arguments.collect_vec())?.stderr)
}

/// What the driver would run to compile and link with one back-end option.
fn link_plan(clang: &Path, language: &str) -> Result<String> {
    let arguments = format!("-### -nogpulib {language} {ANY_GPU} -mllvm -marker -");
    Ok(ask_unless_crashed(clang, &arguments.split(' ').collect_vec())?.stderr)
}

/// The errors of a plan, without the suggestions that name other flags.
fn errors(plan: &str) -> impl Iterator<Item = &str> {
    plan.lines()
        .filter_map(|line| line.split_once(" error: ")?.1.split("did you mean").next())
}

fn behaviours(program: &LlvmProgram) -> Result<BTreeSet<Behaviour>> {
    let hip = plan(
        program.path,
        HIP,
        &[ANY_GPU, "-Xarch_device", "-mllvm=-marker"],
    )?;
    let optimised = plan(program.path, HIP, &[ANY_GPU, "-Xarch_device", "-O1"])?;
    let openmp = [ANY_GPU, "-Xarch_device", "-fno-unroll-loops"];
    let openmp = plan(program.path, "-x c -fopenmp", &openmp)?;
    let hip_link = link_plan(program.path, "-x hip -nogpuinc -fgpu-rdc")?;
    let openmp_link = link_plan(program.path, "-x c -fopenmp")?;
    let is_wrapped = |job: &str| job.contains("linker-wrapper") && job.contains(MARKED);
    let repeated = program.run(&["-amdgpu-early-ifcvt"; 2])?;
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
        (
            Behaviour::OpenmpXarch,
            openmp.contains(r#""-fno-unroll-loops""#),
        ),
        (
            Behaviour::XarchOptLevel,
            optimised.contains(r#""-O1""#) && errors(&optimised).next().is_none(),
        ),
    ];
    Ok(observed
        .into_iter()
        .filter_map(|(behaviour, seen)| seen.then_some(behaviour))
        .collect())
}

/// A flag of the catalog, and the words that would show whether a driver takes it.
struct FlagProbe {
    option: &'static Opt,
    driver: &'static DriverFlag,
    words: Vec<String>,
}

/// Gives what a driver would run with some flags, and its complaints.
type Planner<'a> = &'a dyn Fn(&[&str]) -> Result<String>;

/// The flags of `set` that a driver takes. `plan` asks it about a compile of this `kind`.
pub(super) fn flags(set: Set, kind: CompileKind, plan: Planner) -> Result<Vec<Facts>> {
    let candidate = |option: &'static Opt| {
        let driver = option.rules().driver.as_deref();
        let driver = driver.filter(|driver| option.id().set == set && !driver.bare_feature)?;
        let words = words_to_try(option, driver);
        Some(FlagProbe {
            option,
            driver,
            words,
        })
    };
    let candidates = catalog().options.iter().filter_map(candidate).collect_vec();
    let refused = refused_words(&candidates, kind, plan)?;
    let is_taken = |word: &str| !refused.contains(word);
    let taken = candidates.iter();
    Ok(taken
        .filter_map(|candidate| facts(candidate.option, candidate.driver, is_taken))
        .collect())
}

/// The facts of a flag as its description gives them, for a driver that cannot be asked.
#[cfg(feature = "xtask")]
pub fn described_flag(option: &Opt) -> Option<Facts> {
    facts(option, option.rules().driver.as_deref()?, |_| true)
}

/// The driver checks only the last value of a flag, so each round tries one word of every flag.
fn refused_words<'a>(
    candidates: &'a [FlagProbe],
    kind: CompileKind,
    plan: Planner,
) -> Result<BTreeSet<&'a str>> {
    let rounds = candidates.iter().map(|c| c.words.len()).max();
    let mut refused = BTreeSet::new();
    for round in 0..rounds.unwrap_or(0) {
        let with_word = |c: &'a FlagProbe| Some((c.driver, c.words.get(round)?.as_str()));
        let tried = candidates.iter().filter_map(with_word).collect_vec();
        let words = tried.iter().map(|(_, word)| *word).collect_vec();
        let plan = plan(&words)?;
        for (driver, word) in tried {
            let is_unused = plan.contains(&format!("unused during compilation: '{word}'"));
            let is_ignored = is_unused && driver.acts_in(kind) && !driver.may_go_unused;
            if is_ignored || errors(&plan).any(|error| refuses(error, word)) {
                refused.insert(word);
            }
        }
    }
    Ok(refused)
}

fn refuses(error: &str, word: &str) -> bool {
    let names_value = word.split_once('=').is_some_and(|(flag, value)| {
        error.contains(&format!("'{value}'")) && error.contains(flag.trim_start_matches('-'))
    });
    names_value || (error.contains(&format!("'{word}'")) && !error.contains("only allowed with"))
}

fn words_to_try(option: &Opt, driver: &DriverFlag) -> Vec<String> {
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
    if !driver.choices.is_empty() {
        return driver.choices.clone();
    }
    let rules = option.rules();
    let lowest = rules.range.map(|(low, _)| low.to_string());
    Vec::from_iter(lowest.or(rules.example.clone()))
}

/// `None` if the driver takes none of its spellings or values.
fn facts(option: &Opt, driver: &DriverFlag, is_taken: impl Fn(&str) -> bool) -> Option<Facts> {
    let mut values = sample_values(option, driver);
    let (kind, spellings) = match &driver.flag {
        None => (Kind::Switch, Vec::new()),
        Some(flag) if values.is_empty() => {
            let mut spellings = vec![Spelling::new(flag, Form::Flag, Meaning::Same)];
            let negation = driver.negation.as_ref();
            spellings.extend(negation.map(|n| Spelling::new(n, Form::Flag, Meaning::Inverted)));
            spellings.retain(|spelling| is_taken(&spelling.text));
            spellings.first()?;
            (negation.map_or(Kind::Flag, |_| Kind::Switch), spellings)
        }
        Some(flag) => {
            values.retain(|value| is_taken(&format!("{flag}{value}")));
            values.first()?;
            let kind = match option.rules().range {
                _ if !driver.choices.is_empty() => Kind::Choice(values),
                Some(_) => Kind::Integer(Width::U32),
                None => Kind::Text,
            };
            (kind, vec![Spelling::new(flag, Form::Joined, Meaning::Same)])
        }
    };
    let default = match &driver.default {
        Some(default) => Initial::Is(default.clone()),
        None if kind == Kind::Flag => Initial::Is("false".into()),
        None => Initial::Unset,
    };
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
        let arguments = ids.iter().map(|id| format!("--offload-arch={id}"));
        let plan = plan(clang, HIP, &arguments.collect_vec())?;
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
        let switchable = processor.switchable.get_or_insert_default();
        if is_taken {
            switchable.push(setting.to_owned());
        }
    }
    Ok(())
}
