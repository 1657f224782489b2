//! Runs a task with a temporary folder of its own, unless its output is in the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, fs, io};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use super::cache::Cache;
use super::diagnostics;
use super::reads::{self, Contents};
use super::step::Step;
use super::task::{FOLDER, Key, Place, Product, Task, placed};
use crate::catalog::Runnable;
use crate::compilers::run::{Cancel, Run, RunFolder, TimedOut, run_with_folder};
use crate::platform::confine::writing_only_to;
use crate::platform::files::{Stamp, has_folder, hash};
use crate::platform::os;

/// The files of a run that anything reads. IGC dumps many more.
const KEPT_EXTENSIONS: [&str; 5] = ["s", "asm", "dat", "bin", "spv"];
/// With less room than this, a compiler may not even be able to say why it failed.
const FULL_DISK_BYTES: u64 = 1 << 20;
/// With which the loader ends a program whose libraries it cannot find.
const CANNOT_LOAD: i32 = 127;

/// The error of a compiler that ran and did not succeed.
#[derive(Debug)]
pub struct Failure {
    summary: String,
    pub printed: String,
}

/// A place for the output of a task, which a second thread waits for in place of running it too.
type Slot = Arc<Mutex<Option<Product>>>;

pub struct Executor {
    compiler: Runnable,
    limit: Duration,
    /// A shorter limit, for compiles that should take about as long as one that has been seen.
    hang_limit: Duration,
    cancel: Cancel,
    cache: Option<Cache>,
    contents: Contents,
    slots: Mutex<HashMap<u64, Slot>>,
    /// Why no compile can be trusted to work, once one has failed for want of room.
    breakdown: OnceLock<String>,
}

impl Executor {
    pub fn new(compiler: Runnable, limit: Duration, cancel: &Cancel) -> Self {
        Self {
            compiler,
            limit,
            hang_limit: Duration::MAX,
            cancel: cancel.clone(),
            cache: Cache::open(compiler),
            contents: Contents::default(),
            slots: Mutex::default(),
            breakdown: OnceLock::new(),
        }
    }

    /// Keeps a setting that makes the compiler hang from holding up the rest.
    pub fn expect_to_take(&mut self, usual: Duration) {
        self.hang_limit = Duration::from_secs(10 + (usual * 30).as_secs());
    }

    /// An error if a compile has failed because of the machine, and not because of its options.
    pub fn ensure_sound(&self) -> Result<()> {
        match self.breakdown.get() {
            Some(cause) => bail!("{cause}"),
            None => Ok(()),
        }
    }

    pub fn run(&self, task: &Task) -> Result<Product> {
        let Some(Key { sources, .. }) = &task.key else {
            return self.spawn(task);
        };
        let start = SystemTime::now();
        let named = task
            .steps
            .iter()
            .filter_map(|step| Some(step.named_files(task.directory()?)));
        let files = sources.iter().cloned().chain(named.flatten());
        let files = files.unique().collect_vec();
        let with_dependencies = |output| Product {
            dependencies: files
                .iter()
                .map(|path| path.display().to_string())
                .collect(),
            ..output
        };
        let (Some(cache), Some(contents)) = (&self.cache, self.contents.hash(&files)) else {
            return self.spawn(task).map(with_dependencies);
        };
        let programs = task
            .steps
            .iter()
            .map(|step| Stamp::of(&program(step, task)));
        let key = hash((task, contents, programs.collect_vec()));

        let slot = self.slot(key);
        let _turn = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(output) = cache.get(key) {
            return Ok(output);
        }
        let output = self.spawn(task)?;
        let listed = output.dependencies.iter().map(PathBuf::from).collect_vec();
        let has_read_as_keyed = listed.is_empty() || listed == *sources;
        let output = with_dependencies(output);
        if has_read_as_keyed && reads::are_older_than(&files, start) {
            cache.put(key, &output);
        }
        Ok(output)
    }

    /// For a task that the cache cannot hold, and that many compiles of one search share.
    pub fn run_once(&self, task: &Task) -> Result<Product> {
        let slot = self.slot(hash(task));
        let mut output = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*output {
            Some(known) => Ok(known.clone()),
            None => Ok(output.insert(self.spawn(task)?).clone()),
        }
    }

    fn slot(&self, key: u64) -> Slot {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(slots.entry(key).or_default())
    }

    fn spawn(&self, task: &Task) -> Result<Product> {
        self.ensure_sound()?;
        self.run_steps(task)
            .map_err(|error| match lack_of_room(&error) {
                Some(cause) => anyhow!("{}", self.breakdown.get_or_init(|| cause)),
                None => self.explain_limit(error),
            })
    }

    fn run_steps(&self, task: &Task) -> Result<Product> {
        let folder = RunFolder::new()?;
        for input in &task.inputs {
            fs::write(folder.join(&input.name), &input.bytes)?;
        }
        let (start, mut printed) = (Instant::now(), String::new());
        for step in &task.steps {
            let mut run = self.run_step(step, task, &folder)?;
            if run.status.code() == Some(CANNOT_LOAD) && step.is_cc1() {
                // The user's script may have to tell clang where its libraries are.
                let mut through_script = step.clone();
                through_script.0[0].clone_from(&self.compiler.program.command);
                run = self.run_step(&through_script, task, &folder)?;
            }
            if !run.status.success() {
                let verb = if os::has_crashed(run.status) {
                    "crashed"
                } else {
                    "failed"
                };
                let summary = format!("{} {verb} ({})", self.compiler, run.status);
                if fs4::available_space(&*folder).is_ok_and(|free| free < FULL_DISK_BYTES) {
                    return Err(io::Error::from(io::ErrorKind::StorageFull).into());
                }
                return Err(Failure::new(summary, run.both_streams()).into());
            }
            printed += &run.both_streams();
        }
        Ok(Product {
            duration: start.elapsed(),
            dependencies: reads::listed_in(&folder, task.directory().unwrap_or(&folder)),
            files: files_made(&folder, task)?,
            printed: printed.replace(&*folder.to_string_lossy(), FOLDER),
        })
    }

    fn run_step(&self, step: &Step, task: &Task, folder: &RunFolder) -> Result<Run> {
        let placed = |text: &str| placed(text, folder);
        let mut command = Command::new(program(step, task));
        command.args(step.0.iter().skip(1).map(|word| placed(word)));
        command.envs(
            task.variables
                .iter()
                .map(|(name, value)| (name, placed(value))),
        );
        // A stack trace takes far longer to symbolize than the compile took.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        // A database may outlive its folder, and then only its absolute paths lead anywhere.
        let directory = task.directory().filter(|directory| directory.is_dir());
        command.current_dir(directory.unwrap_or(folder));
        let limit = self.limit.min(self.hang_limit);
        let mut run = || run_with_folder(folder.clone(), &mut command, limit, &self.cancel);
        match task.place {
            Place::Confined(_) => writing_only_to(folder, run)?,
            Place::Temporary | Place::Build(_) => run(),
        }
    }

    fn explain_limit(&self, error: anyhow::Error) -> anyhow::Error {
        match error.is::<TimedOut>() {
            true if self.hang_limit < self.limit => {
                anyhow!("{error}, over 30 times as long as the baseline")
            }
            true => anyhow!("{error}; --timeout sets that limit"),
            false => error,
        }
    }
}

impl Task {
    /// The build's folder, if it runs there.
    fn directory(&self) -> Option<&Path> {
        match &self.place {
            Place::Temporary => None,
            Place::Build(directory) | Place::Confined(directory) => Some(directory),
        }
    }
}

fn program(step: &Step, task: &Task) -> PathBuf {
    match task.directory() {
        Some(directory) if has_folder(step.program()) => directory.join(step.program()),
        _ => step.program().into(),
    }
}

/// The cause, if `error` is ours or a compiler's for want of room on the disk.
fn lack_of_room(error: &anyhow::Error) -> Option<String> {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    const WORDINGS: [&str; 2] = ["No space left on device", "Disk quota exceeded"];
    let wording = match (
        error.downcast_ref::<io::Error>(),
        error.downcast_ref::<Failure>(),
    ) {
        (Some(own), _) if own.kind() == StorageFull => WORDINGS[0],
        (Some(own), _) if own.kind() == QuotaExceeded => WORDINGS[1],
        (_, Some(failure)) => WORDINGS
            .into_iter()
            .find(|text| failure.printed.contains(text))?,
        _ => return None,
    };
    let folder = std::env::temp_dir();
    Some(format!(
        "the compiler cannot write in {}: {wording}; make room there, or set {} to another folder",
        folder.display(),
        os::TEMP_VARIABLES[0]
    ))
}

fn files_made(folder: &Path, task: &Task) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default();
        let is_kept =
            name.starts_with("kernel") || KEPT_EXTENSIONS.iter().any(|kept| extension == *kept);
        if is_kept && path.is_file() && task.inputs.iter().all(|input| input.name != name) {
            files.push((name.into_owned(), fs::read(&path)?));
        }
    }
    files.sort();
    Ok(files)
}

impl Failure {
    pub fn new(summary: impl Into<String>, printed: String) -> Self {
        Self {
            summary: summary.into(),
            printed,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let complaint = diagnostics::complaint(&self.printed);
        write!(f, "{}{complaint}", self.summary)
    }
}

impl std::error::Error for Failure {}
