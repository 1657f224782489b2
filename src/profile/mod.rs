//! The TOML file that holds a selection for each GPU. Its format is in `docs/profiles.md`.

mod read;
mod write;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::catalog::{Compiler, Gpu, OptionId, Vendor};
use crate::files;
use crate::selection::{Selection, Value};
use read::open;
use write::store;

const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By canonical GPU name.
    pub selections: BTreeMap<String, Selection>,
    pub pins: BTreeMap<Vendor, &'static Compiler>,
}

/// One value to store for a GPU; `None` removes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub gpu: &'static Gpu,
    pub option: OptionId,
    pub value: Option<Value>,
}

pub fn default_path() -> Option<PathBuf> {
    Some(files::directories()?.config_dir().join("profile.toml"))
}

impl Profile {
    /// A file that does not exist is an empty profile.
    pub fn load(path: &Path) -> Result<Self> {
        Ok(open(path, &text(path)?)?.0)
    }

    /// Applies `changes` to whatever the file holds now, and returns the result. Comments, unknown
    /// entries and other writers' changes survive; a damaged or newer file is left alone.
    ///
    /// This blocks while another process holds the lock, and then calls `on_wait` as `files::lock` does.
    pub fn save(path: &Path, changes: &[Edit], on_wait: impl FnOnce(&Path)) -> Result<Self> {
        let cannot_save = || format!("cannot save {}", path.display());
        let _lock = files::lock(path, on_wait).with_context(cannot_save)?;
        let before = text(path)?;
        let (mut profile, mut document) = open(path, &before)?;
        if !document.contains_key("format") {
            document["format"] = toml_edit::value(FORMAT);
        }
        for change in changes {
            store(&mut document, change);
            profile.apply(change);
        }
        let after = document.to_string();
        let after = if before.contains("\r\n") {
            after.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            after
        };
        files::write_atomically(path, after.as_bytes()).with_context(cannot_save)?;
        Ok(profile)
    }

    pub fn selection(&self, gpu: &Gpu) -> &Selection {
        static EMPTY: Selection = Selection::new();
        self.selections.get(&gpu.name).unwrap_or(&EMPTY)
    }

    pub fn apply(&mut self, Edit { gpu, option, value }: &Edit) {
        let selection = self.selections.entry(gpu.name.clone()).or_default();
        match value {
            Some(value) => selection.insert(option.clone(), value.clone()),
            None => selection.remove(option),
        };
    }
}

fn text(path: &Path) -> Result<String> {
    match files::read_text(path, MAX_BYTES) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        other => other.with_context(|| format!("cannot read {}", path.display())),
    }
}
