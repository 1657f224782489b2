//! Reads a program, a definition file or a checkout into the form of a shipped release.

use std::path::Path;

use anyhow::{Context, Result};

use super::reading::Reading;
use super::{definitions, probe};
use crate::catalog::{Compiler, Initial, Origin, Program, Release, Tool, Vendor, Version, catalog};
use crate::platform::files::{RealPath, has_folder};

const DEFINITION_EXTENSIONS: [&str; 4] = ["td", "def", "h", "cpp"];

/// Reads a program, file or tree afresh.
pub fn read(path: &Path) -> Result<Reading> {
    let extension = path.extension().unwrap_or_default();
    if DEFINITION_EXTENSIONS
        .iter()
        .any(|known| extension == *known)
        || which::which(path).is_err()
    {
        return definitions::read(path);
    }
    probe::probe(path).with_context(|| format!("cannot probe {}", path.display()))
}

impl Reading {
    pub fn adopt(mut self, name: &str, place: &str) -> &'static Compiler {
        self.fill_in_unreported_defaults();
        // A relative path would break as soon as the exported line is run somewhere else.
        let command = match std::path::absolute(place) {
            Ok(path) if has_folder(place) => path.display().to_string(),
            _ => place.to_owned(),
        };
        let origin = match self.tool {
            None => Origin::Definitions,
            Some(tool) => Origin::Program(Program {
                cxx_command: cxx_command(tool, &command),
                command,
                tool,
                mode: self.mode,
                ocloc: self.ocloc,
            }),
        };
        Compiler::adopt(
            Release {
                name: name.to_owned(),
                ..self.release
            },
            origin,
        )
    }

    /// LLVM does not print the defaults of the options that its help leaves out. For a shipped
    /// release they were read from its library, so a program of that release gets those.
    fn fill_in_unreported_defaults(&mut self) {
        let Some(shipped) = self.same_llvm_release() else {
            return;
        };
        for facts in &mut self.release.options {
            if facts.default == Initial::Unknown
                && let Some(read) = shipped.release.facts(&facts.id)
                && read.kind == facts.kind
            {
                facts.default = read.default.clone();
            }
        }
    }

    /// `None` for an LLVM that is only near a shipped release, such as a newer one.
    fn same_llvm_release(&self) -> Option<&'static Compiler> {
        if self.tool?.vendor() != Some(Vendor::Amd) {
            return None;
        }
        let base = catalog().shipped(self.release.base.as_ref()?)?;
        let title = self.release.read_from.first()?;
        let own = Version::after(" version ", title)?;
        let of_base = &base.upstream.as_ref().unwrap_or(&base.id).version;
        // All of ROCm's releases call themselves snapshots.
        let is_snapshot = title.contains("git") && !base.id.series.is_fork();
        if is_snapshot || own.numbers().first() != of_base.numbers().first() {
            return None;
        }
        Some(catalog().compiler(base))
    }
}

/// `clang++-19` for `clang-19`, provided that it is the same program.
fn cxx_command(tool: Tool, clang: &str) -> Option<String> {
    if tool != Tool::Clang {
        return None;
    }
    let (start, end) = clang.rsplit_once("clang")?;
    let command = format!("{start}clang++{}", end.trim_start_matches("++"));
    let real = |command: &str| which::which(command).ok()?.real_path().ok();
    (real(&command)? == real(clang)?).then_some(command)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Facts, OptionId, Set};

    #[test]
    fn only_a_program_of_a_shipped_release_gets_its_unreported_defaults() {
        let id = OptionId::new(Set::Amdgpu, "amdgpu-spill-sgpr-to-vgpr");
        let default_in = |title: &str| {
            let unreported = Facts {
                default: Initial::Unknown,
                ..catalog().option(&id).unwrap().facts.clone()
            };
            let release = Release {
                read_from: vec![title.into()],
                base: Some("llvm-22".parse().unwrap()),
                options: vec![unreported],
                ..Release::empty(Vendor::Amd)
            };
            let compiler =
                Reading::new(release, Some(Tool::Clang), Vec::new()).adopt("mine", "clang");
            compiler.release.facts(&id).unwrap().default.clone()
        };
        assert_eq!(
            default_in("clang version 22.1.8"),
            Initial::Is("true".into())
        );
        assert_eq!(default_in("clang version 22.0.0git"), Initial::Unknown);
        assert_eq!(default_in("clang version 40.1.0"), Initial::Unknown);
    }

    #[test]
    fn a_compiler_is_allocated_again_only_when_it_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("Made-up.cpp");
        let compiler_with = |option: &str| {
            std::fs::write(&file, format!("cl::opt<bool> X(\"{option}\");")).unwrap();
            read(&file).unwrap().adopt("mine", file.to_str().unwrap())
        };
        let first = compiler_with("amdgpu-first");
        assert!(std::ptr::eq(first, compiler_with("amdgpu-first")));
        let second = compiler_with("amdgpu-second");
        assert!(second.own_option("amdgpu-second").is_some());
        assert!(!std::ptr::eq(first, second));
    }
}
