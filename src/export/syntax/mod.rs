//! The ways to write commands down.

pub(super) mod cmake;
mod cmd;
mod keywords;
mod line;
mod list;
mod plain;
mod powershell;
mod sh;
mod writer;

use strum::{Display, EnumMessage, EnumString};

pub use writer::Style;
use writer::Writer;

/// Those that `--syntax` does not take each belong to one format.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumString,
    EnumMessage,
    clap::ValueEnum
)]
#[strum(serialize_all = "lowercase")]
pub enum Syntax {
    /// A line for a POSIX shell
    Sh,
    /// A line for PowerShell
    Powershell,
    /// A line for Windows' cmd, or a batch file
    Cmd,
    /// A list of the arguments for Python, Meson or Bazel
    Python,
    /// A list of the arguments for C or C++
    C,
    #[value(skip)]
    Cmake,
    #[value(skip)]
    Plain,
    #[value(skip)]
    Keywords,
}

impl Syntax {
    pub fn is_shell(self) -> bool {
        matches!(self, Syntax::Sh | Syntax::Powershell | Syntax::Cmd)
    }

    /// One argument, for this shell. Any other syntax counts as sh.
    pub fn quote(self, word: &str) -> String {
        let shell = match self {
            Syntax::Powershell => powershell::POWERSHELL,
            Syntax::Cmd => cmd::CMD,
            _ => sh::SH,
        };
        (shell.quote)(word)
    }

    pub(super) fn writer(self) -> &'static dyn Writer {
        match self {
            Syntax::Sh => &sh::SH,
            Syntax::Powershell => &powershell::POWERSHELL,
            Syntax::Cmd => &cmd::CMD,
            Syntax::Python => &list::PYTHON,
            Syntax::C => &list::C,
            Syntax::Keywords => &keywords::Keywords,
            Syntax::Cmake => &cmake::Cmake,
            Syntax::Plain => &plain::Plain,
        }
    }
}
