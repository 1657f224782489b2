//! Asks the compiler where each kernel is defined, and has it read changed copies of those files.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::clang::Pipeline;
use super::step::Step;
use super::task::{InputFile, Product, in_folder};
use super::{Job, Runner, edits, ocloc, sycl};
use crate::diagnostic::Fault;
use crate::export::Toolchain;
use crate::figures::{Compiled, Figure, Kernel, KernelFilter};
use crate::invocation::Language;
use crate::patch::{ChangedFile, Definition, Dialect, FileRole, Head};
use crate::patch::{KernelAttribute, Patch, Placed, SourceText};
use crate::platform::files::RealPath;
use crate::selection::Selection;

const IR: &str = "kernel.ll";
const SYSTEM_FOLDERS: [&str; 4] = [
    "-isystem",
    "-idirafter",
    "-internal-isystem",
    "-internal-externc-isystem",
];

/// What one compile read.
struct Sources {
    main: PathBuf,
    all: Vec<PathBuf>,
    system_folders: Vec<PathBuf>,
}

impl Runner {
    /// Without those that a macro writes. Empty for a language that has no attributes.
    pub fn definitions(&self) -> Result<Vec<Arc<Definition>>> {
        let job = self.job(&Selection::new(), &[])?;
        let found = match (self.build.language, self.toolchain) {
            (Language::Hip, _) => self.hip_definitions(&job)?,
            (Language::Sycl, _) => self.sycl_definitions(&job)?,
            (Language::OpenclC, Toolchain::Ocloc) => {
                opencl_definitions(&self.sources(&ocloc::front_end(self, &job)?, None)?)?
            }
            (Language::OpenclC, _) => opencl_definitions(&self.with_lines(&job)?.1)?,
            _ => Vec::new(),
        };
        let usable = found.into_iter().filter(|one| !one.heads.is_empty());
        Ok(usable.map(Arc::new).collect())
    }

    /// Each attribute on the definitions of the kernels that its filter picks.
    pub(super) fn place(&self, wanted: &[(KernelAttribute, KernelFilter)]) -> Result<Vec<Placed>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let (gpu, definitions) = (self.build.gpu, self.definitions()?);
        let mut placed = Vec::new();
        for (attribute, kernels) in wanted {
            let name = attribute.name();
            ensure!(
                attribute.vendor() == gpu.vendor(),
                "{name} is for {} GPUs, and not for {}",
                attribute.vendor(),
                gpu.name
            );
            let is_picked = |one: &&Arc<Definition>| {
                let mut symbols = one.kernels.iter();
                symbols.any(|symbol| kernels.matches(&Kernel::named(symbol)))
            };
            // A library wraps the user's kernel in one of its own, whose name holds the user's.
            let picked = definitions.iter().filter(is_picked);
            let picked = picked.min_set_by_key(|one| one.file.role == FileRole::Library);
            if picked.is_empty() {
                let file = self.build.file.path.display();
                let message = format!("{name} finds no definition of such a kernel in {file}");
                let fix = "check --name; a kernel that a macro writes, or that is IR, needs the attribute written by hand";
                bail!(Fault::new(message).fix(fix));
            }
            placed.extend(picked.into_iter().map(|on| Placed {
                attribute: *attribute,
                on: on.clone(),
            }));
        }
        Ok(placed)
    }

    /// The file as IR whose functions say where they are defined.
    fn with_lines(&self, job: &Job) -> Result<(String, Sources)> {
        let mut command = job.invocation.clone();
        edits::remove_save_temps(&mut command);
        let pipeline = Pipeline::of(self, Step(command.render().words()), &Patch::default())?;
        let product = pipeline.run(self, |cc1| {
            let mut step = cc1.making(IR, &["-emit-llvm", "-disable-llvm-passes"]);
            step.0.retain(|word| {
                !word.starts_with("-fdebug-prefix-map=") && !word.contains("-compilation-dir=")
            });
            vec![step.with(["-debug-info-kind=line-tables-only"])]
        })?;
        let ir = String::from_utf8_lossy(&product.input(IR)?.bytes).into_owned();
        Ok((ir, self.sources(&product, pipeline.compile.first())?))
    }

    fn hip_definitions(&self, job: &Job) -> Result<Vec<Definition>> {
        let (ir, sources) = self.with_lines(job)?;
        let nodes = ir.lines().filter(|line| line.starts_with('!'));
        let nodes: HashMap<_, _> = nodes.filter_map(|line| line.split_once(" = ")).collect();
        let place_of = |line: &str| {
            let symbol = between(line, "@", "(")?.trim_matches('"').to_owned();
            let function = nodes.get(between(line, "!dbg ", " ")?)?;
            let file = nodes.get(between(function, "file: ", ",")?)?;
            let [folder, name] = ["directory: \"", "filename: \""]
                .map(|label| unescaped(between(file, label, "\"").unwrap_or_default()));
            let path = self.directory().join(folder).join(name).real_path().ok()?;
            let name = between(function, "name: \"", "\"")?.split('<').next()?;
            let line: usize = between(function, "line: ", ",")?.parse().ok()?;
            Some(((path, line, name), symbol))
        };
        let is_kernel =
            |line: &&str| line.starts_with("define ") && line.contains(" amdgpu_kernel ");
        let places = ir.lines().filter(is_kernel).filter_map(place_of);

        let defines_macro = |path: &PathBuf| {
            let text = fs::read(path).unwrap_or_default();
            memchr::memmem::find(&text, b"define __launch_bounds__").is_some()
        };
        let dialect = match sources.all.iter().any(defines_macro) {
            true => Dialect::Hip,
            false => Dialect::Gnu,
        };
        let mut found = Vec::new();
        for ((path, line, name), kernels) in places.into_group_map().into_iter().sorted() {
            // After `#line`, the place is in a file that the compile does not read.
            if sources.all.contains(&path) {
                let file = sources.text(&path)?;
                found.push(Definition {
                    heads: Vec::from_iter(Head::of_function(&file.bytes, name, line)),
                    file,
                    kernels,
                    dialect,
                });
            }
        }
        Ok(found)
    }

    /// icpx writes no IR as text, but the header that it makes for the host has each kernel's place.
    fn sycl_definitions(&self, job: &Job) -> Result<Vec<Definition>> {
        let (product, front_end) = sycl::integration_header(self, job)?;
        let sources = self.sources(&product, Some(&front_end))?;
        let header = product.input(sycl::HEADER)?;
        let place_of = |part: &str| {
            let result = |function| {
                let text = between(part.split_once(function)?.1, "return ", ";")?;
                Some(text.trim_matches('"').to_owned())
            };
            let number = |function| result(function)?.parse::<usize>().ok();
            let (line, column) = (number("getLineNumber")?, number("getColumnNumber")?);
            let symbol = between(part, "return \"", "\"")?.to_owned();
            Some(((result("getFileName")?, line, column), symbol))
        };
        let header = String::from_utf8_lossy(&header.bytes);
        let places = header.split("getName()").skip(1).filter_map(place_of);
        let mut found = Vec::new();
        for ((name, line, column), kernels) in places.into_group_map().into_iter().sorted() {
            // It names the file without its folder.
            let namesakes = sources.all.iter().filter(|path| path.ends_with(&name));
            let files: Vec<_> = namesakes.map(|path| sources.text(path)).try_collect()?;
            let likeliest = files.into_iter().min_set_by_key(|file| file.role as u8);
            if let Ok(file) = likeliest.into_iter().exactly_one() {
                found.push(Definition {
                    heads: Head::of_function_object(&file.bytes, line, column),
                    file,
                    kernels,
                    dialect: Dialect::Sycl,
                });
            }
        }
        Ok(found)
    }

    fn sources(&self, product: &Product, cc1: Option<&Step>) -> Result<Sources> {
        let real = |path: &String| self.directory().join(path).real_path().ok();
        let pairs = cc1
            .into_iter()
            .flat_map(|step| step.0.iter().tuple_windows());
        let system = pairs.filter(|(flag, _)| SYSTEM_FOLDERS.contains(&flag.as_str()));
        let all = product.dependencies.iter().filter_map(real);
        Ok(Sources {
            main: self.source().real_path()?,
            all: all.unique().collect(),
            system_folders: system.filter_map(|(_, folder)| real(folder)).collect(),
        })
    }
}

impl Sources {
    fn text(&self, path: &Path) -> Result<SourceText> {
        let mut folders = self.system_folders.iter();
        let role = match folders.any(|folder| path.starts_with(folder)) {
            _ if path == self.main => FileRole::Main,
            true => FileRole::Library,
            false => FileRole::Header,
        };
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(SourceText {
            path: path.to_owned(),
            bytes: bytes.into(),
            role,
        })
    }
}

/// A kernel of OpenCL C has a keyword, and a name that nothing else has.
fn opencl_definitions(sources: &Sources) -> Result<Vec<Definition>> {
    let mut found = Vec::new();
    for path in &sources.all {
        let file = sources.text(path)?;
        if file.role == FileRole::Library || path.extension().is_some_and(|own| own == "bc") {
            continue;
        }
        let by_name = Head::of_opencl_kernels(&file.bytes)
            .into_iter()
            .into_group_map();
        let by_name = by_name.into_iter().sorted_by_key(|(name, _)| name.clone());
        found.extend(by_name.map(|(name, heads)| Definition {
            file: file.clone(),
            kernels: vec![name],
            dialect: Dialect::Gnu,
            heads,
        }));
    }
    Ok(found)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}

/// IR writes a byte outside ASCII as `\C3`, and doubles a backslash.
fn unescaped(text: &str) -> String {
    let text = text.replace(r"\\", r"\5C");
    let mut parts = text.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).unwrap_or_default();
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Makes a `-cc1` read each changed file in place of the original. Returns the copies.
pub fn remap(cc1: &mut Step, patch: &Patch) -> Vec<InputFile> {
    let copy = |(number, file): (usize, &ChangedFile)| {
        let name = format!("changed{number}");
        let pair = format!("{};{}", file.original.path.display(), in_folder(&name));
        cc1.0.splice(2..2, ["-remap-file".to_owned(), pair]);
        InputFile::new(&name, &file.bytes)
    };
    patch.files.iter().enumerate().map(copy).collect()
}

/// Another attribute, which a macro or an earlier declaration gives, can beat ours.
pub fn ensure_effect(compiled: &Compiled) -> Result<()> {
    for Placed { attribute, on } in &compiled.patch.attributes {
        if matches!(attribute, KernelAttribute::LaunchBounds { .. }) && on.requires_block_size() {
            let message = format!("{attribute} would contradict the kernel's reqd_work_group_size");
            bail!(Fault::new(message).fix("to launch smaller blocks, change that attribute"));
        }
        let kernels = compiled.kernels.iter();
        for kernel in kernels.filter(|kernel| on.defines(&kernel.name)) {
            let (wanted, got) = match *attribute {
                KernelAttribute::LaunchBounds { threads, .. } => (threads, kernel.max_block),
                KernelAttribute::SubGroupSize(size) => (size, kernel.figure(Figure::Simd)),
                KernelAttribute::WavesPerEu { .. } => continue,
            };
            if let Some(got) = got.filter(|got| *got != u64::from(wanted)) {
                let name = kernel.function_name();
                let message =
                    format!("{attribute} has no effect on {name}, which is held to {got}");
                let fix = "change the attribute that a macro or its declaration gives it";
                bail!(Fault::new(message).fix(fix));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_of_windows_is_read_from_ir() {
        assert_eq!(super::unescaped(r"C:\\ab\\\C3\A9.hip"), r"C:\ab\é.hip");
    }
}
