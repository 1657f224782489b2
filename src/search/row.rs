//! One searchable item, with its text in the forms that matching needs.

use super::query::Variant;
use super::{Item, Query};
use crate::catalog::{Opt, Risk, Set, Topic, Vendor, Words, catalog};

pub struct Row {
    pub item: Item,
    /// Added to any score.
    pub prominence: i32,
    /// The four fields below, in one allocation because every start builds every row.
    text: String,
    ends: [usize; 3],
}

impl Row {
    pub fn new(item: Item) -> Self {
        let strings = |all: &'static [String]| all.iter().map(String::as_str);
        let (mut names, mut keywords) = (vec![item.name()], Vec::new());
        let (description, prominence) = match item {
            Item::Option(option) => {
                let spellings = option.facts.spellings.iter().map(|spelling| spelling.name());
                names.extend(spellings.filter(|name| *name != option.name()));
                names.extend(option.facts.variable.iter().map(|variable| variable.name.as_str()));
                keywords.extend(
                    strings(option.facts.kind.choices()).chain(strings(&option.rules().values)),
                );
                if let Some(words) = &option.words {
                    keywords.extend(strings(&words.keywords).chain([<&str>::from(words.topic)]));
                }
                (
                    option.description(),
                    option.words.as_ref().map_or(0, |words| prominence(option, words)),
                )
            }
            Item::Gpu(gpu) => {
                names.extend(
                    strings(&gpu.aliases)
                        .chain(strings(&gpu.products))
                        .chain(strings(&gpu.code_names)),
                );
                names.extend(gpu.version.as_deref().filter(|_| !gpu.is_generic()));
                names.extend(gpu.architecture.iter().flat_map(|both| both.split(" / ")));
                keywords.extend([if gpu.vendor() == Vendor::Amd { "amd" } else { "intel" }, "gpu"]);
                ("", if gpu.is_generic() || gpu.successor.is_some() { 0 } else { 30 })
            }
            Item::Feature(feature) => match &feature.about {
                Some(about) => {
                    keywords.extend(strings(&about.keywords).chain([about.title.as_str()]));
                    (about.description.as_str(), 30)
                }
                None => ("", -60),
            },
        };
        let length = |parts: &[&str]| parts.iter().map(|part| part.len() + 4).sum::<usize>();
        let mut text =
            Vec::with_capacity(3 * length(&names) + length(&keywords) + description.len() + 8);
        names.iter().for_each(|name| push_squashed(&mut text, name));
        text.push(b'|');
        let mut ends = [text.len(); 3];
        names.iter().for_each(|name| push_words(&mut text, name, Case::Splits));
        ends[1] = text.len();
        keywords.iter().for_each(|keyword| push_words(&mut text, keyword, Case::Ignored));
        ends[2] = text.len();
        push_words(&mut text, description, Case::Ignored);
        Self { item, prominence, text: String::from_utf8(text).unwrap_or_default(), ends }
    }

    /// `|name|alias|`, with no separators inside a name.
    fn squashed_names(&self) -> &str {
        &self.text[..self.ends[0]]
    }

    /// ` first name | second name |`, and likewise the next two.
    fn name_words(&self) -> &str {
        &self.text[self.ends[0]..self.ends[1]]
    }

    fn keywords(&self) -> &str {
        &self.text[self.ends[1]..self.ends[2]]
    }

    fn description(&self) -> &str {
        &self.text[self.ends[2]..]
    }

    pub fn is_named(&self, squashed: &str) -> bool {
        let names = self.squashed_names();
        !squashed.is_empty()
            && names.contains(squashed)
            && names.split('|').any(|name| name == squashed)
    }

    /// The words that a typo may have been aiming at.
    pub fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.text[..self.ends[2]].split(['|', ' '])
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
        let is_keyword = self.keywords().split('|').any(|keyword| keyword.trim_end() == spaced);
        let bonuses = [
            (names.clone().any(|name| name == squashed), 300),
            (is_keyword, if is_phrase { 90 } else { 15 }),
            (
                matches!(self.item, Item::Gpu(_))
                    && names.clone().any(|name| name.ends_with(squashed)),
                200,
            ),
            (is_phrase && self.squashed_names().contains(squashed), 150),
            (is_phrase && self.keywords().contains(spaced), 60),
            (names.any(|name| name.starts_with(squashed)), 10),
            (is_phrase && self.description().contains(spaced), 25),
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

#[derive(PartialEq)]
enum Case {
    /// `TotalGRFNum` is three words.
    Splits,
    Ignored,
}

fn push_squashed(text: &mut Vec<u8>, name: &str) {
    text.push(b'|');
    text.extend(
        name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()),
    );
}

fn push_words(text: &mut Vec<u8>, words: &str, case: Case) {
    let fold =
        |byte: u8| if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { b' ' };
    let bytes = words.as_bytes();
    text.push(b' ');
    if case == Case::Ignored {
        text.extend(bytes.iter().copied().map(fold));
    } else {
        for (index, &byte) in bytes.iter().enumerate() {
            let is_lower = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_lowercase);
            let follows_letter = index > 0 && bytes[index - 1].is_ascii_alphanumeric();
            if byte.is_ascii_uppercase()
                && follows_letter
                && (is_lower(index - 1) || is_lower(index + 1))
            {
                text.push(b' ');
            }
            text.push(fold(byte));
        }
    }
    text.extend(b" |");
}
