//! One knob, however it is spelled.

use std::sync::LazyLock;

use bitcode::{Decode, Encode};

use super::{Doc, Facts, Kind, OptionId, ReleaseSet, Risk, Rules, Set, Vendor};

#[derive(Debug, Encode, Decode)]
pub struct Opt {
    /// From the newest release that has it (upstream's, if any has), with the spellings of every release.
    pub facts: Facts,
    /// `None` for an option that only the user's compiler knows.
    pub doc: Option<Doc>,
    /// The releases that were seen to have it.
    pub releases: ReleaseSet,
    /// The releases of a fork that were not asked, but whose upstream release has it.
    pub assumed_in: ReleaseSet,
}

impl PartialEq for Opt {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Opt {
    /// An option that has no description and is in no shipped release.
    pub fn undescribed(facts: Facts) -> Self {
        Self {
            facts,
            doc: None,
            releases: ReleaseSet::default(),
            assumed_in: ReleaseSet::default(),
        }
    }

    pub fn id(&self) -> &OptionId {
        &self.facts.id
    }

    pub fn name(&self) -> &str {
        &self.facts.id.name
    }

    pub fn vendor(&self) -> Vendor {
        self.facts.id.set.vendor()
    }

    /// Every other spelling, without punctuation.
    pub fn aliases(&self) -> Vec<&str> {
        let mut aliases = Vec::new();
        for alias in self.facts.spellings.iter().map(|spelling| spelling.name()) {
            if alias != self.name() && !aliases.contains(&alias) {
                aliases.push(alias);
            }
        }
        aliases
    }

    /// Ours where we have one, else the compiler's.
    pub fn description(&self) -> &str {
        match &self.doc {
            Some(doc) => &doc.description,
            None => self.facts.help.as_deref().unwrap_or_default(),
        }
    }

    /// A line for a list: ours where we have one, else the compiler's description.
    pub fn summary(&self) -> &str {
        self.doc
            .as_ref()
            .map_or(self.description(), |doc| &doc.summary)
    }

    pub fn risk(&self) -> Option<Risk> {
        self.doc.as_ref().map(|doc| doc.risk)
    }

    /// Its risk, if a user must not overlook it.
    pub fn danger(&self) -> Option<Risk> {
        self.risk()
            .filter(|risk| matches!(risk, Risk::WrongCode | Risk::Numerics))
    }

    pub fn is_common(&self) -> bool {
        self.doc.as_ref().is_some_and(|doc| doc.common)
    }

    /// When a kernel engineer should try it.
    pub fn when(&self) -> Option<&str> {
        self.doc.as_ref()?.when.as_deref()
    }

    /// Whether it is a tuning option that we give a kernel engineer no reason to try. A driver's
    /// flags are made for its users, so they never are.
    pub fn is_for_developers(&self) -> bool {
        let Rules { prefer, driver, .. } = self.rules();
        let has_advice = self.when().is_some() || prefer.is_some();
        self.risk() == Some(Risk::Tuning) && !has_advice && driver.is_none()
    }

    pub fn rules(&self) -> &Rules {
        static NONE: LazyLock<Rules> = LazyLock::new(Rules::default);
        self.doc
            .as_ref()
            .and_then(|doc| doc.rules.as_deref())
            .unwrap_or(&NONE)
    }

    /// Lists, and free text such as `-D`, are meant to be given several times.
    pub fn accumulates(&self) -> bool {
        let is_free_text = self.rules().values.is_empty() && self.rules().range.is_none();
        match self.facts.kind {
            Kind::Text => is_free_text && self.id().set != Set::IgcKeys,
            Kind::List(_) => true,
            _ => false,
        }
    }

    /// The name of `kind`, which for IGC's untyped values our rules refine.
    pub fn type_name(&self, kind: &Kind) -> &'static str {
        match kind {
            Kind::Switch => "switch",
            Kind::Flag => "flag",
            Kind::Integer(_) => "integer",
            Kind::Text if self.rules().range.is_some() => "integer",
            Kind::Text => "string",
            Kind::Pair => "pair",
            Kind::Float => "float",
            Kind::Choice(_) => "enum",
            Kind::List(_) => "list",
        }
    }
}
