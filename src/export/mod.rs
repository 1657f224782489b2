//! From selections to an invocation and its text. One exporter serves the screen and every
//! subcommand.
//!
//! A `Toolchain` makes the commands, and a `Syntax` writes them. A `Format` is a name for one of each.

mod commands;
mod files;
mod format;
mod macros;
mod plan;
pub mod shell;
mod syntax;
mod tool;

use std::cmp::Reverse;

use itertools::Itertools;

use commands::Commands;
pub use commands::{Link, SourceName};
pub use files::{CodeUnit, FileValues, Form, export_build, export_file, per_file_obstacle};
pub use format::Format;
pub use macros::Macro;
use plan::Plan;
pub use syntax::{Style, Syntax};
use tool::Macros;
pub use tool::Toolchain;

use crate::catalog::{Compiler, Gpu, Opt, OptionId};
use crate::diagnostic::rules::{FormatReach, SeparateLink};
use crate::diagnostic::{Fault, Finding};
use crate::invocation::{Argument, Role};
use crate::selection::{Selection, Spelled, Suggestion, Target, clash, judge_gpu};

/// The commands, which leave out whatever has an error against it, and the findings.
#[derive(Clone, Debug)]
pub struct Export {
    toolchain: Toolchain,
    syntax: Syntax,
    /// `None` if the targets themselves cannot be expressed, or the syntax cannot write the result.
    pub commands: Option<Commands>,
    pub findings: Vec<Finding>,
    on_host: Vec<OptionId>,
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

/// In the format's usual syntax.
pub fn export(targets: &[Target], compiler: &'static Compiler, format: Format) -> Export {
    export_in(targets, compiler, format, None)
}

pub fn export_in(
    targets: &[Target],
    given: &'static Compiler,
    format: Format,
    wanted: Option<Syntax>,
) -> Export {
    let compiler = format.compiler(given);
    let (toolchain, syntax) = format.meaning(wanted, compiler);
    let Some(obstacle) = format.obstacle(wanted, targets, compiler) else {
        let mut export = Export::new(targets, compiler, toolchain, syntax);
        if compiler != given {
            let note = FormatReach::OwnCompiler { given, compiler };
            export.findings.push(note.into());
        }
        return export;
    };
    let findings = judge_gpus(targets, compiler).chain([obstacle]);
    Export {
        toolchain,
        syntax,
        commands: None,
        findings: worst_first(findings),
        on_host: Vec::new(),
    }
}

impl Export {
    /// `toolchain` must serve the GPUs of `targets`.
    pub fn new(
        targets: &[Target],
        compiler: &'static Compiler,
        toolchain: Toolchain,
        syntax: Syntax,
    ) -> Self {
        Self::apart(targets, compiler, toolchain, syntax, &[])
    }

    /// With the options `apart` kept from any other GPU that the build may have.
    fn apart(
        targets: &[Target],
        compiler: &'static Compiler,
        toolchain: Toolchain,
        syntax: Syntax,
        apart: &[OptionId],
    ) -> Self {
        let (definition, writer) = (toolchain.definition(), syntax.writer());
        let targets = targets.iter().unique_by(|target| target.id());
        let targets = targets.cloned().collect_vec();
        let mut findings = judge_gpus(&targets, compiler).collect_vec();
        let obstacle = (definition.obstacle)(&targets, compiler).or_else(|| first_clash(&targets));
        findings.extend(obstacle);

        let (mut commands, mut on_host) = (None, Vec::new());
        if !targets.is_empty() && !findings.iter().any(Finding::is_error) {
            let mut plan = Plan::new(targets, compiler, definition.language, writer.linking());
            if toolchain == Toolchain::Hip {
                plan.apart = apart.to_vec();
            }
            plan.refuse(|value| writer.objection(value));
            let made = (definition.commands)(&mut plan);
            let note = note_of_link(&plan, &made);
            findings.extend(plan.findings.into_iter().chain(note));
            (commands, on_host) = (Some(made), plan.on_host);
        }
        Self {
            toolchain,
            syntax,
            commands,
            findings: worst_first(findings),
            on_host,
        }
        .if_writable()
    }

    /// For `shell`, if it is a line for a shell at all.
    pub fn in_shell(mut self, shell: Syntax) -> Self {
        if self.syntax.is_shell() {
            self.syntax = shell;
        }
        self.if_writable()
    }

    fn if_writable(mut self) -> Self {
        let commands = self.commands.as_ref();
        if let Some(obstacle) = commands.and_then(|all| self.syntax.writer().obstacle(all)) {
            self.findings.insert(0, obstacle);
            self.commands = None;
        }
        self
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// Whether the host's compile gets `option` too, because the two sides must agree on it or
    /// because this compiler cannot keep it to the device.
    pub fn reaches_host(&self, option: &Opt) -> bool {
        self.on_host.contains(option.id())
    }

    pub fn without_errors(self) -> Result<Self, Fault> {
        if !self.has_errors() {
            return Ok(self);
        }
        let errors = self.findings.iter().filter(|finding| finding.is_error());
        Err(Fault::new(errors.map(Finding::with_rule).join("\nerror: ")))
    }

    pub fn define(&mut self, definition: &Macro) -> Result<(), Fault> {
        let toolchain = self.toolchain.definition();
        let carrier = match toolchain.macros {
            Macros::OnCommandLine => None,
            Macros::Within(carrier) => Some(carrier()),
            Macros::Refused => {
                let (format, name) = (toolchain.format, &definition.name);
                let message = format!("the {format} format cannot define {name}");
                return Err(Fault::new(message).fix("leave out --vary"));
            }
        };
        if let Some(commands) = &mut self.commands {
            let argument = Argument::new(Role::Other, definition.to_string());
            commands.compile.arguments.push(argument.within(carrier));
        }
        Ok(())
    }

    /// The line to run, or the text to paste.
    pub fn text(&self, style: Style) -> Option<String> {
        Some(self.syntax.writer().text(self.commands.as_ref()?, style))
    }

    pub fn link_text(&self, style: Style) -> Result<String, Fault> {
        match self.commands.as_ref().map(|commands| &commands.link) {
            Some(Link::Optional(link) | Link::Required(link)) => {
                Ok(self.syntax.writer().link_text(link, style))
            }
            Some(Link::Inexpressible(finding)) => Err(Fault::new(finding.with_rule())),
            Some(Link::NoSuchStep) => {
                let format = self.toolchain.definition().format;
                let message = format!("the {format} format has no link step of its own");
                Err(Fault::new(message).fix("leave out --link"))
            }
            None => Err(Fault::new("there is no command for these GPUs")),
        }
    }

    /// Whether a separate link step must be given `link_text` too.
    pub fn needs_link(&self) -> bool {
        let linking = self.syntax.writer().linking();
        let commands = self.commands.as_ref();
        commands.is_some_and(|commands| commands.needs_link_text(linking))
    }
}

fn judge_gpus(targets: &[Target], compiler: &Compiler) -> impl Iterator<Item = Finding> {
    targets
        .iter()
        .filter_map(|target| judge_gpu(target.gpu, compiler))
}

fn first_clash(targets: &[Target]) -> Option<Finding> {
    let mut pairs = targets.iter().array_combinations();
    pairs.find_map(|[one, other]| clash(one, other))
}

/// LLVM's back-end options are lost in silence if they miss the step that generates the code.
fn note_of_link(plan: &Plan, commands: &Commands) -> Option<Finding> {
    if !commands.needs_link_text(plan.linking) || !plan.values().any(Spelled::is_back_end) {
        return None;
    }
    Some(SeparateLink::NotPrinted.into())
}

fn worst_first(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let distinct = findings.into_iter().unique();
    distinct
        .sorted_by_key(|finding| Reverse(finding.severity))
        .collect()
}
