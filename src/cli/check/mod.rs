//! `gpuflags check`

mod inputs;
mod json;
mod text;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result};

use inputs::Input;

use super::output::{print_json, tell};
use super::{Context, Outcome};
use crate::catalog::{Compiler, Facts, Opt, Vendor, catalog};
use crate::check::{Invocations, Report};
use crate::export::Format;
use crate::selection::Severity;
use crate::sources::Source;

#[derive(clap::Args)]
pub struct Arguments {
    /// Build files, scripts, logs, compile_commands.json, or folders to search; - for standard input
    #[arg(value_name = "PATH", conflicts_with = "words")]
    paths: Vec<PathBuf>,
    /// The flags themselves
    #[arg(last = true, value_name = "ARGS")]
    words: Vec<String>,
    /// Exit with 1 on a warning too
    #[arg(long, visible_alias = "strict")]
    deny_warnings: bool,
    /// Report nothing about the flag or GPU of this name
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    ignore: Vec<String>,
}

/// One input, and what was found in it.
struct Checked {
    name: String,
    source: Source,
    /// The offset of each line end.
    newlines: Vec<usize>,
    report: Report,
}

/// The compiler of each vendor that the inputs have needed so far.
#[derive(Default)]
struct Compilers(BTreeMap<Vendor, &'static Compiler>);

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let mut compilers = Compilers::default();
    let mut checked = Vec::new();
    for input in inputs::collect(&arguments.paths, &arguments.words)? {
        match read(context, &input) {
            Ok(Some((source, invocations))) => {
                let invocations = invocations.ignoring(&arguments.ignore);
                compilers.add(context, invocations.vendors())?;
                let report =
                    invocations.check(&context.named_targets()?, |vendor| compilers.of(vendor));
                checked.push(Checked::new(input.name(), source, report));
            }
            Ok(None) => {}
            // One odd file must not hide the findings of a whole project.
            Err(error) if input.was_found() => tell(format_args!("warning: {error:#}")),
            Err(error) => return Err(error),
        }
    }
    if context.shared.json {
        print_json(&json::Output::new(&checked, &compilers))?;
    } else {
        text::print_report(&checked, &compilers)?;
    }
    let failing = if arguments.deny_warnings {
        Severity::Warning
    } else {
        Severity::Error
    };
    Ok(Outcome::failure_if(
        checked
            .iter()
            .any(|one| one.report.worst() >= Some(failing)),
    ))
}

/// `None` for a script in a folder that turns out to be no build file.
fn read(context: &Context, input: &Input) -> Result<Option<(Source, Invocations)>> {
    let cannot_read = || format!("cannot read {}", input.name());
    let Some(mut source) = input.read().with_context(cannot_read)? else {
        return Ok(None);
    };
    if context.shared.format == Some(Format::Opencl) {
        source = source.into_option_string();
    }
    let invocations = Invocations::read(&source, &input.response_files(), context.vendor()?);
    Ok(Some((source, invocations.with_context(cannot_read)?)))
}

impl Checked {
    fn new(name: String, source: Source, report: Report) -> Self {
        let newlines = memchr::memchr_iter(b'\n', source.text().as_bytes()).collect();
        Self {
            name,
            source,
            newlines,
            report,
        }
    }

    /// The number of the line that holds `offset`, and where that line starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let before = self.newlines.partition_point(|newline| *newline < offset);
        let start = self.newlines[..before]
            .last()
            .map_or(0, |newline| newline + 1);
        (before + 1, start)
    }
}

impl Compilers {
    fn add(&mut self, context: &Context, vendors: impl IntoIterator<Item = Vendor>) -> Result<()> {
        for vendor in vendors {
            if !self.0.contains_key(&vendor) {
                self.0.insert(vendor, context.compiler(vendor)?);
            }
        }
        Ok(())
    }

    fn of(&self, vendor: Vendor) -> &'static Compiler {
        self.0
            .get(&vendor)
            .copied()
            .unwrap_or_else(|| catalog().newest(vendor))
    }

    /// Those of the option's compiler, or else of the newest release that has it.
    fn facts(&self, option: &'static Opt) -> &'static Facts {
        self.of(option.vendor())
            .facts(option)
            .unwrap_or(&option.facts)
    }
}
