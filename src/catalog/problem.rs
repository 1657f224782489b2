//! Something that goes wrong, known by its message or its symptom. These are the keys of `data/problems`.

use std::collections::BTreeSet;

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
    /// Patterns of what is printed, in which `{name}` captures a part and `{}` skips one. At
    /// either end a capture is one word. Leave out the prefix. A line goes to the first problem that
    /// matches, in the order of `build/main.rs`.
    #[serde(default)]
    pub messages: Vec<String>,
    /// If there are any, a message counts only if its first capture starts with one of them.
    #[serde(default)]
    pub starts: Vec<String>,
    #[serde(default)]
    pub printer: Printer,
    /// It only reports that a step failed, so any other error in the log explains it better.
    #[serde(default)]
    pub follows: bool,
    /// For a line that says neither `error:` nor `warning:`.
    #[serde(default)]
    pub level: Level,
    #[serde(default)]
    pub stage: Stage,
    /// A command that would print the message, whose own findings then explain it.
    pub recheck: Option<String>,
    pub lookup: Option<Lookup>,
    /// What is so whatever lies behind it. Like `recheck`, `causes` and each fix, it may use the
    /// captures, and `{gpu}`.
    pub cause: Deferred<String>,
    /// What may lie behind it, the likeliest first.
    #[serde(default)]
    pub causes: Deferred<Vec<Reason>>,
    /// Those that are worth trying for any of `causes`.
    #[serde(default)]
    pub fixes: Deferred<Vec<Fix>>,
    #[serde(default)]
    /// Capabilities. Those with figures are quoted for the GPU.
    pub features: Vec<String>,
    #[serde(default)]
    pub keywords: Deferred<Vec<String>>,
    /// The source files that print it, and public reports of it.
    #[serde(default)]
    pub sources: Deferred<Vec<String>>,
}

/// Who prints a problem's words, which says how much of the log must point to its vendor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum Printer {
    /// The words are enough.
    #[default]
    Vendor,
    /// They count unless the log is plainly another GPU maker's.
    AnyVendor,
    /// They count only if the log shows the vendor.
    Anyone,
}

/// One of several things that make a program print the same message. Its evidence is one of `when`,
/// one of `starts` and one of `gpus`, for each of those lists that it has.
#[derive(Debug, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    pub text: String,
    /// Words anywhere in the log.
    #[serde(default)]
    pub when: Vec<String>,
    /// Starts of the message's first capture.
    #[serde(default)]
    pub starts: Vec<String>,
    /// Starts of the GPU's name.
    #[serde(default)]
    pub gpus: Vec<String>,
    /// How the user can tell. A cause without this is given only on evidence.
    pub tell: Option<String>,
    pub fixes: Vec<Fix>,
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
    pub fn all_fixes(&self) -> impl Iterator<Item = &Fix> {
        let of_causes = self.causes.iter().flat_map(|cause| &cause.fixes);
        of_causes.chain(self.fixes.iter())
    }

    pub fn options(&self) -> impl Iterator<Item = &OptionId> {
        let mut seen = BTreeSet::new();
        let options = self.all_fixes().filter_map(|fix| fix.option.as_ref());
        options.filter(move |option| seen.insert(*option))
    }

    /// The causes to give where there is no evidence for any.
    pub fn likely_causes(&self) -> Vec<&Reason> {
        self.causes
            .iter()
            .filter(|cause| cause.tell.is_some())
            .collect()
    }

    /// For a reader who has no log in hand.
    pub fn general_cause(&self) -> String {
        in_general(&(self.cause.to_string() + &causes_template(&self.likely_causes())))
    }

    /// For a reader who has no log in hand, and for any compiler and GPU.
    pub fn general_fix(&self) -> String {
        in_general(&self.fixes_template(&self.likely_causes(), |_| true))
    }

    /// The allowed fixes of `causes`, numbered as in `causes_template`, and then the problem's own.
    pub fn fixes_template(&self, causes: &[&Reason], is_allowed: impl Fn(&Fix) -> bool) -> String {
        let either = |fixes: &[Fix], or: &str| {
            let allowed = fixes.iter().filter(|fix| is_allowed(fix));
            let texts: Vec<_> = allowed.map(|fix| &*fix.text).collect();
            (!texts.is_empty()).then(|| texts.join(or))
        };
        let of_causes = match causes {
            [] => None,
            [only] => either(&only.fixes, "; or "),
            several => {
                let each = (1..).zip(several).filter_map(|(number, cause)| {
                    Some(format!("({number}) {}", either(&cause.fixes, ", or ")?))
                });
                Some(each.collect::<Vec<_>>().join("; "))
            }
        };
        let parts: Vec<_> = of_causes
            .into_iter()
            .chain(either(&self.fixes, "; or "))
            .collect();
        parts.join("; or ")
    }
}

/// What follows a problem's own `cause`: the one that the evidence chose, or the likely ones.
pub fn causes_template(causes: &[&Reason]) -> String {
    match causes {
        [] => String::new(),
        [only] => format!("; most likely {}", only.text),
        several => {
            let each = (1..).zip(several).map(|(number, cause)| {
                let tell = cause.tell.as_deref().unwrap_or_default();
                format!("({number}) {}, if {tell}", cause.text)
            });
            format!("; likely causes: {}", each.collect::<Vec<_>>().join("; "))
        }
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
