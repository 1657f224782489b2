//! From a query to ranked options, GPUs and features. One ranking serves the screen and `search`.

mod query;
mod row;
#[cfg(test)]
mod tests;
mod variant;

use std::cmp::Reverse;
use std::sync::OnceLock;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use itertools::{Itertools, chain};

pub use query::Query;
use query::Term;
use row::Row;
use variant::Variant;

use crate::catalog::{Catalog, Compiler, Feature, Gpu, Opt, Vendor, catalog};

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Option(&'static Opt),
    Gpu(&'static Gpu),
    Feature(&'static Feature),
}

impl Item {
    pub fn name(self) -> &'static str {
        match self {
            Item::Option(option) => option.name(),
            Item::Gpu(gpu) => &gpu.name,
            Item::Feature(feature) => &feature.name,
        }
    }

    pub fn vendor(self) -> Vendor {
        match self {
            Item::Option(option) => option.vendor(),
            Item::Gpu(gpu) => gpu.vendor(),
            Item::Feature(feature) => feature.vendor,
        }
    }

    fn is_ours(self) -> bool {
        !matches!(self, Item::Option(Opt { doc: None, .. }))
    }
}

pub struct Index {
    rows: Vec<Row>,
    vocabulary: OnceLock<Vec<String>>,
}

impl Index {
    /// Of the catalog, and of what only these compilers have.
    pub fn new(compilers: &[&'static Compiler]) -> Self {
        let Catalog {
            options,
            gpus,
            features,
            ..
        } = catalog();
        let shipped = chain!(
            options.iter().map(Item::Option),
            gpus.iter().map(Item::Gpu),
            features.iter().map(Item::Feature)
        );
        let mut rows = shipped
            .zip(catalog().search_texts())
            .map(|(item, text)| Row::new(item, text.into()))
            .collect_vec();
        for compiler in compilers {
            rows.extend(
                compiler
                    .own_options
                    .iter()
                    .map(|own| Row::new(Item::Option(own), own.search_text().into())),
            );
            rows.extend(
                compiler
                    .own_gpus
                    .iter()
                    .map(|own| Row::new(Item::Gpu(own), own.search_text().into())),
            );
        }
        Self {
            rows,
            vocabulary: OnceLock::new(),
        }
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item> {
        self.rows.iter().map(|row| row.item)
    }

    /// Best first. An empty query lists the commonly tuned options first.
    pub fn search(&self, query: &Query, among: impl Fn(Item) -> bool) -> Vec<Item> {
        let rows = self.rows.iter().filter(|row| among(row.item)).collect_vec();
        if query.terms.is_empty() {
            let is_common = |item| matches!(item, Item::Option(option) if option.is_common());
            let items = rows.iter().map(|row| row.item);
            return items
                .sorted_by_key(|&item| (!item.is_ours(), !is_common(item)))
                .collect();
        }
        let columns = query
            .terms
            .iter()
            .map(|term| self.score_term(term, &rows))
            .collect_vec();
        let matched = |index: usize| columns.iter().filter(|column| column[index] > 0).count();
        let needed = terms_needed(&columns, (0..rows.len()).map(matched).max().unwrap_or(0));

        let named = rows
            .iter()
            .map(|row| row.is_named(&query.whole))
            .collect_vec();
        let successors = named
            .iter()
            .positions(|is| *is)
            .filter_map(|index| successor(rows[index].item))
            .collect_vec();
        let hits = rows.iter().enumerate().filter_map(|(index, row)| {
            let name = row.item.name();
            let is_implied =
                || successors.contains(&name) || query.names.iter().any(|n| row.is_named(n));
            let standing = if named[index] {
                2
            } else {
                u8::from(is_implied())
            };
            (standing > 0 || matched(index) >= needed).then(|| {
                let terms: i32 = columns.iter().map(|column| column[index]).sum();
                let score = terms + row.phrase_bonus(query) + row.prominence();
                let rank = (
                    standing,
                    name == query.cleaned,
                    row.item.is_ours(),
                    score,
                    Reverse(name.len()),
                );
                (Reverse(rank), row.item)
            })
        });
        hits.sorted_by_key(|(rank, _)| *rank)
            .map(|(_, item)| item)
            .collect()
    }

    /// Each row's score for one term. Rare terms count for more.
    fn score_term(&self, term: &Term, rows: &[&Row]) -> Vec<i32> {
        const PLENTY: usize = 40;
        let score = |variants: &[Variant]| rows.iter().map(|row| row.score(variants)).collect_vec();
        let mut scores = score(&term.variants);
        if scores.iter().all(|score| *score == 0) {
            scores = score(&term.corrections(self.vocabulary()));
        }
        let count = scores.iter().filter(|score| **score > 0).count();
        let rarity = 1.0 + (rows.len() as f32 / (count + 1) as f32).ln().max(0.0) / 4.0;
        let matcher = SkimMatcherV2::default().ignore_case();
        for (score, row) in scores.iter_mut().zip(rows) {
            *score = match *score {
                // They would rank below every direct match, and finding them is the slow part.
                0 if count > PLENTY => 0,
                0 => fuzzy(&matcher, row.item.name(), term.typed()).map_or(0, |(score, _)| score),
                direct => (direct as f32 * rarity) as i32,
            };
        }
        scores
    }

    /// Only a typo needs it, so it is gathered at the first.
    fn vocabulary(&self) -> &[String] {
        let words = self.rows.iter().flat_map(Row::vocabulary);
        self.vocabulary
            .get_or_init(|| words.unique().map(String::from).collect())
    }
}

/// All of them, unless no row has all and the query reads like a sentence rather than a slip.
fn terms_needed(columns: &[Vec<i32>], most_matched: usize) -> usize {
    let each_exists = columns
        .iter()
        .all(|column| column.iter().any(|score| *score > 0));
    let may_relax = each_exists || columns.len() > 3;
    if may_relax {
        most_matched.max(columns.len().div_ceil(2))
    } else {
        columns.len()
    }
}

/// The name of whatever replaced it.
fn successor(item: Item) -> Option<&'static str> {
    match item {
        Item::Option(option) => option
            .rules()
            .replaced_by
            .as_ref()?
            .split(['/', '='])
            .nth(1),
        Item::Gpu(gpu) => gpu.successor.as_deref(),
        Item::Feature(_) => None,
    }
}

/// A score below any direct match for letters that are close together in `name`, and their places.
fn fuzzy(matcher: &SkimMatcherV2, name: &str, typed: &str) -> Option<(i32, Vec<usize>)> {
    const TIGHT_ENOUGH: i64 = 16;
    let mut letters = name.bytes().map(|letter| letter.to_ascii_lowercase());
    let is_subsequence =
        typed.len() > 2 && typed.bytes().all(|wanted| letters.any(|l| l == wanted));
    let (score, places) = is_subsequence.then(|| matcher.fuzzy_indices(name, typed))??;
    let per_letter = score / typed.len() as i64;
    (per_letter >= TIGHT_ENOUGH).then(|| ((per_letter - TIGHT_ENOUGH + 1).min(15) as i32, places))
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
        found
            .or_else(|| Some(fuzzy(&SkimMatcherV2::default().ignore_case(), name, term.typed())?.1))
    };
    query.terms.iter().filter_map(of_term).flatten().collect()
}
