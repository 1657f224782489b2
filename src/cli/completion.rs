//! The names that a shell completes.

use std::ffi::OsStr;

use clap_complete::engine::ValueCompleter;
use clap_complete::{CompletionCandidate, PathCompleter};
use itertools::Itertools;

use crate::catalog::{Gpu, catalog};
use crate::compilers;
use crate::diagnostic::{Rule, rules};
use crate::store::preferences::Preferences;

pub fn option_names() -> Vec<CompletionCandidate> {
    candidates(catalog().options.iter().map(|option| option.name()))
}

pub fn gpu_names() -> Vec<CompletionCandidate> {
    let candidate = |gpu: &'static Gpu| {
        gpu.spellings()
            .map(|name| CompletionCandidate::new(name).help(gpu.nickname().map(Into::into)))
    };
    catalog().gpus.iter().flat_map(candidate).collect()
}

pub fn feature_names() -> Vec<CompletionCandidate> {
    candidates(
        catalog()
            .features
            .iter()
            .map(|feature| feature.name.as_str()),
    )
}

pub fn rule_names() -> Vec<CompletionCandidate> {
    let candidate =
        |rule: &Rule| CompletionCandidate::new(rule.name).help(Some(rule.summary().into()));
    rules::all().map(candidate).collect()
}

pub fn all_names() -> Vec<CompletionCandidate> {
    [option_names, gpu_names, feature_names, rule_names]
        .iter()
        .flat_map(|names| names())
        .collect()
}

pub fn compiler_names() -> Vec<CompletionCandidate> {
    candidates(
        compilers::choices(&Preferences::load().unwrap_or_default())
            .iter()
            .map(|choice| choice.name.as_str()),
    )
}

/// The compilers whose names start with `typed` or, once that looks like a path, the files.
pub fn complete_compiler(typed: &OsStr) -> Vec<CompletionCandidate> {
    let text = typed.to_string_lossy();
    if text.contains(std::path::is_separator) || text.starts_with('.') {
        return PathCompleter::any().complete(typed);
    }
    let mut names = compiler_names();
    names.retain(|name| name.get_value().to_string_lossy().starts_with(&*text));
    names
}

fn candidates<'a>(names: impl Iterator<Item = &'a str>) -> Vec<CompletionCandidate> {
    names.unique().map(CompletionCandidate::new).collect()
}
