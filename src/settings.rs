//! What belongs to this user and machine, and so never to a profile: the compilers they added and
//! their last picks in the explorer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::catalog::Vendor;
use crate::export::Format;
use crate::files;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub gpu: Option<String>,
    pub compilers: BTreeMap<Vendor, String>,
    pub formats: BTreeMap<Vendor, Format>,
    /// The place of each added compiler, by name.
    pub added: BTreeMap<String, String>,
    /// Whatever a later version stored.
    #[serde(flatten)]
    unknown: BTreeMap<String, serde_json::Value>,
}

impl Settings {
    pub fn load() -> Result<Self> {
        let Some(path) = path().filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let read = || anyhow::Ok(serde_json::from_str(&files::read_text(&path, MAX_BYTES)?)?);
        read().with_context(|| format!("cannot read {}; mend or delete it", path.display()))
    }

    pub fn update(change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = path().context("there is no home folder to save settings in")?;
        let cannot_save = || format!("cannot save {}", path.display());
        let _lock = files::lock(&path).with_context(cannot_save)?;
        let mut settings = Self::load()?;
        change(&mut settings);
        files::write_atomically(&path, &serde_json::to_vec_pretty(&settings)?)
            .with_context(cannot_save)
    }
}

fn path() -> Option<PathBuf> {
    Some(files::directories()?.data_local_dir().join("settings.json"))
}
