//! `gpuflags list`

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use strum::VariantArray;

use super::json::OptionJson;
use super::output::{print_json, print_table};
use super::{Context, Outcome};
use crate::catalog::{Opt, OptionNames, Set, Topic, catalog};
use crate::describe::default_label;
use crate::selection::{Fit, fit};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the options of this set
    #[arg(long, ignore_case = true, value_parser = one_of::<Set>())]
    set: Vec<Set>,
    /// Only the options on this topic
    #[arg(long, ignore_case = true, value_parser = one_of::<Topic>())]
    topic: Option<Topic>,
}

pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync,
    T: std::str::FromStr<Err = strum::ParseError>,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into()))
        .try_map(|name| name.parse())
}

pub fn run(context: &Context, Arguments { set, topic }: Arguments) -> Result<Outcome> {
    let (vendor, targets) = (context.vendor()?, context.named_targets()?);
    let compiler_of = |option: &Opt| {
        context
            .compilers
            .iter()
            .copied()
            .find(|c| c.vendor() == option.vendor())
    };
    let is_listed = |option: &&Opt| {
        let compiler = compiler_of(option);
        let suits = |gpu| {
            fit(
                option,
                None,
                gpu,
                compiler.unwrap_or(catalog().newest(option.vendor())),
            ) == Fit::Suits
        };
        (set.is_empty() || set.contains(&option.id().set))
            && topic.is_none_or(|topic| option.doc.as_ref().is_some_and(|doc| doc.topic == topic))
            && vendor.is_none_or(|vendor| vendor == option.vendor())
            && compiler.is_none_or(|compiler| compiler.facts(option).is_some())
            && (targets.is_empty() || targets.iter().any(|target| suits(target.gpu)))
    };
    let options = OptionNames {
        compilers: &context.compilers,
        vendor,
    }
    .all()
    .filter(is_listed)
    .collect_vec();

    if context.shared.json {
        print_json(
            &options
                .iter()
                .map(|option| OptionJson::new(option, compiler_of(option)))
                .collect_vec(),
        )?;
    } else {
        let row = |option: &&Opt| {
            let facts = compiler_of(option)
                .and_then(|c| c.facts(option))
                .unwrap_or(&option.facts);
            let kind = option.type_name(&facts.kind).to_owned();
            let danger = option
                .danger()
                .map(|risk| format!("({risk}) "))
                .unwrap_or_default();
            vec![
                option.id().to_string(),
                kind,
                default_label(facts),
                danger + option.description(),
            ]
        };
        print_table(&options.iter().map(row).collect_vec())?;
    }
    Ok(Outcome::failure_if(options.is_empty()))
}
