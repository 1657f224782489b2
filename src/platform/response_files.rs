//! Opens the response files that a command names.

use std::io;
use std::path::{Path, PathBuf};

use crate::check::input::ResponseFiles;
use crate::diagnostic::rules::Unreadable;
use crate::platform::files::{RealPath, read_text};

/// Opens response files as a compiler in the current folder would, or else beside the given file.
pub struct FilesNear<'a>(pub &'a Path);

impl ResponseFiles for FilesNear<'_> {
    fn read(&self, path: &Path, limit: u64) -> Result<(PathBuf, String), Unreadable> {
        let read = || {
            let beside = || self.0.with_file_name(path).real_path();
            let path = path.real_path().or_else(|_| beside())?;
            // Opening a pipe or a device could wait for ever.
            if !path.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let text = read_text(&path, limit)?;
            Ok((path, text))
        };
        read().map_err(Unreadable::Failed)
    }
}
