//! Finds, probes and runs the user's compilers, and reads definition files.

mod cache;
mod choice;
mod installed;
mod probe;
pub mod run;
mod shipping;
mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bitcode::{Decode, Encode};

pub use choice::{Choice, announcement, choices, first_installed, usual};
pub use probe::clang_behind_hipcc;
pub use shipping::facts_file;

use crate::catalog::{Compiler, Facts, Form, Initial, Kind, Meaning, OptionId, Origin, Program};
use crate::catalog::{Opt, Release, Set, Spelling, Tool, catalog};
use crate::fault::Fault;
use crate::settings::Settings;
use crate::text::nearest;

const SOURCE_EXTENSIONS: [&str; 4] = ["td", "def", "h", "cpp"];

/// What was read from a program, a definition file or a source tree.
#[derive(Encode, Decode)]
pub struct Loaded {
    release: Release,
    /// `None` for source.
    tool: Option<Tool>,
    /// The entries that could not be read, each with its line.
    pub problems: Vec<String>,
}

/// The compiler that `name` means: a shipped release, one that the user added, or a program or path.
pub fn find(name: &str) -> Result<&'static Compiler> {
    if let Some(shipped) = catalog().release(name.trim()) {
        return Ok(shipped);
    }
    let place = match Settings::load() {
        Ok(mut settings) => settings.added.remove(name).unwrap_or(name.to_owned()),
        // Only a name that was added needs the settings.
        Err(_) if locate(name).is_ok() => name.to_owned(),
        Err(unreadable) => return Err(unreadable),
    };
    Ok(load(&place)?.adopt(name, &place))
}

/// Reads the program, file or tree at `place`, or takes it from the cache.
pub fn load(place: &str) -> Result<Loaded> {
    let path = locate(place)?;
    if let Some(cached) = cache::get(&path) {
        return Ok(cached);
    }
    let (loaded, sources) = read(&path)?;
    Ok(cache::put(&path, loaded, &sources))
}

/// The absolute path of a program on `PATH`, or of a file or folder.
pub fn locate(place: &str) -> Result<PathBuf> {
    let found = which::which(place)
        .ok()
        .or_else(|| Path::new(place).exists().then(|| place.into()));
    let found = found.ok_or_else(|| {
        let releases = catalog()
            .releases
            .iter()
            .map(|release| release.name.as_str());
        let fix = match nearest(place, releases).filter(|_| !place.starts_with("llc")) {
            Some(release) => format!("did you mean {release}? `gpuflags compilers` lists them all"),
            None => "`gpuflags compilers` lists them all".into(),
        };
        Fault::new(format!("`{place}` is no release, program or file")).fix(fix)
    })?;
    Ok(std::path::absolute(found)?)
}

fn read(path: &Path) -> Result<(Loaded, Vec<PathBuf>)> {
    let is_source = path
        .extension()
        .is_some_and(|e| SOURCE_EXTENSIONS.iter().any(|known| e == *known));
    if !is_source && which::which(path).is_ok() {
        let probe =
            probe::probe(path).with_context(|| format!("cannot probe {}", path.display()))?;
        let loaded = Loaded {
            release: probe.release,
            tool: Some(probe.tool),
            problems: Vec::new(),
        };
        return Ok((loaded, probe.libraries));
    }
    let source::Reading {
        mut release,
        problems,
        files,
    } = source::read(path)?;
    release.read_from = vec![path.display().to_string()];
    release.base = Some(catalog().newest(release.vendor).name().to_owned());
    Ok((
        Loaded {
            release,
            tool: None,
            problems,
        },
        files,
    ))
}

impl Loaded {
    pub fn adopt(self, name: &str, place: &str) -> &'static Compiler {
        // A relative path would break as soon as the exported line is run somewhere else.
        let absolute = std::path::absolute(place)
            .ok()
            .filter(|_| place.contains('/'));
        let command = absolute.map_or(place.to_owned(), |path| path.display().to_string());
        let origin = self.tool.map_or(Origin::Source, |tool| {
            Origin::Program(Program { command, tool })
        });
        Compiler::adopt(
            Release {
                name: name.to_owned(),
                ..self.release
            },
            origin,
        )
    }
}

/// A back-end option as LLVM's command line takes it.
fn llvm_option(name: &str, kind: Kind, default: Initial) -> Facts {
    let form = if kind == Kind::Flag {
        Form::Flag
    } else {
        Form::Equals
    };
    let spelling = Spelling::new(format!("-{name}"), form, Meaning::Same);
    let id = OptionId::new(Set::of_llvm_option(name), name);
    Facts {
        default,
        ..Facts::new(id, kind, vec![spelling])
    }
}

type KnownSpellings = BTreeMap<&'static str, (&'static Opt, &'static Meaning)>;

/// Every name that a described option of these sets has had.
fn known_spellings(sets: impl Fn(Set) -> bool) -> KnownSpellings {
    let options = catalog()
        .options
        .iter()
        .filter(|o| sets(o.id().set) && o.doc.is_some());
    let spellings = options.flat_map(|option| {
        let recorded = option
            .facts
            .spellings
            .iter()
            .map(|s| (s.name(), &s.meaning));
        let former = option
            .rules()
            .formerly
            .iter()
            .map(|(name, meaning)| (&**name, meaning));
        let names = recorded
            .chain(former)
            .chain([(option.name(), &Meaning::Same)]);
        names.map(move |(name, meaning)| (name, (option, meaning)))
    });
    spellings.collect()
}
