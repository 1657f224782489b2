//! One knob, however it is spelled.

use bitcode::{Decode, Encode};

use super::{Advice, Doc, Facts, OptionId, ReleaseSet, Risk, Vendor};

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

    /// A line for a list: ours where we have one, else the compiler's description.
    pub fn summary(&self) -> &str {
        match &self.doc {
            Some(doc) => &doc.summary,
            None => self.facts.help.as_deref().unwrap_or_default(),
        }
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

    pub fn advice(&self) -> Advice {
        self.doc.as_ref().map_or(Advice::None, |doc| doc.advice)
    }
}
