//! The user's own editor.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::os;

/// A command that opens `file`, an absolute path, at `line`. No shell sees the file's name.
pub fn command(file: &Path, line: u32) -> Result<Command> {
    ensure!(
        file.is_absolute() && file.is_file(),
        "{} is not on this machine",
        file.display()
    );
    let mut settings = ["EDITOR", "VISUAL"].into_iter().flat_map(env::var);
    let setting = settings.find(|setting| !setting.trim().is_empty());
    let setting = setting.context("set EDITOR to your editor, such as EDITOR=vim")?;
    let words = match Path::new(&setting).is_file() {
        true => Some(vec![setting.clone()]),
        false => os::split_command(&setting),
    };
    let (program, own) = words
        .as_deref()
        .and_then(<[_]>::split_first)
        .with_context(|| format!("EDITOR is `{setting}`, which is no command; check its quotes"))?;
    // On Windows an editor is often started by a batch file, which `Command` does not look for.
    let mut command = Command::new(which::which(program).unwrap_or(program.into()));
    command.args(own).args(arguments(program, file, line));
    // Standard output may be a pipe that waits for the command line.
    command.stdin(os::keyboard()?);
    command.stdout(os::terminal()?).stderr(os::terminal()?);
    Ok(command)
}

fn arguments(program: &str, file: &Path, line: u32) -> Vec<OsString> {
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match Path::new(program)
        .file_stem()
        .and_then(|name| name.to_str())
    {
        Some("code" | "code-insiders" | "codium" | "cursor") => vec!["--goto".into(), with_line],
        Some("subl" | "zed" | "hx") => vec![with_line],
        Some("notepad") => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
