//! `gpuflags compilers`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::output::{print, print_json, print_table, tell, tell_waiting};
use super::{Context, Outcome};
use crate::catalog::{Release, Vendor, catalog};
use crate::compilers::{self, Choice};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an llc, clang, hipcc or ocloc, an LLVM or IGC source tree, or a definition file
    Add {
        #[arg(value_hint = clap::ValueHint::AnyPath)]
        path: String,
        /// What --compiler calls it [default: its file name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Forget a compiler that you added
    Remove { name: String },
    /// Print the facts file of a release to ship, read from these programs, trees and files
    #[command(hide = true)]
    Facts {
        name: String,
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[arg(long)]
        read_from: Vec<String>,
        #[arg(long)]
        base: Option<String>,
        #[arg(long)]
        driver: Option<String>,
    },
}

#[derive(Serialize)]
struct AddedJson<'a> {
    name: &'a str,
    vendor: Vendor,
    path: &'a str,
    nearest_release: &'a str,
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
                Settings::load()?.added.contains_key(&name),
                "no compiler was added as `{name}`"
            );
            Settings::update(
                |settings| {
                    settings.added.remove(&name);
                    settings.compilers.retain(|_, picked| *picked != name);
                },
                tell_waiting,
            )?;
        }
        Some(Action::Facts {
            name,
            paths,
            read_from,
            base,
            driver,
        }) => {
            let heading = Release {
                name,
                read_from,
                base,
                driver,
                ..Release::empty(Vendor::Amd)
            };
            print(compilers::facts_file(heading, &paths)?)?;
        }
    }
    Ok(Outcome::Success)
}

fn list(context: &Context) -> Result<()> {
    let choices = compilers::choices(context.settings());
    if context.shared.json {
        return print_json(&choices);
    }
    let row = |Choice {
                   name,
                   kind,
                   vendor,
                   path,
               }: &Choice| {
        let vendor = vendor.map(|vendor| vendor.to_string()).unwrap_or_default();
        let read_from = || {
            catalog()
                .release(name)
                .map(|shipped| shipped.release.read_from.join("; "))
        };
        vec![
            name.clone(),
            kind.to_string(),
            vendor,
            path.clone().or_else(read_from).unwrap_or_default(),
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

    let loaded = compilers::load(place)?;
    let problems = loaded.problems.clone();
    problems
        .iter()
        .for_each(|problem| tell(format_args!("warning: {problem}")));
    let compiler = loaded.adopt(&name, place);
    Settings::update(
        |settings| _ = settings.added.insert(name.clone(), place.to_owned()),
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
