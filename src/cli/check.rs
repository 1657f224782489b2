//! `gpuflags check`

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::output::{print, print_json, print_styled, print_table, terminal_width};
use super::{Context, Outcome, WrongUsage};
use crate::catalog::{Compiler, Vendor, catalog};
use crate::check::{Explained, Line, Located, MAX_BYTES, Report};
use crate::describe::default_label;
use crate::export::shell;
use crate::files;
use crate::selection::{Severity, Value};
use crate::text::{counted, printable};

/// How much of a long line is kept on either side of a finding, in bytes.
const MARGIN: usize = 4096;
const MOST_SHOWN: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A script, build file, log or compile_commands.json; - for standard input
    #[arg(value_name = "FILE", conflicts_with = "words")]
    file: Option<PathBuf>,
    /// The flags themselves
    #[arg(last = true, value_name = "ARGS")]
    words: Vec<String>,
    /// Exit with 1 on a warning too
    #[arg(long, visible_alias = "strict")]
    deny_warnings: bool,
}

type Compilers = BTreeMap<Vendor, &'static Compiler>;

/// The text to check, with the places of its lines.
struct Input {
    name: String,
    text: String,
    newlines: Vec<usize>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let input = Input::read(&arguments)?;
    let line = Line::read(&input.text, context.shared.format, context.vendor()?)?;
    let compilers: Compilers = line
        .vendors()
        .into_iter()
        .map(|v| anyhow::Ok((v, context.compiler(v)?)))
        .try_collect()?;
    let compiler = |vendor| {
        compilers
            .get(&vendor)
            .copied()
            .unwrap_or_else(|| catalog().newest(vendor))
    };
    let report = line.check(&context.named_targets()?, compiler);

    if context.shared.json {
        print_json(&to_json(&report, &input, &compilers))?;
    } else {
        explain(&report, compiler)?;
        for located in report.findings.iter().take(MOST_SHOWN) {
            print_styled(format_args!("{}\n", input.point_at(located)))?;
        }
        print(summary(&report))?;
    }
    let failing = if arguments.deny_warnings {
        Severity::Warning
    } else {
        Severity::Error
    };
    Ok(Outcome::failure_if(report.worst() >= Some(failing)))
}

impl Input {
    fn read(Arguments { file, words, .. }: &Arguments) -> Result<Self> {
        let (name, text) = match (file, &words[..]) {
            (None, [whole]) => ("arguments".into(), whole.clone()),
            (None, [_, ..]) => ("arguments".into(), shell::join(words)),
            (Some(path), _) if path.as_os_str() != "-" => {
                let text = files::read_text(path, MAX_BYTES)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                (path.display().to_string(), text)
            }
            _ => {
                ensure!(
                    file.is_some() || !io::stdin().is_terminal(),
                    WrongUsage("give a file, - for standard input, or the flags after --")
                );
                (
                    "stdin".into(),
                    files::read_stream(io::stdin(), MAX_BYTES).context("cannot read the input")?,
                )
            }
        };
        ensure!(
            !text.contains('\0'),
            "{name} holds NUL bytes, so it is not text; save it as UTF-8"
        );
        Ok(Self {
            newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            name,
            text,
        })
    }

    /// The line's number, and where it starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let before = self.newlines.partition_point(|newline| *newline < offset);
        (
            before + 1,
            before
                .checked_sub(1)
                .map_or(0, |index| self.newlines[index] + 1),
        )
    }

    /// The finding as rustc would show it.
    fn point_at(&self, located: &Located) -> String {
        let Located { finding, count, .. } = located;
        let span = located.span_in(&self.text);
        let (line, line_start) = self.line_at(span.start);
        let line_end = self
            .newlines
            .get(line - 1)
            .copied()
            .unwrap_or(self.text.len());
        let end = self
            .text
            .floor_char_boundary(span.end.min(line_end).min(span.start + MARGIN));
        let from = self
            .text
            .ceil_char_boundary(span.start.saturating_sub(MARGIN).max(line_start));
        let to = self.text.floor_char_boundary((end + MARGIN).min(line_end));

        let shown =
            |range: Range<usize>| printable(self.text[range].trim_end_matches('\r')).into_owned();
        let (before, marked) = (shown(from..span.start), shown(span.start..end));
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let snippet = Snippet::source(format!("{before}{marked}{}", shown(end..to)));
        let snippet = snippet
            .path(printable(&self.name))
            .line_start(line)
            .annotation(mark);
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let help = finding
            .fix
            .iter()
            .map(|fix| Level::HELP.message(printable(fix)));
        let times = (*count > 1).then(|| Level::NOTE.message(format!("found {count} times")));
        let group = level
            .primary_title(printable(&finding.message))
            .element(snippet)
            .elements(help.chain(times));
        Renderer::styled()
            .term_width(terminal_width().unwrap_or(120))
            .render(&[group])
    }
}

fn explain(report: &Report, compiler: impl Fn(Vendor) -> &'static Compiler) -> Result<()> {
    let targets = report.targets.iter().map(|target| {
        let about = target
            .gpu
            .architecture
            .iter()
            .chain(target.gpu.products.iter().take(3))
            .join(", ");
        vec![target.id(), String::new(), about]
    });
    let options = report.options.iter().map(
        |Explained {
             option,
             value,
             only_for,
             ..
         }| {
            let facts = compiler(option.vendor())
                .facts(option)
                .unwrap_or(&option.facts);
            let default = Some(default_label(facts))
                .filter(|label| !label.is_empty())
                .map(|label| format!("default {label}"));
            let only_for = only_for
                .as_ref()
                .map(|wanted| format!(" for {wanted}"))
                .unwrap_or_default();
            let setting = format!("{} = {}{only_for}", option.name(), value.label());
            vec![
                setting,
                default.unwrap_or_default(),
                option.description().to_owned(),
            ]
        },
    );
    let rows = targets.chain(options).take(MOST_SHOWN).collect_vec();
    if !rows.is_empty() {
        print_table(&rows)?;
        print("")?;
    }
    Ok(())
}

fn summary(report: &Report) -> String {
    let count = |severity| {
        report
            .findings
            .iter()
            .filter(|located| located.finding.severity == severity)
            .count()
    };
    let amounts = [
        (report.targets.len(), "target"),
        (report.options.len(), "option"),
        (count(Severity::Error), "error"),
        (count(Severity::Warning), "warning"),
    ];
    let hidden = (report.findings.len() > MOST_SHOWN).then_some("; --json shows every finding");
    amounts
        .map(|(amount, noun)| counted(amount, noun))
        .join(", ")
        + hidden.unwrap_or_default()
}

fn to_json(report: &Report, input: &Input, compilers: &Compilers) -> serde_json::Value {
    let options = report.options.iter().map(|Explained { option, value, only_for, .. }| {
        let facts = compilers.get(&option.vendor()).and_then(|c| c.facts(option)).unwrap_or(&option.facts);
        json!({
            "id": option.id(), "name": option.name(), "value": value.to_json(option), "only_for": only_for,
            "default": Value::default_of(facts).map(|default| default.to_json(option)),
            "description": option.description(),
        })
    });
    let findings = report.findings.iter().map(|located| {
        let (finding, start) = (&located.finding, located.span_in(&input.text).start);
        let (line, line_start) = input.line_at(start);
        json!({
            "severity": finding.severity, "argument": located.argument, "message": finding.message,
            "fix": finding.fix, "line": line, "column": start - line_start + 1, "count": located.count,
        })
    });
    json!({
        "gpus": report.targets.iter().map(|target| &target.gpu.name).unique().collect_vec(),
        "targets": report.targets.iter().map(|target| target.id()).collect_vec(),
        "compilers": compilers.values().map(|compiler| compiler.name()).collect_vec(),
        "options": options.collect_vec(),
        "findings": findings.collect_vec(),
    })
}
