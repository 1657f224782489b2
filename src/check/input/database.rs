//! Reads `compile_commands.json`.

use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::collector::{Collector, parse_arguments};
use super::limits::refuse_long_command;
use super::response::ResponseFiles;
use super::windows;
use crate::catalog::Tool;
use crate::diagnostic::Fault;
use crate::diagnostic::rules::{SeparateLink, UnreadInput};
use crate::invocation::igc::icpx;
use crate::invocation::{Invocation, Language, Parser, Word};

pub const FILE_NAME: &str = "compile_commands.json";

/// Programs that run the compiler which is named after them.
const LAUNCHERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

/// One entry of a database.
#[derive(Default, Deserialize)]
pub struct CompileCommand {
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
pub fn entries(text: &str) -> Result<impl Iterator<Item = Result<CompileCommand, Fault>>, Fault> {
    let damaged = |reason: String| {
        Fault::new(format!("the compilation database is damaged: {reason}"))
            .fix("have the build write it again")
    };
    let raw: Vec<&RawValue> = serde_json::from_str(text).map_err(|e| damaged(e.to_string()))?;
    Ok(raw.into_iter().enumerate().map(move |(index, raw)| {
        let json = raw.get();
        refuse_long_command(json.len())?;
        let start = json.as_ptr().addr() - text.as_ptr().addr();
        let entry = serde_json::from_str(json)
            .map_err(|error| damaged(format!("in entry {}, {error} of it", index + 1)))?;
        Ok(CompileCommand {
            span: start..start + json.len(),
            ..entry
        })
    }))
}

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<(), Fault> {
    let (mut awaiting_link, mut has_link) = (None, false);
    for entry in entries(text)? {
        let invocation = entry?.parse(&mut collector.parser, collector.files)?;
        if invocation.language == Some(Language::Sycl) {
            has_link |= invocation.links();
            awaiting_link = awaiting_link.or_else(|| flag_awaiting_link(&invocation));
        }
        (collector.sink)(invocation)?;
    }
    if let Some(word) = awaiting_link
        && !has_link
    {
        let mut invocation = Invocation::default();
        invocation.syntax_error(&word, SeparateLink::NotInDatabase);
        (collector.sink)(invocation)?;
    }
    Ok(())
}

/// The `-fsycl` of a compile that leaves the device code to the link.
fn flag_awaiting_link(compile: &Invocation) -> Option<Word> {
    if icpx::generates_code_in_compile(compile) {
        return None;
    }
    let mut words = compile.arguments.iter().map(|argument| &argument.word);
    words.find(|word| word.text == "-fsycl").cloned()
}

impl CompileCommand {
    /// For a command that the user pasted, if it starts with a program and not with a flag.
    pub fn of_words(words: &[String]) -> Option<Self> {
        if words.first()?.starts_with(['-', '@']) {
            return None;
        }
        Some(Self {
            arguments: Some(words.to_vec()),
            ..Self::default()
        })
    }

    /// The command as one line for a shell, if the entry has it so.
    pub fn line(&self) -> &str {
        self.command.as_deref().unwrap_or_default()
    }

    pub fn path(&self) -> PathBuf {
        self.directory.join(&self.file)
    }

    pub fn invocation(self, files: &dyn ResponseFiles) -> Result<Invocation, Fault> {
        self.parse(&mut Parser::default(), files)
    }

    fn parse(
        mut self,
        parser: &mut Parser,
        files: &dyn ResponseFiles,
    ) -> Result<Invocation, Fault> {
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
            let (file, name) = (&self.file, self.file.display().to_string());
            let mut invocation = Invocation::default();
            invocation.syntax_error(&word(name), UnreadInput::DatabaseEntry { file });
            return Ok(invocation);
        };
        let mut invocation = match Tool::of_program(&program) {
            Some(tool) => Invocation::new(tool, program),
            None => Invocation {
                program: vec![program],
                ..Invocation::default()
            },
        };
        parser.is_for_windows = windows::has_drive(&self.directory.to_string_lossy());
        invocation.directory = Some(self.directory.clone());
        parse_arguments(parser, &mut invocation, words.map(word).collect(), files)?;
        Ok(invocation)
    }

    fn split_command(&self) -> Option<Vec<String>> {
        let command = self.command.as_deref()?;
        let directory = self.directory.to_string_lossy();
        let places = [&directory, command];
        windows::split(command, places.into_iter().any(windows::starts_as_windows))
    }
}

fn is_launcher(program: &str) -> bool {
    let file = program.rsplit(['/', '\\']).next().unwrap_or(program);
    LAUNCHERS.contains(&file.trim_end_matches(".exe"))
}
