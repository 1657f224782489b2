//! Tells a program that answers, or refuses, from one that does not work.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::compilers::run::{Run, ask};
use crate::platform::os;

/// A shell exits with this or more when its program could not start, or was killed by a signal.
const SHELL_FAILURE: i32 = 126;

/// For a question that a sound program may well refuse.
pub fn ask_unless_crashed(program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Run> {
    let run = ask(program, arguments)?;
    // An old ocloc refuses with a negative number, which arrives here as a large one.
    let shell_failures = SHELL_FAILURE..SHELL_FAILURE + 34;
    let has_crashed = os::has_crashed(run.status)
        || run
            .status
            .code()
            .is_some_and(|code| shell_failures.contains(&code));
    ensure!(!has_crashed, failure(&run));
    Ok(run)
}

pub fn succeeded(run: Run) -> Result<Run> {
    ensure!(run.status.success(), failure(&run));
    Ok(run)
}

/// How a run ended, and the start of what it said.
pub fn failure(run: &Run) -> String {
    const MOST_LINES: usize = 3;
    let said = run.stderr.lines().chain(run.stdout.lines()).map(str::trim);
    let said = said
        .filter(|line| !line.is_empty())
        .take(MOST_LINES)
        .join(" / ");
    match said.as_str() {
        "" => format!("it ended with {}, and said nothing", run.status),
        said => format!("it ended with {}, and said: {said:.400}", run.status),
    }
}
