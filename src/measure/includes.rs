//! Guesses which headers ocloc reads, so that the explorer can watch them. ocloc lists none.

use crate::platform::files::RealPath;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// `source` and every header that it may include from `folders`, unless a macro names it.
pub fn included_by(source: &Path, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut pending = vec![source.to_owned()];
    while let Some(file) = pending.pop() {
        if !file.real_path().is_ok_and(|real| found.insert(real)) {
            continue;
        }
        let text = fs::read(&file).unwrap_or_default();
        for name in String::from_utf8_lossy(&text)
            .lines()
            .filter_map(header_name)
        {
            let places = file
                .parent()
                .into_iter()
                .chain(folders.iter().map(PathBuf::as_path));
            pending.extend(
                places
                    .map(|folder| folder.join(name))
                    .filter(|path| path.is_file()),
            );
        }
    }
    found
}

fn header_name(line: &str) -> Option<&str> {
    let directive = line
        .trim_start_matches(['\u{feff}', ' ', '\t'])
        .strip_prefix('#')?;
    let operand = directive.trim_start().strip_prefix("include")?.trim();
    operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()
}
