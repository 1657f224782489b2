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
    /// A row of names, then what each GPU is, then the differences. Each GPU comes with the product
    /// that the user knows it as.
    pub fn table(&self, gpus: &[(&Gpu, Option<&str>)]) -> Vec<Vec<String>> {
        let row = |label: &str, cells: Vec<String>| [vec![label.to_owned()], cells].concat();
        let or_blank = |text: Option<&str>| text.unwrap_or_default().to_owned();
        let (names, products, architectures) = gpus
            .iter()
            .map(|(gpu, product)| {
                let architecture = gpu.architecture.as_deref();
                (gpu.name.clone(), or_blank(*product), or_blank(architecture))
            })
            .multiunzip();
        let heading = [
            row("", names),
            row("known as", products),
            row("architecture", architectures),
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
        /// One of the two was not asked, and the release that it is based on answers for it.
        assumed: bool,
    },
    Removed {
        id: &'a OptionId,
        assumed: bool,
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

impl Difference<'_> {
    /// Its cells in a table: the kind of change, and what changed.
    fn row(&self) -> Vec<String> {
        let marked = |id, assumed: &bool| match assumed {
            true => format!("{id} (assumed)"),
            false => format!("{id}"),
        };
        let (kind, what) = match self {
            Difference::Added { id, assumed } => ("added", marked(id, assumed)),
            Difference::Removed { id, assumed } => ("removed", marked(id, assumed)),
            Difference::Renamed { id, from, to } => ("renamed", format!("{id}: {from} -> {to}")),
            Difference::Default { id, from, to } => ("default", format!("{id}: {from} -> {to}")),
            Difference::GpuAdded { name } => ("GPU added", name.to_string()),
            Difference::GpuRemoved { name } => ("GPU removed", name.to_string()),
        };
        vec![kind.to_owned(), what]
    }
}

/// A row for each difference, with those of a kind together.
pub fn change_table(differences: &[Difference]) -> Vec<Vec<String>> {
    let rows = differences.iter().map(Difference::row);
    rows.sorted_by_key(|row| row[0].clone()).collect()
}

pub fn compare_compilers<'a>(old: &'a Compiler, new: &'a Compiler) -> Vec<Difference<'a>> {
    let mut differences = option_differences(old, new);
    let own_gpus = old.own_gpus.iter().chain(&new.own_gpus);
    for gpu in catalog().gpus.iter().chain(own_gpus) {
        match (old.processor(gpu), new.processor(gpu)) {
            (None, Some(_)) => differences.push(Difference::GpuAdded { name: &gpu.name }),
            (Some(_), None) => differences.push(Difference::GpuRemoved { name: &gpu.name }),
            _ => {}
        }
    }
    differences
}

fn option_differences<'a>(old: &'a Compiler, new: &'a Compiler) -> Vec<Difference<'a>> {
    // A shipped release lists only the generic options that we describe.
    let is_partial = old.program().is_none() || new.program().is_none();
    let is_comparable =
        |id: &&OptionId| !is_partial || id.set != Set::Llvm || catalog().option(id).is_some();
    let all = old.release.options.iter().chain(&new.release.options);
    let ids = all.map(|facts| &facts.id).filter(is_comparable);
    let mut differences = Vec::new();
    for id in ids.sorted().dedup() {
        let assumed = old.assumes(id) || new.assumes(id);
        match (old.release.facts(id), new.release.facts(id)) {
            (Some(before), Some(after)) => differences.extend(changes(before, after)),
            (None, _) => differences.push(Difference::Added { id, assumed }),
            (_, None) => differences.push(Difference::Removed { id, assumed }),
        }
    }
    differences
}

fn changes<'a>(before: &'a Facts, after: &'a Facts) -> impl Iterator<Item = Difference<'a>> {
    let id = &before.id;
    let renamed = renaming(before, after).map(|(from, to)| Difference::Renamed { id, from, to });
    let default = default_change(before, after);
    let default = default.map(|(from, to)| Difference::Default { id, from, to });
    renamed.into_iter().chain(default)
}

/// The old and the new name, if the new one is none of the old spellings.
fn renaming<'a>(before: &'a Facts, after: &'a Facts) -> Option<(&'a str, &'a str)> {
    let (from, to) = (before.spellings.first()?, after.spellings.first()?);
    let is_new = before.spellings.iter().all(|old| old.name() != to.name());
    is_new.then(|| (from.name(), to.name()))
}

/// The old and the new default, if both are known and they differ.
pub(super) fn default_change<'a>(
    before: &'a Facts,
    after: &'a Facts,
) -> Option<(&'a str, &'a str)> {
    let known = |facts: &'a Facts| {
        (facts.default != Initial::Unknown).then(|| facts.default.text().unwrap_or("none"))
    };
    known(before)
        .zip(known(after))
        .filter(|(from, to)| from != to)
}
