//! Response files: `@FILE` stands for the arguments in that file.

use std::path::{Path, PathBuf};

use super::windows;
use crate::diagnostic::rules::{UnreadInput, Unreadable};
use crate::invocation::{Invocation, MAX_DEPTH, Word, is_computed};

/// For all the response files of one command.
const MAX_BYTES: u64 = super::limits::MAX_COMMAND_BYTES as u64;
/// What even an empty file counts for, so that files which name each other many times end soon.
const LEAST_BYTES: u64 = 4096;

/// How the files are read, which the caller decides.
pub trait ResponseFiles {
    /// The file's canonical path and its text, or why it cannot be read.
    fn read(&self, path: &Path, limit: u64) -> Result<(PathBuf, String), Unreadable>;
}

/// For a text that comes from no folder, such as a paste.
pub struct NoFiles;

impl ResponseFiles for NoFiles {
    fn read(&self, _: &Path, _: u64) -> Result<(PathBuf, String), Unreadable> {
        Err(Unreadable::NoFolder)
    }
}

struct Expansion<'a> {
    files: &'a dyn ResponseFiles,
    invocation: &'a mut Invocation,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    bytes_left: u64,
    words: Vec<Word>,
}

/// `words`, with each response file replaced by its words. One that cannot be read is reported.
pub(super) fn expand(
    words: Vec<Word>,
    invocation: &mut Invocation,
    files: &dyn ResponseFiles,
) -> Vec<Word> {
    let mut expansion = Expansion {
        files,
        invocation,
        open: Vec::new(),
        bytes_left: MAX_BYTES,
        words: Vec::with_capacity(words.len()),
    };
    words.into_iter().for_each(|word| expansion.add(word));
    expansion.words
}

impl Expansion<'_> {
    fn add(&mut self, word: Word) {
        // `@NAME@` is a template's placeholder, and `@rpath` belongs to macOS's linker.
        let is_file =
            |name: &&str| !name.is_empty() && !is_computed(name) && !name.starts_with("rpath");
        let Some(name) = word.text.strip_prefix('@').filter(is_file) else {
            return self.words.push(word);
        };
        match self.open(name) {
            Ok(texts) => {
                texts.into_iter().for_each(|text| self.add(word.part(text)));
                self.open.pop();
            }
            Err(ref reason) => {
                self.invocation
                    .syntax_error(&word, UnreadInput::ResponseFile { name, reason });
                self.words.push(word);
            }
        }
    }

    fn open(&mut self, name: &str) -> Result<Vec<String>, Unreadable> {
        if self.open.len() == MAX_DEPTH || self.bytes_left < LEAST_BYTES {
            return Err(Unreadable::OverLimit {
                levels: MAX_DEPTH,
                mebibytes: MAX_BYTES >> 20,
            });
        }
        self.bytes_left -= LEAST_BYTES;
        let directory = self
            .invocation
            .directory
            .as_deref()
            .unwrap_or(Path::new(""));
        let (path, text) = self.files.read(&directory.join(name), self.bytes_left)?;
        self.bytes_left = self.bytes_left.saturating_sub(text.len() as u64);
        if self.open.contains(&path) {
            return Err(Unreadable::Circular);
        }
        let is_from_windows = text.contains(":\\")
            || self
                .invocation
                .program
                .iter()
                .any(|word| windows::starts_as_windows(word));
        let texts = windows::split(&text, is_from_windows).ok_or(Unreadable::OpenQuote)?;
        self.open.push(path);
        Ok(texts)
    }
}
