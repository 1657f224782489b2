//! Which files a compile reads. The preprocessor is asked each time, since a new file can change
//! the answer although no old one has changed.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::executor::Executor;
use super::step::Step;
use super::task::{Place, Task, in_folder};
use crate::platform::files::{Stamp, hash};

const LIST: &str = "sources.d";
/// A file system's clock runs up to a tick behind ours.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The hash of each file that was read, with its stamp at the time.
#[derive(Default)]
pub struct Contents(Mutex<HashMap<PathBuf, (Stamp, u64)>>);

/// A `-cc1` that also lists each file that it reads, or finds with `__has_include`.
pub fn listing(front_end: &Step) -> Step {
    let mut step = front_end.without_pairs(&["-dependency-file", "-MT"]);
    let list = in_folder(LIST);
    let request = [
        "-dependency-file",
        &list,
        "-MT",
        "kernel",
        "-sys-header-deps",
    ];
    step.0.splice(2..2, request.map(String::from));
    step
}

/// Runs the preprocessor of `front_end` alone. Printing its text would double the time, and these
/// files with the command decide that text.
pub fn sources(executor: &Executor, front_end: &Step, directory: &Path) -> Result<Vec<PathBuf>> {
    if front_end.value("-x") == Some("ir") {
        return Ok(Vec::new());
    }
    let step = listing(&front_end.without_pairs(&["-mllvm"])).making("nothing", &["-Eonly"]);
    let listed = executor.run_once(&Task::new([step], Place::Confined(directory.to_owned())))?;
    Ok(listed.dependencies.iter().map(PathBuf::from).collect())
}

/// What a compiler listed in `folder`, as a rule for Make, when it ran in `directory`.
pub fn listed_in(folder: &Path, directory: &Path) -> Vec<String> {
    let rule = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let paths = prerequisites(&rule)
        .into_iter()
        .map(|name| directory.join(name));
    let of_the_user = paths.filter(|path| !path.starts_with(folder));
    of_the_user.map(|path| path.display().to_string()).collect()
}

pub fn prerequisites(rule: &str) -> Vec<String> {
    let words = rule
        .replace("\r\n", "\n")
        .replace("\\\n", " ")
        .replace("\\ ", "\0");
    let names = words.split_whitespace().filter(|word| !word.ends_with(':'));
    let unescaped = |word: &str| {
        word.replace('\0', " ")
            .replace("\\#", "#")
            .replace("$$", "$")
    };
    names.map(unescaped).collect()
}

impl Contents {
    /// `None` if a file cannot be read.
    pub fn hash(&self, files: &[PathBuf]) -> Option<u64> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut hashes = Vec::new();
        for path in files {
            let now = Stamp::of(path)?;
            if known.get(path).is_none_or(|(then, _)| *then != now) {
                known.insert(path.clone(), (now, hash(fs::read(path).ok()?)));
            }
            hashes.push(known[path].1);
        }
        Some(hash((files, hashes)))
    }
}

/// A compiler may have read a file that was saved after `start` either way.
pub fn are_older_than(files: &[PathBuf], start: SystemTime) -> bool {
    let is_older =
        |Stamp { modified, .. }| modified + CLOCK_TICK < start || modified > SystemTime::now();
    files
        .iter()
        .all(|path| Stamp::of(path).is_some_and(is_older))
}
