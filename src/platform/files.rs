//! Reading and writing whole files, and where ours live.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use atomic_write_file::AtomicWriteFile;
use directories::ProjectDirs;

use crate::platform::{os, shutdown};
use crate::text;

/// Another save holds the lock for a moment, which is not worth a message.
const QUIET_WAIT: Duration = Duration::from_millis(300);
const LOCK_RETRY: Duration = Duration::from_millis(5);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Tells that a file has changed without reading it.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Stamp {
    pub modified: SystemTime,
    pub size: u64,
}

impl Stamp {
    /// `None` if the file is missing.
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self {
            modified: metadata.modified().ok()?,
            size: metadata.len(),
        })
    }
}

/// The same in every run of one build of this program, so it can name a file in a cache.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Where this program keeps the user's files.
#[derive(Clone, Copy)]
pub enum Folder {
    Config,
    Data,
    Cache,
}

impl Folder {
    /// `None` for a user with no home.
    pub fn path(self) -> Option<PathBuf> {
        let usual = ProjectDirs::from("", "", "gpuflags")?;
        let (variable, usual) = match self {
            Folder::Config => ("XDG_CONFIG_HOME", usual.config_dir()),
            Folder::Data => ("XDG_DATA_HOME", usual.data_local_dir()),
            Folder::Cache => ("XDG_CACHE_HOME", usual.cache_dir()),
        };
        // No variable moves the folders of Windows, so those of Linux count there too.
        match env::var_os(variable).map(PathBuf::from) {
            Some(chosen) if cfg!(windows) && chosen.is_absolute() => Some(chosen.join("gpuflags")),
            _ => Some(usual.to_owned()),
        }
    }
}

pub trait RealPath {
    /// Absolute and with every link followed, in the form that compilers and people write.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// As opposed to a bare name, which is looked for on `PATH`.
pub fn has_folder(program: &str) -> bool {
    program.contains(std::path::is_separator)
}

/// Bytes that are not text are replaced.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    Ok(text::decode(&read(path, limit)?).text)
}

pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    refuse_past(file.metadata()?.len(), limit)?;
    read_stream(file, limit)
}

pub fn read_stream(stream: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    refuse_past(bytes.len() as u64, limit)?;
    Ok(bytes)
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
    let path = destination(path)?;
    ensure_replaceable(&path)?;
    // Where a file system has no unnamed files, an exit half-way would leave a temporary one.
    shutdown::uninterrupted(|| {
        let mut file = AtomicWriteFile::open(&path)?;
        file.write_all(contents)?;
        file.commit()
    })
}

/// Replacing a file takes only the right to write its folder, so the system would not refuse.
fn ensure_replaceable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => Err(io::Error::other(format!(
            "it is read-only; allow writing with `{}`",
            os::ALLOW_WRITING
        ))),
        Ok(_) => File::options().write(true).open(path).map(drop),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Keeps other writers of `path` waiting until the result is dropped. If this call has to wait for
/// more than a moment itself, it first gives `on_wait` the folder that is locked.
///
/// The lock is on the folder, because a save replaces the file and a lock file would litter a project.
pub fn lock(path: &Path, on_wait: impl FnOnce(&Path)) -> io::Result<File> {
    let path = destination(path)?;
    let folder = path.parent().unwrap_or(&path);
    let (start, mut on_wait) = (Instant::now(), Some(on_wait));
    loop {
        if let Some(lock) = os::try_lock(folder)? {
            return Ok(lock);
        }
        if let Some(on_wait) = on_wait.take_if(|_| start.elapsed() > QUIET_WAIT) {
            on_wait(folder);
        }
        thread::sleep(LOCK_RETRY);
    }
}

/// The file that a write to `path` changes, with its folder made. Unlike `canonicalize`, this
/// follows a link to a file that does not exist yet.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Nothing for a folder that cannot be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
