//! LLVM options that are right in themselves, but miss the step that generates the device code.

use super::Case;
use crate::catalog::Set;
use crate::export::shell;
use crate::invocation::llvm::{CodeGenerator, Route};
use crate::invocation::{Argument, Flag, Invocation, Join, Language, Payload, Step};
use crate::selection::{Finding, Severity};

pub fn lost<'a>(case: &Case<'a>) -> Vec<(Flag<'a>, Finding)> {
    let lint = Lint {
        case,
        route: Route::of(case.invocation, case.compiler),
    };
    let flags = case.given.iter().map(|given| given.flag);
    flags
        .filter_map(|flag| Some((flag, lint.flag(flag)?)))
        .collect()
}

struct Lint<'a> {
    case: &'a Case<'a>,
    route: Route<'a>,
}

impl Lint<'_> {
    fn flag(&self, flag: Flag) -> Option<Finding> {
        self.joined_in_vain(flag)
            .or_else(|| self.case.for_no_target(flag))
            .or_else(|| self.sent_to_host(flag))
            .or_else(|| self.lost_per_gpu(flag))
            .or_else(|| self.lost_by_linker(flag))
            .or_else(|| self.lost_by_compiler(flag))
    }

    fn joined_in_vain(&self, flag: Flag) -> Option<Finding> {
        let is_joined = flag.has_mllvm() && flag.carrier(Payload::LlvmOption)?.join == Join::Equals;
        if !is_joined || self.route.joins_mllvm() {
            return None;
        }
        let message = format!(
            "{} does not pass on -mllvm=OPTION as one word",
            self.case.compiler
        );
        let finding = Finding::error(message).fix(format!(
            "write -mllvm {}, which goes to every GPU",
            flag.text()
        ));
        // Behind `-Xarch_`, clang drops it without a word.
        Some(if flag.only_for().is_some() {
            finding.at_most(Severity::Warning)
        } else {
            finding
        })
    }

    fn sent_to_host(&self, flag: Flag) -> Option<Finding> {
        let (word, invocation) = (flag.text(), self.case.invocation);
        if flag.set != Set::Amdgpu {
            return None;
        }
        if flag.only_for() == Some("host") {
            let message = format!("{word} goes to the host compile only, which ignores it");
            return Some(Finding::warning(message).fix("use -Xarch_device"));
        }
        let is_hip_command =
            invocation.language == Some(Language::Hip) && invocation.is_clang_driver();
        (is_hip_command && flag.is_for_linker() && !flag.is_in(Payload::OffloadLinkerWord)).then(
            || {
                Finding::warning(format!(
                    "{word} goes to the host's linker, which ignores or rejects it"
                ))
                .fix(format!("write -Xoffload-linker -mllvm={word}"))
            },
        )
    }

    fn lost_per_gpu(&self, flag: Flag) -> Option<Finding> {
        let (gpu, obstacle) = (flag.only_for_gpu()?, self.route.per_gpu_obstacle(flag)?);
        let message = format!(
            "{} is only for {gpu}, but {}",
            flag.text(),
            obstacle.message
        );
        let fix = obstacle
            .fix
            .unwrap_or("give it to every GPU, or compile each GPU on its own".into());
        Some(Finding::warning(message).fix(fix))
    }

    fn lost_by_linker(&self, flag: Flag) -> Option<Finding> {
        let (word, compiler) = (flag.text(), self.case.compiler);
        let compiles_only = self.case.invocation.step == Some(Step::Compile);
        let (reason, fix) = match self.route.generator {
            _ if !flag.is_for_linker() => return None,
            CodeGenerator::Compile if compiles_only => (
                "device code is generated before any link".to_owned(),
                format!("write -mllvm {word}"),
            ),
            CodeGenerator::Compile | CodeGenerator::OwnLink => return None,
            _ if compiles_only && !self.case.elsewhere.links(flag) => (
                "nothing is linked here".to_owned(),
                format!("give {} to the link step", self.for_link(word)),
            ),
            _ if self.route.bypasses_linker() => (
                format!("{compiler} generates OpenMP device code before the linker runs"),
                format!("write -mllvm {word}"),
            ),
            _ => return None,
        };
        Some(Finding::warning(format!("{reason}, so the linker's {word} is ignored")).fix(fix))
    }

    fn lost_by_compiler(&self, flag: Flag) -> Option<Finding> {
        let Case {
            invocation,
            compiler,
            elsewhere,
            ..
        } = self.case;
        let (word, route) = (flag.text(), self.route);
        let runs_linker = invocation.links() || route.generator == CodeGenerator::OwnLink;
        let message = if !flag.has_mllvm() {
            return None;
        } else if route.is_at_link()
            && invocation.step == Some(Step::Compile)
            && !elsewhere.links(flag)
        {
            format!(
                "device code is generated at link time, and {word} is given only at compile time"
            )
        } else if !route.forwards_mllvm() && runs_linker && !elsewhere.gives_to_linker(flag) {
            format!(
                "the linker generates the device code, and {compiler} does not hand it -mllvm {word}"
            )
        } else {
            return None;
        };
        let place = if route.is_at_link() {
            " to the link step"
        } else {
            ""
        };
        Some(Finding::warning(message).fix(format!("add {}{place}", self.for_link(word))))
    }

    /// The words that take an option from a link command to the code generator.
    fn for_link(&self, word: &str) -> String {
        let argument = Argument::flag(Set::Amdgpu, [word]).within(self.route.link_carriers(word));
        let command = Invocation {
            arguments: vec![argument],
            ..Invocation::default()
        };
        shell::join(&command.render().arguments())
    }
}
