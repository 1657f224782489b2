//! Runs a compiler, which may crash, hang or litter, in a folder of its own with a time limit.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

use crate::files::read_text;
use crate::shutdown::{Cleanup, with_cleanup};

pub const PROBE_LIMIT: Duration = Duration::from_secs(20);
const CANCEL_CHECK: Duration = Duration::from_millis(20);
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// Lets one thread stop the runs of another.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A finished run. Its folder goes when it is dropped.
pub struct Run {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub folder: PathBuf,
    _cleanup: Cleanup,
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

/// Runs `command` with a new folder as its working and temporary directory. An exit status other
/// than zero is no error here.
pub fn run(command: &mut Command, limit: Duration, cancel: &Cancel) -> Result<Run> {
    let program = command.get_program().to_string_lossy().into_owned();
    let (folder, cleanup) = with_cleanup(|| {
        let folder = tempfile::Builder::new().prefix("gpuflags-").tempdir()?;
        Ok((folder.path().to_owned(), move || drop(folder)))
    })
    .context("cannot make a temporary folder")?;

    let streams = [".stdout", ".stderr"].map(|name| folder.join(name));
    command
        .current_dir(&folder)
        .env("TMPDIR", &folder)
        .env("LC_ALL", "C")
        .process_group(0);
    command
        .stdin(Stdio::null())
        .stdout(File::create(&streams[0])?)
        .stderr(File::create(&streams[1])?);
    let (mut child, kill) = with_cleanup(|| {
        let child = command.spawn()?;
        let group = Pid::from_child(&child);
        Ok((child, move || _ = kill_process_group(group, Signal::KILL)))
    })
    .with_context(|| format!("cannot run {program}"))?;

    let deadline = Instant::now() + limit;
    let status = loop {
        let status = child.wait_timeout(CANCEL_CHECK)?;
        if status.is_some() || cancel.is_cancelled() || Instant::now() > deadline {
            break status;
        }
    };
    drop(kill);
    let Some(status) = status else {
        child.wait()?;
        ensure!(!cancel.is_cancelled(), "{program} was cancelled");
        bail!("{program} did not finish within {} s", limit.as_secs_f32());
    };
    let read = |stream| read_text(stream, MAX_OUTPUT_BYTES);
    let (stdout, stderr) = (read(&streams[0])?, read(&streams[1])?);
    streams.iter().try_for_each(fs::remove_file)?;
    Ok(Run {
        status,
        stdout,
        stderr,
        folder,
        _cleanup: cleanup,
    })
}
