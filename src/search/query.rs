//! Turns what was typed or pasted into terms, each with the other words that would do.

use itertools::Itertools;

use super::variant::Variant;
use crate::catalog::catalog;

const MAX_TERMS: usize = 12;
const LONGEST_PHRASE: usize = 3;

/// Flags that only carry or introduce what the user is after.
const CARRIERS: [&str; 12] = [
    "mllvm",
    "offload-arch",
    "mcpu",
    "device",
    "options",
    "internal_options",
    "Cllvm-args",
    "plugin-opt",
    "Xoffload-linker",
    "igc_opts",
    "VISAOptions",
    "Xfinalizer",
];
const STOP_WORDS: [&str; 22] = [
    "a", "an", "the", "is", "are", "to", "of", "in", "on", "for", "with", "and", "or", "how", "do",
    "i", "my", "what", "which", "option", "flag", "does",
];

#[derive(Debug, Default)]
pub struct Query {
    /// Without carriers, dashes and values.
    pub(super) cleaned: String,
    pub(super) whole: Variant,
    pub(super) terms: Vec<Term>,
    /// The words that look like names, as in a pasted error message.
    pub(super) names: Vec<Variant>,
}

#[derive(Debug)]
pub(super) struct Term {
    /// What was typed comes first.
    pub variants: Vec<Variant>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let pieces = text
            .split(|c: char| c.is_whitespace() || "'\"".contains(c))
            .filter(|p| !p.is_empty());
        let pieces = pieces.take(4 * MAX_TERMS).collect_vec();
        let is_value = |index: usize| {
            index > 0 && pieces[index - 1].starts_with('-') && pieces[index].parse::<i64>().is_ok()
        };
        let payloads = (0..pieces.len())
            .filter(|&i| !is_value(i))
            .filter_map(|i| payload(pieces[i]));
        let cleaned = Some(payloads.format(" ").to_string()).filter(|cleaned| !cleaned.is_empty());
        let cleaned =
            cleaned.unwrap_or_else(|| pieces.join(" ").trim_matches(['-', '=']).to_owned());

        let lower = cleaned.to_lowercase();
        let all = lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|w| !w.is_empty())
            .collect_vec();
        let telling = all
            .iter()
            .copied()
            .filter(|word| !STOP_WORDS.contains(word))
            .collect_vec();
        let mut rest = if telling.is_empty() {
            &all[..]
        } else {
            &telling[..]
        };
        let terms = std::iter::from_fn(|| {
            let (term, length) = Term::starting(rest)?;
            rest = &rest[length..];
            Some(term)
        });
        let is_name =
            |word: &&str| word.len() > 6 && word.contains(['-', '_']) || word.starts_with("gfx");
        let names = cleaned
            .split(' ')
            .filter(is_name)
            .map(|name| Variant::new(name, 100))
            .collect();
        let (terms, whole) = (
            terms.take(MAX_TERMS).collect(),
            Variant::new(&all.join(" "), 100),
        );
        Self {
            cleaned,
            whole,
            terms,
            names,
        }
    }
}

/// The name in one word of a pasted command line, or `None` if it is only a carrier.
fn payload(word: &str) -> Option<&str> {
    let mut rest = word.strip_prefix("SHELL:").unwrap_or(word);
    loop {
        let bare = rest.trim_start_matches(['-', '\u{2013}', '\u{2014}']);
        let bare = bare
            .strip_prefix("Wl,")
            .or(bare.strip_prefix("IGC_"))
            .unwrap_or(bare)
            .trim_start_matches('-');
        let (name, value) = bare.split_once('=').unzip();
        let name = name.unwrap_or(bare);
        let is_flag = bare.len() < rest.len() || value.is_some();
        let is_variable =
            value.is_some() && name.contains('_') && !name.contains(char::is_lowercase);
        if !(is_variable || is_flag && (CARRIERS.contains(&name) || name.starts_with("Xarch_"))) {
            return name.split(':').next().filter(|name| !name.is_empty());
        }
        rest = value?;
    }
}

impl Term {
    /// The term that `words` start with, which may be a phrase of the vocabulary, and its length.
    fn starting(words: &[&str]) -> Option<(Self, usize)> {
        let synonyms_of = |phrase: &str| {
            let is_it = |known: &String| known == phrase || phrase.strip_suffix('s') == Some(known);
            let groups = catalog()
                .synonyms
                .iter()
                .filter(|group| group.iter().any(is_it));
            groups
                .flatten()
                .filter(|known| *known != phrase)
                .collect_vec()
        };
        let phrases = (1..=words.len().min(LONGEST_PHRASE))
            .rev()
            .map(|n| (words[..n].join(" "), n));
        let (phrase, length) =
            phrases.find_or_last(|(phrase, _)| !synonyms_of(phrase).is_empty())?;

        let suffixes = ["ing", "ion", "ers", "er", "es", "ed", "s", "e"];
        let stem = suffixes
            .iter()
            .find_map(|suffix| phrase.strip_suffix(suffix).filter(|s| s.len() >= 4));
        // A phrase says exactly what is meant, so another word for it is nearly as good.
        let synonym_percent = if length > 1 { 89 } else { 60 };
        let mut variants = vec![Variant::new(&phrase, 100)];
        variants.extend(stem.map(|stem| Variant::new(stem, 90)));
        variants.extend(
            synonyms_of(&phrase)
                .into_iter()
                .map(|synonym| Variant::new(synonym, synonym_percent)),
        );
        Some((Self { variants }, length))
    }

    pub fn typed(&self) -> &str {
        &self.variants[0].squashed
    }

    /// The words of `vocabulary` that this term may misspell.
    pub fn corrections(&self, vocabulary: &[String]) -> Vec<Variant> {
        let typed = self.typed();
        let allowed = match typed.len() {
            0..=3 => return Vec::new(),
            4..=7 => 1,
            _ => 2,
        };
        let letters = |word: &str| {
            word.bytes()
                .fold(0u64, |set, letter| set | 1 << (letter % 64))
        };
        let own_letters = letters(typed);
        let plausible = vocabulary.iter().filter(|word| {
            word.len().abs_diff(typed.len()) <= allowed
                && (letters(word) ^ own_letters).count_ones() as usize <= 2 * allowed
        });
        let distances = plausible.map(|word| (word, strsim::osa_distance(typed, word)));
        let nearest = distances
            .filter(|(_, distance)| *distance <= allowed)
            .min_set_by_key(|(_, d)| *d);
        let percent = |word: &str| if letters(word) == own_letters { 95 } else { 90 };
        nearest
            .into_iter()
            .take(MAX_TERMS)
            .map(|(word, _)| Variant::new(word, percent(word)))
            .collect()
    }
}
