//! Turns what was typed or pasted into terms, each with the other words that would do.

use itertools::Itertools;

use super::goal;
use super::variant::{AS_TYPED, CLOSE, Variant};
use crate::catalog::{Goal, Gpu, Problem, catalog, is_nvidia_gpu};
use crate::text::Letters;

const MAX_TERMS: usize = 12;
const LONGEST_PHRASE: usize = 3;

/// Flags that only pass something on. In a pasted `-mllvm -foo`, the user is looking for `foo`.
const WRAPPER_FLAGS: [&str; 12] = [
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
    /// The text without wrapper flags, dashes and values.
    pub(super) cleaned: String,
    /// All of its words as one phrase.
    pub(super) whole: Variant,
    pub(super) terms: Vec<Term>,
    /// The words that look like names, as in a pasted error message.
    pub(super) names: Vec<Variant>,
    /// The goal that it asks for.
    pub(super) goal: Option<&'static Goal>,
    /// The GPU that it identifies by a PCI id or a processor.
    pub(super) gpu: Option<&'static Gpu>,
    /// Those whose messages it holds.
    pub(super) problems: Vec<&'static Problem>,
    /// Then it finds nothing, and not whatever happens to be spelled alike.
    pub is_nvidia_gpu: bool,
}

#[derive(Debug)]
pub(super) struct Term {
    /// What was typed comes first.
    pub variants: Vec<Variant>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let cleaned = clean(text);
        let lower = cleaned.to_lowercase();
        let words = lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect_vec();
        let looks_like_a_name =
            |word: &&str| (word.len() > 6 && word.contains(['-', '_'])) || word.starts_with("gfx");
        let names = cleaned.split(' ').filter(looks_like_a_name);
        let problems = catalog()
            .messages_in(text)
            .into_iter()
            .map(|message| message.problem);
        let telling = without_stop_words(&words);
        Self {
            whole: Variant::new(&words.join(" "), AS_TYPED),
            terms: terms(&telling),
            goal: goal::asked_for(&telling),
            names: names.map(|name| Variant::new(name, AS_TYPED)).collect(),
            gpu: catalog().identify_gpu(text),
            problems: problems.unique_by(|problem| &problem.name).collect(),
            is_nvidia_gpu: is_nvidia_gpu(text),
            cleaned,
        }
    }
}

/// `text` with each pasted flag reduced to its name: `-mllvm -foo=3` becomes `foo`.
fn clean(text: &str) -> String {
    let pieces = text
        .split(|c: char| c.is_whitespace() || "'\"".contains(c))
        .filter(|piece| !piece.is_empty())
        .take(4 * MAX_TERMS)
        .collect_vec();
    let is_value = |index: usize| {
        index > 0 && pieces[index - 1].starts_with('-') && pieces[index].parse::<i64>().is_ok()
    };
    let names = (0..pieces.len())
        .filter(|&index| !is_value(index))
        .filter_map(|index| flag_name(pieces[index]))
        .join(" ");
    if names.is_empty() {
        // There are only wrapper flags, so those are what the user is looking for.
        return pieces.join(" ").trim_matches(['-', '=']).to_owned();
    }
    names
}

/// The name in one word of a pasted command line, or `None` if it is only a wrapper flag.
fn flag_name(word: &str) -> Option<&str> {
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
        let is_wrapper = is_flag && (WRAPPER_FLAGS.contains(&name) || name.starts_with("Xarch_"));
        // Such as `HIP_FLAGS=-foo`.
        let is_variable =
            value.is_some() && name.contains('_') && !name.contains(char::is_lowercase);
        if !is_wrapper && !is_variable {
            return name.split(':').next().filter(|name| !name.is_empty());
        }
        rest = value?;
    }
}

/// They are kept if there are no others.
fn without_stop_words<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut kept = words.to_vec();
    if !words.iter().all(|word| STOP_WORDS.contains(word)) {
        kept.retain(|word| !STOP_WORDS.contains(word));
    }
    kept
}

fn terms(words: &[&str]) -> Vec<Term> {
    let (mut rest, mut terms) = (words, Vec::new());
    while terms.len() < MAX_TERMS
        && let Some((term, length)) = Term::starting(rest)
    {
        terms.push(term);
        rest = &rest[length..];
    }
    terms
}

/// The catalog's other words for `phrase`, which may be a plural.
fn synonyms(phrase: &str) -> Vec<&'static str> {
    let is_it = |known: &String| known == phrase || phrase.strip_suffix('s') == Some(known);
    let groups = catalog().synonyms.iter();
    groups
        .filter(|group| group.iter().any(is_it))
        .flatten()
        .map(String::as_str)
        .filter(|known| *known != phrase)
        .collect()
}

/// `schedul` for `scheduling`, so that it finds `scheduler` too.
pub(super) fn stem(word: &str) -> Option<&str> {
    ["ing", "ion", "ers", "er", "es", "ed", "s", "e"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix).filter(|stem| stem.len() >= 4))
}

impl Term {
    /// The term that `words` start with, and how many of them it takes. That is one, unless they
    /// start with a phrase that has synonyms, such as "shared memory".
    fn starting(words: &[&str]) -> Option<(Self, usize)> {
        let phrases = (1..=words.len().min(LONGEST_PHRASE))
            .rev()
            .map(|length| (words[..length].join(" "), length));
        let (phrase, length) = phrases.find_or_last(|(phrase, _)| !synonyms(phrase).is_empty())?;

        // A phrase is less ambiguous than a word, so its synonyms are worth more.
        let synonym_percent = if length > 1 { CLOSE - 1 } else { 60 };
        let mut variants = vec![Variant::new(&phrase, AS_TYPED)];
        variants.extend(stem(&phrase).map(|stem| Variant::new(stem, CLOSE)));
        for synonym in synonyms(&phrase) {
            variants.push(Variant::new(synonym, synonym_percent));
        }
        Some((Self { variants }, length))
    }

    pub fn typed(&self) -> &str {
        &self.variants[0].squashed
    }

    /// The words of `vocabulary` that this term may misspell.
    pub fn corrections(&self, vocabulary: &[String]) -> Vec<Variant> {
        let typed = self.typed();
        let max_edits = match typed.len() {
            0..=3 => return Vec::new(),
            4..=7 => 1,
            _ => 2,
        };
        let own_letters = Letters::of(typed);
        let plausible = vocabulary.iter().filter(|word| {
            word.len().abs_diff(typed.len()) <= max_edits
                && Letters::of(word).may_be_within(max_edits, own_letters)
        });
        let distances = plausible.map(|word| (word, strsim::osa_distance(typed, word)));
        let nearest = distances
            .filter(|(_, distance)| *distance <= max_edits)
            .min_set_by_key(|(_, d)| *d);
        // Swapped letters are a likelier typo than a wrong one.
        let percent = |word: &str| {
            if Letters::of(word).are_those_of(own_letters) {
                CLOSE + 5
            } else {
                CLOSE
            }
        };
        nearest
            .into_iter()
            .take(MAX_TERMS)
            .map(|(word, _)| Variant::new(word, percent(word)))
            .collect()
    }
}
