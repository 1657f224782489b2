//! Commands that were written on Windows, wherever they are read.

/// Whether `text` starts with a path of Windows, or with one of its programs.
pub fn starts_as_windows(text: &str) -> bool {
    let first = text.trim_start_matches('"').split([' ', '"']).next();
    let first = first.unwrap_or_default();
    has_drive(first)
        || first.starts_with(r"\\")
        || [".exe", ".bat"].iter().any(|end| first.ends_with(end))
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// `None` if a quote is left open. On Windows an apostrophe is no quote, and a backslash escapes
/// only a quote.
pub fn split(command: &str, is_from_windows: bool) -> Option<Vec<String>> {
    match is_from_windows {
        true => Some(winsplit::split(&command.replace(['\r', '\n'], " "))),
        false => shlex::split(&command.replace("\r\n", "\n")),
    }
}
