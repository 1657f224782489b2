//! What must be undone if a signal ends the program: child processes, their files, the terminal.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{io, process};

use crate::platform::os;

type Undo = Box<dyn FnOnce() + Send>;

static PENDING: Mutex<BTreeMap<u64, Undo>> = Mutex::new(BTreeMap::new());
static DIVERSION: Mutex<Option<Undo>> = Mutex::new(None);
static CHILD_HAS_KEYS: AtomicBool = AtomicBool::new(false);

/// Runs its clean-up when dropped, or earlier if the program is ended.
pub struct Cleanup(u64);

/// Makes something and registers its clean-up in one step, so that no signal falls between them.
pub fn with_cleanup<T, U: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> io::Result<(T, U)>,
) -> io::Result<(T, Cleanup)> {
    watch_signals();
    let mut pending = pending();
    let (made, undo) = make()?;
    let key = pending.last_key_value().map_or(0, |(last, _)| last + 1);
    pending.insert(key, Box::new(undo));
    Ok((made, Cleanup(key)))
}

/// Runs `work` to its end. A signal, or an exit on another thread, waits for it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    watch_signals();
    let _pending = pending();
    work()
}

/// Has the next ctrl-c call `stop_work`, so that the program can show what it has found. A second
/// one ends it.
pub fn divert_interrupt(stop_work: impl FnOnce() + Send + 'static) {
    watch_signals();
    *DIVERSION.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(stop_work));
}

/// While `work` runs, ctrl-c is meant for a child that has the terminal, and does not end this program.
pub fn leaving_keys_to_child<T>(work: impl FnOnce() -> T) -> T {
    CHILD_HAS_KEYS.store(true, Ordering::SeqCst);
    let outcome = work();
    CHILD_HAS_KEYS.store(false, Ordering::SeqCst);
    outcome
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let mut pending = pending();
        if let Some(undo) = pending.remove(&self.0) {
            undo();
        }
    }
}

/// Cleans up after every thread, newest first, and exits.
pub fn exit(code: i32) -> ! {
    let mut pending = pending();
    while let Some((_, undo)) = pending.pop_last() {
        undo();
    }
    process::exit(code)
}

/// If that fails, a signal still ends the program, but without the clean-up.
fn watch_signals() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| _ = os::on_termination(handle_signal));
}

fn handle_signal(code: i32) {
    if CHILD_HAS_KEYS.load(Ordering::SeqCst) && os::ENDINGS_BY_KEY.contains(&code) {
        return;
    }
    let diversion = DIVERSION
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take();
    match diversion {
        Some(stop_work) if code == os::INTERRUPTED => stop_work(),
        _ => exit(code),
    }
}

fn pending() -> MutexGuard<'static, BTreeMap<u64, Undo>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}
