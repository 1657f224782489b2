//! Reads CMake code: the flags and targets in its commands, and the branches around them.

mod lexer;
mod options;

use std::collections::HashSet;

use lexer::{Call, Item, NotCmake};

use super::collector::Collector;
use super::free_text::{self, Lexeme, Surroundings};
use super::guards::{Condition, is_probe, tests_compiler_version, tests_gpu};
use super::limits::refuse_long_command;
use crate::diagnostic::Fault;
use crate::diagnostic::rules::InvalidCmake;
use crate::invocation::{Invocation, Word};

/// Whether a text with no file name is CMake code. Calls in other languages can look the same.
pub fn resembles(text: &str) -> bool {
    let is_cmakes = |call: &Call| {
        [
            "set", "list", "string", "option", "project", "include", "endif", "message",
        ]
        .contains(&&*call.name)
            || ["add_", "target_", "check_", "cmake_", "find_", "set_"]
                .iter()
                .any(|start| call.name.starts_with(start))
    };
    let has_commas = |call: &Call| call.arguments.iter().any(|item| item.text == ",");
    lexer::calls(text)
        .is_ok_and(|calls| calls.iter().any(is_cmakes) && !calls.iter().any(has_commas))
}

pub fn read(text: &str, collector: &mut Collector) -> Result<(), Fault> {
    let calls = match lexer::calls(text) {
        Ok(calls) => calls,
        Err(NotCmake(offset)) => {
            report_invalid(text, offset, collector)?;
            return free_text::read_script(text, free_text::Dialect::Any, collector);
        }
    };
    (collector.sink)(options::mistakes(&calls))?;
    for call in calls.iter().filter(|call| call.name != "message") {
        refuse_long_command(call.arguments.iter().map(|item| item.text.len() + 1).sum())?;
        let mut lexemes = Vec::new();
        for item in &call.arguments {
            lexemes.extend(lexemes_of(item)?);
        }
        free_text::read_statement(lexemes, context(call), collector)?;
    }
    Ok(())
}

fn report_invalid(text: &str, offset: usize, collector: &mut Collector) -> Result<(), Fault> {
    let first = text[offset..].split_whitespace().next().unwrap_or_default();
    let word = Word {
        text: first.to_owned(),
        span: offset..offset + first.len(),
    };
    let mut invocation = Invocation::default();
    invocation.syntax_error(&word, InvalidCmake::ReadAsText);
    (collector.sink)(invocation)
}

fn context(call: &Call) -> Surroundings {
    let operation = call.arguments.first().map_or("", |item| item.text);
    let only_compares = matches!(&*call.name, "if" | "elseif" | "while")
        || ["REMOVE_ITEM", "FIND", "FILTER", "COMPARE", "REPLACE"].contains(&operation);
    if only_compares {
        Surroundings::comparison()
    } else {
        Surroundings::owned_by(&call.name)
    }
}

/// An unquoted argument may be a list, or a piece of a generator expression.
fn lexemes_of(item: &Item) -> Result<Vec<Lexeme>, Fault> {
    let word = |text| Word {
        text,
        span: item.span.clone(),
    };
    if !item.is_quoted {
        return Ok(free_text::split(&word(item.text.to_owned()))?);
    }
    Ok(vec![Lexeme {
        word: word(unescaped(item.text)),
        is_quoted: true,
    }])
}

/// Without the escapes of quotes, backslashes and line ends. Others, such as `\$`, stay.
fn unescaped(quoted: &str) -> String {
    let mut text = String::new();
    let mut characters = quoted.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && "\"\\\n".contains(*next)) {
            Some('\n') => {}
            escaped => text.push(escaped.unwrap_or(character)),
        }
    }
    text
}

/// The condition under which each call is made.
pub fn conditions(text: &str) -> Vec<(usize, Condition)> {
    let Ok(calls) = lexer::calls(text) else {
        return free_text::conditions(text);
    };
    let mut probe_results = HashSet::new();
    // For each open `if`, the strongest condition of it and of those around it.
    let mut branches: Vec<Condition> = Vec::new();
    let mut conditions = Vec::new();
    for call in &calls {
        let enclosing = branches.last().copied().unwrap_or_default();
        match &*call.name {
            "if" => branches.push(enclosing.max(tested_by(call, &probe_results))),
            "elseif" => {
                branches.pop();
                branches.push(enclosing.max(tested_by(call, &probe_results)));
            }
            "endif" => _ = branches.pop(),
            _ => {}
        }
        let is_probe = is_probe(&call.name);
        if is_probe {
            probe_results.extend(call.arguments.iter().map(|item| item.text));
        }
        let feeds_probe = call
            .arguments
            .iter()
            .take(2)
            .any(|item| item.text.starts_with("CMAKE_REQUIRED_"));
        let branch = branches.last().copied().unwrap_or_default();
        conditions.push((
            call.start,
            if is_probe || feeds_probe {
                Condition::Probe
            } else {
                branch
            },
        ));
    }
    conditions
}

fn tested_by(call: &Call, probe_results: &HashSet<&str>) -> Condition {
    let mut names = call
        .arguments
        .iter()
        .map(|item| item.text.trim_matches(['$', '{', '}']));
    if names.clone().any(|name| probe_results.contains(name)) {
        Condition::Probe
    } else if names.clone().any(tests_compiler_version) {
        Condition::Version
    } else if names.any(tests_gpu) {
        Condition::Gpu
    } else {
        Condition::Branch
    }
}
