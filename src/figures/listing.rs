//! What the readers of both vendors' assembly share.

/// The number that follows `label` in `text`, unless an expression stands there.
pub fn number_after(text: &str, label: &str) -> Option<u64> {
    let word = text.split_once(label)?.1.split_whitespace().next()?;
    word.trim_end_matches(',').parse().ok()
}

/// Each line of `text` that holds code, as that code and the comment after `marker`.
pub fn code_lines<'a>(text: &'a str, marker: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let finder = memchr::memmem::Finder::new(marker).into_owned();
    text.lines()
        .map(move |line| line.split_at(finder.find(line.as_bytes()).unwrap_or(line.len())))
        .map(|(code, comment)| (code.trim_end(), comment))
        .filter(|(code, _)| !code.is_empty())
}
