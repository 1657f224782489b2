//! Reads what icpx hands to its back ends, whose meaning depends on the command's targets.

use itertools::Itertools;

use super::{Triple, triple_of};
use crate::catalog::{Set, Tool};
use crate::invocation::igc::strings;
use crate::invocation::parse::{Parse, Token, Tokens};
use crate::invocation::{Carrier, Language, Payload, TooDeep, Word, spelling};

pub(super) const TARGET_LISTS: [&str; 2] = ["-fsycl-targets", "-fopenmp-targets"];

/// What must be known of a command before its words can be read one by one.
#[derive(Default)]
pub struct Preview {
    /// Whether icpx's flags are to be expected, as in a list that holds `-fsycl`.
    pub is_for_icpx: bool,
    /// The items of the last list of targets, which replaces any earlier one.
    targets: Vec<String>,
}

impl Preview {
    pub fn of(words: &[Word], tool: Option<Tool>) -> Self {
        let texts = words.iter().map(|word| word.text.as_str());
        let is_sign = |text: &str| {
            let starts = ["-fsycl", "-fno-sycl-", "-fiopenmp", "-ftarget-"];
            starts.iter().any(|start| text.starts_with(start))
        };
        let is_for_icpx = match tool {
            None | Some(Tool::Clang) => texts.clone().any(is_sign),
            Some(tool) => tool == Tool::Icpx,
        };
        let last_list = |flag: &&str| {
            let mut backwards = texts.clone().rev();
            backwards.find_map(|text| text.strip_prefix(*flag)?.strip_prefix('='))
        };
        let lists = TARGET_LISTS.iter().filter(|_| is_for_icpx);
        let items = lists.filter_map(last_list).flat_map(|list| list.split(','));
        Self {
            is_for_icpx,
            targets: items.map_into().collect(),
        }
    }

    /// Empty if the command names none, and so builds just in time.
    pub(super) fn targets(&self) -> impl Iterator<Item = Triple<'_>> + Clone {
        self.targets.iter().map(|text| Triple::of(text))
    }

    pub fn set_of(&self, word: &str) -> Option<Set> {
        let is_flag = self.is_for_icpx && spelling::find(word, Set::Icpx).is_some();
        is_flag.then_some(Set::Icpx)
    }

    /// What `text` is, as the payload of `-Xs` or one of its kind.
    pub fn payload(&self, carrier: &Carrier, text: &str) -> Payload {
        let meant = match triple_of(carrier) {
            Some(triple) => vec![triple],
            None => self.targets().collect(),
        };
        let is_for_ocloc = |piece: &strings::Piece| {
            [
                "-device",
                "-device_options",
                "-options",
                "-internal_options",
            ]
            .contains(&&*piece.text)
        };
        let is_foreign = |triple: &Triple| matches!(triple, Triple::Foreign(_));
        if meant.iter().any(|triple| triple.runs_ocloc())
            || strings::split(text).iter().any(is_for_ocloc)
        {
            Payload::OclocArguments
        } else if meant.iter().any(is_foreign) || text.contains("arch=") {
            Payload::ForeignArguments
        } else {
            Payload::JitOptions
        }
    }
}

impl Parse<'_> {
    /// Reads the payload of `-Xs` or one of its kind.
    pub(in crate::invocation) fn back_end_arguments(
        &mut self,
        token: &Token,
    ) -> Result<(), TooDeep> {
        let Some(carrier) = token.carriers.last() else {
            return Ok(());
        };
        // A whole command says by itself what it compiles.
        if self.invocation.tool.is_none() && carrier.payload != Payload::ForeignArguments {
            let is_openmp = carrier.name.contains("openmp");
            let language = if is_openmp {
                Language::Openmp
            } else {
                Language::Sycl
            };
            self.invocation.note_language(language);
        }
        // icpx removes one level of quotes.
        let mut words = strings::split(&token.word.text)
            .into_iter()
            .map(|piece| piece.text);
        if carrier.payload == Payload::JitOptions {
            return self.option_string(&token.part(words.join(" ")), Set::IgcApi);
        }
        let words = words.map(|text| token.word.part(text)).collect();
        self.command(words, &token.carriers, Some(Tool::Ocloc))
    }
}

/// Completes `string` from the words after it, so that `-Xs -device -Xs pvc` reads as one string.
pub fn join_continuations(carrier: &Carrier, string: &mut Word, rest: &mut Tokens) {
    const LONGEST: usize = 1 << 12;
    let is_unfinished = |text: &str| {
        let last = text.split_whitespace().next_back();
        text.len() < LONGEST && last.is_some_and(|last| Carrier::words_after(last) > 0)
    };
    while is_unfinished(&string.text) && rest.len() >= 2 && rest[0].word.text == carrier.name {
        string.text = format!("{} {}", string.text, rest[1].word.text);
        rest.drain(..2);
    }
}
