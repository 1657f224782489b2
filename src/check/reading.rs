//! What one flag as written sets, and what is wrong with how it is written.

use std::cell::Cell;

use super::scope::{Flag, Scope, is_computed};
use crate::catalog::{BackEnd, Compiler, Facts, Kind, Meaning, Named, Opt, OptionNames, Set};
use crate::selection::{Finding, Setting, Value, spell};

#[derive(Default)]
pub struct Reading {
    pub setting: Option<Setting>,
    pub standing: Standing,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    #[default]
    Literal,
    /// The value is a variable, which is never expanded.
    Computed,
    /// The compiler lacks the option, and a finding already says so.
    Rejected,
}

/// Reads the flags of one scope.
pub struct Reader<'a> {
    pub scope: &'a Scope,
    pub compiler: &'static Compiler,
    pub back_end: BackEnd,
    /// Whether any LLVM option of the scope has an `-mllvm`, so that all should.
    pub has_carried_options: bool,
    pub suggestions: &'a Suggestions,
}

/// Looking for a near name is slow, so an input gets only so many tries.
#[derive(Default)]
pub struct Suggestions(Cell<usize>);

impl Suggestions {
    const MOST: usize = 500;

    pub fn allow_one(&self) -> bool {
        self.0.replace(self.0.get() + 1) < Self::MOST
    }
}

impl Reader<'_> {
    pub fn read(&self, flag: &Flag) -> Reading {
        match flag.channel {
            Set::Clang => self.driver_flag(flag),
            Set::Amdgpu | Set::Llvm => self.back_end_flag(flag),
            Set::IgcApi | Set::IgcInternal => self.igc_option(flag),
            Set::Visa => self.finalizer_option(flag),
            Set::IgcKeys => self.key(flag),
        }
    }

    pub fn named(&self, option: &'static Opt, meaning: &'static Meaning) -> Named {
        Named::new(option, meaning, Some(self.compiler))
    }

    pub fn suggest(&self, name: &str, among: impl Fn(&Opt) -> bool + Copy) -> Option<&'static str> {
        if !self.suggestions.allow_one() {
            return None;
        }
        let names = OptionNames {
            compilers: &[self.compiler],
            vendor: None,
        };
        names
            .nearest(name, |option| {
                among(option) && self.compiler.facts(option).is_some()
            })
            .or_else(|| names.nearest(name, among))
    }
}

impl Reading {
    pub fn with(mut self, finding: Finding) -> Self {
        self.findings.push(finding);
        self
    }

    pub fn rejected(self, finding: Finding) -> Self {
        Self {
            standing: Standing::Rejected,
            ..self.with(finding)
        }
    }

    pub fn is_known(&self) -> bool {
        self.setting.is_some() && self.standing == Standing::Literal
    }
}

impl From<Option<Setting>> for Reading {
    fn from(setting: Option<Setting>) -> Self {
        Self {
            setting,
            ..Self::default()
        }
    }
}

impl From<Finding> for Reading {
    fn from(finding: Finding) -> Self {
        Self::default().with(finding)
    }
}

impl FromIterator<Finding> for Reading {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self {
            findings: findings.into_iter().collect(),
            ..Self::default()
        }
    }
}

pub fn value_of(named: Named, value: Option<&str>) -> Reading {
    let (option, rules) = (named.option, named.option.rules());
    let takes_anything =
        *named.kind == Kind::Text && rules.values.is_empty() && rules.range.is_none();
    // In Python, `"-option=" + value` leaves the word with none.
    match value.filter(|value| value.is_empty() || (is_computed(value) && !takes_anything)) {
        Some(text) => {
            let setting = Some(Setting {
                option,
                value: Some(Value::Text(text.to_owned())),
            });
            Reading {
                setting,
                standing: Standing::Computed,
                findings: Vec::new(),
            }
        }
        None => Setting::new(named, value)
            .map_or_else(|fault| Finding::from(fault).into(), |s| Some(s).into()),
    }
}

/// `compiler` has the option, but not by this `word`.
pub fn misspelled(
    read: Reading,
    word: &str,
    facts: &Facts,
    compiler: &Compiler,
    finding: impl Fn(String) -> Finding,
) -> Reading {
    let value = read
        .setting
        .as_ref()
        .and_then(|setting| setting.value.as_ref());
    let respelled = value
        .and_then(|value| spell(facts, value))
        .map(|(_, words)| words.join(" "));
    let respelled = respelled.or_else(|| Some(facts.spellings.first()?.text.clone()));
    let finding = finding(format!(
        "{compiler} does not take {word}: it spells this option differently"
    ));
    read.with(Finding {
        fix: respelled.map(|words| format!("write {words}")),
        ..finding
    })
}
