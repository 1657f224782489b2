//! From what `--compiler` names to the compiler.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::read::read;
use super::reading::Reading;
use super::{cache, probe};
use crate::catalog::{Compiler, OptionNames, ReleaseId, Runnable, Vendor, catalog};
use crate::diagnostic::Fault;
use crate::store::preferences::Preferences;
use crate::text::nearest;

/// The most names to ask a program about at once, which keeps its command line short.
const MOST_UNLISTED: usize = 500;

/// The compiler that `name` means: one that the user added, a shipped release, or a program or path.
pub fn find(name: &str) -> Result<&'static Compiler> {
    // What was added comes first, since it may have a name that a release took only later.
    let added = Preferences::load().map(|mut preferences| preferences.added.remove(name));
    let place = match (added, catalog().release(name)) {
        (Ok(Some(place)), _) => place,
        (_, Some(shipped)) => return Ok(shipped),
        (Err(unreadable), None) if locate(name).is_err() => return Err(unreadable),
        (_, None) => name.to_owned(),
    };
    Ok(load(&place)?.adopt(name, &place))
}

/// `compiler`, with those of `names` that it takes although neither its help nor the catalog lists
/// them. Only a program of LLVM's can be asked; any other compiler comes back as it is.
pub fn with_unlisted<'a>(
    compiler: &'static Compiler,
    names: impl IntoIterator<Item = &'a str>,
) -> &'static Compiler {
    let Some(program) = compiler.program() else {
        return compiler;
    };
    let known = OptionNames {
        compilers: &[compiler],
        vendor: None,
    };
    // llc reads a word that starts with a capital, such as `-Ix`, as a letter and its value.
    let is_plain = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let names = names.into_iter().map(|name| name.trim_start_matches('-'));
    let unknown = names
        .filter(is_plain)
        .filter(|name| known.exact(name).next().is_none());
    let unknown = unknown.unique().take(MOST_UNLISTED).collect_vec();
    if unknown.is_empty() || compiler.vendor() != Vendor::Amd {
        return compiler;
    }
    // If the program cannot be asked now, its help is still the best answer.
    let path = locate(&program.command);
    let found =
        path.and_then(|path| probe::unlisted_options(&path, program.tool, program.mode, &unknown));
    let mut release = compiler.release.clone();
    release.add(found.unwrap_or_default());
    Compiler::adopt(release, compiler.origin.clone())
}

/// Reads the program, file or tree at `place`, or takes it from the cache.
pub fn load(place: &str) -> Result<Reading> {
    let path = locate(place)?;
    if let Some(cached) = cache::get(&path) {
        return Ok(cached);
    }
    Ok(cache::put(&path, read(&path)?))
}

/// A number that changes when the program, or the compiler behind it, does.
pub fn fingerprint(compiler: Runnable) -> Option<u64> {
    cache::fingerprint(&locate(&compiler.program.command).ok()?)
}

/// The absolute path of a program on `PATH`, or of a file or folder.
pub fn locate(place: &str) -> Result<PathBuf> {
    let found = match which::which(place) {
        Ok(program) => program,
        Err(_) if Path::new(place).exists() => place.into(),
        Err(_) => return Err(not_found(place).into()),
    };
    Ok(std::path::absolute(found)?)
}

fn not_found(place: &str) -> Fault {
    let releases = catalog().releases.iter().map(|release| &*release.name);
    let guess = match place.parse::<ReleaseId>() {
        Ok(id) => Some(&*catalog().nearest_release(&id).name),
        // `llc-19` is one letter from `llvm-19`, but it is a program that is not installed.
        Err(_) if place.starts_with("llc") => None,
        Err(_) => nearest(place, releases),
    };
    let fix = match guess {
        Some(release) => format!("did you mean {release}? `gpuflags compilers` lists them all"),
        None => "`gpuflags compilers` lists them all".into(),
    };
    Fault::new(format!("`{place}` is no release, program or file")).fix(fix)
}
