//! Finds known problems, by a pasted message or by the words of a symptom.
//!
//! They are scored apart from the other rows, so that a problem which has every word of a sentence
//! does not push out the options that have most of them.

use std::iter::zip;
use std::sync::LazyLock;

use itertools::{Itertools, chain};

use super::row::Row;
use super::{Item, Query};
use crate::catalog::{Problem, catalog};

/// With fewer terms than this, a query more likely asks for an option than describes a symptom.
const SHORTEST_SYMPTOM: usize = 3;

/// The search text of each problem.
static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let problems = catalog().problems.iter();
    problems.map(Problem::search_text).collect()
});

pub struct Found {
    /// Those that the query is about. They come first, with their options.
    meant: Vec<&'static Problem>,
    /// The others that have its words, best first.
    related: Vec<&'static Problem>,
}

impl Found {
    /// Puts the problems, and the options of those that are meant, around the other `hits`.
    pub fn around(
        self,
        hits: impl Iterator<Item = Item>,
        among: impl Fn(Item) -> bool,
    ) -> Vec<Item> {
        let ids = self.meant.iter().flat_map(|problem| problem.options());
        let ids = ids.unique().collect_vec();
        let options = ids
            .iter()
            .filter_map(|id| catalog().option(id))
            .map(Item::Option);
        let is_early =
            |item: &Item| matches!(item, Item::Option(option) if ids.contains(&option.id()));
        chain!(
            self.meant.iter().copied().map(Item::Problem),
            options.filter(|item| among(*item)),
            hits.filter(|item| !is_early(item)),
            self.related.into_iter().map(Item::Problem)
        )
        .collect()
    }
}

pub fn find(query: &Query, among: impl Fn(Item) -> bool) -> Found {
    let named = catalog().problem(&query.cleaned);
    let pasted = query.problems.iter().copied().chain(named);
    let mut meant = pasted
        .filter(|problem| among(Item::Problem(problem)))
        .collect_vec();
    if !meant.is_empty() || query.terms.len() < 2 {
        return Found {
            meant,
            related: Vec::new(),
        };
    }
    let scored = zip(&catalog().problems, &*TEXTS)
        .map(|(problem, text)| (problem, Row::new(Item::Problem(problem), text)))
        .filter(|(_, row)| among(row.item))
        .filter_map(|(problem, row)| {
            let scores = query
                .terms
                .iter()
                .map(|term| row.score(&term.variants))
                .collect_vec();
            let matched = scores.iter().filter(|score| **score > 0).count();
            let score = scores.iter().sum::<i32>() + row.phrase_bonus(query);
            // A query may be a sentence with filler words, so three matching words in four will do.
            (4 * matched >= 3 * scores.len()).then_some((score, problem))
        });
    let mut related = scored
        .sorted_by_key(|(score, _)| -score)
        .map(|(_, problem)| problem)
        .collect_vec();
    if query.terms.len() >= SHORTEST_SYMPTOM && !related.is_empty() {
        meant.push(related.remove(0));
    }
    Found { meant, related }
}
