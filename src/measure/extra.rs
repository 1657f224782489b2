//! The user's own compiler arguments, which were written for the folder that they were typed in.

use std::path::{self, Path};

/// Flags that a path may be joined to with no `=`.
const JOINED: [&str; 7] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "@",
];
/// Flags whose value is no path, even if a file has that name.
const NO_PATH: [&str; 3] = ["-D", "-U", "-x"];

/// `extra`, with each relative path to something that exists made absolute.
pub fn anchored(extra: &[String]) -> Vec<String> {
    let previous = [""].into_iter().chain(extra.iter().map(String::as_str));
    let words = extra.iter().zip(previous).map(|(word, previous)| {
        let is_no_path = NO_PATH
            .iter()
            .any(|flag| previous == *flag || word.starts_with(flag));
        anchor(word).filter(|_| !is_no_path).unwrap_or(word.clone())
    });
    words.collect()
}

fn anchor(word: &str) -> Option<String> {
    let joined = JOINED
        .iter()
        .find(|flag| word.starts_with(**flag))
        .map(|flag| flag.len());
    let start = joined.or_else(|| {
        if word.starts_with('-') {
            Some(word.find('=')? + 1)
        } else {
            Some(0)
        }
    })?;
    let (flag, place) = word.split_at(start);
    let place = path::absolute(place)
        .ok()
        .filter(|_| Path::new(place).exists())?;
    Some(format!("{flag}{}", place.to_str()?))
}
