//! What `unix.rs` does, on Windows: console events, job objects and share modes.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{any, env, io, mem, thread};

use crossterm::event::{self, Event};
use crossterm_winapi::{Console, Handle};
use process_wrap::std::{
    ChildWrapper, CommandWrap, CreationFlags, JobObject, JobObjectChild, KillOnDrop,
};

use super::key_bursts;
use crate::export::Syntax;

pub const SCRIPT_SHELL: Syntax = Syntax::Cmd;
pub const TEMP_VARIABLES: &[&str] = &["TMP", "TEMP"];
pub const ALLOW_WRITING: &str = "attrib -r";
pub const INTERRUPTED: i32 = 130;
pub const ENDINGS_BY_KEY: &[i32] = &[INTERRUPTED];
/// The console hands a paste over as keys, however it is asked.
pub const MARKS_PASTES: bool = false;

pub fn on_termination(handle: fn(i32)) -> io::Result<()> {
    ctrlc::set_handler(move || handle(INTERRUPTED)).map_err(io::Error::other)
}

/// Closing the console ends the program as ctrl-c does.
pub fn on_hangup(_: fn(i32) -> !) -> io::Result<()> {
    Ok(())
}

/// Windows has no job control.
pub fn on_job_control(_: impl Fn(), _: impl Fn()) -> io::Result<()> {
    Ok(())
}

pub fn stop() -> io::Result<()> {
    Ok(())
}

pub fn suspend_job() -> bool {
    false
}

pub fn terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("CONOUT$")
}

/// Writes UTF-8 to the console as characters. As bytes it would be read in the console's code page.
pub struct Screen(Console);

impl io::Write for Screen {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.write_char_buffer(text).map(|_| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn screen() -> io::Result<Screen> {
    Ok(Screen(Handle::current_out_handle()?.into()))
}

pub fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open("CONIN$")
}

/// Returns now and then with nothing, since a read of the console cannot be ended from outside.
pub fn read_input() -> io::Result<Vec<Event>> {
    const IDLE: Duration = Duration::from_millis(250);
    /// A long paste arrives in pieces, and nobody types two keys within this time.
    const GAP: Duration = Duration::from_millis(3);
    let mut burst = Vec::new();
    while event::poll(if burst.is_empty() { IDLE } else { GAP })? {
        burst.push(event::read()?);
    }
    Ok(key_bursts::input_of(burst))
}

pub fn end_reading() -> io::Result<()> {
    Ok(())
}

/// A child, in a job object with all that it starts.
pub struct Group(Box<dyn ChildWrapper>);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, impl FnOnce() + Send + use<>)> {
        /// Keeps the console's ctrl-c from the child, so that we decide what it means.
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        let child = CommandWrap::from(mem::replace(command, Command::new("")))
            .wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP))
            // The job then dies with this program, however that ends.
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        let job = (&*child as &dyn any::Any).downcast_ref::<JobObjectChild>();
        let job = job.ok_or(io::ErrorKind::Unsupported)?.job_handle().clone();
        Ok((Self(child), move || _ = job.terminate(1)))
    }

    /// For the child itself, whatever it leaves running.
    pub fn wait_timeout(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let status = self.0.inner_mut().try_wait()?;
            if status.is_some() || start.elapsed() >= limit {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Until all have ended, since a folder cannot be removed while a process is in it.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.wait()
    }
}

/// An exception that nothing handles becomes the exit code, which then starts with 0xC.
pub fn has_crashed(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code as u32 >> 28 == 0xC)
}

/// Git Bash and MSYS2 set this variable.
pub fn users_shell() -> Syntax {
    env::var_os("MSYSTEM").map_or(Syntax::Powershell, |_| Syntax::Sh)
}

pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    // With /s, cmd drops the outer quotes and leaves the rest as it stands.
    shell
        .args(["/d", "/s", "/c"])
        .raw_arg(format!("\"{line}\""));
    shell
}

pub fn split_command(line: &str) -> Option<Vec<String>> {
    Some(winsplit::split(line))
}

/// Only the clipboard of X11 and Wayland needs a process that outlives this one.
pub fn leave_session() -> io::Result<()> {
    Ok(())
}

pub fn withhold_inherited_descriptors() {}

/// The folder for temporary files is the user's own already.
pub fn make_private(_: &mut tempfile::Builder) {}

/// A folder cannot be locked here, so this holds a file in it open that nobody else may open. The
/// system deletes that file when it is closed, even if this program is killed.
pub fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0);
    options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.open(folder.join(".gpuflags-lock")) {
        Ok(lock) => Ok(Some(lock)),
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        // Access to a file is denied while it is being deleted, and so is that to a read-only folder.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            tempfile::tempfile_in(folder).map(|_| None)
        }
        Err(error) => Err(error),
    }
}

/// The HIP SDK's installer sets `HIP_PATH`, and puts each version in a folder of its own.
pub fn usual_rocm() -> Option<PathBuf> {
    env::var_os("HIP_PATH").map(PathBuf::from)
}

pub fn rocm_versions() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("ProgramFiles")?).join(r"AMD\ROCm"))
}

pub fn usual_oneapi() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("ProgramFiles(x86)")?).join(r"Intel\oneAPI"))
}
