//! Finds the files in folders and zip files, each once however many names it has.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::location::{Identity, Location, Zip};
use super::{damaged, unopened};
use crate::diagnostic::Finding;
use crate::figures::binary::kind::FileKind;

/// Other zip files in a folder, such as PyTorch's checkpoints, are data.
pub const ZIP_EXTENSIONS: [&str; 2] = ["whl", "zip"];

pub struct Found {
    pub location: Location,
    /// The user named this very file, so it is a mistake if it is no built binary.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Finder {
    pub files: Vec<Found>,
    pub zips: Vec<Arc<Zip>>,
    pub findings: Vec<Finding>,
    /// Of all that was found, on disk.
    pub bytes: u64,
    seen: HashSet<Identity>,
    /// They are followed last, so that a file goes by its real name.
    links: VecDeque<PathBuf>,
}

impl Finder {
    pub fn search(paths: &[PathBuf]) -> Self {
        let mut finder = Self::default();
        let (links, real): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_symlink());
        for path in real.into_iter().chain(links) {
            finder.visit(path, true);
        }
        while let Some(link) = finder.links.pop_front() {
            // A link that leads nowhere has no code to miss.
            if link.exists() {
                finder.visit(&link, false);
            }
        }
        finder
    }

    /// For a file that another one names, as a thin archive does its members.
    pub fn add(&mut self, location: Location) {
        if !location.is_member() && location.path.is_file() {
            self.visit(&location.path, false);
        } else if location.identity().is_none_or(|one| self.seen.insert(one)) {
            let is_named = false;
            self.files.push(Found { location, is_named });
        }
    }

    fn visit(&mut self, path: &Path, is_named: bool) {
        if let Err(error) = self.try_visit(path, is_named) {
            self.findings.push(unopened(path, &error));
        }
    }

    fn try_visit(&mut self, path: &Path, is_named: bool) -> Result<()> {
        let metadata = path.metadata()?;
        let is_special = !metadata.is_file() && !metadata.is_dir();
        let identity = Identity::OnDisk(file_id::get_file_id(path)?);
        if (is_special && !is_named) || !self.seen.insert(identity) {
            return Ok(());
        }
        if metadata.is_dir() {
            return self.folder(path);
        }
        self.bytes += metadata.len();
        let location = Location::on_disk(path);
        let may_be_zip = is_named || has_extension(path, &ZIP_EXTENSIONS);
        if !may_be_zip || FileKind::of(&location.head()?) != Some(FileKind::Zip) {
            self.files.push(Found { location, is_named });
            return Ok(());
        }
        match Zip::open(path) {
            Ok(zip) => {
                zip.members().for_each(|member| self.add(member));
                self.zips.push(zip);
            }
            Err(error) => self.findings.push(damaged(path, &error)),
        }
        Ok(())
    }

    /// Hidden and ignored files count, as `.kpack` and a build folder are such.
    fn folder(&mut self, folder: &Path) -> Result<()> {
        let mut entries: Vec<_> = fs::read_dir(folder)?.try_collect()?;
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
            let path = entry.path();
            let path = path.strip_prefix(".").unwrap_or(&path);
            if entry.file_type()?.is_symlink() {
                self.links.push_back(path.to_owned());
            } else {
                self.visit(path, false);
            }
        }
        Ok(())
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| own.eq_ignore_ascii_case(known))
}
