//! From selections to an invocation and its text. One exporter serves the screen and every
//! subcommand.

mod cmake;
mod driver_flags;
mod format;
mod igc;
mod llvm;
mod macros;
mod plan;
pub mod shell;

use std::cmp::Reverse;

use itertools::Itertools;

pub use format::Format;
pub use macros::Macro;
use plan::Plan;

use crate::catalog::{Compiler, Gpu, Vendor};
use crate::fault::Fault;
use crate::invocation::Invocation;
use crate::selection::{Finding, Selection, Suggestion, Target};

/// The commands, which leave out whatever has an error against it, and the findings.
#[derive(Clone, Debug)]
pub struct Export {
    pub format: Format,
    /// `None` if the targets themselves cannot be expressed.
    pub commands: Option<Commands>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commands {
    /// It works for a command that only compiles, and for one that also links.
    pub compile: Invocation,
    pub link: Link,
}

/// A separate step that links device code.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    NoSuchStep,
    Inexpressible(Fault),
    /// Needed only if the user's build leaves code generation to the link.
    Optional(Invocation),
    /// Code is generated there, so options that miss it are lost.
    Required(Invocation),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    WithProgram,
    FlagsOnly,
}

/// Whether `format` has a place for the suggestion. A flag for HIP, for example, is no help with
/// an OpenCL kernel.
pub fn can_carry(
    suggestion: &Suggestion,
    gpu: &'static Gpu,
    compiler: &'static Compiler,
    format: Format,
) -> bool {
    let selection = Selection::from([(suggestion.option.id().clone(), suggestion.value.clone())]);
    let findings = export(&[Target { gpu, selection }], compiler, format).findings;
    !findings
        .iter()
        .any(|finding| finding.is_error() && finding.option.is_some())
}

pub fn export(targets: &[Target], compiler: &'static Compiler, format: Format) -> Export {
    let mut plan = Plan::new(targets, compiler, format);
    let commands = plan.is_possible().then(|| commands(&mut plan));
    let findings = plan.findings.into_iter().unique();
    Export {
        format,
        commands,
        findings: findings
            .sorted_by_key(|finding| Reverse(finding.severity))
            .collect(),
    }
}

fn commands(plan: &mut Plan) -> Commands {
    match (plan.format, plan.compiler.vendor()) {
        (Format::Llc, _) => llvm::llc(plan),
        (Format::Rustc, _) => llvm::rustc(plan),
        (Format::Clang, _) => llvm::clang(plan),
        (Format::Hip, _) | (Format::Cmake, Vendor::Amd) => llvm::hip(plan),
        (Format::Openmp, Vendor::Amd) => llvm::openmp(plan),
        (Format::Env, Vendor::Amd) => llvm::hipcc_environment(plan),
        (Format::Ocloc, _) => igc::ocloc(plan),
        (Format::Sycl, _) | (Format::Cmake, Vendor::Intel) => igc::sycl(plan),
        (Format::SyclJit, _) => igc::sycl_jit(plan),
        (Format::SyclFallback, _) => igc::sycl_with_fallback(plan),
        (Format::Openmp, Vendor::Intel) => igc::openmp(plan),
        (Format::Opencl, _) => igc::opencl(plan),
        (Format::Env, Vendor::Intel) => igc::environment(plan),
    }
}

impl Export {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub fn without_errors(self) -> Result<Self, Fault> {
        let mut errors = self.findings.iter().filter(|finding| finding.is_error());
        match self.has_errors() {
            true => Err(Fault::new(errors.join("\nerror: "))),
            false => Ok(self),
        }
    }

    /// The shell line, or for `cmake` and `opencl` the text to paste.
    pub fn text(&self, style: Style) -> Option<String> {
        let commands = self.commands.as_ref()?;
        Some(match self.format {
            Format::Cmake => cmake::compile_and_link(commands, style),
            Format::Opencl => commands.compile.render().arguments().join(" "),
            _ => shell::line(&commands.compile, style),
        })
    }

    pub fn link_text(&self, style: Style) -> Result<String, Fault> {
        match self.commands.as_ref().map(|commands| &commands.link) {
            Some(Link::Optional(link) | Link::Required(link)) => Ok(match self.format {
                Format::Cmake => cmake::link(link, style),
                _ => shell::line(link, style),
            }),
            Some(Link::Inexpressible(fault)) => Err(fault.clone()),
            Some(Link::NoSuchStep) | None => {
                let message = format!("the {} format has no link step of its own", self.format);
                Err(Fault::new(message).fix("leave out --link"))
            }
        }
    }

    /// Whether a separate link step must be given `link_text` too.
    pub fn needs_link(&self) -> bool {
        let link = self.commands.as_ref().map(|commands| &commands.link);
        matches!(link, Some(Link::Required(_))) && self.format != Format::Cmake
    }
}

impl Link {
    pub fn invocation(&self) -> Option<&Invocation> {
        match self {
            Link::Optional(invocation) | Link::Required(invocation) => Some(invocation),
            Link::NoSuchStep | Link::Inexpressible(_) => None,
        }
    }
}

impl From<Invocation> for Commands {
    fn from(compile: Invocation) -> Self {
        Self {
            compile,
            link: Link::NoSuchStep,
        }
    }
}
