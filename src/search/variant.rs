//! One way to write a term, and where it stands in a row's text.

use memchr::memmem::Finder;

use crate::text::squash;

/// The weight of what the user typed, in percent.
pub const AS_TYPED: i32 = 100;
/// The weight of its stem or of a corrected typo. A synonym weighs less.
pub const CLOSE: i32 = 90;

#[derive(Debug)]
pub struct Variant {
    /// Lower-case words with spaces between them.
    pub phrase: String,
    /// The same with no spaces.
    pub squashed: String,
    /// How much a match counts, where one of what was typed counts `AS_TYPED`.
    pub percent: i32,
    as_words: Finder<'static>,
    as_letters: Finder<'static>,
}

/// Where a variant was found.
pub struct Place {
    pub at: usize,
    /// Whether a name, keyword or description starts with it.
    pub starts: bool,
    /// Whether it reaches the end of the name or the word that it was found in.
    pub ends: bool,
}

impl Variant {
    pub fn new(phrase: &str, percent: i32) -> Self {
        let squashed = squash(phrase);
        let as_words = Finder::new(&format!(" {phrase}")).into_owned();
        let as_letters = Finder::new(&squashed).into_owned();
        Self {
            phrase: phrase.to_owned(),
            squashed,
            percent,
            as_words,
            as_letters,
        }
    }

    pub fn is_phrase(&self) -> bool {
        self.phrase.len() > self.squashed.len()
    }

    /// Whether it may match just a part of a word. Short words turn up inside others by chance, and
    /// that is more confusing for a synonym, which the user never typed.
    pub fn may_be_a_part(&self) -> bool {
        let min_length = if self.percent < CLOSE { 4 } else { 3 };
        self.squashed.len() >= min_length
    }

    /// A text in which none of these finds anything cannot match.
    pub fn finders(&self) -> impl Iterator<Item = &Finder<'static>> {
        let as_words = self.is_phrase().then_some(&self.as_words);
        [&self.as_letters].into_iter().chain(as_words)
    }

    /// In `|name|alias|`.
    pub fn places_in_names<'a>(&'a self, names: &'a str) -> impl Iterator<Item = Place> + 'a {
        places(&self.as_letters, names, b'|')
    }

    /// Where it starts a word of ` some words | more words |`.
    pub fn places_in_words<'a>(&'a self, words: &'a str) -> impl Iterator<Item = Place> + 'a {
        places(&self.as_words, words, b' ')
    }
}

impl Default for Variant {
    fn default() -> Self {
        Self::new("", 0)
    }
}

fn places<'a>(finder: &'a Finder, text: &'a str, end: u8) -> impl Iterator<Item = Place> + 'a {
    let (bytes, length, mut from) = (text.as_bytes(), finder.needle().len(), 0);
    std::iter::from_fn(move || {
        let at = from + finder.find(bytes.get(from..)?)?;
        from = at + 1;
        let starts = matches!(bytes[..at].last(), Some(b'|' | b'\n'));
        Some(Place {
            at,
            starts,
            ends: bytes.get(at + length) == Some(&end),
        })
    })
}
