//! `gpuflags completions` and `gpuflags man`

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::env::Shells;
use clap_complete::{CompleteEnv, CompletionCandidate};
use itertools::Itertools;

use super::Outcome;
use super::output::print;
use crate::catalog::{Gpu, catalog};
use crate::compilers;
use crate::settings::Settings;

/// Set by a completion script when it calls us back.
const VARIABLE: &str = "GPUFLAGS_COMPLETE";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = ["bash", "zsh", "fish"])]
    shell: String,
}

pub fn complete_if_asked() {
    CompleteEnv::with_factory(super::Arguments::command)
        .var(VARIABLE)
        .complete();
}

pub fn completions(Arguments { shell }: Arguments) -> Result<Outcome> {
    let shells = Shells::builtins();
    let shell = shells.completer(&shell).context("no such shell")?;
    let mut script = Vec::new();
    shell.write_registration(VARIABLE, "gpuflags", "gpuflags", "gpuflags", &mut script)?;
    print(String::from_utf8(script)?.trim_end())?;
    Ok(Outcome::Success)
}

/// One page, with a section for each subcommand.
pub fn man_page() -> Result<Outcome> {
    let command = super::Arguments::command();
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    for subcommand in command
        .get_subcommands()
        .filter(|s| !s.is_hide_set() && s.get_arguments().count() > 0)
    {
        let mut section = Vec::new();
        clap_mangen::Man::new(subcommand.clone().disable_help_flag(true))
            .render_options_section(&mut section)?;
        let heading = format!(".SH \"GPUFLAGS {}\"", subcommand.get_name().to_uppercase());
        page.extend(
            String::from_utf8(section)?
                .replace(".SH OPTIONS", &heading)
                .bytes(),
        );
    }
    print(String::from_utf8(page)?.trim_end())?;
    Ok(Outcome::Success)
}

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

pub fn all_names() -> Vec<CompletionCandidate> {
    [option_names, gpu_names, feature_names]
        .iter()
        .flat_map(|names| names())
        .collect()
}

pub fn compiler_names() -> Vec<CompletionCandidate> {
    candidates(
        compilers::choices(&Settings::load().unwrap_or_default())
            .iter()
            .map(|choice| choice.name.as_str()),
    )
}

fn candidates<'a>(names: impl Iterator<Item = &'a str>) -> Vec<CompletionCandidate> {
    names.unique().map(CompletionCandidate::new).collect()
}
