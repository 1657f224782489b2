//! Which files a compile reads, so that the cache and the explorer notice when a header changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const FILE: &str = "dependencies.d";
/// Asks icpx to list what it reads.
pub const DRIVER_REQUEST: [&str; 3] = ["-MD", "-MF", FILE];
/// The same for clang, whose newer drivers ignore `-MD` when they compile only for the device.
const FRONT_END_REQUEST: [&str; 5] = [
    "-dependency-file",
    FILE,
    "-MT",
    "kernel",
    "-sys-header-deps",
];

pub fn clang_request() -> impl Iterator<Item = &'static str> {
    FRONT_END_REQUEST
        .into_iter()
        .flat_map(|word| ["-Xclang", word])
}

/// What the compiler that ran in `folder` listed, as a rule for Make.
pub fn listed_in(folder: &Path) -> Vec<String> {
    let rule = fs::read_to_string(folder.join(FILE)).unwrap_or_default();
    let words = rule.replace("\\\n", " ").replace("\\ ", "\0");
    let paths = words.split_whitespace().filter(|word| !word.ends_with(':'));
    let paths = paths.map(|word| {
        word.replace('\0', " ")
            .replace("\\#", "#")
            .replace("$$", "$")
    });
    // icpx also lists the temporary headers that it makes itself.
    paths
        .filter(|path| !folder.join(path).starts_with(folder))
        .collect()
}

/// The files that arguments name, such as a `--config` or a bitcode library, which no compiler lists.
pub fn named_in(arguments: &[String]) -> impl Iterator<Item = String> {
    let values = arguments
        .iter()
        .flat_map(|word| word.split(' ').chain([word.as_str()]));
    let values = values.filter_map(|word| word.rsplit('=').next());
    let files = values.filter(|value| value.starts_with('/') && Path::new(value).is_file());
    files.map(str::to_owned)
}

/// `source` and every header that it may include from `folders`, for ocloc, which lists nothing.
/// `None` if a macro names a header.
pub fn included_by(source: &Path, folders: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let mut found = BTreeSet::new();
    let mut pending = vec![source.to_owned()];
    while let Some(file) = pending.pop() {
        if !found.insert(file.canonicalize().ok()?) {
            continue;
        }
        for operand in String::from_utf8_lossy(&fs::read(&file).ok()?)
            .lines()
            .filter_map(include_operand)
        {
            let name = operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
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
    Some(found.into_iter().collect())
}

fn include_operand(line: &str) -> Option<&str> {
    let directive = line
        .trim_start_matches(['\u{feff}', ' ', '\t'])
        .strip_prefix('#')?;
    Some(directive.trim_start().strip_prefix("include")?.trim())
}
