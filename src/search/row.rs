//! One searchable item, with its text in the forms that matching needs.

use std::borrow::Cow;

use super::variant::{Place, Variant};
use super::{Item, Query};
use crate::catalog::{Doc, Opt, Risk, Set, Topic, catalog};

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

    fn keywords(&self) -> &str {
        &self.text[self.ends[1]..self.ends[2]]
    }

    fn description(&self) -> &str {
        &self.text[self.ends[2]..]
    }

    /// Added to any score.
    pub fn prominence(&self) -> i32 {
        match self.item {
            Item::Option(option) => option.doc.as_ref().map_or(0, |doc| prominence(option, doc)),
            Item::Gpu(gpu) if gpu.is_generic() || gpu.successor.is_some() => 0,
            Item::Feature(feature) if feature.about.is_none() => -60,
            Item::Gpu(_) | Item::Feature(_) => 30,
        }
    }

    pub fn is_named(&self, name: &Variant) -> bool {
        name.places_in_names(self.squashed_names())
            .any(|place| place.starts && place.ends)
    }

    /// The words that a typo may have been aiming at.
    pub fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.text[..self.ends[2]].split(|c: char| !c.is_ascii_alphanumeric())
    }

    pub fn score(&self, variants: &[Variant]) -> i32 {
        best_and_a_little_of_the_rest(
            variants
                .iter()
                .map(|v| self.score_variant(v) * v.percent / 100),
        )
    }

    fn score_variant(&self, variant: &Variant) -> i32 {
        let (mut in_name, mut in_keywords, mut in_description) = (0, 0, 0);
        if variant.may_be_a_part()
            && variant
                .places_in_names(self.squashed_names())
                .next()
                .is_some()
        {
            in_name = 70;
        }
        for Place {
            at, ends: is_whole, ..
        } in variant.places_in_words(&self.text)
        {
            let points = |whole, prefix| {
                if is_whole {
                    whole
                } else {
                    prefix * i32::from(variant.may_be_a_part())
                }
            };
            if at < self.ends[1] {
                // The first letters typed should already find the names that start with them.
                in_name = in_name
                    .max(points(100, 80))
                    .max(70 * i32::from(variant.percent == 100));
            } else if at < self.ends[2] {
                in_keywords = in_keywords.max(points(70, 55));
            } else {
                in_description = in_description.max(points(30, 22));
            }
        }
        best_and_a_little_of_the_rest([in_name, in_keywords, in_description].into_iter())
    }

    /// For having the query's words together and in order.
    pub fn phrase_bonus(&self, Query { whole, .. }: &Query) -> i32 {
        let (names, is_phrase) = (self.squashed_names(), whole.is_phrase());
        let in_names = whole
            .places_in_names(names)
            .map(|Place { at, starts, ends }| {
                match (starts || names[..at].ends_with("|amdgpu"), ends) {
                    (true, true) => 300,
                    (_, true) if is_phrase || matches!(self.item, Item::Gpu(_)) => 200,
                    _ if is_phrase => 150,
                    (true, false) => 10,
                    (false, _) => 0,
                }
            });
        let keywords = self.keywords();
        let in_keywords = whole
            .places_in_words(keywords)
            .map(|Place { at, starts, ends }| {
                match starts && ends && keywords[at + whole.phrase.len() + 1..].starts_with(" |") {
                    true if is_phrase || matches!(self.item, Item::Feature(_)) => 90,
                    true => 15,
                    false => 60 * i32::from(is_phrase),
                }
            });
        let in_description =
            is_phrase && whole.places_in_words(self.description()).next().is_some();
        in_names
            .chain(in_keywords)
            .fold(25 * i32::from(in_description), i32::max)
    }
}

/// Being found in several ways is worth something, but less than being found in the best.
fn best_and_a_little_of_the_rest(scores: impl Iterator<Item = i32>) -> i32 {
    let (best, sum) = scores.fold((0, 0), |(best, sum), score| (score.max(best), sum + score));
    best + ((sum - best) / 5).min(15)
}

/// Commonly tuned options rise, and those that a kernel cannot use sink.
fn prominence(option: &Opt, doc: &Doc) -> i32 {
    let adjustments = [
        (doc.common, 35),
        (doc.risk == Risk::Tuning, 10),
        (option.id().set != Set::IgcKeys, 10),
        (doc.topic == Topic::Workarounds, -10),
        (!catalog().is_current(option.releases), -25),
        (
            doc.risk == Risk::NoEffect || doc.topic == Topic::Graphics,
            -40,
        ),
    ];
    adjustments
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, adjustment)| adjustment)
        .sum()
}
