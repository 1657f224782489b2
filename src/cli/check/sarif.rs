//! The findings as SARIF 2.1.0, which code hosts show beside the lines of a pull request.

use std::path::Path;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::checked::{Checked, Results};
use crate::check::Located;
use crate::diagnostic::Rule;
use crate::text::with_slashes;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(results: &Results) -> Value {
    let (findings, failures) = (results.findings(), &results.unread);
    let rules = findings
        .clone()
        .map(|(_, found)| found.finding.rule)
        .unique();
    let failure = |text| json!({"level": "error", "message": {"text": text}});
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.map(rule).collect_vec(),
            }},
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": failures.iter().map(failure).collect_vec(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": findings.map(|(input, found)| result(input, found)).collect_vec(),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.explanation},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(input: &Checked, located: &Located) -> Value {
    let (text, finding) = (input.document.text(), &located.finding);
    let span = located.span_in(text);
    let (line, line_start) = input.line_at(span.start);
    let column = text[line_start..span.start].chars().count() + 1;
    let width = text[span].chars().take_while(|one| *one != '\n').count();
    json!({
        "ruleId": finding.rule.name,
        "level": finding.severity,
        "message": {"text": finding.to_string()},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&input.name)},
            "region": {"startLine": line, "startColumn": column, "endColumn": column + width},
        }}],
    })
}

fn uri(name: &str) -> String {
    let (path, escaped) = (Path::new(name), |text| utf8_percent_encode(text, ESCAPED));
    let text = with_slashes(path);
    match text.split_once(":/") {
        _ if !path.is_absolute() => escaped(text.trim_start_matches("./")).to_string(),
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{drive}:/{}", escaped(rest)),
        _ => format!("file://{}", escaped(&text)),
    }
}
