//! Runs a compiler, which may crash, hang or litter, in a folder of its own with a time limit.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::platform::files::read_text;
use crate::platform::os::{self, Group};
use crate::platform::shutdown::{self, Cleanup, with_cleanup};

pub const PROBE_LIMIT: Duration = Duration::from_secs(20);
/// How often a running program is checked for cancellation, time and the size of its output.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// Lets one thread stop the runs of another.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// One that the first ctrl-c sets, in place of ending the program.
    pub fn on_interrupt() -> Self {
        let cancel = Self::default();
        let handle = cancel.clone();
        shutdown::divert_interrupt(move || handle.cancel());
        cancel
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The error of a run that was stopped at its time limit. Test for it with `error.is::<TimedOut>()`.
#[derive(Debug)]
pub struct TimedOut {
    program: String,
    limit: Duration,
}

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.limit.as_secs_f32();
        write!(f, "{} did not finish within {seconds} s", self.program)
    }
}

impl std::error::Error for TimedOut {}

/// The temporary folder of one run. It is removed when dropped, or when a signal ends the program.
#[derive(Clone)]
pub struct RunFolder {
    path: PathBuf,
    _cleanup: Arc<Cleanup>,
}

impl RunFolder {
    pub fn new() -> Result<Self> {
        let (path, cleanup) = with_cleanup(|| {
            let mut private = tempfile::Builder::new();
            os::make_private(&mut private);
            let folder = private.prefix("gpuflags-").tempdir()?;
            Ok((folder.path().to_owned(), move || drop(folder)))
        })
        .context("cannot make a temporary folder")?;
        Ok(Self {
            path,
            _cleanup: Arc::new(cleanup),
        })
    }
}

impl Deref for RunFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

/// A finished run, with the files that it left in its folder.
pub struct Run {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub folder: RunFolder,
}

impl Run {
    pub fn both_streams(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// Asks `program` a quick question.
pub fn ask(program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Run> {
    run(
        Command::new(program).args(arguments),
        PROBE_LIMIT,
        &Cancel::default(),
    )
}

/// Runs `command` in a new folder, as `run_with_folder` does.
pub fn run(command: &mut Command, limit: Duration, cancel: &Cancel) -> Result<Run> {
    let folder = RunFolder::new()?;
    command.current_dir(&*folder);
    run_with_folder(folder, command, limit, cancel)
}

/// Runs `command` with `folder` for its temporary files. An exit status other than zero is no error here.
pub fn run_with_folder(
    folder: RunFolder,
    command: &mut Command,
    limit: Duration,
    cancel: &Cancel,
) -> Result<Run> {
    command.envs(os::TEMP_VARIABLES.iter().map(|name| (name, &*folder)));
    command.env("LC_ALL", "C");
    capture(folder, command, limit, cancel)
}

/// Runs a command of the user's own in the user's folder and environment.
pub fn run_as_given(command: &mut Command, limit: Duration, cancel: &Cancel) -> Result<Run> {
    capture(RunFolder::new()?, command, limit, cancel)
}

fn capture(
    folder: RunFolder,
    command: &mut Command,
    limit: Duration,
    cancel: &Cancel,
) -> Result<Run> {
    let program = command.get_program().to_string_lossy().into_owned();
    let streams = [".stdout", ".stderr"].map(|name| folder.join(name));
    command
        .stdin(Stdio::null())
        .stdout(File::create(&streams[0])?)
        .stderr(File::create(&streams[1])?);
    let (mut child, kill_group) =
        with_cleanup(|| Group::spawn(command)).with_context(|| format!("cannot run {program}"))?;

    let status = supervise(&mut child, program, &streams, limit, cancel);
    drop(kill_group);
    child.wait()?;
    let status = status?;
    let read = |stream| read_text(stream, MAX_OUTPUT_BYTES);
    let (stdout, stderr) = (read(&streams[0])?, read(&streams[1])?);
    streams.iter().try_for_each(fs::remove_file)?;
    Ok(Run {
        status,
        stdout,
        stderr,
        folder,
    })
}

/// Waits until `child` ends, or until there is a reason to stop it, which is the error.
fn supervise(
    child: &mut Group,
    program: String,
    streams: &[PathBuf],
    limit: Duration,
    cancel: &Cancel,
) -> Result<ExitStatus> {
    let start = Instant::now();
    loop {
        let status = child.wait_timeout(CHECK_INTERVAL)?;
        let sizes = streams.iter().flat_map(fs::metadata).map(|file| file.len());
        ensure!(
            sizes.sum::<u64>() <= MAX_OUTPUT_BYTES,
            "{program} printed more than the limit of {} MiB",
            MAX_OUTPUT_BYTES >> 20
        );
        if let Some(status) = status {
            return Ok(status);
        }
        ensure!(!cancel.is_cancelled(), "{program} was cancelled");
        ensure!(start.elapsed() <= limit, TimedOut { program, limit });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PART: &str = "GPUFLAGS_TEST_PART";

    /// This test program, playing a `part` in `folder`.
    fn actor(part: &str, folder: &Path) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "compilers::run::tests::act", "--ignored"]);
        command.env(PART, part).current_dir(folder);
        command
    }

    #[test]
    #[ignore = "the tests below run it as their child"]
    fn act() {
        match std::env::var(PART).as_deref() {
            Ok("parent") => _ = actor("child", Path::new(".")).status(),
            Ok("child") => {
                let held = File::create("held").unwrap();
                held.lock().unwrap();
                File::create("started").unwrap();
                std::thread::sleep(Duration::from_secs(600));
            }
            Ok("talker") => loop {
                std::io::Write::write_all(&mut std::io::stderr(), &[b'.'; 1 << 16]).unwrap();
            },
            _ => {}
        }
    }

    #[test]
    fn a_time_out_has_a_type_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let mut child = actor("child", folder.path());
        let error = run_as_given(&mut child, Duration::ZERO, &Cancel::default()).err();
        assert!(error.unwrap().context("while compiling").is::<TimedOut>());
    }

    #[test]
    fn a_program_is_stopped_together_with_its_children() {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        let is_soon = |is_done: &dyn Fn() -> bool| {
            let mut polls = (0..3000).inspect(|_| std::thread::sleep(CHECK_INTERVAL));
            polls.any(|_| is_done())
        };
        std::thread::scope(|scope| {
            let mut parent = actor("parent", folder.path());
            let cancel = &cancel;
            let run = scope.spawn(move || run_as_given(&mut parent, Duration::MAX, cancel).err());
            let has_started = is_soon(&|| folder.path().join("started").exists());
            cancel.cancel();
            assert!(has_started && run.join().unwrap().is_some());
        });
        // The lock goes when the process that holds it does.
        let held = File::open(folder.path().join("held")).unwrap();
        assert!(is_soon(&|| held.try_lock().is_ok()));
    }

    #[test]
    fn endless_output_is_stopped_while_it_runs() {
        let mut talker = actor("talker", Path::new("."));
        let error = run(&mut talker, Duration::MAX, &Cancel::default()).err();
        let error = error.unwrap().to_string();
        assert!(error.ends_with("printed more than the limit of 256 MiB"));
    }
}
