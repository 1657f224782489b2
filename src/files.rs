//! Reading and writing whole files, and where ours live.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use directories::ProjectDirs;

use crate::text;

/// `None` for a user with no home.
pub fn directories() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "gpuflags")
}

pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let file = File::open(path)?;
    refuse_past(file.metadata()?.len(), limit)?;
    read_stream(file, limit)
}

pub fn read_stream(stream: impl Read, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    refuse_past(bytes.len() as u64, limit)?;
    Ok(text::decode(&bytes).into_owned())
}

fn refuse_past(length: u64, limit: u64) -> io::Result<()> {
    if length <= limit {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it is larger than the limit of {} MiB",
        limit >> 20
    )))
}

/// Leaves either the old contents or the new, whatever happens. A symbolic link stays one.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    create_parent(path)?;
    let mut file = AtomicWriteFile::open(path.canonicalize().unwrap_or(path.to_owned()))?;
    file.write_all(contents)?;
    file.commit()
}

/// Keeps other writers of `path` waiting until the result is dropped. The lock is on the folder,
/// because a save replaces the file and a lock file would litter a project.
pub fn lock(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = File::open(path.parent().unwrap_or(&path))?;
    folder.lock()?;
    Ok(folder)
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
