//! Reads a program, a definition file or a source tree into the form of a shipped release.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bitcode::{Decode, Encode};

use super::{probe, source};
use crate::catalog::{Compiler, Origin, Program, Release, Tool, catalog};

const SOURCE_EXTENSIONS: [&str; 4] = ["td", "def", "h", "cpp"];

/// What was read from a program, a definition file or a source tree.
#[derive(Encode, Decode)]
pub struct Loaded {
    pub release: Release,
    /// `None` for source.
    pub tool: Option<Tool>,
    /// The entries that could not be read, each with its line.
    pub problems: Vec<String>,
}

/// Reads a program, file or tree afresh. Also gives the files whose change outdates the result.
pub fn read(path: &Path) -> Result<(Loaded, Vec<PathBuf>)> {
    let extension = path.extension().unwrap_or_default();
    let is_source = SOURCE_EXTENSIONS.iter().any(|known| extension == *known);
    if !is_source && which::which(path).is_ok() {
        let probe =
            probe::probe(path).with_context(|| format!("cannot probe {}", path.display()))?;
        let loaded = Loaded {
            release: probe.release,
            tool: Some(probe.tool),
            problems: Vec::new(),
        };
        return Ok((loaded, probe.dependencies));
    }
    let found = source::read(path)?;
    let base = catalog().newest(found.release.vendor).shipped();
    let release = Release {
        read_from: vec![path.display().to_string()],
        base: Some(base.id.clone()),
        ..found.release
    };
    let loaded = Loaded {
        release,
        tool: None,
        problems: found.problems,
    };
    Ok((loaded, found.files))
}

impl Loaded {
    pub fn adopt(self, name: &str, place: &str) -> &'static Compiler {
        // A relative path would break as soon as the exported line is run somewhere else.
        let absolute = std::path::absolute(place)
            .ok()
            .filter(|_| place.contains('/'));
        let command = absolute.map_or(place.to_owned(), |path| path.display().to_string());
        let origin = self.tool.map_or(Origin::Source, |tool| {
            Origin::Program(Program { command, tool })
        });
        Compiler::adopt(
            Release {
                name: name.to_owned(),
                ..self.release
            },
            origin,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_is_allocated_again_only_when_it_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("Made-up.cpp");
        let compiler_with = |option: &str| {
            std::fs::write(&file, format!("cl::opt<bool> X(\"{option}\");")).unwrap();
            let (loaded, _) = read(&file).unwrap();
            loaded.adopt("mine", file.to_str().unwrap())
        };
        let first = compiler_with("amdgpu-first");
        assert!(std::ptr::eq(first, compiler_with("amdgpu-first")));
        let second = compiler_with("amdgpu-second");
        assert!(second.own_option("amdgpu-second").is_some());
        assert!(!std::ptr::eq(first, second));
    }
}
