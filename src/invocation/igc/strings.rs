//! Splitting and quoting in IGC's option strings, which know quotes and no other syntax.

/// One word of an option string, without its quotes.
#[derive(Default)]
pub struct Piece {
    pub text: String,
    /// The quote that it starts with.
    pub quote: Option<char>,
}

/// A quote that never closes is dropped, since these strings are often cut out of something larger.
pub fn split(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut piece: Option<Piece> = None;
    let mut open = None;
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let is_escape = character == '\\' && open != Some('\'');
        let escaped = characters.next_if(|(_, next)| is_escape && "\"'\\ \n".contains(*next));
        match (character, escaped) {
            (_, Some((_, '\n'))) => {}
            (_, Some((_, escaped))) => piece.get_or_insert_default().text.push(escaped),
            _ if open == Some(character) => open = None,
            ('"' | '\'', _) if open.is_none() => {
                open = text[at + 1..].contains(character).then_some(character);
                piece.get_or_insert(Piece {
                    text: String::new(),
                    quote: open,
                });
            }
            _ if open.is_none() && character.is_whitespace() => pieces.extend(piece.take()),
            _ => piece.get_or_insert_default().text.push(character),
        }
    }
    pieces.extend(piece);
    pieces
}

pub fn quote(word: &str) -> String {
    match word.split_at_checked(2) {
        _ if !word.contains(' ') => word.to_owned(),
        Some((flag @ ("-D" | "-I"), value)) => format!("{flag} \"{value}\""),
        _ => format!("\"{word}\""),
    }
}

/// One word of the string after `-Xs`, from which icpx removes one level of quotes.
pub fn quote_for_icpx(word: &str) -> String {
    if word.contains([' ', '\'']) {
        format!("\"{}\"", word.replace('"', "\\\""))
    } else {
        word.to_owned()
    }
}

/// Early IGC finds a key by its first substring match, so a short name must come before any that
/// ends with it.
pub fn sort_keys(assignments: &mut [String]) {
    assignments.sort_by_cached_key(|assignment| (assignment.find('='), assignment.clone()));
}
