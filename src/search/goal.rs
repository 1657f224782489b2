//! Recognises a query that says what someone wants, such as "reduce register spills".

use itertools::Itertools;

use super::query::stem;
use crate::catalog::{Goal, catalog};

/// Words that say nothing about which goal is meant.
const FILLERS: [&str; 9] = [
    "kernel", "kernels", "gpu", "make", "can", "why", "so", "this", "it",
];

/// The goal that accounts for every one of `words`. "spill cost" is about something narrower, and
/// asks for none.
pub fn asked_for(words: &[&str]) -> Option<&'static Goal> {
    let words = words.iter().filter(|word| !FILLERS.contains(word));
    let words = words.copied().collect_vec();
    catalog().goals.iter().find(|goal| {
        let is_direction = |word: &&str| goal.directions.iter().any(|known| known == word);
        let (directions, rest): (Vec<_>, Vec<_>) = words.iter().copied().partition(is_direction);
        let is_meant = |phrase: &String| {
            phrase
                .split(' ')
                .map(root)
                .eq(rest.iter().copied().map(root))
        };
        goal.keywords.iter().any(is_meant)
            || (!directions.is_empty() && goal.subjects.iter().any(is_meant))
    })
}

fn root(word: &str) -> &str {
    stem(word).unwrap_or(word)
}
