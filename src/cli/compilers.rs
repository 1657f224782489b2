//! `gpuflags compilers`

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::output::{print, print_json, print_table, tell, tell_waiting};
use super::{Context, Outcome};
use crate::catalog::{Vendor, catalog};
use crate::compilers::{self, Choice};
use crate::store::preferences::Preferences;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an llc, clang, hipcc, ocloc or icpx, an LLVM or IGC source tree, or a definition file
    Add {
        /// The program, folder or file
        #[arg(value_hint = clap::ValueHint::AnyPath)]
        path: String,
        /// The name to use for it in --compiler [default: its file name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Forget a compiler that you added
    Remove { name: String },
}

#[derive(Serialize)]
struct AddedJson<'a> {
    name: &'a str,
    vendor: Vendor,
    path: &'a str,
    nearest_release: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ocloc: Option<&'a str>,
    options: usize,
    new_options: usize,
    problems: &'a [String],
}

pub fn run(context: &Context, Arguments { action }: Arguments) -> Result<Outcome> {
    match action {
        None => list(context)?,
        Some(Action::Add { path, name }) => add(context, &path, name)?,
        Some(Action::Remove { name }) => {
            ensure!(
                Preferences::load()?.added.contains_key(&name),
                "no compiler was added as `{name}`"
            );
            Preferences::update(
                |preferences| {
                    preferences.added.remove(&name);
                    preferences.compilers.retain(|_, picked| *picked != name);
                },
                tell_waiting,
            )?;
        }
    }
    Ok(Outcome::Success)
}

fn list(context: &Context) -> Result<()> {
    let choices = compilers::choices(context.preferences());
    if context.shared.json {
        return print_json(&choices);
    }
    let row = |choice: &Choice| {
        let read_from = || {
            Some(
                catalog()
                    .release(&choice.name)?
                    .release
                    .read_from
                    .join("; "),
            )
        };
        vec![
            choice.name.clone(),
            choice.kind.to_string(),
            choice.vendor.iter().join(""),
            choice.path.clone().or_else(read_from).unwrap_or_default(),
        ]
    };
    print_table(&choices.iter().map(row).collect_vec())
}

fn add(context: &Context, place: &str, name: Option<String>) -> Result<()> {
    let path = compilers::locate(place)?;
    let place = path.to_str().context("the path is not UTF-8")?;
    let file_name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    let name = name
        .or_else(|| file_name(&path))
        .context("give it a --name")?;
    ensure!(
        catalog().release(&name).is_none(),
        "{name} is a shipped release; choose another --name"
    );

    let reading = compilers::load(place)?;
    let problems = reading.problems.clone();
    problems
        .iter()
        .for_each(|problem| tell(format_args!("warning: {problem}")));
    let compiler = reading.adopt(&name, place);
    Preferences::update(
        |preferences| _ = preferences.added.insert(name.clone(), place.to_owned()),
        tell_waiting,
    )?;

    let read = compiler
        .release
        .options
        .iter()
        .filter(|facts| !facts.assumed)
        .count();
    if context.shared.json {
        return print_json(&AddedJson {
            name: &name,
            vendor: compiler.vendor(),
            path: place,
            nearest_release: compiler.shipped_name(),
            ocloc: compiler.program().and_then(|icpx| icpx.ocloc.as_deref()),
            options: read,
            new_options: compiler.own_options.len(),
            problems: &problems,
        });
    }
    let summary = compilers::announcement(compiler, None).unwrap_or_default();
    print(format_args!(
        "added {name}: {read} options read, {} of them new to the catalog",
        compiler.own_options.len()
    ))?;
    if !summary.is_empty() {
        tell(format_args!("note: {summary}"));
    }
    Ok(())
}
