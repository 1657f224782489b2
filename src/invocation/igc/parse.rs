//! Reads the payloads that are IGC's option strings, keys and finalizer options.

use super::carriers::payload_of_key;
use super::strings::{self, Piece};
use crate::catalog::{Form, Kind, Set};
use crate::invocation::llvm::parse::is_flag;
use crate::invocation::parse::{Parse, Token, Tokens};
use crate::invocation::{Carrier, Join, Payload, Role, TooDeep, is_computed, spelling};
use crate::selection::Finding;

impl Parse<'_> {
    /// A string of the options of `set`.
    pub(in crate::invocation) fn option_string(
        &mut self,
        string: &Token,
        set: Set,
    ) -> Result<(), TooDeep> {
        // Other programs have an `-options` too.
        if set == Set::IgcApi && self.invocation.tool.is_none() && !string.word.text.contains('-') {
            self.push(string.part(&string.word.text), Role::Other);
            return Ok(());
        }
        let pieces = without_outer_quotes(strings::split(&string.word.text));
        self.check_quotes_of_keys(string, &pieces);
        let mut tokens: Tokens = pieces
            .into_iter()
            .map(|piece| string.part(piece.text))
            .collect();
        while let Some(token) = tokens.pop_front() {
            let text = token.word.text.as_str();
            let nested = Carrier::split(text).filter(|(carrier, _)| {
                set == Set::IgcApi
                    && matches!(carrier.payload, Payload::Keys | Payload::FinalizerFlag)
            });
            if let Some((mut carrier, joined)) = nested {
                let joined = joined.map(|text| token.word.part(text));
                if carrier.payload == Payload::FinalizerFlag && joined.is_none() {
                    join_finalizer_values(&mut carrier, &mut tokens);
                }
                self.carrier(token, carrier, joined, &mut tokens)?;
            } else if text.is_empty() || (is_computed(text) && !text.starts_with('-')) {
                self.push(token, Role::Other);
            } else {
                self.flag(token, set, &mut tokens);
            }
        }
        Ok(())
    }

    fn check_quotes_of_keys(&mut self, string: &Token, pieces: &[Piece]) {
        for pair in pieces.windows(2) {
            let [carrier, Piece { text, quote }] = pair else {
                continue;
            };
            if carrier.text == "-igc_opts" && *quote != Some('\'') {
                let fix = match string.carriers.last().map(|carrier| carrier.payload) {
                    Some(Payload::JitOptions) => {
                        format!(
                            "write -igc_opts \"'{text}'\", since icpx removes one level of quotes"
                        )
                    }
                    _ => format!("write -igc_opts '{text}'"),
                };
                let finding =
                    Finding::warning("IGC ignores an -igc_opts list that is not in single quotes")
                        .fix(fix);
                self.invocation
                    .syntax_error(&string.word.part(text), finding);
            }
        }
    }

    /// The payload of `-igc_opts`.
    pub(in crate::invocation) fn keys(&mut self, list: &Token) -> Result<(), TooDeep> {
        // Behind `-Xs`, the single quotes that IGC needs are still there.
        let items = list
            .word
            .text
            .trim_matches('\'')
            .split(',')
            .flat_map(split_at_spaces);
        for item in items.filter(|item| !item.is_empty()) {
            let token = list.part(item);
            match item.split_once('=') {
                _ if item.starts_with('-') => self.ignored_item(
                    token,
                    Finding::warning(format!(
                        "IGC ignores {item}: in -igc_opts a comma starts the next key"
                    ))
                    .fix(format!(
                        "write 'VISAOptions=... {item}', with spaces between the options"
                    )),
                ),
                Some((key, value)) => self.key(token, key, value)?,
                None if is_computed(item) => self.push(token, Role::Other),
                None => self.ignored_item(
                    token,
                    Finding::warning(format!("IGC ignores {item}, a key with no value"))
                        .fix(format!("write {item}=1")),
                ),
            }
        }
        Ok(())
    }

    fn key(&mut self, token: Token, key: &str, value: &str) -> Result<(), TooDeep> {
        let Some(payload) = payload_of_key(key) else {
            self.push(token, Role::Flag(Set::IgcKeys));
            return Ok(());
        };
        if payload == Payload::FinalizerKey && value.contains('=') {
            let finding = Finding::warning("recent IGC ignores a VISAOptions that holds `=`")
                .fix("put a space before a value, and a comma before the next key");
            self.invocation.syntax_error(&token.word, finding);
        }
        let inner = token.inner(
            token.word.part(value),
            Carrier::new(key, payload, Join::Equals),
        )?;
        self.payload(inner, &mut Tokens::new())
    }

    fn ignored_item(&mut self, token: Token, finding: Finding) {
        self.invocation.syntax_error(&token.word, finding);
        self.push(token, Role::Other);
    }

    /// The payload of `VISAOptions` or `-Xfinalizer`.
    pub(in crate::invocation) fn finalizer_options(
        &mut self,
        mut string: Token,
    ) -> Result<(), TooDeep> {
        if string
            .carriers
            .last()
            .is_some_and(|carrier| carrier.payload == Payload::FinalizerKey)
        {
            // IGC splits the key at these too.
            string.word.text = string.word.text.replace([',', '='], " ");
        }
        self.option_string(&string, Set::Visa)
    }
}

/// Makes `-Xfinalizer -option -Xfinalizer 8` read as one option with its value. `rest` starts at
/// the option.
fn join_finalizer_values(carrier: &mut Carrier, rest: &mut Tokens) {
    let Some(mut option) = rest.pop_front() else {
        return;
    };
    while rest.len() >= 2 && rest[0].word.text == carrier.name && !is_flag(&rest[1].word.text) {
        option.word.text.extend([" ", &rest[1].word.text]);
        rest.drain(..2);
        carrier.payload = Payload::FinalizerWord;
    }
    rest.push_front(option);
}

/// Splits a whole option string that has quotes of its own, as in `-options "'-a -b'"`.
fn without_outer_quotes(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut words: Vec<Piece> = Vec::new();
    for piece in pieces {
        let is_payload = words
            .last()
            .is_some_and(|last| Carrier::words_after(&last.text) > 0);
        let is_several =
            piece.quote.is_some() && piece.text.starts_with('-') && piece.text.contains(" -");
        if is_several && !is_payload {
            words.extend(strings::split(&piece.text));
        } else {
            words.push(piece);
        }
    }
    words
}

/// A space ends a number as a comma does, while text runs on to the comma.
fn split_at_spaces(item: &str) -> Vec<&str> {
    let is_numeric_key = |word: &str| {
        word.split_once('=')
            .is_some_and(|(_, value)| value.parse::<u64>().is_ok())
    };
    let (mut items, mut rest) = (Vec::new(), item.trim());
    while let Some((first, more)) = rest
        .split_once(' ')
        .filter(|(first, _)| is_numeric_key(first))
    {
        items.push(first);
        rest = more.trim_start();
    }
    items.push(rest);
    items
}

/// The words after an option of `set` that are its values.
pub(in crate::invocation) fn take_values(
    option: &Token,
    set: Set,
    rest: &mut Tokens,
) -> Vec<String> {
    let is_in_finalizer_string = option.carriers.last().is_some_and(|carrier| {
        matches!(
            carrier.payload,
            Payload::FinalizerKey | Payload::FinalizerFlag | Payload::FinalizerWord
        )
    });
    // The finalizer has no files among its words, so even a stray one belongs to the last option.
    let most = if is_in_finalizer_string {
        usize::MAX
    } else {
        value_count(&option.word.text, set)
    };
    let is_value = |token: &&Token| match (set, token.word.text.as_str()) {
        // The value of `-llvm-options` is itself a flag.
        (Set::IgcInternal, text) => spelling::find(text, set).is_none(),
        (_, text) => !text.is_empty() && !is_flag(text),
    };
    let count = rest.iter().take(most).take_while(is_value).count();
    rest.drain(..count).map(|token| token.word.text).collect()
}

fn value_count(word: &str, set: Set) -> usize {
    let sets = match set {
        Set::Visa => &[Set::Visa][..],
        _ => &[Set::IgcApi, Set::IgcInternal],
    };
    match sets.iter().find_map(|&set| spelling::find(word, set)) {
        Some(found) if found.option.facts.kind == Kind::Pair => 2,
        Some(found) => usize::from(found.value.is_none() && found.spelling.form != Form::Flag),
        None => 0,
    }
}
