//! What differs between GPUs, and between compilers.

use itertools::Itertools;
use serde::Serialize;

use crate::catalog::{Cell, Compiler, Facts, Gpu, Initial, OptionId, Set, catalog};

pub struct GpuComparison {
    /// Each capability on which they differ, with a cell for each GPU; `None` for another vendor's.
    pub differences: Vec<(&'static str, Vec<Option<Cell<'static>>>)>,
    /// The capabilities that they all have alike.
    pub shared: Vec<&'static str>,
}

impl GpuComparison {
    /// A row of names, then what each GPU is, then the differences.
    pub fn table(&self, gpus: &[&Gpu]) -> Vec<Vec<String>> {
        let row = |label: &str, cells: Vec<String>| [vec![label.to_owned()], cells].concat();
        let about = |label, fact: fn(&Gpu) -> Option<&str>| {
            row(
                label,
                gpus.iter()
                    .map(|gpu| fact(gpu).unwrap_or_default().to_owned())
                    .collect(),
            )
        };
        let heading = [
            about("", |gpu| Some(&gpu.name)),
            about("known as", Gpu::nickname),
            about("architecture", |gpu| gpu.architecture.as_deref()),
        ];
        let text = |cell: &Option<Cell>| cell.map_or("-".into(), |cell| cell.to_string());
        let differences = self
            .differences
            .iter()
            .map(|(name, cells)| row(name, cells.iter().map(text).collect()));
        heading.into_iter().chain(differences).collect()
    }
}

pub fn compare_gpus(gpus: &[&Gpu]) -> GpuComparison {
    let vendors = gpus.iter().map(|gpu| gpu.vendor()).unique();
    let names = vendors
        .flat_map(|vendor| catalog().capabilities(vendor))
        .map(|f| f.name.as_str())
        .unique();
    let rows = names.map(|name| {
        let cell = |gpu: &&Gpu| Some(catalog().feature(gpu.vendor(), name)?.on(gpu));
        (name, gpus.iter().map(cell).collect_vec())
    });
    let (alike, differences): (Vec<_>, Vec<_>) =
        rows.partition(|(_, cells)| cells.iter().all_equal());
    let had = alike
        .into_iter()
        .filter(|(_, cells)| cells.iter().flatten().all(|cell| cell.is_yes()));
    GpuComparison {
        differences,
        shared: had.map(|(name, _)| name).collect(),
    }
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Difference<'a> {
    Added {
        id: &'a OptionId,
    },
    Removed {
        id: &'a OptionId,
    },
    Renamed {
        id: &'a OptionId,
        from: &'a str,
        to: &'a str,
    },
    Default {
        id: &'a OptionId,
        from: &'a str,
        to: &'a str,
    },
    GpuAdded {
        name: &'a str,
    },
    GpuRemoved {
        name: &'a str,
    },
}

pub fn compare_compilers<'a>(old: &'a Compiler, new: &'a Compiler) -> Vec<Difference<'a>> {
    // A shipped release lists only the generic options that we describe.
    let is_partial = [old, new]
        .iter()
        .any(|compiler| compiler.program().is_none());
    let is_comparable =
        |id: &&OptionId| !is_partial || id.set != Set::Llvm || catalog().option(id).is_some();
    let ids = [old, new]
        .into_iter()
        .flat_map(|c| &c.release.options)
        .map(|facts| &facts.id);
    let mut differences = Vec::new();
    for id in ids.filter(is_comparable).sorted().dedup() {
        match (old.release.facts(id), new.release.facts(id)) {
            (Some(before), Some(after)) => differences.extend(changes(before, after)),
            (None, _) => differences.push(Difference::Added { id }),
            (_, None) => differences.push(Difference::Removed { id }),
        }
    }
    for gpu in catalog()
        .gpus
        .iter()
        .chain(&old.own_gpus)
        .chain(&new.own_gpus)
    {
        match (old.processor(gpu), new.processor(gpu)) {
            (None, Some(_)) => differences.push(Difference::GpuAdded { name: &gpu.name }),
            (Some(_), None) => differences.push(Difference::GpuRemoved { name: &gpu.name }),
            _ => {}
        }
    }
    differences
}

fn changes<'a>(before: &'a Facts, after: &'a Facts) -> impl Iterator<Item = Difference<'a>> {
    let id = &before.id;
    let names = before
        .spellings
        .first()
        .zip(after.spellings.first())
        .map(|(b, a)| (b.name(), a.name()));
    let renamed = names.filter(|(_, to)| {
        before
            .spellings
            .iter()
            .all(|spelling| spelling.name() != *to)
    });
    let known = |facts: &'a Facts| {
        (facts.default != Initial::Unknown).then(|| facts.default.text().unwrap_or("none"))
    };
    let defaults = known(before)
        .zip(known(after))
        .filter(|(from, to)| from != to);
    let renamed = renamed.map(|(from, to)| Difference::Renamed { id, from, to });
    renamed
        .into_iter()
        .chain(defaults.map(|(from, to)| Difference::Default { id, from, to }))
}
