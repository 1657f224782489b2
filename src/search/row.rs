//! One searchable item, with its text in the forms that matching needs.

use std::borrow::Cow;

use super::query::Variant;
use super::{Item, Query};
use crate::catalog::{Opt, Risk, Set, Topic, Words, catalog};

pub struct Row {
    pub item: Item,
    /// As `catalog::search_text` describes it.
    text: Cow<'static, str>,
    /// Where its first three lines end.
    ends: [usize; 3],
}

impl Row {
    pub fn new(item: Item, text: Cow<'static, str>) -> Self {
        let mut newlines = memchr::memchr_iter(b'\n', text.as_bytes());
        let ends = std::array::from_fn(|_| newlines.next().unwrap_or(0));
        Self { item, text, ends }
    }

    fn squashed_names(&self) -> &str {
        &self.text[..self.ends[0]]
    }

    fn name_words(&self) -> &str {
        &self.text[self.ends[0]..self.ends[1]]
    }

    fn keywords(&self) -> &str {
        &self.text[self.ends[1]..self.ends[2]]
    }

    fn description(&self) -> &str {
        &self.text[self.ends[2]..]
    }

    /// Added to any score.
    pub fn prominence(&self) -> i32 {
        match self.item {
            Item::Option(option) => {
                option.words.as_ref().map_or(0, |words| prominence(option, words))
            }
            Item::Gpu(gpu) if gpu.is_generic() || gpu.successor.is_some() => 0,
            Item::Feature(feature) if feature.about.is_none() => -60,
            Item::Gpu(_) | Item::Feature(_) => 30,
        }
    }

    pub fn is_named(&self, squashed: &str) -> bool {
        let names = self.squashed_names();
        !squashed.is_empty()
            && names.contains(squashed)
            && names.split('|').any(|name| name == squashed)
    }

    /// The words that a typo may have been aiming at.
    pub fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.text[..self.ends[2]].split(['|', ' ', '\n'])
    }

    pub fn score(&self, variants: &[Variant]) -> i32 {
        best_and_a_little_of_the_rest(
            variants.iter().map(|v| self.score_variant(v) * v.percent / 100),
        )
    }

    fn score_variant(&self, variant: &Variant) -> i32 {
        let Variant { spaced, squashed, .. } = variant;
        if !self.text.contains(&spaced[1..]) && !self.squashed_names().contains(squashed) {
            return 0;
        }
        let as_word = |field: &str, whole: i32, prefix: i32| {
            let ends_word = |(at, _): (usize, &str)| field.as_bytes()[at + spaced.len()] == b' ';
            let is_whole = field.match_indices(spaced).map(ends_word).max()?;
            if is_whole { Some(whole) } else { Some(prefix).filter(|_| variant.may_be_a_part()) }
        };
        let is_inside_name = variant.may_be_a_part() && self.squashed_names().contains(squashed);
        // The first letters typed should already find the names that start with them.
        let is_start_of_name = variant.percent == 100 && self.name_words().contains(spaced);
        let in_name = as_word(self.name_words(), 100, 80)
            .or((is_inside_name || is_start_of_name).then_some(70));
        let fields =
            [in_name, as_word(self.keywords(), 70, 55), as_word(self.description(), 30, 22)];
        best_and_a_little_of_the_rest(fields.into_iter().flatten())
    }

    /// For having the query's words together and in order.
    pub fn phrase_bonus(&self, query: &Query) -> i32 {
        let Variant { spaced, squashed, .. } = &query.whole;
        let mut names =
            self.squashed_names().split('|').map(|name| name.trim_start_matches("amdgpu"));
        let is_phrase = spaced[1..].contains(' ');
        let is_keyword = self.keywords().split('|').any(|keyword| keyword.trim() == &spaced[1..]);
        let ends_name = names.clone().any(|name| name.ends_with(squashed));
        let bonuses = [
            (names.clone().any(|name| name == squashed), 300),
            (ends_name && (is_phrase || matches!(self.item, Item::Gpu(_))), 200),
            (is_phrase && self.squashed_names().contains(squashed), 150),
            (is_keyword && (is_phrase || matches!(self.item, Item::Feature(_))), 90),
            (is_phrase && self.keywords().contains(spaced), 60),
            (is_phrase && self.description().contains(spaced), 25),
            (is_keyword, 15),
            (names.any(|name| name.starts_with(squashed)), 10),
        ];
        bonuses.into_iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).max().unwrap_or(0)
    }
}

/// Being found in several ways is worth something, but less than being found in the best.
fn best_and_a_little_of_the_rest(scores: impl Iterator<Item = i32>) -> i32 {
    let (best, sum) = scores.fold((0, 0), |(best, sum), score| (score.max(best), sum + score));
    best + ((sum - best) / 5).min(15)
}

/// Commonly tuned options rise, and those that a kernel cannot use sink.
fn prominence(option: &Opt, words: &Words) -> i32 {
    let adjustments = [
        (words.common, 35),
        (words.risk == Risk::Tuning, 10),
        (option.id().set != Set::IgcKeys, 10),
        (words.topic == Topic::Workarounds, -10),
        (!catalog().is_current(option.releases), -25),
        (words.risk == Risk::NoEffect || words.topic == Topic::Graphics, -40),
    ];
    adjustments.into_iter().filter(|(holds, _)| *holds).map(|(_, adjustment)| adjustment).sum()
}
