//! Keeps what was read from a compiler until one of its files, or what it says that it is, changes.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use bitcode::{Decode, Encode};

use super::probe;
use super::reading::Reading;
use crate::catalog::Tool;
use crate::platform::files::{self, Folder, RealPath, Stamp, hash};

#[derive(Encode, Decode)]
struct StampedReading {
    reading: Reading,
    /// Each file that it came from, and that file's stamp at the time.
    stamps: Vec<(String, u64)>,
    /// For a wrapper, whose files say nothing about the compiler behind it: its `--version`.
    banner: Option<String>,
    /// icpx runs whichever ocloc is first on `PATH`.
    ocloc_on_path: Option<String>,
}

pub fn get(path: &Path) -> Option<Reading> {
    let stamped = stored(path)?;
    let mut stamps = stamped.stamps.iter();
    let is_fresh = stamps.all(|(file, then)| stamp(Path::new(file)) == *then)
        && (stamped.banner.is_none() || stamped.banner == probe::banner(path).ok())
        && stamped.ocloc_on_path == ocloc_on_path(&stamped.reading);
    is_fresh.then_some(stamped.reading)
}

/// A number that changes when the compiler at `path` does. `None` if it is not in the cache.
pub fn fingerprint(path: &Path) -> Option<u64> {
    let stamped = stored(path)?;
    let stamps = stamped
        .stamps
        .iter()
        .map(|(file, _)| stamp(Path::new(file)));
    Some(hash((stamps.collect::<Vec<_>>(), stamped.banner)))
}

/// A cache that cannot be written only costs time.
pub fn put(path: &Path, reading: Reading) -> Reading {
    // Our own program counts too: its catalog decides what a probe looks for.
    let own = std::env::current_exe().ok();
    let files = reading.files.iter().map(PathBuf::as_path);
    let files = files.chain([path]).chain(own.as_deref());
    let stamps = files.map(|file| (file.to_string_lossy().into_owned(), stamp(file)));
    let is_wrapper = reading.tool.is_some() && !is_the_compiler_itself(path);
    let stamped = StampedReading {
        stamps: stamps.collect(),
        banner: is_wrapper.then(|| probe::banner(path).unwrap_or_default()),
        ocloc_on_path: ocloc_on_path(&reading),
        reading,
    };
    if let Some(location) = location(path) {
        _ = files::write_atomically(&location, &bitcode::encode(&stamped));
    }
    stamped.reading
}

/// As opposed to hipcc, amdclang, a script, or a link to ccache. Starting LLVM only to ask for its
/// version would cost every command tens of milliseconds.
fn is_the_compiler_itself(program: &Path) -> bool {
    let real = program.real_path().unwrap_or_default();
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let tool = name.split(['-', '.']).next().unwrap_or_default();
    let mut start = [0; 2];
    let read = fs::File::open(&real).and_then(|mut file| file.read_exact(&mut start));
    ["clang", "llc", "ocloc", "icpx"].contains(&tool) && read.is_ok() && start != *b"#!"
}

fn ocloc_on_path(reading: &Reading) -> Option<String> {
    if reading.tool != Some(Tool::Icpx) {
        return None;
    }
    Some(which::which("ocloc").ok()?.display().to_string())
}

fn stored(path: &Path) -> Option<StampedReading> {
    bitcode::decode(&fs::read(location(path)?).ok()?).ok()
}

fn location(path: &Path) -> Option<PathBuf> {
    let name = format!("{:016x}", hash((env!("CARGO_PKG_VERSION"), path)));
    Some(Folder::Cache.path()?.join(name))
}

/// It also changes when a link is pointed at another file.
fn stamp(file: &Path) -> u64 {
    hash((Stamp::of(file), file.real_path().ok()))
}
