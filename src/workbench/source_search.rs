//! Finds which of a build's source files a binary's kernel comes from.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use strum::Display;

use super::survey::{Watch, survey};
use crate::compilers::run::Cancel;
use crate::figures::Kernel;
use crate::measure::{BuiltFile, built_files};
use crate::platform::files::{self, RealPath};
use crate::text::identifiers;

const LARGEST_SOURCE: u64 = 16 << 20;
/// Shorter words, such as `k` or `of`, are in too many names to mean anything.
const SHORTEST_WORD: usize = 3;

pub struct SourceCandidate {
    pub path: PathBuf,
    /// What the build compiles it to.
    pub object: Option<PathBuf>,
    pub evidence: Option<Evidence>,
}

/// Why a file may hold the kernel, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Evidence {
    #[strum(to_string = "has a similar name")]
    SimilarName,
    #[strum(to_string = "names the kernel")]
    NamesKernel,
    #[strum(to_string = "its object has the kernel")]
    ObjectHasKernel,
}

/// The files that the database compiles for a GPU, the likeliest to hold `kernel` first.
pub fn find_sources(
    database: &Path,
    kernel: Option<&Kernel>,
    cancel: &Cancel,
) -> Result<Vec<SourceCandidate>> {
    let mut candidates = list(database)?;
    if let Some(kernel) = kernel {
        rank(&mut candidates, kernel, cancel);
    }
    Ok(candidates)
}

fn list(database: &Path) -> Result<Vec<SourceCandidate>> {
    let files = built_files(database)?;
    ensure!(
        !files.is_empty(),
        "{} compiles nothing for a GPU",
        database.display()
    );
    let candidate = |BuiltFile { path, object, .. }| SourceCandidate {
        path,
        object,
        evidence: None,
    };
    let distinct = files.into_iter().unique_by(|file| file.path.clone());
    Ok(distinct.map(candidate).collect())
}

/// Puts the likeliest first. Only the object files can tell the instances of a template apart, so
/// those that are built are read, in order of likelihood, until one has the kernel.
fn rank(candidates: &mut [SourceCandidate], kernel: &Kernel, cancel: &Cancel) {
    let function = kernel.function_name();
    for candidate in candidates.iter_mut() {
        candidate.evidence = evidence_in_source(&candidate.path, function);
    }
    candidates.sort_by_key(|candidate| Reverse(candidate.evidence));
    let has_kernel = |object: &Path| {
        let progress = &|_, _| {};
        survey(&[object.to_owned()], &[], Watch { cancel, progress })
            .is_ok_and(|built| built.kernels().any(|own| own.name == kernel.name))
    };
    // A kernel that was listed from a build's folder may already name its object.
    let real = |path: &Path| path.real_path().ok();
    let own_object = kernel.path().and_then(real);
    let is_own = |one: &SourceCandidate| one.object.as_deref().and_then(real) == own_object;
    if let Some(index) = own_object
        .as_ref()
        .and_then(|_| candidates.iter().position(is_own))
    {
        candidates[..=index].rotate_right(1);
    }
    let found = candidates
        .iter()
        .take_while(|_| !cancel.is_cancelled())
        .position(|candidate| candidate.object.as_deref().is_some_and(has_kernel));
    if let Some(index) = found {
        candidates[index].evidence = Some(Evidence::ObjectHasKernel);
        candidates[..=index].rotate_right(1);
    }
}

fn evidence_in_source(path: &Path, function: &str) -> Option<Evidence> {
    let text = files::read_text(path, LARGEST_SOURCE).unwrap_or_default();
    if text.contains(function) && identifiers(&text).contains(function) {
        return Some(Evidence::NamesKernel);
    }
    let (stem, function) = (path.file_stem()?.to_str()?, function.to_lowercase());
    stem.split(|c: char| !c.is_alphanumeric())
        .any(|word| word.len() >= SHORTEST_WORD && function.contains(&word.to_lowercase()))
        .then_some(Evidence::SimilarName)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::input::database::FILE_NAME;

    #[test]
    fn only_the_files_for_a_gpu_are_listed_each_with_its_object() {
        let folder = tempfile::tempdir().unwrap();
        let entry =
            |command| serde_json::json!({"directory": "/b", "file": "../k.cu", "command": command});
        let entries = [
            "clang++ -I include -c host.cpp -o host.o",
            "ccache clang++ -x hip -I include --offload-arch=gfx90a -MF k.d -o k.o -c ../k.cu",
        ];
        let text = serde_json::to_string(&entries.map(entry)).unwrap();
        std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
        let [only] = &list(folder.path()).unwrap()[..] else {
            panic!("one file is for a GPU");
        };
        assert_eq!(only.path, Path::new("/b/../k.cu"));
        assert_eq!(only.object, Some("/b/k.o".into()));
    }

    #[test]
    fn a_file_that_names_the_kernel_beats_one_with_a_similar_name() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("other.hip", "void prefix_scan_helper();"),
            ("scan.hip", "#include \"all.h\""),
            ("all.hip", "__global__ void prefix_scan(float *x) {}"),
        ];
        let mut candidates = files.map(|(name, text)| {
            let path = folder.path().join(name);
            std::fs::write(&path, text).unwrap();
            SourceCandidate {
                path,
                object: None,
                evidence: None,
            }
        });
        let kernel = Kernel {
            demangled: "prefix_scan(float*)".into(),
            ..Kernel::default()
        };
        rank(&mut candidates, &kernel, &Cancel::default());
        let names = candidates.each_ref().map(|c| c.path.file_name().unwrap());
        assert_eq!(names, ["all.hip", "scan.hip", "other.hip"]);
        assert_eq!(candidates[2].evidence, None);
    }
}
