//! The kernels of what is already built: objects, archives, libraries, programs and device binaries.

pub mod assembly;
mod binaries;
mod bundle;
mod code_object;
mod coff;
mod descriptor;
mod elf;
mod inflated;
pub mod kind;
mod kpack;
pub(super) mod limits;
mod loading;
mod machine_code;
mod patch_tokens;
mod region;
#[cfg(test)]
mod tests;
pub(super) mod triton;
mod walk;
mod zebin;

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use arcstr::ArcStr;
use itertools::Itertools;
use object::read::archive::ArchiveFile;

use super::demangle::demangle_with_effort;
use super::{FoundIn, Kernel};
use crate::catalog::{Family, Gpu, TargetId};
use crate::check::overridden_gpu;
use crate::diagnostic::rules::Unread;
use crate::selection::Target;
use crate::text::one_line;
use limits::Budget;
use region::Region;
use walk::Walk;

pub use binaries::Binaries;
pub use inflated::{Inflated, Packing};
pub use kpack::{ANY_GPU, Reference as KpackReference};
pub use triton::TritonMetadata;

/// IGC lists a program's symbols as a kernel of this name.
pub(super) const SYMBOL_TABLE: &str = "Intel_Symbol_Table_Void_Program";
/// Stands for the target of code that names no GPU that we know.
const UNKNOWN_TARGET: &str = "unknown";

/// The device code of one file.
#[derive(Clone, Debug, Default)]
pub struct Binary {
    pub file: FoundIn,
    /// Each target that it has machine code for, in the file's order.
    pub targets: Vec<TargetId>,
    /// One for each kernel of each code object that is `Wanted`, in the file's order.
    pub kernels: Vec<Kernel>,
    /// The kinds of device code in it that yield no figures.
    pub unread: BTreeSet<Unread>,
    /// Where its device code is, if that was moved out of it.
    pub kpack: Option<KpackReference>,
    /// Whether it is an object, library or program, as opposed to device code alone.
    has_host_code: bool,
    code: Vec<PlacedCode>,
}

/// The GPUs whose kernels are kept, or by default all. A package has a million for ten GPUs.
#[derive(Default)]
pub struct Wanted(Vec<&'static Gpu>);

/// The value of `HSA_OVERRIDE_GFX_VERSION`.
#[derive(Clone, Debug)]
pub struct GpuOverride(pub String);

/// What a runtime goes by when it chooses a code object or device binary.
#[derive(Clone, Debug)]
struct PlacedCode {
    target: TargetId,
    /// Its places in `Binary::kernels`.
    kernels: Range<usize>,
    /// The fingerprints of its kernels' names, in ascending order, even if they were not `Wanted`.
    symbols: Vec<u64>,
    /// The same for all the code of one offload bundle, or of one of ocloc's archives.
    bundle: Option<u64>,
    member: Option<Member>,
    has_spir_v: bool,
}

/// Intel's runtime looks into a member of ocloc's archive only if its name suits the device.
#[derive(Clone, Copy, Debug)]
enum Member {
    NamedByVersion,
    NamedByFamily,
}

/// One code object or device binary.
struct DeviceCode {
    target: TargetId,
    kernels: Vec<Kernel>,
    /// Whether it keeps the SPIR-V that it was compiled from.
    has_spir_v: bool,
}

impl Wanted {
    pub fn for_devices(devices: &[Target], gpu_override: Option<&GpuOverride>) -> Self {
        let named = devices.iter().map(|device| device.gpu);
        let other = gpu_override.and_then(|GpuOverride(version)| overridden_gpu(version).ok());
        let gpus = named.chain(other.filter(|_| !devices.is_empty()));
        let real = gpus.flat_map(|gpu| super::device::Device::all_named(gpu, &gpu.into()));
        Self(real.map(|device| device.gpu).collect())
    }

    /// Intel's code is always kept, since its target may yet be corrected by the archive around it.
    fn keeps(&self, target: &TargetId) -> bool {
        let is_amd = target.gpu().is_some_and(|gpu| gpu.family == Family::Amdgcn);
        self.0.is_empty() || !is_amd || self.0.iter().any(|gpu| target.runs_on(gpu))
    }
}

fn fingerprint(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(name)
}

/// Reads only what it needs of `file`. An error says what is damaged, and where.
pub fn read(file: impl Read + Seek, wanted: &Wanted) -> Result<Binary> {
    read_with(file, wanted, |walk, region| walk.file(region))
}

/// The code of a kpack archive that is `picked` by its library and its target. A kernel's `object`
/// is its library.
pub fn read_kpack(
    file: impl Read + Seek,
    wanted: &Wanted,
    picked: &dyn Fn(&str, &str) -> bool,
) -> Result<Binary> {
    read_with(file, wanted, |walk, region| walk.kpack(region, picked))
}

pub fn read_assembly(text: &str, wanted: &Wanted) -> Result<Binary> {
    walked(text.len() as u64, wanted, |walk| walk.assembly(text))
}

/// The paths that a thin archive has in place of members, relative to its folder.
pub fn thin_members(archive: &[u8]) -> Result<Vec<PathBuf>> {
    let mut names = limits::SharedNames::in_file_of(archive.len() as u64);
    let path = |member: object::Result<object::read::archive::ArchiveMember>| {
        Ok(String::from_utf8_lossy(names.count(member?.name())?)
            .as_ref()
            .into())
    };
    ArchiveFile::parse(archive)?.members().map(path).collect()
}

fn read_with(
    mut file: impl Read + Seek,
    wanted: &Wanted,
    read: impl FnOnce(&mut Walk, Region) -> Result<()>,
) -> Result<Binary> {
    let size = file.seek(SeekFrom::End(0))?;
    let file = RefCell::new(file);
    walked(size, wanted, |walk| read(walk, Region::new(&file, size)))
}

fn walked(
    size: u64,
    wanted: &Wanted,
    read: impl FnOnce(&mut Walk) -> Result<()>,
) -> Result<Binary> {
    let mut budget = Budget::for_file_of(size);
    let mut walk = Walk::new(&mut budget, wanted);
    // The error names sections and members, which can be any text.
    read(&mut walk).map_err(|error| anyhow!(one_line(&format!("{error:#}")).into_owned()))?;
    let mut binary = walk.found;
    binary.kernels.shrink_to_fit();
    let mut demangled = HashMap::new();
    for kernel in &mut binary.kernels {
        if let Entry::Vacant(entry) = demangled.entry(kernel.name.clone()) {
            let (name, effort) = demangle_with_effort(&kernel.name);
            budget.take_names(name.len().max(effort))?;
            entry.insert(ArcStr::from(name));
        }
        kernel.demangled = demangled[&kernel.name].clone();
    }
    Ok(binary)
}

impl Binary {
    /// What a build makes of a source file: code for each of `targets`, with those of `kernels` that
    /// are for it.
    pub fn of_source(path: &Path, targets: &[TargetId], kernels: Vec<Kernel>) -> Self {
        let mut binary = Self {
            file: FoundIn::at(path),
            has_host_code: true,
            ..Self::default()
        };
        let mut by_target = kernels
            .into_iter()
            .into_group_map_by(|one| one.target.clone());
        for target in targets {
            let code = DeviceCode {
                target: target.clone(),
                kernels: by_target.remove(target).unwrap_or_default(),
                has_spir_v: false,
            };
            binary.add(code, &Wanted::default());
        }
        for code in &mut binary.code {
            code.bundle = Some(0);
        }
        binary
    }

    /// Whether it has any, `Wanted` or not.
    pub fn has_kernels(&self) -> bool {
        self.symbols().next().is_some()
    }

    /// Whether it is a single code object, as each of Triton's is.
    pub fn is_one_code_object(&self) -> bool {
        self.code.len() == 1 && !self.has_host_code
    }

    /// Roughly, in bytes.
    pub fn memory(&self) -> u64 {
        let distinct = self.kernels.iter().unique_by(|one| one.name.as_ptr());
        let names: usize = distinct
            .map(|one| one.name.len() + one.demangled.len())
            .sum();
        let kernels = names + 2 * size_of::<Kernel>() * self.kernels.len();
        (kernels + self.code.len() * size_of::<PlacedCode>() + self.symbols().count() * 8) as u64
    }

    /// Takes in the library's own code, which was read from a kpack archive.
    pub fn absorb(&mut self, packed: Self) {
        let shift = self.kernels.len();
        let kernels = packed.kernels.into_iter();
        self.kernels.extend(kernels.map(|kernel| Kernel {
            object: None,
            ..kernel
        }));
        self.code
            .extend(packed.code.into_iter().map(|code| PlacedCode {
                kernels: code.kernels.start + shift..code.kernels.end + shift,
                ..code
            }));
        let targets = self.targets.drain(..).chain(packed.targets);
        self.targets = targets.unique().collect();
        self.unread.extend(packed.unread);
    }

    fn symbols(&self) -> impl Iterator<Item = u64> {
        self.code.iter().flat_map(|code| &code.symbols).copied()
    }

    fn add(&mut self, code: DeviceCode, wanted: &Wanted) {
        let target = TargetId::from(&*one_line(code.target.as_str()));
        let first = self.kernels.len();
        let symbols = code.kernels.iter().map(|kernel| fingerprint(&kernel.name));
        let symbols = symbols.sorted().collect();
        if wanted.keeps(&target) {
            // Doubling would ask for a hundred megabytes too many in a large library.
            if self.kernels.capacity() - first < code.kernels.len() {
                self.kernels
                    .reserve_exact(code.kernels.len().max(first / 8));
            }
            self.kernels
                .extend(code.kernels.into_iter().map(|kernel| Kernel {
                    target: target.clone(),
                    ..kernel
                }));
        }
        if !self.targets.contains(&target) {
            self.targets.push(target.clone());
        }
        self.code.push(PlacedCode {
            target,
            kernels: first..self.kernels.len(),
            symbols,
            bundle: None,
            member: None,
            has_spir_v: code.has_spir_v,
        });
    }
}
