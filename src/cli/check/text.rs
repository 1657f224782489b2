//! The report as text: what the flags mean, each finding at its place, and a summary.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::Result;
use itertools::Itertools;

use super::checked::{Checked, Results};
use super::compilers::Compilers;
use crate::check::{Explained, Located};
use crate::cli::output::{print, print_styled, print_table, terminal_width};
use crate::describe::default_label;
use crate::diagnostic::Severity;
use crate::selection::Target;
use crate::text::{counted, printable};

/// How much of a long line is kept on either side of a finding, in bytes.
const MARGIN: usize = 4096;
const MOST_SHOWN: usize = 200;

pub fn print_report(results: &Results, compilers: &Compilers) -> Result<()> {
    let (checked, unread) = (&results.checked, results.unread.len());
    let targets = checked.iter().flat_map(|one| &one.report.targets);
    let targets = targets.unique_by(|target| target.id()).collect_vec();
    let options = checked.iter().flat_map(|one| &one.report.options);
    let options = options
        .map(|option| option_row(option, &targets, compilers))
        .unique()
        .collect_vec();
    let findings = results.findings().collect_vec();

    let rows = targets
        .iter()
        .map(|target| target_row(target))
        .chain(options.iter().cloned());
    let rows = rows.take(MOST_SHOWN).collect_vec();
    if !rows.is_empty() {
        print_table(&rows)?;
        print("")?;
    }
    for (input, located) in most_serious(&findings) {
        print_styled(format_args!("{}\n", point_at(input, located)))?;
    }
    let mut amounts = vec![
        counted(targets.len(), "target"),
        counted(options.len(), "option"),
    ];
    amounts.extend(amounts_of_findings(checked));
    if !results.has_anything {
        amounts = vec!["nothing to check: no GPU flag, target or known message was found".into()];
    }
    if let count @ 1.. = checked.iter().map(|one| one.report.unknown_errors()).sum() {
        amounts.push(format!(
            "{} not recognised",
            counted(count, "error message")
        ));
    }
    if unread > 0 {
        amounts.push(format!("{} not read", counted(unread, "file")));
    }
    if checked.len() != 1 {
        amounts.insert(0, counted(checked.len(), "file"));
    }
    let mut summary = amounts.join(", ");
    if findings.len() > MOST_SHOWN {
        summary += "; --json shows every finding";
    }
    print(summary)
}

fn target_row(target: &Target) -> Vec<String> {
    let gpu = target.gpu;
    let about = gpu
        .architecture
        .iter()
        .chain(gpu.products.iter().take(3))
        .join(", ");
    vec![target.id().to_string(), String::new(), about]
}

fn option_row(explained: &Explained, targets: &[&Target], compilers: &Compilers) -> Vec<String> {
    let Explained {
        option,
        value,
        only_for,
        gpus,
        ..
    } = explained;
    let mut same_vendor = targets
        .iter()
        .filter(|target| target.gpu.vendor() == option.vendor());
    let some_gpus = gpus
        .as_ref()
        .filter(|gpus| !same_vendor.all(|target| gpus.contains(&target.gpu)));
    let restriction = only_for
        .clone()
        .or(some_gpus.map(|gpus| gpus.iter().map(|gpu| &gpu.name).join(", ")));
    let restriction = restriction
        .map(|names| format!(" for {names}"))
        .unwrap_or_default();
    let default = match default_label(compilers.facts(option)) {
        label if label.is_empty() => label,
        label => format!("default {label}"),
    };
    let setting = format!("{} = {}{restriction}", option.name(), value.label());
    vec![setting, default, option.description().to_owned()]
}

/// As many as are shown, in their order. Notes give way to what fails the check.
fn most_serious<'a>(
    findings: &[(&'a Checked, &'a Located)],
) -> impl Iterator<Item = (&'a Checked, &'a Located)> {
    let ranked = findings.iter().copied().enumerate();
    ranked
        .sorted_by_key(|(_, (_, located))| std::cmp::Reverse(located.finding.severity))
        .take(MOST_SHOWN)
        .sorted_by_key(|(rank, _)| *rank)
        .map(|(_, found)| found)
}

fn amounts_of_findings(checked: &[Checked]) -> Vec<String> {
    let findings = checked.iter().flat_map(|one| &one.report.findings);
    let count = |severity| {
        findings
            .clone()
            .filter(|found| found.finding.severity == severity)
            .count()
    };
    let ignored: usize = checked.iter().map(|one| one.report.ignored).sum();
    let mut amounts = vec![
        counted(count(Severity::Error), "error"),
        counted(count(Severity::Warning), "warning"),
    ];
    if ignored > 0 {
        amounts.push(format!("{ignored} ignored"));
    }
    amounts
}

/// The finding as rustc would show it.
fn point_at(input: &Checked, located: &Located) -> String {
    let Located { finding, count, .. } = located;
    let (line, shown, marked) = excerpt(input, located.span_in(input.document.text()));
    let snippet = Snippet::source(shown)
        .path(printable(&input.name))
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(marked));
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let help = finding
        .fix()
        .into_iter()
        .map(|fix| Level::HELP.message(printable(fix)));
    let times = (*count > 1).then(|| Level::NOTE.message(format!("found {count} times")));
    let title = format!("{} [{}]", finding.message(), finding.rule.name);
    let group = level
        .primary_title(printable(&title))
        .element(snippet)
        .elements(help.chain(times));
    Renderer::styled()
        .term_width(terminal_width().unwrap_or(120))
        .render(&[group])
}

/// The number of the line where `span` starts, that line made safe to print, and `span` within it.
fn excerpt(input: &Checked, span: Range<usize>) -> (usize, String, Range<usize>) {
    let text = input.document.text();
    let (line, line_start) = input.line_at(span.start);
    let line_end = span.start
        + text[span.start..]
            .find('\n')
            .unwrap_or(text.len() - span.start);
    let end = text.floor_char_boundary(span.end.min(line_end).min(span.start + MARGIN));
    let from = text.ceil_char_boundary(span.start.saturating_sub(MARGIN).max(line_start));
    let to = text.floor_char_boundary((end + MARGIN).min(line_end));

    let [before, marked, after] =
        [from..span.start, span.start..end, end..to].map(|part| printable(&text[part]));
    (
        line,
        format!("{before}{marked}{after}"),
        before.len()..before.len() + marked.len(),
    )
}
