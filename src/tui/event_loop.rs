//! Waits for events, passes them to the `App`, and does the I/O that it asks for.

use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use crossterm::event::Event as Input;
use itertools::Itertools;

use super::app::App;
use super::events::{self, Event, Keyboard};
use super::jobs::{JobKind, Jobs};
use super::keys::{ABORT, Key};
use super::notice::Tone;
use super::recompiler::Recompiler;
use super::saver::{self, SaveJob};
use super::state::{Effect, Message, Popup, State};
use super::terminal::{Mouse, Screen};
use super::watcher::Watcher;
use crate::export::{Export, Style};
use crate::platform::{clipboard, editor, os, shutdown};
use crate::store::profile::Edit;
use crate::store::profile_files::ProfileFile;

/// How long copying or quitting waits for a probe that would change the command.
const PROBE_WAIT: Duration = Duration::from_secs(3);

pub struct Launch {
    pub state: State,
    /// Compilers to probe once the first frame is drawn.
    pub compilers: Vec<String>,
    /// Values that the command line sets, such as the `xnack+` of a target ID.
    pub changes: Vec<Edit>,
    pub mouse: Mouse,
}

/// How the user left the explorer.
pub enum Ending {
    Quit,
    Abort,
}

struct EventLoop {
    app: App,
    screen: Screen,
    jobs: Jobs,
    events: Receiver<Event>,
    sender: Sender<Event>,
    keyboard: Keyboard,
    /// Input that arrived while the loop was waiting for a probe or a save.
    postponed: VecDeque<Input>,
    saver: Sender<SaveJob>,
    recompiler: Recompiler,
}

/// Runs the explorer, and returns its last state.
pub fn explore(launch: Launch) -> Result<(Ending, State)> {
    ensure!(
        std::env::var_os("TERM").is_none_or(|name| name != "dumb"),
        "the explorer needs a terminal that can move its cursor, and TERM is `dumb`; \
         set TERM, such as to xterm, or use `gpuflags search` and `gpuflags export`"
    );
    let screen = Screen::open(launch.mouse).context(
        "the explorer needs a terminal; without one, use `gpuflags search` and `gpuflags export`",
    )?;
    let profile = launch.state.profile_file.clone().map(|file| file.path);
    let (sender, events) = mpsc::channel();
    let mut event_loop = EventLoop {
        app: App::new(launch.state),
        screen,
        saver: saver::start(profile, sender.clone()),
        recompiler: Recompiler::new(sender.clone()),
        jobs: Jobs::new(sender.clone()),
        events,
        keyboard: events::listen(&sender)?,
        sender: sender.clone(),
        postponed: VecDeque::new(),
    };
    event_loop.screen.draw(&mut event_loop.app)?;

    let (state, jobs) = (&mut event_loop.app.state, &mut event_loop.jobs);
    jobs.find_compilers(launch.compilers, state);
    let binary_watcher = Watcher::start(move || _ = sender.send(Event::BinaryChanged));
    if let Some(binary) = &state.kernels.binary {
        binary_watcher.watch(binary.files.built.clone(), SystemTime::now());
        jobs.read_files(state);
    } else if state.kernels.source.is_none() {
        state.list_sources();
    }
    state.change(launch.changes);
    let ending = event_loop.run()?;
    Ok((ending, event_loop.app.state))
}

impl EventLoop {
    fn run(&mut self) -> Result<Ending> {
        loop {
            while let Some(effect) = self.app.state.next_effect() {
                if let Break(ending) = self.perform(effect)? {
                    return Ok(ending);
                }
            }
            self.recompiler.keep_up(&mut self.app.state, &mut self.jobs);
            let shows_code = self.app.shows_code();
            if let Some(work) = self.app.state.code_work(shows_code) {
                self.jobs.annotate(work);
            }
            let event = self.next_event()?;
            self.handle(event)?;
        }
    }

    /// Draws a frame only when no event is waiting, so that fast typing is never behind the screen.
    fn next_event(&mut self) -> Result<Event> {
        if let Some(input) = self.postponed.pop_front() {
            return Ok(Event::Input(input));
        }
        if let Ok(event) = self.events.try_recv() {
            return Ok(event);
        }
        self.screen.draw(&mut self.app)?;
        Ok(self.events.recv()?)
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Input(input) => self.app.handle(input),
            Event::Job(cancel, _) if cancel.is_cancelled() => {}
            Event::Job(_, message) => {
                self.recompiler.observe(&message);
                self.app.receive(message);
            }
            Event::Save(event) => self.app.state.follow_save(event),
            Event::SourceChanged => {
                self.recompiler.start_afresh(&mut self.jobs);
                self.app.state.note_changed_files();
            }
            Event::BinaryChanged => self.jobs.read_files(&self.app.state),
            Event::Stop => self.screen.stop()?,
            Event::Continue => self.screen.reclaim()?,
            Event::InputLost => self.app.state.queue(Effect::Abort),
            Event::EditorClosed(_) => {}
        }
        Ok(())
    }

    fn perform(&mut self, effect: Effect) -> Result<ControlFlow<Ending>> {
        let uses_command = matches!(
            effect,
            Effect::CopyCommand | Effect::CopyLinkCommand | Effect::Quit
        );
        if uses_command && self.wait_for_compiler()?.is_break() {
            return Ok(Break(Ending::Abort));
        }
        match effect {
            Effect::Save(edits) => self.save(SaveJob::Values(edits))?,
            Effect::Remember(preference) => self.save(SaveJob::Preference(preference))?,
            Effect::CopyCommand => self.copy(command_text),
            Effect::CopyLinkCommand => self.copy(|export, style| Ok(export.link_text(style)?)),
            Effect::CopyPatch => self.copy_patch(),
            Effect::FindCompilers => self.jobs.find_compilers(Vec::new(), &self.app.state),
            Effect::ListCompilers => self.jobs.list_compilers(),
            Effect::LoadCompiler(name) => self.jobs.load_compiler(name),
            Effect::ListProfiles => self
                .app
                .receive(Message::Listed(Popup::Profiles(ProfileFile::all()))),
            Effect::SwitchProfile(file) => self.switch_profile(file)?,
            Effect::ListSources => self.jobs.list_sources(&self.app.state),
            Effect::StartTask(task) => self.jobs.start_task(task, &mut self.app.state),
            Effect::FinishTask => self.jobs.stop(JobKind::Task),
            Effect::DropTask => self.jobs.cancel(JobKind::Task),
            Effect::Edit(file, line) => self.edit(&file, line)?,
            Effect::Redraw => self.screen.reclaim()?,
            Effect::Suspend => self.suspend(),
            Effect::Quit => return Ok(Break(self.quit()?)),
            Effect::Abort => return Ok(Break(Ending::Abort)),
        }
        Ok(Continue(()))
    }

    fn copy(&mut self, text_of: fn(&Export, Style) -> Result<String>) {
        let state = &mut self.app.state;
        let copied = state
            .export()
            .context("choose a GPU first")
            .and_then(|export| text_of(&export, state.style))
            .and_then(|text| clipboard::copy(&text));
        match copied {
            Ok(destination) => state.say(Tone::Good, destination),
            Err(error) => state.say(Tone::Bad, format!("{error:#}")),
        }
    }

    fn copy_patch(&mut self) {
        let state = &mut self.app.state;
        match state
            .diff()
            .and_then(|(diff, how)| Ok((clipboard::copy(&diff)?, how)))
        {
            Ok((destination, how)) => state.say(Tone::Good, format!("{destination}, for {how}")),
            Err(error) => state.say(Tone::Bad, format!("{error:#}")),
        }
    }

    /// Returns once the job is done, unless it has to wait for a lock. So what is on screen is
    /// normally on disk too.
    fn save(&mut self, job: SaveJob) -> Result<()> {
        self.saver.send(job)?;
        self.app.state.saving.pending += 1;
        while let saving = &self.app.state.saving
            && saving.pending > 0
            && saving.blocked_on.is_none()
        {
            match self.events.recv()? {
                Event::Input(input) => self.postponed.push_back(input),
                event => self.handle(event)?,
            }
        }
        Ok(())
    }

    /// Refused while a save waits for its lock, since a value set meanwhile would go to one
    /// profile on screen and to the other on disk.
    fn switch_profile(&mut self, file: ProfileFile) -> Result<()> {
        if self.app.state.saving.pending > 0 {
            let text = "the profile cannot be changed while a save is waiting";
            self.app.state.say(Tone::Warning, text);
            return Ok(());
        }
        self.save(SaveJob::Switch(file))
    }

    /// Tries a failed save once more, and waits for a blocked one.
    fn quit(&mut self) -> Result<Ending> {
        if self.app.state.saving.failure.is_some() {
            self.save(SaveJob::Values(Vec::new()))?;
        }
        while self.app.state.saving.pending > 0 {
            let problem = self.app.state.saving.problem().unwrap_or_default();
            let text = format!("waiting to save: {problem}; {ABORT} leaves without saving");
            self.app.state.say(Tone::Warning, text);
            match self.next_event()? {
                Event::InputLost => return Ok(Ending::Abort),
                Event::Input(input) if is_abort(&input) => return Ok(Ending::Abort),
                Event::Input(_) => {}
                event => self.handle(event)?,
            }
        }
        Ok(Ending::Quit)
    }

    fn edit(&mut self, file: &Path, line: u32) -> Result<()> {
        let complaint = match editor::command(file, line) {
            Err(error) => format!("{error:#}"),
            Ok(command) => {
                let name = command.get_program().display().to_string();
                let _pause = self.keyboard.pause()?;
                self.screen.release()?;
                let ending = shutdown::leaving_keys_to_child(|| self.wait_for_editor(command))?;
                self.screen.reclaim()?;
                match ending {
                    Ok(status) if status.success() => return Ok(()),
                    Ok(status) => format!("{name} ended with {status}"),
                    Err(error) => format!("cannot run {name}: {error}; check EDITOR"),
                }
            }
        };
        self.app.state.say(Tone::Bad, complaint);
        Ok(())
    }

    /// Draws nothing meanwhile. When the editor is suspended, so is this program.
    fn wait_for_editor(&mut self, mut command: Command) -> Result<io::Result<ExitStatus>> {
        let sender = self.sender.clone();
        thread::spawn(move || _ = sender.send(Event::EditorClosed(command.status())));
        loop {
            match self.events.recv()? {
                Event::EditorClosed(ending) => return Ok(ending),
                Event::Input(input) => self.postponed.push_back(input),
                Event::Stop => os::stop()?,
                Event::Continue => {}
                event => self.handle(event)?,
            }
        }
    }

    fn suspend(&mut self) {
        if !os::suspend_job() {
            let state = &mut self.app.state;
            state.say(Tone::Bad, "there is no shell to suspend to");
        }
    }

    /// Breaks if the user aborts meanwhile. Other input is handled afterwards, in order.
    fn wait_for_compiler(&mut self) -> Result<ControlFlow<()>> {
        let deadline = Instant::now() + PROBE_WAIT;
        while self.app.state.is_command_provisional() {
            self.recompiler.keep_up(&mut self.app.state, &mut self.jobs);
            let time_left = deadline.saturating_duration_since(Instant::now());
            match self.events.recv_timeout(time_left) {
                Ok(Event::Input(input)) if is_abort(&input) => return Ok(Break(())),
                Ok(Event::Input(input)) => self.postponed.push_back(input),
                Ok(event) => self.handle(event)?,
                Err(_) => break,
            }
        }
        Ok(Continue(()))
    }
}

fn command_text(export: &Export, style: Style) -> Result<String> {
    export
        .text(style)
        .with_context(|| export.findings.iter().join("; "))
}

fn is_abort(input: &Input) -> bool {
    matches!(input, Input::Key(key) if Key::from(*key) == ABORT)
}
