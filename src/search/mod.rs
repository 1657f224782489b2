//! From a query to ranked items of the catalog. One ranking serves the screen and `search`.

mod fuzzy;
mod goal;
mod operations;
mod problems;
mod query;
mod row;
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
use row::Row;
pub use setup::Setup;
use variant::Variant;

use crate::catalog::{Advice, OptionId, Problem, catalog};
use crate::catalog::{Attribute, Catalog, Compiler, Feature, Gpu, Operation, Opt, Vendor};

/// How many of a goal's options come before everything else that a search for that goal finds.
const LEADING_SUGGESTIONS: usize = 2;
/// The goal's other options score at least this, as much as a good match with a keyword.
const SUGGESTION_SCORE: i32 = 170;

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

    fn id(self) -> Option<&'static OptionId> {
        match self {
            Item::Option(option) => Some(option.id()),
            _ => None,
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

/// How directly a query names an item, best last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    None,
    /// One word of the query is its name, or the item that the query names points to it.
    Indirect,
    /// The whole query is its name or an alias.
    Direct,
}

/// The greater ranks first, and each field matters only between equals in those above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    naming: Naming,
    /// With the same letter case and separators.
    is_exact: bool,
    /// The user can use it or typed its name, and it is more than a fuzzy match.
    is_promising: bool,
    is_described: bool,
    /// Its place among the leading suggestions for the goal that the query asks for.
    lead: Option<Reverse<usize>>,
    score: i32,
    shortness: Reverse<usize>,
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
            attributes,
            ..
        } = catalog();
        let shipped = chain!(
            options.iter().map(Item::Option),
            gpus.iter().map(Item::Gpu),
            features.iter().map(Item::Feature),
            attributes.iter().map(Item::Attribute)
        );
        let mut rows = shipped
            .zip(catalog().search_texts())
            .map(|(item, text)| Row::new(item, text.into()))
            .collect_vec();
        for compiler in compilers {
            for option in &compiler.own_options {
                rows.push(Row::new(
                    Item::Option(option),
                    option.facts.search_text(None).into(),
                ));
            }
            for gpu in &compiler.own_gpus {
                rows.push(Row::new(Item::Gpu(gpu), gpu.search_text().into()));
            }
        }
        Self {
            rows,
            vocabulary: OnceLock::new(),
        }
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item> {
        self.rows.iter().map(|row| row.item)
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
        let rows = self.rows.iter().filter(|row| among(row.item)).collect_vec();
        if query.terms.is_empty() {
            let key = |&item: &Item| (!setup.can_use(item), !item.is_described(), item.obscurity());
            let items = rows.iter().map(|row| row.item);
            return items.sorted_by_cached_key(key).collect();
        }
        let operations = rank_operations(query, &rows).filter(|(_, item)| among(*item));
        let ranked = chain(self.rank(setup, query, &rows), operations)
            .sorted_by_key(|(rank, _)| Reverse(*rank))
            .map(|(_, item)| item);
        problems::find(query, &among).around(ranked, &among)
    }

    /// The rows that match, each with its rank.
    fn rank(&self, setup: Setup, query: &Query, rows: &[&Row]) -> Vec<(Rank, Item)> {
        let by_term = query
            .terms
            .iter()
            .map(|term| self.score_term(term, rows))
            .collect_vec();
        let scores = |index: usize| by_term.iter().map(move |scores| scores[index]);
        let matched = |index: usize| scores(index).filter(|score| *score > 0).count();
        let needed = terms_needed(&by_term, (0..rows.len()).map(matched).max().unwrap_or(0));

        let suggested = query
            .goal
            .map_or(Vec::new(), |goal| setup.options_for(goal));

        let mut hits = Vec::new();
        for (index, (row, naming)) in rows.iter().zip(namings(query, rows)).enumerate() {
            let (item, name) = (row.item, row.item.name());
            let place = suggested.iter().position(|id| item.id() == Some(id));
            if naming == Naming::None && matched(index) < needed && place.is_none() {
                continue;
            }
            let score = scores(index).sum::<i32>() + row.phrase_bonus(query) + row.prominence();
            let is_named = naming > Naming::None || row.has_in_a_name(&query.whole);
            let is_direct = scores(index).any(|score| score > fuzzy::MAX_SCORE);
            let rank = Rank {
                naming,
                is_exact: name == query.cleaned,
                is_promising: is_named || place.is_some() || (is_direct && setup.can_use(item)),
                is_described: item.is_described(),
                lead: place.filter(|n| *n < LEADING_SUGGESTIONS).map(Reverse),
                score: place.map_or(score, |n| score.max(SUGGESTION_SCORE - n as i32)),
                shortness: Reverse(name.len()),
            };
            hits.push((rank, item));
        }
        hits
    }

    /// Each row's score for one term. Rare terms count for more.
    fn score_term(&self, term: &Term, rows: &[&Row]) -> Vec<i32> {
        /// Fuzzy matches rank below every direct one and are slow to find, so with more direct
        /// matches than this they are not looked for.
        const ENOUGH_MATCHES: usize = 40;
        let score = |variants: &[Variant]| rows.iter().map(|row| row.score(variants)).collect_vec();
        let mut scores = score(&term.variants);
        if scores.iter().all(|score| *score == 0) {
            scores = score(&term.corrections(self.vocabulary()));
        }
        let count = scores.iter().filter(|score| **score > 0).count();
        let rarity = 1.0 + (rows.len() as f32 / (count + 1) as f32).ln().max(0.0) / 4.0;
        let fuzzy = Fuzzy::new(term.typed());
        for (score, row) in scores.iter_mut().zip(rows) {
            *score = match *score {
                0 if count > ENOUGH_MATCHES => 0,
                0 => fuzzy.find(row.item.name()).map_or(0, |found| found.score),
                direct => (direct as f32 * rarity) as i32,
            };
        }
        scores
    }

    /// The words of all names and keywords. Only correcting a typo needs them, so they are
    /// gathered on first use.
    fn vocabulary(&self) -> &[String] {
        let words = self.rows.iter().flat_map(Row::vocabulary);
        self.vocabulary
            .get_or_init(|| words.unique().map(String::from).collect())
    }
}

/// Those that the query names come first. The rest come after the rows, unless no row has every
/// word of the query.
fn rank_operations(query: &Query, rows: &[&Row]) -> impl Iterator<Item = (Rank, Item)> {
    let hits = operations::find(query);
    let has_every_word = |row: &&Row| query.terms.iter().all(|term| row.score(&term.variants) > 0);
    let before_rows = !hits.is_empty() && !rows.iter().any(has_every_word);
    hits.into_iter().map(move |(naming, operation)| {
        let rank = Rank {
            naming,
            is_exact: operation.name == query.cleaned,
            is_promising: before_rows,
            is_described: before_rows,
            lead: None,
            score: if before_rows { i32::MAX } else { 0 } - operation.kind as i32,
            shortness: Reverse(operation.name.len()),
        };
        (rank, Item::Operation(operation))
    })
}

/// How many of a query's terms a row must match: as many as the best row does, and at least half.
///
/// A short query with a word that matches nothing finds nothing, since that word is probably a typo.
/// A longer one is probably a sentence, in which some words do not matter.
fn terms_needed(by_term: &[Vec<i32>], most_matched: usize) -> usize {
    let each_matches = by_term
        .iter()
        .all(|scores| scores.iter().any(|score| *score > 0));
    let is_sentence = by_term.len() > 3;
    if each_matches || is_sentence {
        most_matched.max(by_term.len().div_ceil(2))
    } else {
        by_term.len()
    }
}

/// How `query` names each of `rows`.
fn namings(query: &Query, rows: &[&Row]) -> Vec<Naming> {
    let mut namings = vec![Naming::None; rows.len()];
    let mut pointed_to = Vec::new();
    for (row, naming) in rows.iter().zip(&mut namings) {
        let is_identified = matches!(row.item, Item::Gpu(gpu) if query.gpu == Some(gpu));
        if is_identified || row.is_named(&query.whole) {
            *naming = Naming::Direct;
            pointed_to.extend(points_to(row.item));
        }
    }
    for (row, naming) in rows.iter().zip(&mut namings) {
        let is_mentioned = query.names.iter().any(|name| row.is_named(name));
        if is_mentioned || pointed_to.contains(&row.item.name()) {
            *naming = Naming::Indirect.max(*naming);
        }
    }
    namings
}

/// The names of whatever replaced it or is to be preferred, or of the options that do what an attribute does.
fn points_to(item: Item) -> Vec<&'static str> {
    match item {
        Item::Option(option) => {
            let rules = option.rules();
            let replacement = rules.replaced_by.as_ref();
            let replacement = replacement.and_then(|id| id.split(['/', '=']).nth(1));
            chain(replacement, rules.prefer.as_ref().map(|id| &*id.name)).collect()
        }
        Item::Gpu(gpu) => Vec::from_iter(gpu.successor.as_deref()),
        Item::Attribute(attribute) => attribute.options.iter().map(|id| &*id.name).collect(),
        Item::Feature(_) | Item::Operation(_) | Item::Problem(_) => Vec::new(),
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
