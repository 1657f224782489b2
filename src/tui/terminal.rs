//! The screen lives on the tty, so that standard output carries only the command.

use std::io::{self, BufWriter};
use std::panic;

use crossterm::cursor::Show;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::execute;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
    is_raw_mode_enabled,
};
use ratatui::backend::CrosstermBackend;

use super::app::{App, Colour};
use crate::platform::os;
use crate::platform::shutdown::{self, Cleanup, with_cleanup};

#[derive(Clone, Copy, PartialEq)]
pub enum Mouse {
    Captured,
    /// So that the terminal's own selection works without the shift key.
    LeftToTerminal,
}

/// The terminal is restored when this is dropped, on a panic, and on a signal.
pub struct Screen {
    terminal: ratatui::Terminal<CrosstermBackend<BufWriter<os::Screen>>>,
    colour: Colour,
    mouse: Mouse,
    _restore: Cleanup,
}

impl Screen {
    pub fn open(mouse: Mouse) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, os::screen()?));
        let ((), restore) = with_cleanup(|| enter(mouse).map(|()| ((), move || _ = leave(mouse))))?;
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            _ = leave(mouse);
            report_panic(info);
            std::process::exit(101);
        }));
        // crossterm would spin on a dead terminal.
        os::on_hangup(shutdown::exit)?;
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let colour = if has_colour {
            Colour::Palette
        } else {
            Colour::None
        };
        Ok(Self {
            terminal: ratatui::Terminal::new(backend)?,
            colour,
            mouse,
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
        enter(self.mouse)?;
        // `Terminal::clear` would ask for the cursor's position through standard output.
        self.terminal.resize(self.terminal.size()?.into())
    }

    /// Leaves the terminal to another program, until `reclaim`.
    pub fn release(&mut self) -> io::Result<()> {
        leave(self.mouse)
    }

    /// Stops the program until the shell continues it.
    pub fn stop(&mut self) -> io::Result<()> {
        leave(self.mouse)?;
        os::stop()?;
        self.reclaim()
    }
}

fn enter(mouse: Mouse) -> io::Result<()> {
    enable_raw_mode()?;
    let mut tty = BufWriter::new(os::screen()?);
    if mouse == Mouse::Captured {
        execute!(tty, EnableMouseCapture)?;
    }
    if os::MARKS_PASTES {
        execute!(tty, EnableBracketedPaste)?;
    }
    execute!(tty, EnterAlternateScreen)
}

fn leave(mouse: Mouse) -> io::Result<()> {
    if !is_raw_mode_enabled()? {
        return Ok(());
    }
    let mut tty = BufWriter::new(os::screen()?);
    // On Windows this puts back the console's mode of the time of the capture, which was raw.
    let released = match mouse {
        Mouse::Captured => execute!(tty, DisableMouseCapture),
        Mouse::LeftToTerminal => Ok(()),
    };
    disable_raw_mode()?;
    execute!(tty, DisableBracketedPaste, LeaveAlternateScreen, Show).and(released)
}
