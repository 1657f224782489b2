//! `gpuflags list`

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use itertools::Itertools;
use serde::Serialize;
use strum::VariantArray;

use super::json::OptionJson;
use super::output::{print_json, print_table, tell, terminal_width};
use super::{Context, Outcome, WrongUsage};
use crate::catalog::{Compiler, Goal, Opt, OptionNames, Set, Topic, Vendor, catalog};
use crate::describe::{as_typed, default_label, setting_as_typed};
use crate::selection::{Fit, Suggestion, Target, fit, goals};
use crate::text::{alternatives, ellipsize, squash};

/// On a narrower terminal, the type and the default are left out to make room for the summary.
const WIDE_TERMINAL: usize = 120;
/// How much of a default a terminal shows.
const DEFAULT_WIDTH: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the options of this set
    #[arg(long, ignore_case = true, value_parser = one_of::<Set>())]
    set: Vec<Set>,
    /// Only the options on this topic
    #[arg(long, ignore_case = true, value_parser = one_of::<Topic>())]
    topic: Option<Topic>,
    /// Only what to try for this goal, such as `spills`, in order; with no name, for every goal
    #[arg(long, value_name = "NAME", value_parser = parse_goal)]
    #[arg(add = ArgValueCandidates::new(goal_names))]
    goal: Option<Option<&'static Goal>>,
}

/// Parses the name of one of the variants of `T`, and lists them in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync,
    T: std::str::FromStr<Err = strum::ParseError>,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into()))
        .try_map(|name| name.parse())
}

/// By its name, its title or one of its subjects, in any letter case or spacing.
fn parse_goal(typed: &str) -> Result<&'static Goal, String> {
    let is_named = |goal: &&Goal| {
        let mut names = [&goal.name, &goal.title].into_iter().chain(&goal.subjects);
        names.any(|name| squash(name) == squash(typed))
    };
    let all = || catalog().goals.iter();
    let advice = || format!("use {}", alternatives(all().map(|goal| &goal.name)));
    all().find(is_named).ok_or_else(advice)
}

fn goal_names() -> Vec<CompletionCandidate> {
    let candidate =
        |goal: &Goal| CompletionCandidate::new(&goal.name).help(Some(goal.title.clone().into()));
    catalog().goals.iter().map(candidate).collect()
}

impl Arguments {
    fn admits(&self, option: &Opt) -> bool {
        let topic = option.doc.as_ref().map(|doc| doc.topic);
        (self.set.is_empty() || self.set.contains(&option.id().set))
            && (self.topic.is_none() || self.topic == topic)
    }
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    if let Some(only) = arguments.goal {
        return list_advice(context, &arguments, only);
    }
    let (vendor, targets) = (context.vendor()?, context.named_targets()?);
    let compiler_of = |option: &Opt| context.named_compiler(option.vendor());
    let names = OptionNames {
        compilers: &context.compilers,
        vendor,
    };
    let options = names
        .all()
        .filter(|option| arguments.admits(option))
        .filter(|option| vendor.is_none_or(|vendor| vendor == option.vendor()))
        .filter(|option| applies(option, compiler_of(option), &targets))
        .collect_vec();

    if context.shared.json {
        let json = |&option| OptionJson::new(option, compiler_of(option));
        print_json(&options.iter().map(json).collect_vec())?;
    } else {
        let width = terminal_width();
        let row = |&option| row(option, compiler_of(option), width);
        print_table(&options.iter().map(row).collect_vec())?;
    }
    Ok(Outcome::failure_if(options.is_empty()))
}

/// Whether the compiler that was named has `option`, and it does something on a GPU that was named.
fn applies(option: &Opt, named: Option<&Compiler>, targets: &[Target]) -> bool {
    let suits = |target: &Target| {
        let compiler = named.unwrap_or_else(|| catalog().newest(option.vendor()));
        fit(option, None, target.gpu, compiler) == Fit::Suits
    };
    named.is_none_or(|compiler| compiler.facts(option).is_some())
        && (targets.is_empty() || targets.iter().any(suits))
}

/// The flag as it is typed, after its set. A script gets the whole id, which has room there.
pub fn name_cells(option: &Opt, compiler: Option<&Compiler>, is_on_terminal: bool) -> Vec<String> {
    let origin = match is_on_terminal {
        true => option.id().set.to_string(),
        false => option.id().to_string(),
    };
    vec![origin, as_typed(option, compiler).into()]
}

fn row(option: &Opt, compiler: Option<&Compiler>, terminal_width: Option<usize>) -> Vec<String> {
    let facts = compiler
        .and_then(|compiler| compiler.facts(option))
        .unwrap_or(&option.facts);
    let (kind, default) = (option.type_name(&facts.kind), default_label(facts));
    let mut cells = name_cells(option, compiler, terminal_width.is_some());
    match terminal_width {
        Some(..WIDE_TERMINAL) => {}
        Some(_) => cells.extend([kind.into(), ellipsize(&default, DEFAULT_WIDTH)]),
        None => cells.extend([kind.into(), default]),
    }
    cells.push(with_danger(option, option.summary()));
    cells
}

fn with_danger(option: &Opt, text: &str) -> String {
    match option.danger() {
        Some(risk) => format!("({risk}) {text}"),
        None => text.to_owned(),
    }
}

/// One suggestion, with what it was made for.
struct Advice {
    goal: &'static Goal,
    compiler: &'static Compiler,
    suggestion: Suggestion,
}

#[derive(Serialize)]
struct AdviceJson<'a> {
    #[serde(flatten)]
    option: OptionJson<'a>,
    goal: &'a str,
    value: serde_json::Value,
    why: &'a str,
}

/// For every goal, or for `only` one.
fn list_advice(context: &Context, arguments: &Arguments, only: Option<&Goal>) -> Result<Outcome> {
    let targets = context.named_targets()?;
    ensure!(
        targets.len() <= 1,
        WrongUsage("what to try differs between GPUs, so give --goal one --gpu")
    );
    let gpu = targets.first().map(|target| target.gpu);
    let vendor = gpu.map(|gpu| gpu.vendor()).or(context.vendor()?);
    let mut all = Vec::new();
    for vendor in vendor.map_or(Vendor::VARIANTS.to_vec(), |vendor| vec![vendor]) {
        let compiler = context.compiler(vendor)?;
        for (goal, suggestions) in goals(gpu, compiler) {
            let advice = |suggestion| Advice {
                goal,
                compiler,
                suggestion,
            };
            all.extend(suggestions.into_iter().map(advice));
        }
    }
    all.retain(|advice| only.is_none_or(|only| only == advice.goal));
    all.retain(|advice| arguments.admits(advice.suggestion.option));

    if context.shared.json {
        print_json(&all.iter().map(Advice::json).collect_vec())?;
    } else {
        let row = |advice: &Advice| advice.row(only.is_none());
        print_table(&all.iter().map(row).collect_vec())?;
    }
    if all.is_empty() {
        tell("no option is known to help with that here");
    }
    Ok(Outcome::failure_if(all.is_empty()))
}

impl Advice {
    fn row(&self, has_goal: bool) -> Vec<String> {
        let Suggestion { option, value, why } = &self.suggestion;
        let goal = has_goal.then(|| self.goal.name.clone());
        let setting = match terminal_width() {
            Some(_) => setting_as_typed(option, value, self.compiler),
            None => format!("{}={value}", option.id()),
        };
        let cells = [setting, with_danger(option, why)];
        goal.into_iter().chain(cells).collect()
    }

    fn json(&self) -> AdviceJson<'_> {
        let Suggestion { option, value, why } = &self.suggestion;
        AdviceJson {
            option: OptionJson::new(option, Some(self.compiler)),
            goal: &self.goal.name,
            value: value.to_json(option),
            why,
        }
    }
}
