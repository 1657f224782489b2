//! Finds the messages of known problems in a text.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use itertools::Itertools;
use memchr::memmem;

use super::evidence::Evidence;
use super::pattern::{Match, first_word, first_words, level_in, match_at, unquoted, unwrapped};
use super::unwrapped::{REACH, Unwrapped, squeeze};
use super::{
    Catalog, Gpu, Level, Lookup, Operation, OperationKind, Problem, Reason, TargetId, catalog,
};

/// How many lines below its error a compiler may show the instruction.
const SHOWN_LINES: usize = 6;
/// clang ends the errors of each GPU with this and the GPU's name.
const CLOSING_WORDS: &str = " generated when compiling for ";
/// How many letters of a pattern are searched for. More would only make the search slower to prepare.
const KEY_LENGTH: usize = 12;

/// Every pattern, in the order in which they are tried.
static PATTERNS: LazyLock<Vec<(&Problem, &str)>> = LazyLock::new(|| {
    let of_problem = |problem: &'static Problem| {
        problem
            .messages
            .iter()
            .map(move |pattern| (problem, &**pattern))
    };
    catalog().problems.iter().flat_map(of_problem).collect()
});

/// Finds where any of `PATTERNS` may stand, in one pass.
#[expect(clippy::expect_used, reason = "it fails only for millions of patterns")]
static KEYS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let key = |pattern| {
        squeeze(first_words(pattern).as_bytes())
            .take(KEY_LENGTH)
            .collect_vec()
    };
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .dense_depth(1)
        .build(PATTERNS.iter().map(|(_, pattern)| key(pattern)))
        .expect("the keys fit")
});

/// One message that a compiler or runtime printed.
#[derive(Clone, Debug)]
pub struct ErrorMessage {
    pub problem: &'static Problem,
    pub level: Level,
    /// From the start of the pattern, or of a heading above it, to the end of its last line.
    pub span: Range<usize>,
    /// The first capture, or else the pattern's first words.
    pub subject: String,
    pub captures: Vec<(&'static str, String)>,
    /// The GPU that it names, or that was being compiled for.
    pub gpu: Option<&'static Gpu>,
    /// The builtin, intrinsic or instruction that it names or shows.
    pub operation: Option<&'static Operation>,
    /// Those of its problem's causes whose words and capture the log has.
    pub hinted: Vec<&'static Reason>,
    /// NVIDIA's tools print it too, and the log does not say whose it is.
    pub may_be_nvidias: bool,
    /// The only GPUs whose code an override could load, where the log tells.
    pub loadable: Option<Vec<&'static Gpu>>,
}

struct Reader<'a> {
    /// Where messages are looked for.
    printed: &'a Unwrapped<'a>,
    /// The whole log, with the same offsets.
    shown: &'a str,
    evidence: Evidence<'a>,
    /// Where each `CLOSING_WORDS` ends.
    closings: Vec<usize>,
}

impl Catalog {
    /// In the order of `text`, in any letter case. A line is the first problem's that matches it.
    pub fn messages_in(&'static self, text: &str) -> Vec<ErrorMessage> {
        self.messages_in_log(text, text)
    }

    /// `printed` is `log` with spaces in place of what is no part of any message.
    pub fn messages_in_log(&'static self, log: &str, printed: &str) -> Vec<ErrorMessage> {
        let printed = Unwrapped::new(printed);
        // No message is so short, and a short search should not wait for `KEYS`.
        if printed.squeezed.len() < KEY_LENGTH {
            return Vec::new();
        }
        let places = KEYS.find_overlapping_iter(&printed.squeezed);
        let places = places.map(|found| (found.pattern().as_usize(), found.start()));
        let places = places.sorted().collect_vec();
        if places.is_empty() {
            return Vec::new();
        }
        let whole = Unwrapped::new(log);
        let closings = memmem::find_iter(log.as_bytes(), CLOSING_WORDS);
        let mut reader = Reader {
            printed: &printed,
            shown: log,
            evidence: Evidence::new(&whole),
            closings: closings.map(|at| at + CLOSING_WORDS.len()).collect(),
        };
        let mut by_end: BTreeMap<usize, ErrorMessage> = BTreeMap::new();
        for (pattern, index) in places {
            let ((problem, pattern), at) = (PATTERNS[pattern], printed.place_of(index));
            let is_free = |span: Range<usize>| {
                let next = by_end.range(span.start + 1..).next();
                next.is_none_or(|(_, known)| known.span.start >= span.end)
            };
            if is_free(at..at + 1)
                && let Some(message) = reader.message(problem, pattern, at)
                && is_free(message.span.clone())
            {
                by_end.insert(message.span.end, message);
            }
        }
        let mut messages = by_end.into_values().collect_vec();
        reader.add_headings(&mut messages);
        messages
    }
}

impl ErrorMessage {
    pub fn capture(&self, name: &str) -> Option<&str> {
        let (_, value) = self.captures.iter().find(|(own, _)| *own == name)?;
        Some(value)
    }
}

/// True if there are no `starts`. Of a path, the file's name counts too.
fn starts_with_any(subject: &str, starts: &[String]) -> bool {
    let name = subject.rsplit(['/', '\\']).next().unwrap_or(subject);
    let fits = |start: &String| subject.starts_with(start) || name.starts_with(start);
    starts.is_empty() || starts.iter().any(fits)
}

impl Reader<'_> {
    /// `at` is where the first words of `pattern` may stand.
    fn message(
        &mut self,
        problem: &'static Problem,
        pattern: &'static str,
        at: usize,
    ) -> Option<ErrorMessage> {
        let printed = self.printed;
        let Match { span, captures } = match_at(printed, pattern, at)?;
        let subject = match captures.first() {
            Some((_, value)) => value.clone(),
            None => unwrapped(&printed.text[at..printed.end_of(first_words(pattern), at)?]),
        };
        if !starts_with_any(&subject, &problem.starts) || !self.evidence.allows(problem) {
            return None;
        }
        let operation = problem.lookup.and_then(|_| self.operation(&span));
        if problem.lookup == Some(Lookup::Operands) && operation.is_none() {
            return None;
        }
        let hinted = problem.causes.iter().filter(|cause| {
            let has_words =
                cause.when.is_empty() || cause.when.iter().any(|words| self.evidence.has(words));
            has_words && starts_with_any(&subject, &cause.starts)
        });
        let hinted = hinted.collect();
        let named = captures.iter().find(|(name, _)| *name == "gpu");
        let gpu = named.map_or(self.compiled_for(at), |(_, name)| Some(name));
        let prefix = &printed.text[printed.line_start(span.start)..span.start];
        Some(ErrorMessage {
            problem,
            level: level_in(prefix).unwrap_or(problem.level),
            span: span.start..printed.line_end(span.end),
            subject,
            gpu: gpu.and_then(gpu_in),
            operation,
            captures,
            hinted,
            loadable: self.loadable(problem, span.end),
            may_be_nvidias: self.evidence.may_be_nvidias(problem),
        })
    }

    /// CMake puts a message below `CMake Error at ...:`, and a narrow clang puts it below `error:`.
    fn add_headings(&self, messages: &mut [ErrorMessage]) {
        let (printed, mut taken) = (self.printed, 0);
        for message in messages {
            let before = &printed.text[taken..message.span.start];
            let end = taken + before.trim_end().len();
            let line = &printed.text[printed.line_start(end).max(taken)..end];
            let is_above = printed.text[end..message.span.start].contains('\n');
            if is_above
                && line.ends_with(':')
                && let Some(level) = level_in(line)
            {
                // The mark of a comment stays outside, where the caller looks for it.
                message.span.start = end
                    - line
                        .trim_start_matches(|c: char| !c.is_alphanumeric())
                        .len();
                message.level = level;
            }
            taken = message.span.end;
        }
    }

    /// rocBLAS lists its files below the message. The runtime of Windows reads no override.
    fn loadable(&mut self, problem: &Problem, end: usize) -> Option<Vec<&'static Gpu>> {
        const LONGEST_LIST: usize = 8192;
        if problem.lookup != Some(Lookup::Override) {
            return None;
        }
        if self.evidence.has(":\\") || self.evidence.has(".dll") {
            return Some(Vec::new());
        }
        let below = &self.shown[end..self.shown.floor_char_boundary(end + LONGEST_LIST)];
        let (_, list) = below.split_once("List of available")?;
        let names = list
            .split(['_', '.'])
            .filter(|part| part.starts_with("gfx"));
        Some(names.filter_map(gpu_in).collect())
    }

    fn compiled_for(&self, at: usize) -> Option<&str> {
        let next = self.closings.partition_point(|end| *end < at);
        let start = *self.closings.get(next)?;
        let end = self.shown.floor_char_boundary(start + REACH);
        Some(first_word(&self.shown[start..end]))
    }

    /// The first one in the message's own lines. Else the last one shown below it, since clang
    /// shows the whole `asm` statement before the instruction.
    fn operation(&self, span: &Range<usize>) -> Option<&'static Operation> {
        let end = self.printed.line_end(span.end);
        let own = unwrapped(&self.printed.text[span.start..end]);
        let below = self
            .shown
            .get(end..self.shown.floor_char_boundary(end + REACH))?;
        let shown = below
            .lines()
            .skip(1)
            .take(SHOWN_LINES)
            .take_while(|line| !line.contains("error"));
        let first = operations_in(&own).next();
        first.or_else(|| shown.flat_map(operations_in).last())
    }
}

fn operations_in(line: &str) -> impl Iterator<Item = &'static Operation> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c));
    let operations = words.filter_map(|word| catalog().operation(word));
    operations.filter(|operation| operation.kind != OperationKind::Matrix)
}

/// Such as gfx90a in `amdgcn-amd-amdhsa--gfx90a:xnack-`.
fn gpu_in(word: &str) -> Option<&'static Gpu> {
    let id = unquoted(&word[word.find("gfx")?..])?;
    TargetId::from(id).gpu()
}
