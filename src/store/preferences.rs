//! What belongs to this user and machine, and so never to a profile: the compilers they added and
//! their last picks in the explorer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::catalog::Vendor;
use crate::export::Format;
use crate::platform::files;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub gpu: Option<String>,
    /// The product by which the user chose that GPU.
    pub product: Option<String>,
    /// Every GPU that was chosen with it, each with its product.
    pub gpus: Vec<(String, Option<String>)>,
    pub compilers: BTreeMap<Vendor, String>,
    pub formats: BTreeMap<Vendor, Format>,
    /// The place of each added compiler, by name.
    pub added: BTreeMap<String, String>,
    /// Whatever a later version stored.
    #[serde(flatten)]
    unknown: BTreeMap<String, serde_json::Value>,
}

impl Preferences {
    /// A file that is missing or empty holds the defaults.
    pub fn load() -> Result<Self> {
        let Some(path) = path().filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        Self::read(&path)
            .with_context(|| format!("cannot read {}; mend or delete it", path.display()))
    }

    fn read(path: &Path) -> Result<Self> {
        match files::read_text(path, MAX_BYTES)?.trim() {
            "" => Ok(Self::default()),
            text => Ok(serde_json::from_str(text)?),
        }
    }

    /// Applies `change` to what the file holds now. `on_wait` is as for `files::lock`.
    pub fn update(change: impl FnOnce(&mut Self), on_wait: impl FnOnce(&Path)) -> Result<()> {
        let path = path().context("there is no home folder to save settings in")?;
        let cannot_save = || format!("cannot save {}", path.display());
        let _lock = files::lock(&path, on_wait).with_context(cannot_save)?;
        let mut preferences = Self::load()?;
        change(&mut preferences);
        files::write_atomically(&path, &serde_json::to_vec_pretty(&preferences)?)
            .with_context(cannot_save)
    }
}

fn path() -> Option<PathBuf> {
    Some(files::Folder::Data.path()?.join("settings.json"))
}
