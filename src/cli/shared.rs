//! The options that every subcommand and the explorer take.

use std::path::PathBuf;

use clap::Args;
use clap_complete::{ArgValueCandidates, ArgValueCompleter};

use super::completion;
use crate::export::{Format, Style, Syntax};
use crate::platform::os;

#[derive(Args, Clone)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The GPU, such as gfx942, MI300X, "Arc B580" or gfx90a:xnack+; repeat it for several
    #[arg(long = "gpu", global = true, value_name = "NAME", add = ArgValueCandidates::new(completion::gpu_names))]
    pub gpus: Vec<String>,
    /// A release such as llvm-22, rocm-7.2, triton-3.9 or igc-2.40, or your own llc, clang, flang, hipcc, ocloc or icpx
    #[arg(long = "compiler", global = true, value_name = "RELEASE|PROGRAM")]
    #[arg(add = ArgValueCompleter::new(completion::complete_compiler))]
    pub compilers: Vec<String>,
    /// The tool or build system to write the command for
    #[arg(long, global = true, value_name = "NAME", ignore_case = true)]
    pub format: Option<Format>,
    /// How to write the command [default: the format's own; a line is for sh, or on Windows for PowerShell]
    #[arg(long, global = true, value_name = "NAME", ignore_case = true)]
    pub syntax: Option<Syntax>,
    /// Keep the values in this file rather than in your own profile
    #[arg(long, global = true, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Leave the program's name out of the command
    #[arg(long, global = true)]
    flags_only: bool,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The subcommand saves to the profile, which therefore need not exist yet.
    #[arg(skip)]
    pub creates_profile: bool,
}

impl Shared {
    /// The one that a line is written for.
    pub fn shell(&self) -> Syntax {
        let chosen = self.syntax.filter(|syntax| syntax.is_shell());
        chosen.unwrap_or_else(os::users_shell)
    }

    pub fn style(&self) -> Style {
        if self.flags_only {
            Style::FlagsOnly
        } else {
            Style::WithProgram
        }
    }
}
