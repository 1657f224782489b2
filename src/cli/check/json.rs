//! The report as JSON, as `docs/reference/json.md` describes it.

use itertools::Itertools;
use serde::Serialize;

use super::checked::{Checked, Results};
use super::compilers::Compilers;
use crate::catalog::{Gpu, OptionId, TargetId};
use crate::check::{Explained, Located};
use crate::diagnostic::Severity;
use crate::selection::Value;

#[derive(Serialize)]
pub struct ReportJson<'a> {
    gpus: Vec<&'a str>,
    targets: Vec<TargetId>,
    compilers: Vec<&'a str>,
    options: Vec<OptionJson<'a>>,
    findings: Vec<FindingJson<'a>>,
    files: Vec<&'a str>,
    ignored: usize,
    nothing_to_check: bool,
    unread: &'a [String],
}

#[derive(Serialize)]
struct OptionJson<'a> {
    id: &'a OptionId,
    name: &'a str,
    value: serde_json::Value,
    only_for: Option<&'a str>,
    default: Option<serde_json::Value>,
    description: &'a str,
    gpus: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: &'a str,
    severity: Severity,
    argument: &'a str,
    message: String,
    fix: Option<&'a str>,
    line: usize,
    column: usize,
    count: usize,
    file: &'a str,
    problem: Option<&'a str>,
}

impl<'a> ReportJson<'a> {
    pub fn new(results: &'a Results, compilers: &Compilers) -> Self {
        let checked = &results.checked;
        let targets = checked.iter().flat_map(|one| &one.report.targets);
        let options = checked.iter().flat_map(|one| &one.report.options);
        Self {
            gpus: targets
                .clone()
                .map(|target| target.gpu.name.as_str())
                .unique()
                .collect(),
            targets: targets.map(|target| target.id()).unique().collect(),
            compilers: compilers
                .all()
                .map(|compiler| compiler.name())
                .unique()
                .collect(),
            options: options
                .map(|option| OptionJson::new(option, compilers))
                .collect(),
            findings: results
                .findings()
                .map(|(one, found)| FindingJson::new(one, found))
                .collect(),
            files: checked.iter().map(|one| one.name.as_str()).collect(),
            ignored: checked.iter().map(|one| one.report.ignored).sum(),
            nothing_to_check: !results.has_anything,
            unread: &results.unread,
        }
    }
}

impl<'a> OptionJson<'a> {
    fn new(explained: &'a Explained, compilers: &Compilers) -> Self {
        let option = explained.option;
        let names = |gpus: &Vec<&'static Gpu>| gpus.iter().map(|gpu| gpu.name.as_str()).collect();
        Self {
            id: option.id(),
            name: option.name(),
            value: explained.value.to_json(option),
            only_for: explained.only_for.as_deref(),
            default: Value::default_of(compilers.facts(option))
                .map(|default| default.to_json(option)),
            description: option.description(),
            gpus: explained.gpus.as_ref().map(names),
        }
    }
}

impl<'a> FindingJson<'a> {
    fn new(input: &'a Checked, located: &'a Located) -> Self {
        let start = located.span_in(input.document.text()).start;
        let (line, line_start) = input.line_at(start);
        Self {
            rule: located.finding.rule.name,
            severity: located.finding.severity,
            argument: &located.word.text,
            message: located.finding.message(),
            fix: located.finding.fix(),
            line,
            column: start - line_start + 1,
            count: located.count,
            file: &input.name,
            problem: located.problem.map(|problem| problem.name.as_str()),
        }
    }
}
