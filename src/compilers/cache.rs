//! Keeps what was read from a compiler until one of its files changes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use bitcode::{Decode, Encode};

use super::Loaded;
use crate::files;

#[derive(Encode, Decode)]
struct Entry {
    loaded: Loaded,
    /// Each file that it came from, and that file's stamp at the time.
    stamps: Vec<(String, u64)>,
}

pub fn get(path: &Path) -> Option<Loaded> {
    let entry: Entry = bitcode::decode(&fs::read(location(path)?).ok()?).ok()?;
    let is_fresh = entry
        .stamps
        .iter()
        .all(|(file, then)| stamp(Path::new(file)) == *then);
    is_fresh.then_some(entry.loaded)
}

/// A cache that cannot be written only costs time.
pub fn put(path: &Path, loaded: Loaded, sources: &[PathBuf]) -> Loaded {
    // Our own program counts too: its catalog decides what a probe looks for.
    let own = std::env::current_exe().ok();
    let files = sources
        .iter()
        .map(PathBuf::as_path)
        .chain([path])
        .chain(own.as_deref());
    let stamps = files
        .map(|file| (file.to_string_lossy().into_owned(), stamp(file)))
        .collect();
    let entry = Entry { loaded, stamps };
    if let Some(location) = location(path) {
        _ = files::write_atomically(&location, &bitcode::encode(&entry));
    }
    entry.loaded
}

fn location(path: &Path) -> Option<PathBuf> {
    let name = format!("{:016x}", hash((env!("CARGO_PKG_VERSION"), path)));
    Some(files::directories()?.cache_dir().join(name))
}

fn stamp(file: &Path) -> u64 {
    let metadata = fs::metadata(file)
        .ok()
        .map(|data| (data.len(), data.modified().ok()));
    hash((metadata, file.canonicalize().ok()))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
