//! `gpuflags compare`

use anyhow::{Result, bail, ensure};
use clap_complete::ArgValueCandidates;
use itertools::Itertools;
use serde::Serialize;

use super::output::{print, print_json, print_table};
use super::{Context, Outcome, WrongUsage, shell};
use crate::catalog::{Cell, Compiler, Gpu};
use crate::compilers;
use crate::describe::{Difference, compare_compilers, compare_gpus};
use crate::selection::parse_target;

#[derive(clap::Args)]
pub struct Arguments {
    /// Two or more GPUs, or an older and a newer release or compiler
    #[arg(required = true, num_args = 2.., value_name = "GPU|COMPILER")]
    #[arg(add = ArgValueCandidates::new(|| shell::gpu_names().into_iter().chain(shell::compiler_names()).collect()))]
    names: Vec<String>,
}

#[derive(Serialize)]
struct GpusJson<'a> {
    gpus: Vec<&'a str>,
    differences: Vec<CapabilityJson<'a>>,
    shared: &'a [&'a str],
}

#[derive(Serialize)]
struct CapabilityJson<'a> {
    feature: &'a str,
    values: &'a [Option<Cell<'a>>],
}

#[derive(Serialize)]
struct CompilersJson<'a> {
    from: &'a str,
    to: &'a str,
    changes: &'a [Difference<'a>],
}

pub fn run(context: &Context, Arguments { names }: Arguments) -> Result<Outcome> {
    let gpus = names
        .iter()
        .map(|name| parse_target(name, &context.compilers).map(|t| t.gpu));
    match gpus.try_collect::<_, Vec<_>, _>() {
        Ok(gpus) => of_gpus(context, &gpus)?,
        Err(no_gpu) => {
            let Ok(old) = compilers::find(&names[0]) else {
                bail!(no_gpu)
            };
            let [_, new] = &names[..] else {
                bail!(WrongUsage("compare takes two compilers"))
            };
            of_compilers(context, old, compilers::find(new)?)?;
        }
    }
    Ok(Outcome::Success)
}

fn of_gpus(context: &Context, gpus: &[&Gpu]) -> Result<()> {
    let comparison = compare_gpus(gpus);
    if context.shared.json {
        let differences = comparison
            .differences
            .iter()
            .map(|(feature, values)| CapabilityJson { feature, values });
        return print_json(&GpusJson {
            gpus: gpus.iter().map(|gpu| gpu.name.as_str()).collect(),
            differences: differences.collect(),
            shared: &comparison.shared,
        });
    }
    print_table(&comparison.table(gpus))
}

fn of_compilers(context: &Context, old: &Compiler, new: &Compiler) -> Result<()> {
    ensure!(
        old.vendor() == new.vendor(),
        "{old} and {new} are for different vendors, and share no option"
    );
    let differences = compare_compilers(old, new);
    if context.shared.json {
        return print_json(&CompilersJson {
            from: old.name(),
            to: new.name(),
            changes: &differences,
        });
    }
    let rows = differences.iter().map(|difference| match difference {
        Difference::Added { id } => vec!["added".into(), id.to_string()],
        Difference::Removed { id } => vec!["removed".into(), id.to_string()],
        Difference::Renamed { id, from, to } => {
            vec!["renamed".into(), format!("{id}: {from} -> {to}")]
        }
        Difference::Default { id, from, to } => {
            vec!["default".into(), format!("{id}: {from} -> {to}")]
        }
        Difference::GpuAdded { name } => vec!["GPU added".into(), name.to_string()],
        Difference::GpuRemoved { name } => vec!["GPU removed".into(), name.to_string()],
    });
    match rows.sorted_by_key(|row| row[0].clone()).collect_vec() {
        none if none.is_empty() => print(format_args!(
            "{old} and {new} have the same options and GPUs"
        )),
        rows => print_table(&rows),
    }
}
