//! A shipped release, or a program or source tree of the user's read into the same form.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use bitcode::{Decode, Encode};
use strum::Display;

use super::{Facts, Family, Gpu, Opt, OptionId, Processor, Release, ReleaseSet, Vendor, catalog};

#[derive(Debug)]
pub struct Compiler {
    pub release: Release,
    pub origin: Origin,
    /// What it has that the catalog has never heard of.
    pub own_options: Vec<Opt>,
    pub own_gpus: Vec<Gpu>,
    own_names: OnceLock<HashMap<String, usize>>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Origin {
    Shipped,
    Source,
    Program(Program),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Program {
    /// As a shell would run it: a name on `PATH`, or a path.
    pub command: String,
    pub tool: Tool,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Llc,
    Clang,
    Hipcc,
    Ocloc,
}

impl Tool {
    pub fn vendor(self) -> Vendor {
        if self == Tool::Ocloc {
            Vendor::Intel
        } else {
            Vendor::Amd
        }
    }
}

impl Compiler {
    pub(super) fn shipped(release: Release) -> Self {
        let (own_options, own_gpus, own_names) = Default::default();
        Self {
            release,
            origin: Origin::Shipped,
            own_options,
            own_gpus,
            own_names,
        }
    }

    /// A user's compiler. Like the shipped ones, it lives until the program ends.
    pub fn adopt(mut release: Release, origin: Origin) -> &'static Self {
        if let Some(base) = release
            .base
            .as_deref()
            .and_then(|name| catalog().release(name))
        {
            release.complete_from(&base.release);
        }
        let is_new = |facts: &&Facts| catalog().option(&facts.id).is_none();
        let own_options: Vec<Opt> = (release.options.iter().filter(is_new))
            .map(|facts| Opt {
                facts: facts.clone(),
                doc: None,
                releases: ReleaseSet::default(),
            })
            .collect();
        let own_gpus = (release.processors.iter())
            .filter(|processor| catalog().gpu(&processor.name).is_none())
            .map(|processor| Gpu {
                name: processor.name.clone(),
                family: Family::of(release.vendor, &processor.name),
                aliases: processor.aliases.clone(),
                version: processor.version.clone(),
                bits: processor.bits.clone(),
                ..Gpu::default()
            })
            .collect();
        let own_names = OnceLock::new();
        Box::leak(Box::new(Self {
            release,
            origin,
            own_options,
            own_gpus,
            own_names,
        }))
    }

    pub fn name(&self) -> &str {
        &self.release.name
    }

    pub fn vendor(&self) -> Vendor {
        self.release.vendor
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.origin {
            Origin::Program(program) => Some(program),
            Origin::Shipped | Origin::Source => None,
        }
    }

    /// The shipped release that this is, or is nearest to.
    pub fn shipped_name(&self) -> &str {
        match (&self.origin, &self.release.base) {
            (Origin::Source | Origin::Program(_), Some(base)) => base,
            _ => self.name(),
        }
    }

    pub fn facts(&self, option: &Opt) -> Option<&Facts> {
        self.release.facts(option.id())
    }

    /// `gpu` under its canonical name, or else under an alias that this compiler takes.
    pub fn processor(&self, gpu: &Gpu) -> Option<&Processor> {
        gpu.spellings()
            .find_map(|name| self.release.processor(name))
    }

    /// The catalog's option with this id, or else this compiler's own.
    pub fn option(&self, id: &OptionId) -> Option<&Opt> {
        catalog().option(id).or_else(|| self.own_option(&id.name))
    }

    pub fn own_option(&self, name: &str) -> Option<&Opt> {
        let index = self.own_names.get_or_init(|| {
            let names = self
                .own_options
                .iter()
                .enumerate()
                .flat_map(|(index, option)| {
                    let names = option.aliases().into_iter().chain([option.name()]);
                    names.map(move |name| (name.to_owned(), index))
                });
            names.collect()
        });
        self.own_options.get(*index.get(name)?)
    }
}

impl PartialEq for Compiler {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
