//! What `check` is to read: arguments, standard input, files, and the build files in folders.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ignore::{DirEntry, WalkBuilder};
use itertools::Itertools;

use crate::check::input::{Document, FileKind, MAX_BYTES, file_kind, is_binary};
use crate::cli::WrongUsage;
use crate::export::shell;
use crate::platform::files::{self, RealPath};
use crate::platform::response_files::FilesNear;
use crate::text::decode;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    Arguments(String),
    Stdin,
    File(PathBuf),
    /// A file in a folder that the user named.
    Found(PathBuf, FileKind),
}

pub fn collect(paths: &[PathBuf], words: &[String]) -> Result<Vec<Input>> {
    match (paths, words) {
        ([], []) => {
            let usage =
                WrongUsage("give a file or folder, - for standard input, or the flags after --");
            ensure!(!io::stdin().is_terminal(), usage);
            Ok(vec![Input::Stdin])
        }
        ([], [whole]) => Ok(vec![Input::Arguments(whole.clone())]),
        ([], words) => Ok(vec![Input::Arguments(shell::join(words))]),
        (paths, _) => {
            let inputs: Vec<_> = paths
                .iter()
                .map(|path| at(path))
                .flatten_ok()
                .try_collect()?;
            Ok(inputs.into_iter().unique().collect())
        }
    }
}

fn at(path: &Path) -> Result<Vec<Input>> {
    if path.as_os_str() == "-" {
        return Ok(vec![Input::Stdin]);
    }
    if !path.is_dir() {
        return Ok(vec![Input::File(path.to_owned())]);
    }
    let found = files_in(path);
    ensure!(
        !found.is_empty(),
        "{} has no files, apart from those that .gitignore leaves out; name the file to check",
        path.display()
    );
    Ok(found)
}

/// Only the folder's own `.gitignore` files count, so that every machine finds the same.
fn files_in(folder: &Path) -> Vec<Input> {
    let mut walk = WalkBuilder::new(folder);
    // A source archive has its .gitignore but no .git.
    walk.standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .follow_links(true)
        .filter_entry(|entry| entry.file_name() != ".git");
    let kind_of = |path: &Path| file_kind(&path.file_name().unwrap_or_default().to_string_lossy());
    let input = |entry: Result<DirEntry, ignore::Error>| match entry {
        Ok(entry) if !entry.file_type()?.is_file() => None,
        Ok(entry) => Some(entry.into_path()),
        // A link to nothing, or back to a folder above, hides no flags unless it is a build file.
        Err(error) => {
            path_in(error).filter(|path| path.exists() || kind_of(path) == FileKind::BuildFile)
        }
    };
    let paths = walk.sort_by_file_name(Ord::cmp).build().filter_map(input);
    // A file goes by its real name, if that is among them.
    let real_first = paths.sorted_by_key(|path| path.is_symlink());
    let distinct = real_first.unique_by(|path| path.real_path().unwrap_or(path.clone()));
    distinct
        .map(|path| Input::Found(path.clone(), kind_of(&path)))
        .collect()
}

/// What could not be opened. Reading it then fails with the reason.
fn path_in(error: ignore::Error) -> Option<PathBuf> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_in(*err),
        _ => None,
    }
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Input::Arguments(_) => "arguments".into(),
            Input::Stdin => "stdin".into(),
            Input::File(path) | Input::Found(path, _) => path.display().to_string(),
        }
    }

    pub fn was_found(&self) -> bool {
        matches!(self, Input::Found(..))
    }

    /// Whether it is in a folder that the user named, and is no part of that project's build.
    pub fn is_aside(&self) -> bool {
        matches!(self, Input::Found(_, FileKind::Code | FileKind::Prose))
    }

    /// Any file of a folder may have the word "error" in it.
    pub fn may_be_log(&self) -> bool {
        !matches!(self, Input::Found(_, kind) if *kind != FileKind::Log)
    }

    /// Whether it may be data of any kind, which is no fault if it is too large or no text.
    pub fn may_be_data(&self) -> bool {
        matches!(self, Input::Found(_, kind) if *kind != FileKind::BuildFile)
    }

    fn path(&self) -> Option<&Path> {
        match self {
            Input::Arguments(_) | Input::Stdin => None,
            Input::File(path) | Input::Found(path, _) => Some(path),
        }
    }

    /// `None` for a file in a folder that is no text, is too large to be a build's, or has nothing
    /// to do with GPUs.
    pub fn read(&self) -> Result<Option<Document>> {
        let decoded = match self {
            Input::Arguments(text) => text.clone().into(),
            Input::Stdin => decode(&files::read_stream(io::stdin(), MAX_BYTES)?),
            Input::Found(path, _) if self.may_be_data() && is_data(path)? => return Ok(None),
            Input::File(path) | Input::Found(path, _) => decode(&files::read(path, MAX_BYTES)?),
        };
        if let Input::Found(path, kind) = self
            && !kind.is_worth_reading(path, &decoded.text)
        {
            return Ok(None);
        }
        let file_name = self.path().and_then(|path| path.file_name()?.to_str());
        Ok(Some(Document::new(decoded, file_name)?))
    }

    pub fn response_files(&self) -> FilesNear<'_> {
        FilesNear(self.path().unwrap_or(Path::new("")))
    }
}

fn is_data(path: &Path) -> Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut head)?;
    Ok(path.metadata()?.len() > MAX_BYTES || is_binary(&decode(&head)))
}
