//! Something that goes wrong, known by its message or its symptom. The format is in `docs/data.md`.

use bitcode::{Decode, Encode};
use serde::Deserialize;

use super::{Deferred, OptionId, Vendor};

#[derive(Debug, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    pub name: String,
    /// What else people call it. A search for exactly one of these means this problem.
    #[serde(default)]
    pub aliases: Vec<String>,
    pub vendor: Vendor,
    pub summary: String,
    /// Patterns of what is printed, in which `{name}` captures a part and `{}` skips one.
    #[serde(default)]
    pub messages: Vec<String>,
    /// If there are any, a message counts only if its first capture starts with one of them.
    #[serde(default)]
    pub starts: Vec<String>,
    /// For a line that says neither `error:` nor `warning:`.
    #[serde(default)]
    pub level: Level,
    #[serde(default)]
    pub stage: Stage,
    /// A command that would print the message, whose own findings then explain it.
    pub recheck: Option<String>,
    pub lookup: Option<Lookup>,
    /// Like `recheck` and each fix, it may use the captures, and `{gpu}`.
    pub cause: Deferred<String>,
    pub fixes: Deferred<Vec<Fix>>,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub keywords: Deferred<Vec<String>>,
    /// The source files that print it, and public reports of it.
    #[serde(default)]
    pub sources: Deferred<Vec<String>>,
}

#[derive(Debug, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    pub text: String,
    /// The fix is offered only where the compiler has this option and it suits the GPU.
    pub option: Option<OptionId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Deserialize, Encode, Decode)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warning,
    #[default]
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Build,
    Run,
}

/// What the catalog is asked about a message.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum Lookup {
    /// The GPUs that have the builtin, intrinsic or instruction that it names.
    Operation,
    /// The releases that have the builtin that it names.
    OperationReleases,
    /// The instruction that it shows. With none of AMD's, it is some other assembler's message.
    Operands,
    /// Another GPU whose code this one can run.
    Override,
}

impl Problem {
    pub fn options(&self) -> impl Iterator<Item = &OptionId> {
        self.fixes.iter().filter_map(|fix| fix.option.as_ref())
    }

    /// All of its fixes, for any compiler and GPU.
    pub fn general_fix(&self) -> String {
        let fixes: Vec<_> = self.fixes.iter().map(|fix| in_general(&fix.text)).collect();
        fixes.join("; or ")
    }
}

/// A pattern or template as its first text, and then each `{name}` with the text after it.
pub fn template_parts(template: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default();
    (start, pieces.filter_map(|piece| piece.split_once('}')))
}

/// `template` with a value for each `{name}`. One that has none stands in capitals.
pub fn fill<'a>(template: &str, value_of: impl Fn(&str) -> Option<&'a str>) -> String {
    let (start, parts) = template_parts(template);
    let filled = parts.map(|(name, after)| match value_of(name) {
        Some(value) => format!("{value}{after}"),
        None if name.is_empty() => format!("...{after}"),
        None => name.to_uppercase() + after,
    });
    std::iter::once(start.to_owned()).chain(filled).collect()
}

/// `template` for a reader who has no message in hand.
pub fn in_general(template: &str) -> String {
    fill(template, |_| None)
}
