//! `gpuflags completions` and `gpuflags man`

use std::ffi::OsString;
use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result};
use clap_complete::CompleteEnv;
use clap_complete::env::{Bash, EnvCompleter, Fish, Shells, Zsh};
use itertools::Itertools;

use super::Outcome;
use super::output::print;

/// Set by a completion script when it calls us back.
const VARIABLE: &str = "GPUFLAGS_COMPLETE";
const SHELLS: Shells = Shells(&[&BashWithEquals, &Zsh, &Fish]);

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that is to load it
    #[arg(value_parser = ["bash", "zsh", "fish"])]
    shell: String,
}

/// bash splits `--gpu=gfx9` into three words, and clap would take the `=` for the option's value.
struct BashWithEquals;

impl EnvCompleter for BashWithEquals {
    fn name(&self) -> &'static str {
        Bash.name()
    }

    fn is(&self, name: &str) -> bool {
        Bash.is(name)
    }

    fn write_registration(
        &self,
        variable: &str,
        name: &str,
        program: &str,
        completer: &str,
        output: &mut dyn io::Write,
    ) -> io::Result<()> {
        Bash.write_registration(variable, name, program, completer, output)
    }

    fn write_complete(
        &self,
        command: &mut clap::Command,
        mut words: Vec<OsString>,
        current_dir: Option<&Path>,
        output: &mut dyn io::Write,
    ) -> io::Result<()> {
        // The script that clap registers sets these two.
        let cursor = env::var("_CLAP_COMPLETE_INDEX").unwrap_or_default();
        let separator = env::var("_CLAP_IFS").unwrap_or("\n".into());
        words.truncate(cursor.parse().unwrap_or(0) + 1);
        words.retain(|word| word != "=");
        let last = words.len().saturating_sub(1);
        let candidates = clap_complete::engine::complete(command, words, last, current_dir)?;
        let values = candidates.iter().map(|c| c.get_value().display());
        write!(output, "{}", values.format(&separator))
    }
}

pub fn complete_if_asked(command: fn() -> clap::Command) {
    CompleteEnv::with_factory(command)
        .var(VARIABLE)
        .shells(SHELLS)
        .complete();
}

pub fn completions(Arguments { shell }: Arguments) -> Result<Outcome> {
    let shell = SHELLS.completer(&shell).context("no such shell")?;
    let mut script = Vec::new();
    shell.write_registration(VARIABLE, "gpuflags", "gpuflags", "gpuflags", &mut script)?;
    print(String::from_utf8(script)?.trim_end())?;
    Ok(Outcome::Success)
}

/// One page, with a section for each subcommand.
pub fn man_page(mut command: clap::Command) -> Result<Outcome> {
    command.build();
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    let is_own = |argument: &clap::Arg| !argument.is_global_set() && argument.get_id() != "help";
    for subcommand in command.get_subcommands() {
        let own = subcommand
            .get_arguments()
            .filter(|argument| is_own(argument));
        let own = own.cloned().collect_vec();
        if own.is_empty() {
            continue;
        }
        let mut section = Vec::new();
        let with_own = clap::Command::new("").disable_help_flag(true).args(own);
        clap_mangen::Man::new(with_own).render_options_section(&mut section)?;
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
