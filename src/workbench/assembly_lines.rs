//! Finds where in the source a kernel spills from assembly that is already there, as in Triton's cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::lines::read_source;
use super::survey::{LARGEST_TEXT, Location};
use crate::catalog::{Vendor, catalog};
use crate::describe::AnnotatedKernel;
use crate::diagnostic::Finding;
use crate::diagnostic::rules::IncompleteFigures;
use crate::figures::Kernel;
use crate::figures::binary::assembly;
use crate::figures::lines::{LineReader, Unknown};
use crate::platform::files::{RealPath, Stamp};

/// Those of `kernels` that a compiler's assembly at `path` has.
pub fn annotate_assembly(path: &Path, kernels: &[&Kernel]) -> Result<Vec<AnnotatedKernel>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = Location::at(path).with_context(cannot_read)?;
    let text = file.text(LARGEST_TEXT).with_context(cannot_read)?;
    // Triton's has the attribute that `waves_per_eu` becomes.
    let ir = file.with_extension("llir").text(LARGEST_TEXT);
    let ir = ir.unwrap_or_default();
    let locate = |name: &Path| locate(name, path);
    let (mut annotated, mut texts) = (Vec::new(), HashMap::new());
    for compiled in assembly::compiles(&text) {
        let Some(gpu) = compiled.kernels.first().and_then(|one| one.target.gpu()) else {
            continue;
        };
        let mut reader = LineReader::new(&compiled, gpu, path, &locate, Unknown::InputWithoutLines);
        let by_name: HashMap<_, _> = compiled.kernels.iter().map(|k| (&k.name, k)).collect();
        for &kernel in kernels.iter().filter(|one| one.target.gpu() == Some(gpu)) {
            let Some(own) = by_name.get(&kernel.name) else {
                continue;
            };
            let is_other_mode = own.target != kernel.target && kernel.path() == Some(path);
            if is_other_mode {
                continue;
            }
            // Only the assembly tells spills from arrays.
            let mut kernel = kernel.clone();
            for (&figure, &value) in &own.figures {
                kernel.figures.entry(figure).or_insert(value);
            }
            let lines = reader.read(&kernel, Err(Unknown::AssemblyVariables), &ir);
            let files = lines.shown_places().map(|place| place.file).unique();
            let files = files.map(|file| (file, &lines.files[file])).collect_vec();
            let text = |&(number, path): &(usize, &PathBuf)| {
                let known = texts.entry(path.clone());
                (number, known.or_insert_with(|| read_source(path)).clone())
            };
            annotated.push(AnnotatedKernel {
                sources: files.iter().map(text).collect(),
                cures: Vec::new(),
                compiler: catalog().newest(Vendor::Amd),
                findings: files
                    .iter()
                    .filter_map(|(_, one)| changed(one, path))
                    .collect(),
                lines,
            });
        }
    }
    Ok(annotated)
}

/// A relative name is from the folder of the compile, which is likely the assembly's or this one.
fn locate(name: &Path, assembly: &Path) -> PathBuf {
    let beside = assembly.with_file_name("").join(name);
    let found = beside.real_path().or_else(|_| name.real_path());
    found.unwrap_or_else(|_| name.to_owned())
}

fn changed(source: &Path, assembly: &Path) -> Option<Finding> {
    let is_newer = Stamp::of(source)?.modified > Stamp::of(assembly)?.modified;
    is_newer.then(|| IncompleteFigures::SourceChanged { source }.into())
}
