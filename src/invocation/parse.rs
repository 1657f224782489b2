//! From the words of a command to its arguments.

use std::collections::HashMap;

use super::argument::{Argument, Role, Word, is_computed};
use super::carrier::{Carrier, Join, Payload, clipped};
use super::command::{Invocation, Step};
use super::igc::icpx;
use super::language::Language;
use super::target_role::TargetRole;
use super::token::{Token, Tokens, TooDeep};
use super::{cl, host_compiler, igc, llvm, nvidia};
use crate::catalog::{Set, Tool};
use crate::diagnostic::rules::WordSplitting;

/// Keep one for all the commands of an input: they repeat their words, and it remembers them.
#[derive(Default)]
pub struct Parser {
    /// The commands are known to run on Windows.
    pub is_for_windows: bool,
    /// For each tool, the set of each word that came with no carrier.
    recognised: HashMap<Option<Tool>, HashMap<String, Option<Set>>>,
}

/// The parsing of one invocation.
pub(super) struct Parse<'a> {
    parser: &'a mut Parser,
    pub invocation: &'a mut Invocation,
    /// How many lists of each kind there have been.
    lists: HashMap<Payload, usize>,
    icpx: icpx::preview::Preview,
}

impl Parser {
    /// Adds the words after the program to `invocation`.
    pub fn command(
        &mut self,
        invocation: &mut Invocation,
        words: Vec<Word>,
    ) -> Result<(), TooDeep> {
        let words = cl::read(invocation, words, self.is_for_windows);
        let tool = invocation.tool;
        if let (Some(Tool::Other), Some(program)) = (tool, invocation.program.first())
            && let Some((word, finding)) = host_compiler::gpu_flag(program, &words)
        {
            invocation.syntax_error(word, finding);
        }
        let mut parse = self.on(invocation);
        parse.icpx = icpx::preview::Preview::of(&words, tool);
        parse.command(words, &[], tool)?;
        icpx::syntax::finish(parse.invocation, &parse.icpx);
        nvidia::report_leftovers(invocation);
        Ok(())
    }

    /// Adds a string of IGC's API options, as `clBuildProgram` takes it.
    pub fn option_string(
        &mut self,
        invocation: &mut Invocation,
        word: Word,
    ) -> Result<(), TooDeep> {
        let carriers = vec![igc::carriers::runtime_string()];
        self.on(invocation)
            .payload(Token { word, carriers }, &mut Tokens::new())
    }

    /// Adds the value of a variable that [`Carrier::variable`] knows.
    pub fn variable(
        &mut self,
        invocation: &mut Invocation,
        variable: Carrier,
        word: Word,
    ) -> Result<(), TooDeep> {
        let carriers = vec![Carrier::environment(), variable];
        self.on(invocation)
            .payload(Token { word, carriers }, &mut Tokens::new())
    }

    fn on<'a>(&'a mut self, invocation: &'a mut Invocation) -> Parse<'a> {
        Parse {
            parser: self,
            invocation,
            lists: HashMap::new(),
            icpx: icpx::preview::Preview::default(),
        }
    }

    fn recognise(&mut self, word: &str, tool: Option<Tool>) -> Option<Set> {
        let known = self.recognised.entry(tool).or_default();
        if let Some(set) = known.get(word) {
            return *set;
        }
        let set = llvm::recognise::bare_flag(word, tool)
            .or_else(|| igc::recognise::bare_flag(word, tool));
        known.insert(word.to_owned(), set);
        set
    }
}

impl Parse<'_> {
    /// Reads `words` as the arguments of `tool`, inside `carriers`.
    pub fn command(
        &mut self,
        words: Vec<Word>,
        carriers: &[Carrier],
        tool: Option<Tool>,
    ) -> Result<(), TooDeep> {
        let words = words.into_iter().map(|word| Token {
            word,
            carriers: carriers.to_vec(),
        });
        let mut tokens = unwrap_words(words.collect())?;
        while let Some(token) = tokens.pop_front() {
            match Carrier::split(&token.word.text) {
                Some((carrier, joined)) => {
                    let joined = joined.map(|text| token.word.part(text));
                    self.carrier(token, carrier, joined, &mut tokens)?;
                }
                None => self.plain_word(token, &mut tokens, tool),
            }
        }
        Ok(())
    }

    /// Finds the payload of the carrier that `token` is, and reads it.
    pub fn carrier(
        &mut self,
        token: Token,
        mut carrier: Carrier,
        joined: Option<Word>,
        rest: &mut Tokens,
    ) -> Result<(), TooDeep> {
        if carrier.payload == Payload::DeviceOptions {
            carrier.only_for = rest
                .pop_front()
                .map(|device| clipped(&device.word.text).to_owned());
        }
        let next = joined.or_else(|| Some(rest.pop_front()?.word));
        self.check_llvm_carrier(&token, &carrier, next.is_some());
        let Some(mut word) = next else {
            self.push(token, Role::Other);
            return Ok(());
        };
        if carrier.payload == Payload::Targets(TargetRole::OffloadArch) {
            let has_gap = word.text.split(',').any(str::is_empty);
            self.check_target_flag(
                &token.word,
                has_gap,
                rest.is_empty() && word.text.is_empty(),
            );
        }
        if carrier.is_back_end() {
            icpx::preview::join_continuations(&carrier, &mut word, rest);
            carrier.payload = self.icpx.payload(&carrier, &word.text);
        }
        if carrier.payload.separator().is_some() {
            let count = self.lists.entry(carrier.payload).or_default();
            carrier.index = std::mem::replace(count, *count + 1);
        }
        let inner = token.inner(word, carrier)?;
        self.payload(inner, rest)
    }

    /// Reads a word that its innermost carrier holds.
    pub fn payload(&mut self, mut token: Token, rest: &mut Tokens) -> Result<(), TooDeep> {
        if let Some(default) = default_of_variable(&token.word.text) {
            token.word = token.word.part(default);
        }
        let Some(payload) = token.carriers.last().map(|carrier| carrier.payload) else {
            return Ok(());
        };
        match payload {
            Payload::LlvmOption => self.llvm_option(token, rest)?,
            Payload::LlvmOptions => self.llvm_options(&token),
            Payload::Features => self.features(&token),
            Payload::Targets(role) => self.targets(&token, role),
            Payload::OclocArguments | Payload::JitOptions | Payload::ForeignArguments => {
                self.back_end_arguments(&token)?
            }
            Payload::ApiOptions | Payload::DeviceOptions => {
                self.option_string(&token, Set::IgcApi)?
            }
            Payload::InternalOptions => self.option_string(&token, Set::IgcInternal)?,
            Payload::Keys => self.keys(&token)?,
            Payload::FinalizerKey | Payload::FinalizerFlag | Payload::FinalizerWord => {
                self.finalizer_options(token)?
            }
            Payload::Input => {
                self.note_kind_of_build(&token.word.text);
                self.push(token, Role::Input);
            }
            Payload::Output => self.push(token, Role::Output),
            Payload::DriverWord
            | Payload::LinkerWord
            | Payload::OffloadLinkerWord
            | Payload::Variables
            | Payload::Opaque => self.push(token, Role::Other),
        }
        Ok(())
    }

    /// A word that is no carrier: a flag, a file, or something that is not ours.
    fn plain_word(&mut self, token: Token, rest: &mut Tokens, tool: Option<Tool>) {
        let text = token.word.text.as_str();
        self.note_kind_of_build(text);
        self.check_for_two_words_in_one(&token.word);
        match self.set_of(&token, tool) {
            Some(set) => self.flag(token, set, rest),
            None if is_source_or_object(text) && token.carriers.is_empty() => {
                self.push(token, Role::Input);
            }
            None => self.push(token, Role::Other),
        }
    }

    fn set_of(&mut self, token: &Token, tool: Option<Tool>) -> Option<Set> {
        let text = token.word.text.as_str();
        // Most of a command is paths, macros and warnings, and looking them up would be slow.
        let is_routine = tool.is_some() && matches!(text.get(..2), Some("-I" | "-D" | "-L" | "-W"));
        if is_routine || text == "-c" || !(text.starts_with('-') || text.starts_with("amd")) {
            return None;
        }
        let is_for_linker =
            |c: &Carrier| c.payload.is_argument() && c.payload != Payload::DriverWord;
        if token.carriers.iter().any(is_for_linker) {
            let set = self.parser.recognise(text, Some(Tool::Clang));
            return set.filter(|set| set.is_llvm_back_end());
        }
        let is_xarch = |c: &Carrier| c.payload == Payload::DriverWord && c.only_for.is_some();
        if token.carriers.iter().all(is_xarch) && self.icpx.has_flag(text) {
            return Some(Set::Icpx);
        }
        self.parser.recognise(text, tool)
    }

    /// Adds a flag, with those of the following words that are its values.
    pub fn flag(&mut self, token: Token, set: Set, rest: &mut Tokens) {
        let values = match set {
            Set::Amdgpu | Set::Llvm => llvm::values::take_value(&token, rest),
            Set::IgcApi | Set::IgcInternal | Set::Visa => {
                igc::values::take_values(&token, set, rest)
            }
            Set::Clang | Set::Icpx | Set::IgcKeys | Set::Triton => Vec::new(),
        };
        let Token { word, carriers } = token;
        let role = Role::Flag(set);
        self.invocation.arguments.push(Argument {
            role,
            word,
            values,
            carriers,
        });
    }

    pub fn push(&mut self, Token { word, carriers }: Token, role: Role) {
        self.invocation.arguments.push(Argument {
            carriers,
            ..Argument::new(role, word)
        });
    }

    fn note_kind_of_build(&mut self, text: &str) {
        let invocation = &mut *self.invocation;
        if let Some(language) = Language::shown_by(text) {
            invocation.note_language(language);
        }
        match text {
            "-c" => invocation.step = Some(Step::Compile),
            // To cmake, these mean something else.
            "-S" | "-E" if invocation.is_clang_driver() => invocation.step = Some(Step::Compile),
            "--hip-link" => _ = invocation.step.get_or_insert(Step::Link),
            _ => {}
        }
    }

    /// A build system can pass `-mllvm -option` as one argument, which no compiler takes.
    fn check_for_two_words_in_one(&mut self, word: &Word) {
        let Some((first, second)) = word.text.trim_start().split_once(' ') else {
            return;
        };
        if matches!(Carrier::split(first), Some((_, None))) && !is_computed(first) {
            let text = &word.text;
            self.invocation.syntax_error(
                word,
                WordSplitting::TwoInOne {
                    text,
                    first,
                    second,
                },
            );
        }
    }
}

/// Moves each carrier of a single argument into that argument's token. After this,
/// `-Xclang -mllvm -Xclang -option` reads like `-mllvm -option`.
fn unwrap_words(mut tokens: Tokens) -> Result<Tokens, TooDeep> {
    let mut unwrapped = Tokens::with_capacity(tokens.len());
    while let Some(token) = tokens.pop_front() {
        let found = Carrier::split(&token.word.text);
        let Some((carrier, joined)) = found.filter(|(c, _)| c.payload.is_argument()) else {
            unwrapped.push_back(token);
            continue;
        };
        let words = match (joined, carrier.join) {
            (Some(list), Join::Comma) => {
                list.split(',').map(|text| token.word.part(text)).collect()
            }
            (Some(text), _) => vec![token.word.part(text)],
            (None, _) => Vec::from_iter(tokens.pop_front().map(|next| next.word)),
        };
        for word in words.into_iter().rev() {
            tokens.push_front(token.inner(word, carrier.clone())?);
        }
    }
    Ok(unwrapped)
}

/// `${NAME:-default}` stands for its default.
fn default_of_variable(text: &str) -> Option<&str> {
    Some(
        text.strip_prefix("${")?
            .strip_suffix('}')?
            .split_once(":-")?
            .1,
    )
}

fn is_source_or_object(text: &str) -> bool {
    const EXTENSIONS: [&str; 12] = [
        "c", "cc", "cpp", "cxx", "cu", "hip", "cl", "ll", "bc", "spv", "o", "obj",
    ];
    let extension = text.rsplit_once('.').map(|(_, extension)| extension);
    // A word with `=` is a variable, whose value may only end in a file.
    !text.starts_with('-')
        && !text.contains('=')
        && extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}
