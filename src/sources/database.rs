//! Reads `compile_commands.json`.

use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Collector;
use crate::catalog::Tool;
use crate::fault::Fault;
use crate::invocation::{Invocation, Word};
use crate::selection::Finding;

pub const FILE_NAME: &str = "compile_commands.json";

/// Programs that run the compiler which is named after them.
const LAUNCHERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

#[derive(Deserialize)]
pub struct Entry {
    #[serde(default)]
    pub directory: PathBuf,
    /// It may be relative to `directory`.
    pub file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
    #[serde(skip)]
    span: Range<usize>,
}

/// Whether `text` starts as a database does. It may still be cut short or damaged.
pub(super) fn resembles(text: &str) -> bool {
    let first_key = || {
        let object = text
            .trim_start()
            .strip_prefix('[')?
            .trim_start()
            .strip_prefix('{')?;
        object.trim_start().strip_prefix('"')?.split('"').next()
    };
    match first_key() {
        Some("directory") => true,
        Some("file") => text.contains("\"command\"") || text.contains("\"arguments\""),
        Some("command" | "arguments" | "output") => text.contains("\"file\""),
        _ => false,
    }
}

/// Each entry is parsed only when it is reached, since a database can be large.
pub fn entries(text: &str) -> Result<impl Iterator<Item = Result<Entry, Fault>>, Fault> {
    let damaged = |reason: String| {
        Fault::new(format!("the compilation database is damaged: {reason}"))
            .fix("have the build write it again")
    };
    let raw: Vec<&RawValue> = serde_json::from_str(text).map_err(|e| damaged(e.to_string()))?;
    Ok(raw.into_iter().enumerate().map(move |(index, raw)| {
        let json = raw.get();
        let start = json.as_ptr().addr() - text.as_ptr().addr();
        let entry = serde_json::from_str(json)
            .map_err(|error| damaged(format!("in entry {}, {error} of it", index + 1)))?;
        Ok(Entry {
            span: start..start + json.len(),
            ..entry
        })
    }))
}

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<(), Fault> {
    for entry in entries(text)? {
        let invocation = entry?.parse(collector)?;
        (collector.sink)(invocation);
    }
    Ok(())
}

impl Entry {
    fn parse(mut self, collector: &mut Collector) -> Result<Invocation, Fault> {
        let texts = self.arguments.take().or_else(|| self.split_command());
        let word = |text| Word {
            text,
            span: self.span.clone(),
        };
        let mut words = texts
            .into_iter()
            .flatten()
            .skip_while(|text| is_launcher(text));
        let Some(program) = words.next() else {
            let file = self.file.display().to_string();
            let message =
                format!("the entry for {file} has no command that can be read, so it was skipped");
            let mut invocation = Invocation::default();
            invocation.syntax_error(&word(file), Finding::warning(message));
            return Ok(invocation);
        };
        let mut invocation = match Tool::of_program(&program) {
            Some(tool) => Invocation::new(tool, program),
            None => Invocation {
                program: vec![program],
                ..Invocation::default()
            },
        };
        invocation.directory = Some(self.directory.clone());
        collector.parse(&mut invocation, words.map(word).collect())?;
        Ok(invocation)
    }

    fn split_command(&self) -> Option<Vec<String>> {
        let command = self.command.as_deref()?;
        let is_from_windows = self
            .directory
            .to_str()
            .is_some_and(|path| path.get(1..2) == Some(":"));
        if !is_from_windows {
            return shlex::split(command);
        }
        // There a backslash separates folders, and escapes only a quote.
        shlex::split(&command.replace('\\', "/").replace("/\"", "\\\""))
    }
}

fn is_launcher(program: &str) -> bool {
    let file = program.rsplit(['/', '\\']).next().unwrap_or(program);
    LAUNCHERS.contains(&file.trim_end_matches(".exe"))
}
