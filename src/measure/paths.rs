//! A compile runs in a folder of its own, so the paths in a user's arguments must be absolute.

use std::path::{self, Path};

use crate::invocation::Invocation;

/// Flags that a path may be joined to with no `=`.
const JOINED: [&str; 8] = [
    "-I",
    "-L",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "@",
];
/// The ends of flags that take a path after `=`, even one that is a plain word.
const PATH_ENDINGS: [&str; 5] = ["path", "dir", "root", "toolchain", "config"];
/// Flags whose value is no path, even if a file has that name.
const NO_PATH: [&str; 3] = ["-D", "-U", "-x"];

/// Rewrites each relative path to something that exists in the invocation's directory.
pub fn make_absolute(invocation: &mut Invocation) {
    let directory = invocation.directory.take().unwrap_or_default();
    let words = invocation
        .arguments
        .iter_mut()
        .flat_map(|argument| std::iter::once(&mut argument.word.text).chain(&mut argument.values));
    let mut is_value = false;
    for word in words {
        let is_no_path = is_value || NO_PATH.iter().any(|flag| word.starts_with(flag));
        is_value = NO_PATH.contains(&word.as_str());
        if let Some(absolute) = absolute(word, &directory).filter(|_| !is_no_path) {
            *word = absolute;
        }
    }
}

fn absolute(word: &str, directory: &Path) -> Option<String> {
    let start = match JOINED.iter().find(|flag| word.starts_with(**flag)) {
        Some(flag) => flag.len(),
        None if word.starts_with('-') => {
            // A build may have a folder named like the value of `-ffp-contract=fast`.
            let (flag, value) = word.split_once('=')?;
            let is_path =
                value.contains(['/', '.']) || PATH_ENDINGS.iter().any(|end| flag.ends_with(end));
            is_path.then_some(flag.len() + 1)?
        }
        None => 0,
    };
    let (flag, path) = word.split_at(start);
    let path = Some(directory.join(path)).filter(|whole| !path.is_empty() && whole.exists())?;
    Some(format!("{flag}{}", path::absolute(path).ok()?.to_str()?))
}
