//! `gpuflags gpus`

use anyhow::Result;
use clap_complete::ArgValueCandidates;
use itertools::Itertools;

use super::json::GpuJson;
use super::output::{print_json, print_table, tell};
use super::{Context, Outcome, shell};
use crate::catalog::{Cell, Feature, Gpu, catalog};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only GPUs with this capability or LLVM feature; repeat it to require several
    #[arg(long = "feature", value_name = "NAME", value_delimiter = ',')]
    #[arg(add = ArgValueCandidates::new(shell::feature_names))]
    features: Vec<String>,
}

pub fn run(context: &Context, Arguments { features }: Arguments) -> Result<Outcome> {
    let wanted: Vec<Vec<&Feature>> = features
        .iter()
        .map(|name| catalog().find_features(name, None))
        .try_collect()?;
    let (named, compilers) = (context.named_targets()?, &context.compilers);
    let all = catalog()
        .gpus
        .iter()
        .chain(compilers.iter().flat_map(|compiler| &compiler.own_gpus));
    let candidates = all.filter(|gpu| {
        (named.is_empty() || named.iter().any(|target| target.gpu == *gpu))
            && (compilers.is_empty()
                || compilers
                    .iter()
                    .any(|compiler| compiler.processor(gpu).is_some()))
    });
    let cells = |gpu: &'static Gpu| {
        let own = move |namesakes: &Vec<&'static Feature>| {
            namesakes.iter().copied().find(|f| f.vendor == gpu.vendor())
        };
        wanted.iter().map(move |namesakes| {
            own(namesakes).map_or(Cell::Has(false), |feature| feature.on(gpu))
        })
    };
    let possible = candidates.filter(|gpu| !cells(gpu).any(Cell::is_no));
    let (gpus, unknown): (Vec<&Gpu>, Vec<&Gpu>) =
        possible.partition(|gpu| cells(gpu).all(Cell::is_yes));

    if context.shared.json {
        print_json(&gpus.iter().map(|gpu| GpuJson::new(gpu)).collect_vec())?;
    } else {
        let row = |gpu: &&Gpu| vec![gpu.name.clone(), gpu.vendor().to_string(), gpu.summary()];
        print_table(&gpus.iter().map(row).collect_vec())?;
    }
    if !unknown.is_empty() {
        tell(format_args!(
            "note: unknown for {}",
            unknown.iter().map(|gpu| &gpu.name).join(", ")
        ));
    }
    Ok(Outcome::failure_if(gpus.is_empty()))
}
