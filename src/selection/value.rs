//! Values, and whether a compiler takes them.

use std::fmt;

use serde::Serialize;

use super::Finding;
use super::availability::needed_release;
use crate::catalog::{Admission, Compiler, Facts, Initial, Kind, Opt, Set, Width};
use crate::fault::Fault;
use crate::text::{alternatives, nearest};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Value {
    Switch(bool),
    /// As it was typed.
    Text(String),
}

impl Value {
    pub fn default_of(facts: &Facts) -> Option<Self> {
        let Initial::Is(text) = &facts.default else {
            return None;
        };
        Some(if facts.kind.is_boolean() {
            Value::Switch(text == "true")
        } else {
            Value::Text(text.clone())
        })
    }

    /// A flag that is not given is simply unset.
    pub fn for_kind(self, kind: &Kind) -> Option<Self> {
        (*kind != Kind::Flag || self != Value::Switch(false)).then_some(self)
    }

    /// A hand-written profile may say `1` or `"on"` for a switch.
    pub fn as_kind(&self, kind: &Kind) -> Self {
        match self {
            Value::Text(text) if kind.is_boolean() => {
                boolean(text, "").map_or(self.clone(), Value::Switch)
            }
            _ => self.clone(),
        }
    }

    /// As the screen shows it.
    pub fn label(&self) -> &str {
        match self {
            Value::Switch(true) => "on",
            Value::Switch(false) => "off",
            Value::Text(text) => text,
        }
    }

    /// A JSON boolean, number or string.
    pub fn to_json(&self, option: &Opt) -> serde_json::Value {
        let is_number = matches!(
            option.type_name(&option.facts.kind),
            "integer" | "float" | "pair"
        );
        match self {
            Value::Switch(is_on) => (*is_on).into(),
            Value::Text(text) => {
                let number = text
                    .parse::<serde_json::Number>()
                    .ok()
                    .filter(|_| is_number);
                number.map_or(text.as_str().into(), Into::into)
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Switch(is_on) => is_on.fmt(f),
            Value::Text(text) => text.fmt(f),
        }
    }
}

pub(super) fn boolean(typed: &str, name: &str) -> Result<bool, Fault> {
    match typed.to_ascii_lowercase().as_str() {
        "true" | "1" | "on" | "yes" => Ok(true),
        "false" | "0" | "off" | "no" => Ok(false),
        _ => Err(Fault::new(format!(
            "{name} is a switch, and `{typed}` is neither on nor off"
        ))
        .fix(format!("write {name}=true or {name}=false"))),
    }
}

/// The integer that `set`'s compiler reads in `text`. Only LLVM knows octal and binary.
pub fn integer(text: &str, set: Set) -> Option<i128> {
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] if set.is_llvm_back_end() => (2, &unsigned[2..]),
        [b'0', b'o', ..] if set.is_llvm_back_end() => (8, &unsigned[2..]),
        [b'0', _, ..] if set.is_llvm_back_end() => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = i128::from_str_radix(digits, radix).ok();
    magnitude
        .filter(|_| !digits.starts_with(['+', '-']))
        .map(|magnitude| sign * magnitude)
}

/// An error for a value that the compiler refuses; a warning for one that it takes to no purpose.
pub(super) fn check(
    option: &Opt,
    facts: &Facts,
    value: &Value,
    compiler: &Compiler,
) -> Option<Finding> {
    let name = option.name();
    let text = match value {
        Value::Switch(_) if facts.kind.is_boolean() => return None,
        Value::Text(text) if !facts.kind.is_boolean() => text,
        _ => {
            let kind = option.type_name(&facts.kind);
            return Some(Finding::error(format!(
                "{name} is of type {kind}, so it cannot be `{value}`"
            )));
        }
    };
    refusal(option, facts, text)
        .map(Finding::from)
        .or_else(|| doubt(option, text, compiler))
}

/// Whether `compiler` takes the value and does nothing with it, because only later releases do.
pub fn is_ignored(option: &Opt, value: &Value, compiler: &Compiler) -> bool {
    let since = option.rules().since.get(value.label());
    since.is_some_and(|since| needed_release(since, compiler).is_some())
}

fn refusal(option: &Opt, facts: &Facts, text: &str) -> Option<Fault> {
    let (name, set) = (option.name(), option.id().set);
    let takes = |what: String| Fault::new(format!("{name} takes {what}, not `{text}`"));
    let is_within = |word: &str, width: Width| {
        let (low, high) = width.bounds();
        integer(word, set).is_some_and(|n| (low..=high).contains(&n))
            && (low < 0 || !word.starts_with('-'))
    };
    let unlisted = |choices: &[String], word: &str| {
        (!choices.iter().any(|choice| choice == word))
            .then(|| takes(alternatives(choices)).maybe_fix(closest(word, choices)))
    };
    match &facts.kind {
        _ if text.is_empty() => Some(Fault::new(format!("{name} needs a value"))),
        _ if text.contains(char::is_control) => Some(Fault::new(format!(
            "the value of {name} holds a control character"
        ))),
        // Some unsigned keys give a meaning to -1, which `spell` writes as its 32 bits.
        Kind::Integer(_) if set == Set::IgcKeys && option.rules().values.contains(&text.into()) => {
            None
        }
        Kind::Integer(width) if !is_within(text, *width) => {
            let (low, high) = width.bounds();
            Some(takes(format!("a whole number from {low} to {high}")))
        }
        Kind::Text if option.rules().range.is_some() && !is_within(text, Width::I64) => {
            Some(takes("a whole number".into()))
        }
        Kind::Pair => match text.split_whitespace().collect::<Vec<_>>()[..] {
            [high, low] if is_within(high, Width::U32) && is_within(low, Width::U32) => None,
            _ => Some(takes("two 32-bit numbers with a space between them".into())),
        },
        Kind::Float if !text.parse().is_ok_and(f64::is_finite) => Some(takes("a number".into())),
        Kind::Choice(choices) => unlisted(choices, text),
        Kind::List(choices) => text.split(',').find_map(|item| unlisted(choices, item)),
        _ => match &facts.spellings.first()?.opencl_c {
            Admission::Only(admitted) if set == Set::IgcApi => unlisted(admitted, text),
            _ => None,
        },
    }
}

fn doubt(option: &Opt, text: &str, compiler: &Compiler) -> Option<Finding> {
    let (name, rules) = (option.name(), option.rules());
    let number = integer(text, option.id().set)
        .filter(|_| option.type_name(&option.facts.kind) == "integer");
    let plain = number.map_or(text.to_owned(), |number| number.to_string());
    let is_default = option.facts.default.text() == Some(&plain);

    if !rules.values.is_empty() && !rules.values.contains(&plain) && !is_default {
        let fix =
            closest(text, &rules.values).unwrap_or(format!("use {}", alternatives(&rules.values)));
        return Some(
            Finding::warning(format!(
                "{name} has no meaning for `{text}`, and the compiler does not say so"
            ))
            .fix(fix),
        );
    }
    if let Some(since) = rules.since.get(text)
        && let Some(first) = needed_release(since, compiler)
    {
        return Some(
            Finding::warning(format!("{compiler} ignores {name}={text}"))
                .fix(format!("use {first} or later")),
        );
    }
    let number = number?;
    if let Some((low, high)) = rules.range
        && !(low.into()..=high.into()).contains(&number)
        && !is_default
    {
        return Some(
            Finding::warning(format!("{name}={text} is outside its meaningful range"))
                .fix(format!("use {low} to {high}")),
        );
    }
    let decimal = text
        .parse::<i128>()
        .ok()
        .filter(|decimal| *decimal != number)?;
    Some(
        Finding::warning(format!(
            "LLVM reads {name}={text} as octal, which is {number}"
        ))
        .fix(format!("write {decimal}")),
    )
}

fn closest(typed: &str, choices: &[String]) -> Option<String> {
    nearest(typed, choices.iter().map(String::as_str)).map(|near| format!("did you mean {near}?"))
}
