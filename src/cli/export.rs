//! `gpuflags export`

use anyhow::Result;
use clap_complete::ArgValueCandidates;
use itertools::Itertools;
use serde_json::json;

use super::output::{print, print_json, tell, tell_findings};
use super::{Context, Outcome, shell};
use crate::clipboard;
use crate::export::{Format, export};

#[derive(clap::Args)]
pub struct Arguments {
    /// Export these rather than the saved values; a bare name turns a switch on
    #[arg(value_name = "NAME[=VALUE]", add = ArgValueCandidates::new(shell::option_names))]
    settings: Vec<String>,
    /// Print the command that links device code
    #[arg(long)]
    link: bool,
    /// Also copy it to the clipboard
    #[arg(long)]
    copy: bool,
}

pub fn run(
    context: &Context,
    Arguments {
        settings,
        link,
        copy,
    }: Arguments,
) -> Result<Outcome> {
    let (targets, compiler) = context.selected(&settings)?;
    let format = context
        .shared
        .format
        .unwrap_or(Format::usual(targets[0].gpu, compiler));
    let (export, style) = (export(&targets, compiler, format), context.shared.style());
    tell_findings(&export.findings);
    let Some((command, text)) = export
        .command
        .as_ref()
        .zip(export.text(style))
        .filter(|_| !export.has_errors())
    else {
        return Ok(Outcome::Failure);
    };
    let text = if link { export.link_text(style)? } else { text };

    if context.shared.json {
        let environment = command
            .environment
            .iter()
            .map(|(name, value)| (name.clone(), json!(value)));
        print_json(&json!({
            "gpus": targets.iter().map(|target| &target.gpu.name).collect_vec(),
            "compiler": compiler.name(),
            "format": format,
            "command": text,
            "program": command.program,
            "arguments": command.arguments,
            "link_arguments": command.link_arguments(),
            "link_required": export.needs_link(),
            "environment": environment.collect::<serde_json::Map<_, _>>(),
            "findings": export.findings,
        }))?;
    } else {
        print(&text)?;
    }
    if copy {
        tell(clipboard::copy(&text)?);
    }
    Ok(Outcome::Success)
}
