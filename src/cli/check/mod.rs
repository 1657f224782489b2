//! `gpuflags check`

mod checked;
mod compilers;
mod inputs;
mod json;
mod sarif;
mod text;

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use clap_complete::ArgValueCandidates;

use checked::{Checked, Results};
use compilers::Compilers;
use inputs::Input;

use super::output::{print_json, tell};
use super::{Context, Outcome, WrongUsage, completion};
use crate::catalog::{OptionNames, Vendor, catalog};
use crate::check::input::{Document, mentions_flags, name_of};
use crate::check::{Device, Invocations, Located};
use crate::diagnostic::{Fault, Severity, rules};
use crate::export::Format;
use crate::selection::Target;
use crate::text::nearest;

#[derive(clap::Args)]
pub struct Arguments {
    /// Build files, scripts, logs, compile_commands.json, or folders to search; - for standard input
    #[arg(value_name = "PATH", conflicts_with = "words")]
    paths: Vec<PathBuf>,
    /// A command or flags to check, instead of a file
    #[arg(last = true, value_name = "ARGS")]
    words: Vec<String>,
    /// Exit with 1 on a warning too, on an error in a log that is not recognised, or if there is nothing to check
    #[arg(long, visible_alias = "strict")]
    deny_warnings: bool,
    /// Print the findings as SARIF, for a pull request
    #[arg(long)]
    sarif: bool,
    /// Report nothing of this rule, or about the flag or GPU of this name
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        allow_hyphen_values = true,
        add = ArgValueCandidates::new(completion::rule_names)
    )]
    ignore: Vec<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    ensure!(
        !(arguments.sarif && context.shared.json),
        WrongUsage("give --sarif or --json, and not both")
    );
    let mut compilers = Compilers::default();
    let (devices, mut results) = (devices(context)?, Results::default());
    let mut unknown = arguments.ignore.clone();
    unknown.retain(|name| !is_known(name));
    let mut is_all_understood = true;
    for input in inputs::collect(&arguments.paths, &arguments.words)? {
        let (document, invocations) = match read(context, &input) {
            Ok(Some(read)) => read,
            Ok(None) => continue,
            // One such file must not hide the findings of a whole project.
            Err(error) if input.was_found() => {
                results.unread.push(format!("{error:#}"));
                continue;
            }
            Err(error) => return Err(error),
        };
        unknown.retain(|name| !invocations.has_word(name));
        let invocations = invocations.ignoring(&arguments.ignore);
        compilers.add(context, &invocations)?;
        let report = invocations.check(&devices, |vendor| compilers.of(vendor));
        let is_of_build = !invocations.is_empty() && !input.is_aside();
        results.has_anything |= is_of_build;
        is_all_understood &= input.was_found() || report.unknown_errors() == 0;
        if is_of_build || !input.may_be_data() || !report.findings.is_empty() {
            results
                .checked
                .push(Checked::new(input.name(), document, report));
        }
    }
    if let Some(name) = unknown.first() {
        bail!(nothing_to_ignore(name));
    }
    if arguments.sarif {
        print_json(&sarif::log(&results))?;
    } else if context.shared.json {
        print_json(&json::ReportJson::new(&results, &compilers))?;
    } else {
        text::print_report(&results, &compilers)?;
    }
    for failure in &results.unread {
        tell(format_args!("error: {failure}"));
    }
    let worst = results
        .checked
        .iter()
        .filter_map(|one| one.report.worst())
        .max();
    let has_error = worst == Some(Severity::Error) || !results.unread.is_empty();
    let has_doubt = worst == Some(Severity::Warning) || !is_all_understood || !results.has_anything;
    Ok(Outcome::failure_if(
        has_error || (arguments.deny_warnings && has_doubt),
    ))
}

/// Whether `--ignore` can mean something by `name`, whatever the input holds.
fn is_known(name: &str) -> bool {
    let word = name_of(name);
    rules::named(name).is_some()
        || OptionNames::default().exact(word).next().is_some()
        || catalog().gpu(word).or(catalog().icpx_gpu(word)).is_some()
}

fn nothing_to_ignore(name: &str) -> Fault {
    let is_begun = |rule: &&str| rule.starts_with(name);
    let rules = || rules::all().map(|rule| rule.name);
    let near = nearest(name, rules())
        .or_else(|| rules().find(is_begun))
        .or_else(|| OptionNames::default().nearest(name_of(name), |_| true));
    let fault = Fault::new(format!("--ignore: no rule, flag or GPU is named `{name}`"));
    fault.fix(match near {
        Some(near) => format!("did you mean {near}?"),
        None => "each finding ends with the name of its rule".into(),
    })
}

/// `None` for a file in a folder that turns out to be data.
fn read(context: &Context, input: &Input) -> Result<Option<(Document, Invocations)>> {
    let cannot_read = || format!("cannot read {}", input.name());
    let Some(mut document) = input.read().with_context(cannot_read)? else {
        return Ok(None);
    };
    if context.shared.format == Some(Format::Opencl) {
        document = document.into_option_string();
    }
    let invocations = Invocations::read(&document, &input.response_files(), context.vendor()?);
    let mut invocations = match invocations {
        // Such as a tokenizer's JSON, whose one line is past the limit for a command.
        Err(_) if input.may_be_data() && !mentions_flags(document.text()) => return Ok(None),
        other => other.with_context(cannot_read)?,
    };
    if !input.may_be_log() {
        invocations = invocations.without_unknown_errors();
    }
    if input.is_aside() {
        invocations = invocations.aside();
    }
    if context.named_compiler(Vendor::Amd).is_none() {
        invocations = invocations.by_named_releases();
    }
    Ok(Some((document, invocations)))
}

/// The GPUs of `--gpu`.
fn devices(context: &Context) -> Result<Vec<Device>> {
    let device = |target: Target| Device {
        product: context
            .gpu_names()
            .find_map(|typed| target.gpu.product_named(typed)),
        target,
    };
    Ok(context.named_targets()?.into_iter().map(device).collect())
}

/// The findings about the messages in a search.
pub fn diagnose(context: &Context, text: &str) -> Result<Vec<Located>> {
    let Some((_, invocations)) = read(context, &Input::Arguments(text.to_owned()))? else {
        return Ok(Vec::new());
    };
    // A search runs no compiler.
    let compiler = |vendor| {
        context
            .named_compiler(vendor)
            .unwrap_or_else(|| catalog().newest(vendor))
    };
    let mut findings = invocations.check(&devices(context)?, compiler).findings;
    findings.retain(|located| located.problem.is_some());
    Ok(findings)
}
