//! From selections to a command. One exporter serves the screen and every subcommand.

mod clang;
mod cmake;
mod format;
mod igc;
mod llc;
mod ocloc;
mod offload;
mod plan;
pub mod shell;

use itertools::Itertools;

pub use format::Format;
pub use igc::{FINALIZER_WORDS, KEY_BYTES, back_end_of, quote as quote_for_igc};
use plan::Plan;

use crate::catalog::{Compiler, Vendor};
use crate::fault::Fault;
use crate::selection::{Finding, Target};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The words that `--flags-only` leaves out.
    pub program: Vec<String>,
    pub arguments: Vec<String>,
    pub link: Link,
    pub environment: Vec<(String, String)>,
}

/// The arguments of the step that links device code.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    NoSuchStep,
    Inexpressible(Fault),
    /// Needed only if the user's build defers code generation.
    Optional(Vec<String>),
    /// Code is generated there, so options that miss it are lost.
    Required(Vec<String>),
}

/// A command, which leaves out whatever has an error against it, and the findings.
#[derive(Clone, Debug)]
pub struct Export {
    pub format: Format,
    /// `None` if the targets themselves cannot be expressed.
    pub command: Option<Command>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    WithProgram,
    FlagsOnly,
}

pub fn export(targets: &[Target], compiler: &'static Compiler, format: Format) -> Export {
    let mut plan = Plan::new(targets, compiler, format);
    let command = plan
        .is_possible()
        .then(|| match (format, compiler.vendor()) {
            (Format::Llc, _) => llc::llc(&mut plan),
            (Format::Rustc, _) => llc::rustc(&mut plan),
            (Format::Clang, _) => clang::clang(&mut plan),
            (Format::Hip, _) | (Format::Cmake, Vendor::Amd) => offload::hip(&mut plan),
            (Format::Openmp, _) => offload::openmp(&mut plan),
            (Format::Env, Vendor::Amd) => offload::environment(&mut plan),
            (Format::Ocloc, _) => ocloc::ocloc(&mut plan),
            (Format::Sycl, _) | (Format::Cmake, Vendor::Intel) => ocloc::sycl(&mut plan),
            (Format::Opencl, _) => ocloc::opencl(&mut plan),
            (Format::Env, Vendor::Intel) => ocloc::environment(&mut plan),
        });
    let findings = plan
        .findings
        .into_iter()
        .unique()
        .sorted_by_key(|f| std::cmp::Reverse(f.severity));
    Export {
        format,
        command,
        findings: findings.collect(),
    }
}

impl Export {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// The shell line, or for `cmake` and `opencl` the text to paste.
    pub fn text(&self, style: Style) -> Option<String> {
        let command = self.command.as_ref()?;
        Some(match self.format {
            Format::Cmake => cmake::compile_and_link(command, style),
            Format::Opencl => command.arguments.join(" "),
            _ => command.line(&command.arguments, style),
        })
    }

    pub fn link_text(&self, style: Style) -> Result<String, Fault> {
        match self
            .command
            .as_ref()
            .map(|command| (command, &command.link))
        {
            Some((command, Link::Optional(arguments) | Link::Required(arguments))) => {
                Ok(match self.format {
                    Format::Cmake => cmake::call("add_link_options", arguments, style),
                    _ => command.line(arguments, style),
                })
            }
            Some((_, Link::Inexpressible(fault))) => Err(fault.clone()),
            _ => Err(Fault::new(format!(
                "the {} format has no link step of its own",
                self.format
            ))
            .fix("leave out --link")),
        }
    }

    /// Whether a separate link step must be given `link_text` too.
    pub fn needs_link(&self) -> bool {
        let is_required = self
            .command
            .as_ref()
            .is_some_and(|c| matches!(c.link, Link::Required(_)));
        is_required && self.format != Format::Cmake
    }
}

impl Command {
    pub fn link_arguments(&self) -> &[String] {
        match &self.link {
            Link::Optional(arguments) | Link::Required(arguments) => arguments,
            Link::NoSuchStep | Link::Inexpressible(_) => &[],
        }
    }

    fn line(&self, arguments: &[String], style: Style) -> String {
        let assignments = self
            .environment
            .iter()
            .map(|(name, v)| format!("{name}={}", shell::quote(v)));
        let program = self.program.iter().filter(|_| style == Style::WithProgram);
        assignments
            .chain(
                program
                    .chain(arguments)
                    .map(|word| shell::quote(word).into_owned()),
            )
            .join(" ")
    }
}

/// Owned words from literals.
pub fn words<const N: usize>(literals: [&str; N]) -> Vec<String> {
    literals.map(String::from).into()
}
