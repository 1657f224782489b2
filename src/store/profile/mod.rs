//! The TOML file that holds a selection for each GPU. Its format is in `docs/reference/profiles.md`.

mod contents;
mod place;
mod read;
mod write;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use contents::{Edit, Profile};
use place::Place;
pub use place::SourcePath;

use crate::catalog::{Compiler, TargetId};
use crate::diagnostic::Fault;
use crate::platform::files;
use crate::text::decode;

const MAX_BYTES: u64 = 16 << 20;

pub fn default_path() -> Option<PathBuf> {
    Some(files::Folder::Config.path()?.join("profile.toml"))
}

impl Profile {
    pub fn empty(path: &Path) -> Self {
        Self {
            place: Place::of(path),
            ..Self::default()
        }
    }

    /// A file that does not exist is an empty profile. `compilers` may know GPUs that we do not.
    pub fn load(path: &Path, compilers: &[&'static Compiler]) -> Result<Self> {
        read::parse(path, &text(path)?, compilers)
    }

    /// Applies `changes` to whatever the file holds now, and returns the result. Comments, unknown
    /// entries and other writers' changes survive; a damaged or newer file is left alone.
    ///
    /// This blocks while another process holds the lock, and then calls `on_wait` as `files::lock` does.
    pub fn save(path: &Path, changes: &[Edit], on_wait: impl FnOnce(&Path)) -> Result<Self> {
        Self::rewrite(path, on_wait, |text, profile| {
            let mut changes = changes.iter();
            changes.try_for_each(|change| write::store(text, change, &profile.place))
        })
    }

    /// Gives a profile that has no GPU yet an empty table for each of `targets`.
    pub fn start_with(
        path: &Path,
        targets: &[TargetId],
        on_wait: impl FnOnce(&Path),
    ) -> Result<()> {
        let start = |text: &mut String, profile: &Self| {
            if profile.selections.is_empty() {
                write::add_tables(text, targets);
            }
            Ok(())
        };
        Self::rewrite(path, on_wait, start).map(drop)
    }

    /// `change` gets the text with plain line ends, and the file keeps its own.
    fn rewrite(
        path: &Path,
        on_wait: impl FnOnce(&Path),
        change: impl FnOnce(&mut String, &Self) -> Result<()>,
    ) -> Result<Self> {
        let cannot_save = || format!("cannot save {}", path.display());
        let _lock = files::lock(path, on_wait).with_context(cannot_save)?;
        let before = text(path)?;
        let old = read::parse(path, &before, &[])?;
        let mut after = before.replace("\r\n", "\n");
        if !after.is_empty() && !after.ends_with('\n') {
            after.push('\n');
        }
        write::ensure_format(&mut after).with_context(cannot_save)?;
        change(&mut after, &old).with_context(cannot_save)?;
        if before.contains("\r\n") {
            after = after.replace('\n', "\r\n");
        }
        let profile = read::parse(path, &after, &[]).with_context(cannot_save)?;
        if after != before {
            files::write_atomically(path, after.as_bytes()).with_context(cannot_save)?;
        }
        Ok(profile)
    }
}

/// Refuses a file that is not text, since a save would write the damage back.
fn text(path: &Path) -> Result<String> {
    let bytes = match files::read(path, MAX_BYTES) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(String::new());
        }
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let decoded = decode(&bytes);
    if decoded.had_errors {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let line = valid.split('\n').count();
        let fault = Fault::new("this is not UTF-8").fix("save the file as UTF-8");
        bail!("{}, line {line}: {fault}", path.display());
    }
    Ok(decoded.text)
}
