//! From a query to ranked items of the catalog. One ranking serves the screen and `search`.

mod fuzzy;
mod goal;
mod operations;
mod problems;
mod query;
mod ranking;
mod row;
mod rows;
mod setup;
#[cfg(test)]
mod tests;
mod variant;

use std::cmp::Reverse;
use std::sync::OnceLock;

use itertools::{Itertools, chain};

use fuzzy::Fuzzy;
pub use query::Query;
use query::Term;
use ranking::Ranking;
use row::Row;
use rows::Rows;
pub use setup::Setup;

use crate::catalog::{Advice, Problem, SEARCH_TEXTS, catalog};
use crate::catalog::{Attribute, Compiler, Feature, Gpu, Operation, Opt, Vendor};

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Option(&'static Opt),
    Gpu(&'static Gpu),
    Feature(&'static Feature),
    Attribute(&'static Attribute),
    Operation(&'static Operation),
    Problem(&'static Problem),
}

impl Item {
    pub fn name(self) -> &'static str {
        match self {
            Item::Option(option) => option.name(),
            Item::Gpu(gpu) => &gpu.name,
            Item::Feature(feature) => &feature.name,
            Item::Attribute(attribute) => &attribute.name,
            Item::Operation(operation) => &operation.name,
            Item::Problem(problem) => &problem.name,
        }
    }

    pub fn vendor(self) -> Vendor {
        match self {
            Item::Option(option) => option.vendor(),
            Item::Gpu(gpu) => gpu.vendor(),
            Item::Feature(feature) => feature.vendor,
            Item::Attribute(attribute) => attribute.vendor,
            Item::Operation(operation) => operation.vendor,
            Item::Problem(problem) => problem.vendor,
        }
    }

    /// The lower it is, the earlier the item comes where there is no query.
    fn obscurity(self) -> u8 {
        match self {
            Item::Option(option) if option.is_common() => 0,
            Item::Option(option) if option.advice() == Advice::When => 1,
            _ => 2,
        }
    }

    /// False for an option that only the user's compiler knows.
    fn is_described(self) -> bool {
        !matches!(self, Item::Option(Opt { doc: None, .. }))
    }
}

pub struct Index {
    /// The catalog's options come first, in the catalog's order.
    rows: Rows,
    vocabulary: OnceLock<Vec<String>>,
}

impl Index {
    /// Of the catalog, and of what only these compilers have.
    pub fn new(compilers: &[&'static Compiler]) -> Self {
        let catalog = catalog();
        let shipped = chain!(
            catalog.options.iter().map(Item::Option),
            catalog.gpus.iter().map(Item::Gpu),
            catalog.features.iter().map(Item::Feature),
            catalog.attributes.iter().map(Item::Attribute)
        );
        let mut rows = Rows::new(shipped.collect(), SEARCH_TEXTS);
        for compiler in compilers {
            for option in &compiler.own_options {
                rows.push(Item::Option(option), &option.facts.search_text(None));
            }
            for gpu in &compiler.own_gpus {
                rows.push(Item::Gpu(gpu), &gpu.search_text());
            }
        }
        Self {
            rows,
            vocabulary: OnceLock::new(),
        }
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item> {
        self.rows.items().iter().copied()
    }

    /// As `search_for`, with no GPU or compiler in mind.
    pub fn search(&self, query: &Query, among: impl Fn(Item) -> bool) -> Vec<Item> {
        self.search_for(Setup::default(), query, among)
    }

    /// Best first. An empty query lists the options that are most worth trying first.
    pub fn search_for(
        &self,
        setup: Setup,
        query: &Query,
        among: impl Fn(Item) -> bool,
    ) -> Vec<Item> {
        if query.is_nvidia_gpu {
            return Vec::new();
        }
        if query.terms.is_empty() {
            let key = |&item: &Item| (!setup.can_use(item), !item.is_described(), item.obscurity());
            let items = self.items().filter(|item| among(*item));
            return items.sorted_by_cached_key(key).collect();
        }
        let ranking = Ranking::new(self, query, &among);
        let operations = ranking.operations().filter(|(_, item)| among(*item));
        let ranked = chain(ranking.rows(setup), operations)
            .sorted_by_key(|(rank, _)| Reverse(*rank))
            .map(|(_, item)| item);
        problems::find(query, &among).around(ranked, &among)
    }

    /// The words of all names and keywords. Only correcting a typo needs them, so they are
    /// gathered on first use.
    fn vocabulary(&self) -> &[String] {
        let words = self.rows.iter().flat_map(Row::vocabulary);
        self.vocabulary
            .get_or_init(|| words.unique().map(String::from).collect())
    }
}

/// The places of the characters of `name` that `query` matches.
pub fn highlights(query: &Query, name: &str) -> Vec<usize> {
    let letters = name
        .chars()
        .enumerate()
        .filter(|(_, c)| c.is_ascii_alphanumeric());
    let (places, squashed): (Vec<usize>, String) =
        letters.map(|(i, c)| (i, c.to_ascii_lowercase())).unzip();
    let of_term = |term: &Term| {
        let found = term.variants.iter().find_map(|variant| {
            let start = squashed.find(&variant.squashed)?;
            Some(places[start..start + variant.squashed.len()].to_vec())
        });
        found.or_else(|| Some(Fuzzy::new(term.typed()).find(name)?.places))
    };
    query.terms.iter().filter_map(of_term).flatten().collect()
}
