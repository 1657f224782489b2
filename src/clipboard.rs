//! Copies text by whichever routes reach the user: the desktop, tmux, or the terminal itself.

use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossterm::ExecutableCommand;
use crossterm::clipboard::CopyToClipboard;
use wait_timeout::ChildExt;

/// A display or tmux server that stays silent must not hold us up.
const PATIENCE: Duration = Duration::from_secs(1);
/// The hidden subcommand that runs `hold`.
pub const HOLDER: &str = "hold-clipboard";

/// Says where the text went.
pub fn copy(text: &str) -> Result<&'static str> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    let on_desktop = has_desktop && to_desktop(text).is_ok();
    if is_set("TMUX") && to_tmux(text).is_ok() {
        return Ok(if on_desktop {
            "copied to the clipboard and tmux"
        } else {
            "copied to tmux, and sent to its terminal"
        });
    }
    // Over SSH the desktop that answered may not be the user's.
    if on_desktop && !is_set("SSH_CONNECTION") {
        return Ok("copied to the clipboard");
    }
    match (to_terminal(text), on_desktop) {
        (Ok(()), true) => Ok("copied to the clipboard, and sent to the terminal"),
        (Err(_), true) => Ok("copied to the clipboard"),
        // OSC 52 has no acknowledgement, so this is all that we know.
        (Ok(()), false) => Ok("sent to the terminal's clipboard"),
        (Err(error), false) => {
            Err(error).context("cannot copy: there is no desktop, tmux or terminal")
        }
    }
}

/// On X11 and Wayland the text dies with its owner, so a helper process owns it.
fn to_desktop(text: &str) -> Result<()> {
    let mut holder = Command::new(env::current_exe()?);
    let mut holder = feed(
        holder
            .arg(HOLDER)
            .current_dir("/")
            .process_group(0)
            .stdout(Stdio::piped()),
        text,
    )?;
    let mut answer = holder.stdout.take().context("the helper has no output")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(answer.read_exact(&mut [0]).is_ok()));
    let is_held = receiver.recv_timeout(PATIENCE) == Ok(true);
    if !is_held {
        holder.kill()?;
    }
    thread::spawn(move || holder.wait());
    ensure!(is_held, "the desktop did not take it");
    Ok(())
}

/// Puts standard input on the clipboard, says so, and lives until it is replaced.
pub fn hold() -> Result<()> {
    let text = io::read_to_string(io::stdin())?;
    let mut clipboard = arboard::Clipboard::new()?;
    clipboard.set_text(&text)?;
    writeln!(io::stdout())?;
    #[cfg(not(target_os = "macos"))]
    arboard::SetExtLinux::wait(clipboard.set()).text(&text)?;
    Ok(())
}

/// By default tmux drops an application's OSC 52, but `-w` makes it send its own.
fn to_tmux(text: &str) -> Result<()> {
    let mut tmux = feed(
        Command::new("tmux")
            .args(["load-buffer", "-w", "-"])
            .stdout(Stdio::null()),
        text,
    )?;
    let status = tmux.wait_timeout(PATIENCE)?;
    if status.is_none() {
        tmux.kill()?;
    }
    ensure!(tmux.wait()?.success(), "tmux did not take it");
    Ok(())
}

fn to_terminal(text: &str) -> io::Result<()> {
    let mut terminal = File::options().write(true).open("/dev/tty")?;
    terminal
        .execute(CopyToClipboard::to_clipboard_from(text))
        .map(drop)
}

fn feed(command: &mut Command, text: &str) -> Result<Child> {
    let mut child = command
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, text) = (
        child.stdin.take().context("the child has no input")?,
        text.to_owned(),
    );
    thread::spawn(move || input.write_all(text.as_bytes()));
    Ok(child)
}
