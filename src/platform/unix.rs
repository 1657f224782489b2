//! Every call that only Unix has: signals, process groups, descriptors and the controlling terminal.
//! `windows.rs` has the same items.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, Signal};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use wait_timeout::ChildExt;

use crate::export::Syntax;

/// A shell reports a program that a signal ended as this plus the signal's number.
const SIGNAL_EXIT_BASE: i32 = 128;

/// The shell that runs a line for a program, as `shell` does.
pub const SCRIPT_SHELL: Syntax = Syntax::Sh;
/// They tell a program where to put its temporary files.
pub const TEMP_VARIABLES: &[&str] = &["TMPDIR"];
/// The command that makes a file writable.
pub const ALLOW_WRITING: &str = "chmod u+w";
/// The exit code after ctrl-c.
pub const INTERRUPTED: i32 = SIGNAL_EXIT_BASE + SIGINT;
/// The exit codes after ctrl-c and ctrl-backslash.
pub const ENDINGS_BY_KEY: &[i32] = &[INTERRUPTED, SIGNAL_EXIT_BASE + SIGQUIT];
/// Whether the terminal can be asked to tell a paste from typing.
pub const MARKS_PASTES: bool = true;

/// Calls `handle`, with an exit code, when a signal asks the program to end. A signal that was
/// ignored when the program started stays ignored, which is how `nohup` works.
pub fn on_termination(handle: fn(i32)) -> io::Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let is_heeded = |signal: &i32| ignored & (1 << (signal - 1)) == 0;
    let heeded = [SIGINT, SIGTERM, SIGHUP, SIGQUIT]
        .into_iter()
        .filter(is_heeded);
    let mut signals = Signals::new(heeded)?;
    thread::spawn(move || {
        for signal in signals.forever() {
            handle(SIGNAL_EXIT_BASE + signal);
        }
    });
    Ok(())
}

/// One bit for each signal. Only Linux tells this without unsafe code.
fn ignored_signals() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}

/// Passes on what a shell's job control asks. From now on the program stops only when it calls `stop`.
pub fn on_job_control(
    on_stop: impl Fn() + Send + 'static,
    on_continue: impl Fn() + Send + 'static,
) -> io::Result<()> {
    let mut signals = Signals::new([SIGTSTP, SIGCONT])?;
    thread::spawn(move || {
        for signal in signals.forever() {
            match signal {
                SIGTSTP => on_stop(),
                _ => on_continue(),
            }
        }
    });
    Ok(())
}

/// Waits for the terminal's next events.
pub fn read_input() -> io::Result<Vec<Event>> {
    Ok(vec![event::read()?])
}

/// Has `read_input` return soon. A read cannot be cancelled, but it ends when the terminal is resized.
pub fn end_reading() -> io::Result<()> {
    signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)
}

/// Stops the program until the shell continues it.
pub fn stop() -> io::Result<()> {
    signal_hook::low_level::emulate_default_handler(SIGTSTP)
}

/// Does what ctrl-z does outside raw mode. Returns false if no shell could continue us.
pub fn suspend_job() -> bool {
    process::getsid(None).is_ok_and(|session| session != process::getpgrp())
        && process::kill_current_process_group(Signal::TSTP).is_ok()
}

/// The terminal that the user sits at, wherever the standard streams lead.
pub fn terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

pub type Screen = File;

/// That terminal, for this program's own text.
pub fn screen() -> io::Result<Screen> {
    terminal()
}

/// The input of that terminal.
pub fn keyboard() -> io::Result<File> {
    terminal()
}

/// Calls `exit`, with an exit code, when the terminal goes away, which does not always send SIGHUP.
pub fn on_hangup(exit: fn(i32) -> !) -> io::Result<()> {
    let terminal = terminal()?;
    thread::spawn(move || {
        let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().contains(PollFlags::HUP) {
            exit(SIGNAL_EXIT_BASE + SIGHUP);
        }
    });
    Ok(())
}

/// A child, in a process group with all that it starts.
pub struct Group(Child);

impl Group {
    /// The function returned kills the whole group.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, impl FnOnce() + Send + use<>)> {
        let child = command.process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        let kill = move || _ = process::kill_process_group(group, Signal::KILL);
        Ok((Self(child), kill))
    }

    pub fn wait_timeout(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        self.0.wait_timeout(limit)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.wait()
    }
}

pub fn has_crashed(status: ExitStatus) -> bool {
    status.code().is_none()
}

/// The shell that the user most likely pastes a line into.
pub fn users_shell() -> Syntax {
    Syntax::Sh
}

/// A command that has `SCRIPT_SHELL` run `line`.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    shell
}

/// The words of a command that was written on this machine. `None` if a quote is left open.
pub fn split_command(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}

/// Leaves the terminal's session, so that neither ctrl-c nor a hangup there reaches this process.
pub fn leave_session() -> io::Result<()> {
    process::setsid()?;
    Ok(())
}

/// Keeps the descriptors that this process inherited, beyond the standard three, from its children.
pub fn withhold_inherited_descriptors() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

/// For a folder that no other user may look into.
pub fn make_private(folder: &mut tempfile::Builder) {
    folder.permissions(Permissions::from_mode(0o700));
}

/// Locks `folder` until the result is dropped. `None` if another has the lock.
pub fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let folder = File::open(folder)?;
    match folder.try_lock() {
        Ok(()) => Ok(Some(folder)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub fn usual_rocm() -> Option<PathBuf> {
    Some("/opt/rocm".into())
}

/// The folder that holds one for each installed version.
pub fn rocm_versions() -> Option<PathBuf> {
    Some("/opt".into())
}

pub fn usual_oneapi() -> Option<PathBuf> {
    Some("/opt/intel/oneapi".into())
}
