//! Copies text by whichever routes reach the user: the desktop, tmux, or the terminal itself.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use crossterm::clipboard::CopyToClipboard;
use wait_timeout::ChildExt;

use crate::platform::os;

/// How long a display or a tmux server has to answer.
const TIME_LIMIT: Duration = Duration::from_secs(1);
/// The hidden subcommand that runs `hold`.
pub const HOLDER: &str = "hold-clipboard";
/// Such a system always has a clipboard, which keeps the text by itself.
const IS_BUILT_IN: bool = cfg!(any(target_os = "macos", windows));

/// Says where the text went. A terminal never confirms a copy, so for it the word is "sent".
pub fn copy(text: &str) -> Result<&'static str> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = IS_BUILT_IN || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    let on_desktop = has_desktop && to_desktop(text).is_ok();
    if is_set("TMUX") {
        return match (to_tmux(text), on_desktop) {
            (Ok(_), true) => Ok("copied to the clipboard and tmux"),
            (Ok(status), false) => Ok(status),
            (Err(_), true) => Ok("copied to the clipboard"),
            (Err(error), false) => to_terminal(&osc_52(text))
                .map(|()| "tmux did not answer; the copy works only if its set-clipboard is on")
                .map_err(|_| error.context("cannot copy to tmux")),
        };
    }
    // Over SSH the desktop that answered may not be the user's.
    if on_desktop && !is_set("SSH_CONNECTION") {
        return Ok("copied to the clipboard");
    }
    match (to_terminal(&osc_52(text)), on_desktop) {
        (Ok(()), true) => Ok("copied to the clipboard, and sent to the terminal"),
        (Err(_), true) => Ok("copied to the clipboard"),
        (Ok(()), false) => Ok("sent to the terminal's clipboard"),
        (Err(error), false) => {
            Err(error).context("cannot copy: there is no desktop, tmux or terminal")
        }
    }
}

/// On X11 and Wayland the text is gone when its owner exits, so a helper process owns it.
fn to_desktop(text: &str) -> Result<()> {
    if IS_BUILT_IN {
        return Ok(arboard::Clipboard::new()?.set_text(text)?);
    }
    // The helper outlives us, and must not keep a caller's pipe open or its lock held.
    os::withhold_inherited_descriptors();
    let mut command = Command::new(env::current_exe()?);
    command.arg(HOLDER).current_dir("/").stdout(Stdio::piped());
    let mut holder = spawn_with_input(&mut command, text)?;
    let mut answer = holder.stdout.take().context("the helper has no output")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(answer.read_exact(&mut [0]).is_ok()));
    let is_held = receiver.recv_timeout(TIME_LIMIT) == Ok(true);
    if !is_held {
        holder.kill()?;
    }
    thread::spawn(move || holder.wait());
    ensure!(is_held, "the desktop did not take it");
    Ok(())
}

/// The helper process. It puts standard input on the clipboard, and prints a line to say so.
pub fn hold() -> Result<()> {
    os::leave_session()?;
    let text = io::read_to_string(io::stdin())?;
    let mut clipboard = arboard::Clipboard::new()?;
    clipboard.set_text(&text)?;
    writeln!(io::stdout())?;
    #[cfg(not(any(target_os = "macos", windows)))]
    serve(clipboard, text);
    Ok(())
}

/// Returns when something else is copied, or the display is gone.
#[cfg(not(any(target_os = "macos", windows)))]
fn serve(mut clipboard: arboard::Clipboard, text: String) {
    use arboard::SetExtLinux;
    const DISPLAY_CHECK: Duration = Duration::from_millis(500);

    let (sender, replaced) = mpsc::channel();
    thread::spawn(move || {
        sender.send(arboard::Clipboard::new().and_then(|mut own| own.set().wait().text(text)))
    });
    // That wait never ends if an X server dies, but reading the clipboard then fails.
    let is_waiting = || {
        matches!(
            replaced.recv_timeout(DISPLAY_CHECK),
            Err(mpsc::RecvTimeoutError::Timeout)
        )
    };
    while is_waiting() && clipboard.get_text().is_ok() {}
}

/// By default tmux drops a program's OSC 52, so the text goes into tmux's own buffer.
fn to_tmux(text: &str) -> Result<&'static str> {
    const BOTH: &str = "copied to tmux, and sent to its terminal";
    if tmux(&["load-buffer", "-w", "-"], text).is_ok() {
        return Ok(BOTH);
    }
    // Before 3.2 there is no `-w`, but tmux passes on an escape sequence that is wrapped like this.
    tmux(&["load-buffer", "-"], text)?;
    let wrapped = format!(
        "\x1bPtmux;{}\x1b\\",
        osc_52(text).replace('\x1b', "\x1b\x1b")
    );
    Ok(to_terminal(&wrapped).map_or("copied to tmux", |()| BOTH))
}

fn tmux(arguments: &[&str], input: &str) -> Result<()> {
    let mut command = Command::new("tmux");
    command.args(arguments).stdout(Stdio::null());
    let mut tmux = spawn_with_input(&mut command, input)?;
    if tmux.wait_timeout(TIME_LIMIT)?.is_none() {
        tmux.kill()?;
    }
    ensure!(tmux.wait()?.success(), "tmux did not take it");
    Ok(())
}

/// The escape sequence that asks a terminal to put `text` on its clipboard.
fn osc_52(text: &str) -> String {
    let mut sequence = String::new();
    // Writing to a string cannot fail.
    _ = crossterm::Command::write_ansi(&CopyToClipboard::to_clipboard_from(text), &mut sequence);
    sequence
}

fn to_terminal(sequence: &str) -> io::Result<()> {
    os::screen()?.write_all(sequence.as_bytes())
}

/// A thread does the writing, since a child that reads nothing would block it.
fn spawn_with_input(command: &mut Command, text: &str) -> Result<Child> {
    let mut child = command
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut input = child.stdin.take().context("the child has no input")?;
    let text = text.to_owned();
    thread::spawn(move || input.write_all(text.as_bytes()));
    Ok(child)
}
