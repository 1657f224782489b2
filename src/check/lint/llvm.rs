//! LLVM options that are right in themselves, but miss the step that generates the device code.

use super::case::Case;
use crate::catalog::{DriverMode, Set};
use crate::diagnostic::rules::{IgnoredByCl, NotPerGpu, ReachesHost, WordSplitting, WrongStep};
use crate::diagnostic::{Finding, Severity};
use crate::export::shell;
use crate::invocation::llvm::{CodeGenerator, Route};
use crate::invocation::{Argument, Flag, Invocation, Join, Language, Payload, Step};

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
        self.ignored_by_cl(flag)
            .or_else(|| self.joined_in_vain(flag))
            .or_else(|| self.case.for_no_target(flag))
            .or_else(|| self.sent_to_host(flag))
            .or_else(|| self.lost_per_gpu(flag))
            .or_else(|| self.lost_by_linker(flag))
            .or_else(|| self.lost_by_compiler(flag))
    }

    fn ignored_by_cl(&self, flag: Flag) -> Option<Finding> {
        let Case {
            invocation,
            compiler,
            ..
        } = self.case;
        let is_clang_cl = invocation.mode == DriverMode::Cl && invocation.is_clang_driver();
        if !is_clang_cl || !flag.carriers.is_empty() || invocation.passed.contains(flag.word) {
            return None;
        }
        let (driver, shipped) = (
            flag.option()?.rules().driver.as_deref()?,
            compiler.shipped(),
        );
        if driver
            .cl
            .is_taken_by(shipped.upstream.as_ref().unwrap_or(&shipped.id))
        {
            return None;
        }
        Some(IgnoredByCl::Flag { word: flag.text() }.into())
    }

    fn joined_in_vain(&self, flag: Flag) -> Option<Finding> {
        let is_joined = flag.has_mllvm() && flag.carrier(Payload::LlvmOption)?.join == Join::Equals;
        if !is_joined || self.route.joins_mllvm() {
            return None;
        }
        let (word, compiler) = (flag.text(), self.case.compiler);
        let finding = Finding::from(WordSplitting::JoinedMllvm { word, compiler });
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
            return Some(ReachesHost::CompileOnly { word }.into());
        }
        let is_hip_command =
            invocation.language == Some(Language::Hip) && invocation.is_clang_driver();
        if is_hip_command && flag.is_for_linker() && !flag.is_in(Payload::OffloadLinkerWord) {
            return Some(ReachesHost::Linker { word }.into());
        }
        None
    }

    fn lost_per_gpu(&self, flag: Flag) -> Option<Finding> {
        let (gpu, obstacle) = (flag.only_for_gpu()?, self.route.per_gpu_obstacle(flag)?);
        let word = flag.text();
        Some(
            NotPerGpu::BehindXarch {
                word,
                gpu,
                obstacle,
            }
            .into(),
        )
    }

    fn lost_by_linker(&self, flag: Flag) -> Option<Finding> {
        let (word, compiler) = (flag.text(), self.case.compiler);
        let compiles_only = self.case.invocation.step == Some(Step::Compile);
        let mistake = match self.route.generator {
            _ if !flag.is_for_linker() => return None,
            CodeGenerator::Compile if compiles_only => WrongStep::LinkerTooLate { word },
            CodeGenerator::Compile | CodeGenerator::OwnLink => return None,
            _ if compiles_only && !self.case.elsewhere.links(flag) => WrongStep::LinkerNotRun {
                word,
                for_link: &self.for_link(word),
            },
            _ if self.route.bypasses_linker() => WrongStep::LinkerBypassed { word, compiler },
            _ => return None,
        };
        Some(mistake.into())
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
        if !flag.has_mllvm() {
            return None;
        }
        let has_link_step = route.is_at_link();
        if has_link_step && invocation.step == Some(Step::Compile) && !elsewhere.links(flag) {
            let for_link = &self.for_link(word);
            return Some(WrongStep::CompileOnly { word, for_link }.into());
        }
        if route.forwards_mllvm() || !runs_linker || elsewhere.gives_to_linker(flag) {
            return None;
        }
        let for_link = &self.for_link(word);
        Some(
            WrongStep::NotForwarded {
                word,
                for_link,
                has_link_step,
                compiler,
            }
            .into(),
        )
    }

    /// The words that take an option from a link command to the code generator.
    fn for_link(&self, word: &str) -> String {
        let argument = Argument::flag(Set::Amdgpu, [word]).within(self.route.link_carriers(word));
        let command = Invocation {
            arguments: vec![argument],
            mode: self.case.invocation.mode,
            ..Invocation::default()
        };
        shell::join(&command.render().arguments())
    }
}
