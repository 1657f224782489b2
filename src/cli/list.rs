//! `gpuflags list`

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use strum::VariantArray;

use super::json::OptionJson;
use super::output::{print_json, print_table, terminal_width};
use super::{Context, Outcome};
use crate::catalog::{Compiler, Opt, OptionNames, Set, Topic, catalog};
use crate::describe::default_label;
use crate::selection::{Fit, Target, fit};
use crate::text::ellipsize;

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

impl Arguments {
    fn admits(&self, option: &Opt) -> bool {
        let topic = option.doc.as_ref().map(|doc| doc.topic);
        (self.set.is_empty() || self.set.contains(&option.id().set))
            && (self.topic.is_none() || self.topic == topic)
    }
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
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

fn row(option: &Opt, compiler: Option<&Compiler>, terminal_width: Option<usize>) -> Vec<String> {
    let facts = compiler
        .and_then(|compiler| compiler.facts(option))
        .unwrap_or(&option.facts);
    let (id, kind) = (option.id().to_string(), option.type_name(&facts.kind));
    let summary = match option.danger() {
        Some(risk) => format!("({risk}) {}", option.summary()),
        None => option.summary().to_owned(),
    };
    let default = match terminal_width {
        Some(..WIDE_TERMINAL) => return vec![id, summary],
        Some(_) => ellipsize(&default_label(facts), DEFAULT_WIDTH),
        None => default_label(facts),
    };
    vec![id, kind.to_owned(), default, summary]
}
