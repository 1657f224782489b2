//! LLVM options that miss the step that generates the device code.

use super::routes::{Given, Routes};
use super::scope::{Flag, Language, Role, Step, Via};
use crate::catalog::{Behaviour, Set};
use crate::selection::{Finding, Value};

/// Which step generates the device code.
#[derive(Clone, Copy, PartialEq)]
pub enum Generator {
    Compile,
    /// A device link that the compile runs itself, even with `-c`.
    OwnLink,
    HipLink,
    OpenmpLink,
    /// The link of `clang --target=amdgcn-amd-amdhsa -flto`.
    DirectLink,
}

impl Routes<'_> {
    pub fn generator(&self, given: &[Given]) -> Generator {
        let is = |name: &str, on| {
            let last = given
                .iter()
                .rfind(|given| given.setting.option.name() == name);
            last.is_some_and(|given| given.setting.value == Some(Value::Switch(on)))
        };
        let (scope, offloads) = (self.scope, self.scope.offloads());
        let has_cpu = scope.targets.iter().any(|target| target.role == Role::Cpu);
        let has_default_lto =
            self.has(Behaviour::OffloadLtoByDefault) && !is("foffload-lto", false);
        if is("fgpu-rdc", true) {
            Generator::HipLink
        } else if offloads && scope.language == Some(Language::Openmp) {
            Generator::OpenmpLink
        } else if !offloads && has_cpu && is("flto", true) {
            Generator::DirectLink
        } else if is("foffload-lto", true) || has_default_lto {
            Generator::OwnLink
        } else {
            Generator::Compile
        }
    }

    pub fn lost_to_llvm(&self, flag: &Flag, generator: Generator) -> Option<Finding> {
        match flag.via {
            _ if flag.channel == Set::Clang => None,
            Via::Linker | Via::OffloadLinker => self.lost_by_linker(flag, generator),
            Via::Mllvm | Via::JoinedMllvm => self.lost_by_compiler(flag, generator),
            _ => None,
        }
    }

    fn lost_by_linker(&self, flag: &Flag, generator: Generator) -> Option<Finding> {
        let (word, compiles_only) = (&flag.argument.text, self.scope.step == Step::Compile);
        let (message, fix) = match generator {
            Generator::Compile if compiles_only => (
                format!(
                    "device code is generated before any link, so the linker's {word} is ignored"
                ),
                format!("write -mllvm {word}"),
            ),
            Generator::Compile | Generator::OwnLink => return None,
            _ if compiles_only && !self.elsewhere.links(flag) => (
                format!("nothing is linked here, so {word} is ignored"),
                format!("give {} to the link step", self.for_link(word, generator)),
            ),
            Generator::OpenmpLink if self.has(Behaviour::WrapperGeneratesCode) => (
                format!(
                    "{} generates OpenMP device code before the linker runs, so the linker's {word} is ignored",
                    self.compiler
                ),
                format!("write -mllvm {word}"),
            ),
            _ => return None,
        };
        Some(Finding::warning(message).fix(fix))
    }

    fn lost_by_compiler(&self, flag: &Flag, generator: Generator) -> Option<Finding> {
        let (word, compiler) = (&flag.argument.text, self.compiler);
        let is_per_gpu = flag
            .only_for
            .as_ref()
            .is_some_and(|id| id.starts_with("gfx"));
        let misses_link = match generator {
            Generator::HipLink => !self.has(Behaviour::HipLinkGetsMllvm),
            _ => generator == Generator::DirectLink,
        };
        let add = || format!("add {} to the link step", self.for_link(word, generator));
        let (message, fix) = match generator {
            Generator::OwnLink if is_per_gpu && self.has(Behaviour::OffloadLtoByDefault) => (
                format!(
                    "{compiler} generates device code in a link step, which drops the per-GPU {word}"
                ),
                "add -fno-offload-lto".into(),
            ),
            Generator::Compile | Generator::OwnLink => return None,
            _ if self.scope.step == Step::Compile && !self.elsewhere.links(flag) => (
                format!(
                    "device code is generated at link time, and {word} is given only at compile time"
                ),
                add(),
            ),
            _ if misses_link && self.scope.links() && !self.elsewhere.gives_to_linker(flag) => (
                format!(
                    "the linker generates the device code, and {compiler} does not hand it -mllvm {word}"
                ),
                add(),
            ),
            _ => return None,
        };
        Some(Finding::warning(message).fix(fix))
    }

    /// The words that take an option from a link command to the code generator.
    fn for_link(&self, word: &str, generator: Generator) -> String {
        let skips_linker =
            generator == Generator::OpenmpLink && self.has(Behaviour::WrapperGeneratesCode);
        match generator {
            Generator::DirectLink => format!("-Wl,-mllvm={word}"),
            _ if skips_linker || !self.has(Behaviour::JoinedMllvm) => format!("-mllvm {word}"),
            _ => format!("-Xoffload-linker -mllvm={word}"),
        }
    }
}
