//! A shipped release, or the user's own program or definition files read into the same form.

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Facts, Family, Gpu, Opt, OptionId, Processor, Release, ReleaseId, Shipped};
use super::{Series, Set, Tool, Vendor, catalog};

#[derive(Debug)]
pub struct Compiler {
    pub release: Release,
    pub origin: Origin,
    /// What it has that the catalog has never heard of, apart from other back ends' options.
    pub own_options: Vec<Opt>,
    /// These are never offered, but whoever names one is understood.
    of_other_back_ends: Vec<Opt>,
    pub own_gpus: Vec<Gpu>,
    own_names: OnceLock<HashMap<String, usize>>,
    /// The index of the shipped release that this is, or is nearest to.
    shipped: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Shipped,
    /// Read from a definition file, or from a checkout that holds some.
    Definitions,
    Program(Program),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// As a shell would run it: a name on `PATH`, or a path.
    pub command: String,
    pub tool: Tool,
    pub mode: super::DriverMode,
    /// For clang, the name under which it links the C++ library, such as `clang++-19`, if it has one.
    pub cxx_command: Option<String>,
    /// For icpx, the path of the ocloc that it runs, if it finds one.
    pub ocloc: Option<String>,
}

/// A compiler that is a program on this machine. It dereferences to the compiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Runnable {
    compiler: &'static Compiler,
    pub program: &'static Program,
}

impl Compiler {
    pub(super) fn new(release: Release, origin: Origin, shipped: usize) -> Self {
        let (own_options, own_gpus) = match origin {
            Origin::Shipped => Default::default(),
            Origin::Definitions | Origin::Program(_) => (own_options(&release), own_gpus(&release)),
        };
        let (of_other_back_ends, own_options) = (own_options.into_iter())
            .partition(|option| catalog().other_back_ends.define(option.id()));
        Self {
            release,
            origin,
            own_options,
            of_other_back_ends,
            own_gpus,
            own_names: OnceLock::new(),
            shipped,
        }
    }

    /// Compilers live until the program ends, so equal ones share one allocation.
    pub(super) fn intern(release: Release, origin: Origin, shipped: usize) -> &'static Self {
        static INTERNED: Mutex<Vec<&Compiler>> = Mutex::new(Vec::new());
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        let is_equal = |known: &&Self| known.origin == origin && known.release == release;
        if let Some(known) = interned.iter().copied().find(is_equal) {
            return known;
        }
        let compiler = Box::leak(Box::new(Self::new(release, origin, shipped)));
        interned.push(compiler);
        compiler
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
            Origin::Shipped | Origin::Definitions => None,
        }
    }

    pub fn runnable(&'static self) -> Option<Runnable> {
        Some(Runnable {
            compiler: self,
            program: self.program()?,
        })
    }

    /// The shipped release that this is, or is nearest to.
    pub fn shipped(&self) -> &'static Shipped {
        &catalog().releases[self.shipped]
    }

    pub fn is_triton(&self) -> bool {
        self.shipped().id.series == Series::Triton
    }

    pub fn shipped_name(&self) -> &str {
        &self.shipped().name
    }

    /// For a patch release that is shipped only by name: the patch that was read in its place.
    pub fn stand_in_patch(&self) -> Option<ReleaseId> {
        let shipped = self.shipped();
        let asked: ReleaseId = self.name().parse().ok()?;
        let was_read = asked == shipped.id || shipped.patches.contains(&asked.version);
        if self.origin != Origin::Shipped || was_read {
            return None;
        }
        let version = shipped.patches.last()?.clone();
        Some(ReleaseId { version, ..asked })
    }

    pub fn facts(&self, option: &Opt) -> Option<&Facts> {
        self.release.facts(option.id())
    }

    /// For an option that it lacks, those of the newest release that has it.
    pub fn facts_or_newest<'a>(&'a self, option: &'a Opt) -> &'a Facts {
        self.facts(option).unwrap_or(&option.facts)
    }

    /// Whether its base answers for it, as to having this option or lacking it.
    pub fn assumes(&self, id: &OptionId) -> bool {
        let is_unread = self.release.base.is_some()
            && !self.release.exhaustive.contains(&id.set)
            && id.set != Set::Triton;
        self.release
            .facts(id)
            .map_or(is_unread, |facts| facts.assumed)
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
                .chain(&self.of_other_back_ends)
                .enumerate()
                .flat_map(|(index, option)| {
                    let names = option.aliases().into_iter().chain([option.name()]);
                    names.map(move |name| (name.to_owned(), index))
                });
            names.collect()
        });
        let mut all = self.own_options.iter().chain(&self.of_other_back_ends);
        all.nth(*index.get(name)?)
    }
}

fn own_options(release: &Release) -> Vec<Opt> {
    let is_new = |facts: &&Facts| catalog().option(&facts.id).is_none();
    let new = release.options.iter().filter(is_new);
    new.cloned().map(Opt::undescribed).collect()
}

fn own_gpus(release: &Release) -> Vec<Gpu> {
    let is_new = |processor: &&Processor| catalog().gpu(&processor.name).is_none();
    let gpu = |processor: &Processor| Gpu {
        name: processor.name.clone(),
        family: Family::of(release.vendor, &processor.name),
        aliases: processor.aliases.clone(),
        version: processor.version.clone(),
        bits: processor.bits.clone().into(),
        ..Gpu::default()
    };
    release.processors.iter().filter(is_new).map(gpu).collect()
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

impl Deref for Runnable {
    type Target = &'static Compiler;

    fn deref(&self) -> &Self::Target {
        &self.compiler
    }
}

impl fmt::Display for Runnable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.compiler.fmt(f)
    }
}
