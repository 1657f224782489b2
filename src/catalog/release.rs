//! One version of a compiler, shipped or read from the user's own.

use std::collections::BTreeSet;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use super::facts::is_default;
use super::{Facts, OptionId, Set, Vendor};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub name: String,
    pub vendor: Vendor,
    pub read_from: Vec<String>,
    /// The version of the Intel driver, and so of ocloc, that goes with this IGC.
    #[serde(default, skip_serializing_if = "is_default")]
    pub driver: Option<String>,
    /// The shipped release that answers for whatever was not read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub base: Option<String>,
    /// The sets that were read in full, so that an absent option is really absent.
    pub exhaustive: BTreeSet<Set>,
    /// `None` where they were not read.
    pub behaviours: Option<BTreeSet<Behaviour>>,
    pub processors: Vec<Processor>,
    /// Sorted by id.
    pub options: Vec<Facts>,
}

/// How a compiler takes options, where versions differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Encode, Decode)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    /// LLVM fails on an option that is given twice.
    RejectsRepeats,
    /// clang takes `-mllvm=X` as one word, which `-Xarch_` needs.
    JoinedMllvm,
    /// clang generates HIP device code at link time even without `-fgpu-rdc`.
    OffloadLtoByDefault,
    /// clang takes `-fopenmp --offload-arch`.
    OpenmpOffloadArch,
    /// clang hands a plain `-mllvm` to the linker of HIP device code.
    HipLinkGetsMllvm,
    /// The linker wrapper generates OpenMP device code itself, which `-Xoffload-linker` misses.
    WrapperGeneratesCode,
    /// ocloc takes `-device_options`.
    DeviceOptions,
    /// IGC reads every `-igc_opts`, and warns of a value that is no number.
    ChecksIgcOpts,
    /// IGC looks for internal options among the API options too.
    InternalInApiString,
    /// The finalizer takes `true` or `false` after a flag.
    ExplicitBooleans,
}

/// A GPU as one compiler knows it.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    Encode,
    Decode
)]
#[serde(deny_unknown_fields)]
pub struct Processor {
    pub name: String,
    /// The target-ID features that can be switched; `None` where they were not read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub switchable: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<String>,
    /// The feature bits of LLVM's target table.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bits: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumed: bool,
}

impl Processor {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

impl Release {
    pub fn empty(vendor: Vendor) -> Self {
        Self {
            name: String::new(),
            vendor,
            read_from: Vec::new(),
            driver: None,
            base: None,
            exhaustive: BTreeSet::new(),
            behaviours: None,
            processors: Vec::new(),
            options: Vec::new(),
        }
    }

    pub fn facts(&self, id: &OptionId) -> Option<&Facts> {
        let index = self
            .options
            .binary_search_by(|facts| facts.id.cmp(id))
            .ok()?;
        self.options.get(index)
    }

    pub fn processor(&self, name: &str) -> Option<&Processor> {
        self.processors
            .iter()
            .find(|processor| processor.name == name)
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.behaviours
            .as_ref()
            .is_some_and(|all| all.contains(&behaviour))
    }

    /// Adds options, keeping the order that `facts` relies on and the first of each id.
    pub fn add(&mut self, options: impl IntoIterator<Item = Facts>) {
        self.options.extend(options);
        self.options.sort_by(|a, b| a.id.cmp(&b.id));
        self.options
            .dedup_by(|later, earlier| later.id == earlier.id);
    }

    /// Fills in from `base` whatever was not read, marked as assumed.
    pub fn complete_from(&mut self, base: &Release) {
        let unread = base
            .options
            .iter()
            .filter(|facts| !self.exhaustive.contains(&facts.id.set));
        self.add(
            unread
                .map(|facts| Facts {
                    assumed: true,
                    ..facts.clone()
                })
                .collect::<Vec<_>>(),
        );

        let all_processors_read =
            !self.processors.is_empty() && self.exhaustive.contains(&Set::Amdgpu);
        for known in &base.processors {
            match self
                .processors
                .iter_mut()
                .find(|own| own.name == known.name)
            {
                Some(own) => own.switchable = own.switchable.take().or(known.switchable.clone()),
                None if all_processors_read || self.driver.is_some() => {}
                None => self.processors.push(Processor {
                    assumed: true,
                    ..known.clone()
                }),
            }
        }
        let inherited = base.behaviours.iter().flatten().copied();
        match &mut self.behaviours {
            // An ocloc shows only its own behaviour, not its IGC's.
            Some(own) if self.driver.is_some() => {
                own.extend(inherited.filter(|b| *b != Behaviour::DeviceOptions))
            }
            Some(_) => {}
            None => self.behaviours = Some(inherited.collect()),
        }
    }
}

/// The numbers in a release's name or a version, for ordering. `llvm-main` sorts last.
pub fn version_key(text: &str) -> Vec<u32> {
    let numbers: Vec<u32> = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|part| part.parse().ok())
        .collect();
    if numbers.is_empty() {
        vec![u32::MAX]
    } else {
        numbers
    }
}
