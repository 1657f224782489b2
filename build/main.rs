//! Joins the files under `data/` into the tables that the program embeds, so that a start
//! parses no text and a malformed file fails the build.

mod gpus;
mod matrix;
mod operations;
mod options;
mod releases;

#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../src/catalog"]
mod catalog {
    mod attribute;
    mod doc;
    mod facts;
    mod feature;
    mod goal;
    mod gpu;
    mod matrix;
    mod operation;
    mod option;
    mod problem;
    mod release;
    pub mod search_text;
    mod set;
    mod tables;
    mod version;
    pub use {attribute::*, matrix::*, operation::*, problem::*};
    pub use {doc::*, facts::*, feature::*, gpu::*, option::*, release::*};
    pub use {goal::*, set::*, tables::*, version::*};
}

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use catalog::{Attribute, Feature, Goal, Gpu, Operation, Operations};
use catalog::{Problem, Tables};

#[derive(Deserialize)]
struct Vocabulary {
    synonyms: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct GoalFile {
    goal: Vec<Goal>,
}

#[derive(Deserialize)]
struct AttributeFile {
    attribute: Vec<Attribute>,
}

#[derive(Deserialize)]
struct ProblemFile {
    problem: Vec<Problem>,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    let (releases, encoded) = releases::join()?;
    let (mut gpus, mut features) = gpus::join(&releases)?;
    let shipped: Vec<_> = releases.iter().map(|joined| &joined.shipped).collect();
    let operations = operations::join(&mut gpus, &mut features, &shipped)?;
    let options = options::join(&releases)?;
    let tables = Tables {
        options: options.all,
        gpus,
        features,
        attributes: read::<AttributeFile>("data/attributes.toml")?.attribute,
        problems: problems()?,
        releases: releases.into_iter().map(|joined| joined.shipped).collect(),
        goals: read::<GoalFile>("data/goals.toml")?.goal,
        synonyms: read::<Vocabulary>("data/vocabulary.toml")?.synonyms,
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    fs::write(out.join("tables.bin"), bitcode::encode(&tables))?;
    fs::write(out.join("releases.bin"), encoded)?;
    fs::write(out.join("operations.bin"), bitcode::encode(&operations))?;
    fs::write(out.join("operations.txt"), short_names(&operations))?;
    fs::write(out.join("details.bin"), bitcode::encode(&options.details))?;
    fs::write(out.join("facts.bin"), bitcode::encode(&options.facts))?;
    fs::write(
        out.join("search.txt"),
        search_texts(options.search_texts, &tables),
    )?;
    Ok(())
}

/// In the order in which their messages are tried.
fn problems() -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for name in ["amd-build", "amd-run", "intel", "symptoms"] {
        problems.extend(read::<ProblemFile>(format!("data/problems/{name}.toml"))?.problem);
    }
    Ok(problems)
}

fn short_names(operations: &Operations) -> String {
    let names: Vec<&str> = operations.all.iter().map(Operation::short_name).collect();
    names.join("\n")
}

fn search_texts(of_options: Vec<String>, tables: &Tables) -> String {
    let options = of_options.into_iter();
    let gpus = tables.gpus.iter().map(Gpu::search_text);
    let features = tables.features.iter().map(Feature::search_text);
    let attributes = tables.attributes.iter().map(Attribute::search_text);
    let texts: Vec<String> = options
        .chain(gpus)
        .chain(features)
        .chain(attributes)
        .collect();
    texts.join(&char::from(catalog::search_text::ITEM_SEPARATOR).to_string())
}

fn read<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let path = path.as_ref();
    let parse = || -> Result<T> {
        let text = fs::read_to_string(path)?;
        let is_json = path
            .extension()
            .is_some_and(|extension| extension == "json");
        Ok(if is_json {
            serde_json::from_str(&text)?
        } else {
            toml::from_str(&text)?
        })
    };
    parse().with_context(|| format!("reading {}", path.display()))
}

fn read_all<T: DeserializeOwned>(directory: &str) -> Result<Vec<T>> {
    fs::read_dir(directory)?
        .map(|entry| read(entry?.path()))
        .collect()
}
