//! How a profile names a source file, so that it means the same file in every checkout.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use itertools::{Itertools, repeat_n};

use crate::export::SourceName;
use crate::platform::files::{self, RealPath};
use crate::text::with_slashes;

/// A deleted file is rarely below more deleted folders than this.
const MOST_MISSING_PARTS: usize = 32;

/// A source file, in a form that is equal for all paths to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourcePath(PathBuf);

/// Where a profile is. A project's names files from its own folder, and the user's in full.
#[derive(Clone, Debug, Default)]
pub struct Place {
    folder: PathBuf,
    name: PathBuf,
    is_users: bool,
}

impl SourcePath {
    /// The file need not exist, so that the values of a deleted one can be unset.
    pub fn new(path: &Path) -> Self {
        Self(real(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Place {
    pub fn of(profile: &Path) -> Self {
        let profile = std::path::absolute(profile).unwrap_or(profile.to_owned());
        let folder = real(profile.parent().unwrap_or(&profile));
        let own = files::Folder::Config.path().map(|own| real(&own));
        Self {
            is_users: own.is_some_and(|own| folder.starts_with(own)),
            name: profile.file_name().unwrap_or_default().into(),
            folder,
        }
    }

    /// The file that a key of the profile stands for.
    pub fn source(&self, key: &str) -> SourcePath {
        SourcePath::new(&self.folder.join(key))
    }

    pub fn key(&self, source: &SourcePath) -> Result<String> {
        let path = source.path();
        path.to_str()
            .with_context(|| format!("{} is not UTF-8", path.display()))?;
        let Some((file, folder)) = self.below_common_folder(source) else {
            return Ok(path.display().to_string());
        };
        let up = repeat_n("../", folder.components().count()).join("");
        Ok(up + &with_slashes(file))
    }

    /// For an export, which must find the file wherever the project is built.
    pub fn name(&self, source: &SourcePath) -> SourceName {
        match self.below_common_folder(source) {
            Some((file, folder)) => SourceName {
                path: with_slashes(file),
                profile: Some(with_slashes(&folder.join(&self.name))),
            },
            None => SourceName {
                path: with_slashes(source.path()),
                profile: None,
            },
        }
    }

    /// The source and a project profile's folder, from the nearest folder that holds both.
    fn below_common_folder<'a>(&'a self, source: &'a SourcePath) -> Option<(&'a Path, &'a Path)> {
        if self.is_users || !self.folder.is_absolute() {
            return None;
        }
        self.folder.ancestors().find_map(|common| {
            let file = source.path().strip_prefix(common).ok()?;
            Some((file, self.folder.strip_prefix(common).ok()?))
        })
    }
}

/// With the links resolved in as much of it as exists.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let mut starts = path.ancestors().take(MOST_MISSING_PARTS);
    let found =
        starts.find_map(|start| Some((start.real_path().ok()?, path.strip_prefix(start).ok()?)));
    let Some((mut real, missing)) = found else {
        return path.clone();
    };
    for part in missing.components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
    }
    real
}
