//! One way to write a term, and where it stands in a row's text.

use memchr::memmem::Finder;

use crate::text::squash;

#[derive(Debug)]
pub struct Variant {
    /// Lower-case words with spaces between them.
    pub phrase: String,
    pub squashed: String,
    /// Its worth beside what was typed.
    pub percent: i32,
    as_words: Finder<'static>,
    as_letters: Finder<'static>,
}

pub struct Place {
    pub at: usize,
    /// Whether a name, keyword or description starts with it.
    pub starts: bool,
    /// Whether a name, or among words a word, ends with it.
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

    /// Short words turn up inside others by chance, all the more if the user never typed them.
    pub fn may_be_a_part(&self) -> bool {
        self.squashed.len() > if self.percent < 90 { 3 } else { 2 }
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
