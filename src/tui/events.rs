//! What wakes the event loop.

use std::io;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;

use anyhow::Result;
use crossterm::event::{Event as Input, MouseEventKind};

use super::state::{Message, SaveEvent};
use crate::compilers::run::Cancel;
use crate::platform::os;

pub enum Event {
    Input(Input),
    /// To be dropped if the job has been cancelled since it sent this.
    Job(Cancel, Message),
    Save(SaveEvent),
    /// The source file or one of its headers.
    SourceChanged,
    BinaryChanged,
    Stop,
    Continue,
    InputLost,
    EditorClosed(io::Result<ExitStatus>),
}

/// The thread that reads the terminal's input.
pub struct Keyboard(Sender<SyncSender<()>>);

/// The terminal's input is left to another program until this is dropped.
pub struct Pause {
    _resume: Receiver<()>,
}

impl Keyboard {
    /// Returns once the thread has stopped reading.
    pub fn pause(&self) -> Result<Pause> {
        let (sender, _resume) = mpsc::sync_channel(0);
        self.0.send(sender)?;
        os::end_reading()?;
        _resume.recv()?;
        Ok(Pause { _resume })
    }
}

/// Passes on the terminal's input, and the signals of job control.
pub fn listen(events: &Sender<Event>) -> Result<Keyboard> {
    let sender = events.clone();
    let (keyboard, pauses) = mpsc::channel::<SyncSender<()>>();
    thread::spawn(move || {
        while let Ok(input) = os::read_input() {
            for input in input.into_iter().filter(|input| !is_mouse_motion(input)) {
                _ = sender.send(Event::Input(input));
            }
            if let Ok(pause) = pauses.try_recv() {
                // The first says that it has stopped. Nobody takes the second, so that one waits.
                _ = pause.send(()).and_then(|()| pause.send(()));
            }
        }
        _ = sender.send(Event::InputLost);
    });
    let (stop, resume) = (events.clone(), events.clone());
    os::on_job_control(
        move || _ = stop.send(Event::Stop),
        move || _ = resume.send(Event::Continue),
    )?;
    Ok(Keyboard(keyboard))
}

/// The terminal reports every move of the mouse, and none is worth a frame.
fn is_mouse_motion(input: &Input) -> bool {
    use MouseEventKind::{Drag, Moved, Up};
    matches!(input, Input::Mouse(mouse) if matches!(mouse.kind, Moved | Drag(_) | Up(_)))
}
