//! The screen lives on the tty, so that standard output carries only the command.

use std::fs::File;
use std::io::{self, BufWriter};
use std::{panic, thread};

use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::execute;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
    is_raw_mode_enabled,
};
use ratatui::backend::CrosstermBackend;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use signal_hook::consts::{SIGHUP, SIGTSTP};

use super::app::{App, Colour};
use crate::shutdown::{self, Cleanup, with_cleanup};

/// The terminal is restored when this is dropped, on a panic, and on a signal.
pub struct Screen {
    terminal: ratatui::Terminal<CrosstermBackend<BufWriter<File>>>,
    colour: Colour,
    _restore: Cleanup,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, tty()?));
        let ((), restore) = with_cleanup(|| enter().map(|()| ((), || _ = leave())))?;
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            _ = leave();
            report_panic(info);
            std::process::exit(101);
        }));
        exit_on_hangup(tty()?);
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let colour = if has_colour {
            Colour::Palette
        } else {
            Colour::None
        };
        Ok(Self {
            terminal: ratatui::Terminal::new(backend)?,
            colour,
            _restore: restore,
        })
    }

    pub fn draw(&mut self, app: &mut App) -> io::Result<()> {
        self.terminal
            .draw(|frame| app.draw(frame, self.colour))
            .map(drop)
    }

    /// Takes the terminal back from whatever had it, and forgets what is on it.
    pub fn reclaim(&mut self) -> io::Result<()> {
        disable_raw_mode()?;
        enter()?;
        // `Terminal::clear` would ask for the cursor's position through standard output.
        self.terminal.resize(self.terminal.size()?.into())
    }

    /// Stops the program until the shell continues it.
    pub fn stop(&mut self) -> io::Result<()> {
        leave()?;
        signal_hook::low_level::emulate_default_handler(SIGTSTP)?;
        self.reclaim()
    }
}

/// Does what ctrl-z does outside raw mode. Returns false if no shell could continue us.
pub fn suspend_job() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
        && kill_current_process_group(Signal::TSTP).is_ok()
}

fn tty() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(
        BufWriter::new(tty()?),
        EnterAlternateScreen,
        EnableBracketedPaste
    )
}

fn leave() -> io::Result<()> {
    if is_raw_mode_enabled()? {
        disable_raw_mode()?;
        execute!(
            BufWriter::new(tty()?),
            DisableBracketedPaste,
            LeaveAlternateScreen,
            Show
        )?;
    }
    Ok(())
}

/// A dead terminal does not always send SIGHUP, and crossterm would spin on it.
fn exit_on_hangup(tty: File) {
    thread::spawn(move || {
        let mut watched = [PollFd::new(&tty, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().contains(PollFlags::HUP) {
            shutdown::exit(128 + SIGHUP);
        }
    });
}
