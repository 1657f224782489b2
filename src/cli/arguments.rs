//! The one table behind parsing, help, the man page and completions.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser};
use clap_complete::{ArgValueCandidates, ArgValueCompleter};

use super::{
    check, compare, compilers, explore, export, gpus, kernels, list, occupancy, search, set, shell,
    show, sweep, trial,
};
use crate::export::{Format, Style};

/// Explore, check and export GPU compiler options for LLVM's AMDGPU back end and Intel's IGC.
///
/// With no subcommand it opens the explorer, and prints the command when you quit.
#[derive(Parser)]
#[command(name = "gpuflags", version, after_long_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub explorer: explore::Arguments,
    #[command(flatten)]
    pub shared: Shared,
}

const EXIT_CODES: &str =
    "Exit codes: 0 success; 1 a refusal, an error found or no match; 2 wrong usage; 130 aborted.";

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// A gfx name, alias, target ID or product; repeat it for several GPUs
    #[arg(long = "gpu", global = true, value_name = "NAME", add = ArgValueCandidates::new(shell::gpu_names))]
    pub gpus: Vec<String>,
    /// A release such as llvm-22 or igc-2.40, or your own llc, clang, hipcc or ocloc
    #[arg(long = "compiler", global = true, value_name = "RELEASE|PROGRAM")]
    #[arg(add = ArgValueCompleter::new(shell::complete_compiler))]
    pub compilers: Vec<String>,
    /// The tool or build system to write the command for
    #[arg(long, global = true, value_name = "NAME", ignore_case = true)]
    pub format: Option<Format>,
    /// Keep the values in this file rather than in your own profile
    #[arg(long, global = true, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Leave the program's name out of the command
    #[arg(long, global = true)]
    flags_only: bool,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Find options, GPUs and features, best first
    Search(search::Arguments),
    /// List options
    List(list::Arguments),
    /// Describe one option, GPU or feature
    Show(show::Arguments),
    /// List GPUs, or those with some features
    Gpus(gpus::Arguments),
    /// Show what differs between GPUs, or between two compilers
    Compare(compare::Arguments),
    /// Save values for a GPU
    Set(set::SetArguments),
    /// Remove saved values
    Unset(set::UnsetArguments),
    /// Print the command for these settings or, with none, for the saved ones
    Export(export::Arguments),
    /// Explain an existing flag line, and find what is wrong with it
    Check(check::Arguments),
    /// List the kernels of a source file or a built binary, worst first
    Kernels(kernels::Arguments),
    /// Work out how many waves fit on an AMD GPU, and what limits that
    Occupancy(occupancy::Arguments),
    /// Compile a kernel with and without settings, and show what changed
    Try(trial::Arguments),
    /// Try each tuning option on a kernel, and rank those that change it
    Sweep(sweep::Arguments),
    /// List releases and your own compilers, or add or remove one
    Compilers(compilers::Arguments),
    /// Print a script that completes subcommands, options and GPUs
    Completions(shell::Arguments),
    /// Print the man page
    Man,
    #[command(name = crate::clipboard::HOLDER, hide = true)]
    HoldClipboard,
}

impl Shared {
    pub fn style(&self) -> Style {
        if self.flags_only {
            Style::FlagsOnly
        } else {
            Style::WithProgram
        }
    }
}

impl Arguments {
    pub fn from_command_line() -> Self {
        let given: Vec<OsString> = std::env::args_os().collect();
        Self::try_parse_from(&given).unwrap_or_else(|error| {
            let respelled = (error.kind() == clap::error::ErrorKind::UnknownArgument)
                .then(|| pasted_flags_last(&given));
            respelled
                .flatten()
                .and_then(|words| Self::try_parse_from(words).ok())
                .unwrap_or_else(|| error.exit())
        })
    }
}

/// People paste compiler flags where a name belongs. This moves every name after a `--`, and
/// leaves our own options, wherever they stand, before it.
fn pasted_flags_last(given: &[OsString]) -> Option<Vec<String>> {
    let mut command = Arguments::command();
    command.build();
    let mut words = given.iter().map(|word| word.to_string_lossy().into_owned());
    let (mut ours, mut names) = (vec![words.next()?], Vec::new());
    let mut scope = &command;
    while let Some(word) = words.next() {
        let long = word
            .strip_prefix("--")
            .and_then(|long| long.split('=').next());
        let takes_any = ["search", "show"].contains(&scope.get_name());
        if let Some(option) = scope
            .get_arguments()
            .find(|option| long.is_some() && option.get_long() == long)
        {
            let has_separate_value = option.get_action().takes_values() && !word.contains('=');
            ours.push(word);
            ours.extend(words.by_ref().take(has_separate_value.into()));
        } else if let Some(subcommand) = scope.find_subcommand(&word) {
            scope = subcommand;
            ours.push(word);
        } else if takes_any
            || (long.is_none() && ["set", "unset", "export"].contains(&scope.get_name()))
        {
            names.push(word);
        } else {
            return None;
        }
    }
    Some([ours, vec!["--".into()], names].concat())
}
