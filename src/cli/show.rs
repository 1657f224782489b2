//! `gpuflags show`

use anyhow::Result;
use clap_complete::ArgValueCandidates;
use itertools::Itertools;

use super::output::{print, print_json, sheet_text};
use super::{Context, Outcome, json, shell};
use crate::catalog::{Opt, OptionNames, catalog};
use crate::describe::{feature_sheet, gpu_sheet, option_sheet};
use crate::fault::Fault;
use crate::selection::{Fit, fit, parse_target};

#[derive(clap::Args)]
pub struct Arguments {
    /// An option in any spelling, a GPU by any name, or a feature
    #[arg(required = true, value_name = "NAME", add = ArgValueCandidates::new(shell::all_names))]
    words: Vec<String>,
}

pub fn run(context: &Context, Arguments { words }: Arguments) -> Result<Outcome> {
    let (name, vendor) = (words.join(" "), context.vendor()?);
    let names = OptionNames { compilers: &context.compilers, vendor };
    let by_variable =
        || names.all().find(|o| o.facts.variable.as_ref().is_some_and(|v| v.name == name));
    let option = names.find(name.split('=').next().unwrap_or(&name)).map(|named| named.option);
    let option = option.or_else(|unknown| by_variable().ok_or(unknown));
    let features = catalog().find_features(&name, vendor).unwrap_or_default();

    match (option, parse_target(&name, &context.compilers)) {
        (Ok(option), _) if features.iter().all(|feature| feature.about.is_none()) => {
            show_option(context, option)?
        }
        _ if !features.is_empty() && catalog().gpu(&name).is_none() => match context.shared.json {
            true => print_json(&json::feature(&features))?,
            false => print(
                features.iter().map(|feature| sheet_text(&feature_sheet(feature))).join("\n\n"),
            )?,
        },
        (_, Ok(target)) if context.shared.json => print_json(&json::gpu(target.gpu))?,
        (_, Ok(target)) => print(sheet_text(&gpu_sheet(target.gpu)))?,
        (option, Err(no_gpu)) => {
            let guesses = option
                .err()
                .into_iter()
                .chain([no_gpu])
                .chain(catalog().find_features(&name, vendor).err());
            let is_telling =
                |fault: &Fault| fault.fix.as_ref().is_some_and(|fix| !fix.contains("`gpuflags"));
            let unknown = Fault::new(format!("no option, GPU or feature is named `{name}`"))
                .fix("try `gpuflags search`");
            return Err(guesses.into_iter().find(is_telling).unwrap_or(unknown).into());
        }
    }
    Ok(Outcome::Success)
}

fn show_option(context: &Context, option: &'static Opt) -> Result<()> {
    if context.shared.json {
        let named =
            context.compilers.iter().copied().find(|compiler| compiler.vendor() == option.vendor());
        return print_json(&json::option(option, named));
    }
    let compiler = context.compiler(option.vendor())?;
    let mut sheet = option_sheet(option, compiler, None);
    for target in context.named_targets()? {
        if let Fit::Idle(fault) | Fit::Impossible(fault) = fit(option, None, target.gpu, compiler) {
            sheet.paragraphs.push(fault.message);
        }
    }
    print(sheet_text(&sheet))
}
