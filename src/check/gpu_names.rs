//! Tells the names of GPUs from the other words of a build.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::carriers::suggests_targets;
use super::scan::Scanner;
use super::scope::{Program, Role, TargetName, is_computed};
use crate::catalog::{Family, Gpu, Vendor, catalog};
use crate::selection::Finding;
use crate::text::squash;

/// What build files say where a target could stand.
const NOT_TARGETS: [&str; 9] = [
    "native",
    "all",
    "default",
    "auto",
    "off",
    "on",
    "none",
    "amdgcnspirv",
    "generic",
];

impl Scanner {
    /// Notes the GPUs in `list`. `owner` is the variable or flag that it belongs to.
    pub fn targets(&mut self, list: &str, role: Role, owner: &str) {
        let role = match role {
            // Other programs have a `-device` too.
            Role::Device if self.scope.program != Some(Program::Ocloc) => Role::Suspected,
            // These are the words of a command that will print the list.
            _ if list.contains("$(") && list.contains(' ') => Role::Mentioned,
            role => role,
        };
        if matches!(role, Role::OffloadArch | Role::Device) {
            self.check_separators(list);
        }
        let items = || list.split([',', ';', ' ', '\t', '\n']).map(trim_item);
        let is_intel_list = role == Role::Mentioned
            && list.contains(',')
            && items()
                .filter_map(unmistakable_gpu)
                .any(|gpu| gpu.vendor() == Vendor::Intel);
        for item in items().filter(|item| could_be_target(item)) {
            let role = match role {
                Role::Mentioned
                    if resembles_gpu(item) && (list != item || suggests_targets(owner)) =>
                {
                    Role::Listed
                }
                Role::Mentioned if unmistakable_gpu(item).is_some() => role,
                Role::Mentioned if is_intel_list => Role::Suspected,
                Role::Mentioned => continue,
                Role::Cpu if !is_gpu_for_mcpu(item) => continue,
                role => role,
            };
            self.scope.targets.push(TargetName {
                argument: self.argument(item),
                role,
            });
        }
    }

    fn check_separators(&mut self, list: &str) {
        if list.len() > 3 && list.contains([';', ' ']) && !is_computed(list) {
            let items = list.split([';', ' ', ',']).filter(|item| !item.is_empty());
            let finding = Finding::error(format!("the compiler reads `{list}` as one target"));
            self.slip(
                list,
                finding.fix(format!("write {}", Vec::from_iter(items).join(","))),
            );
        }
    }
}

/// Without leftover quotes, and without the back end that `hip:gfx90a` starts with.
fn trim_item(item: &str) -> &str {
    let item = item.trim_matches(['"', '\'', '\\']);
    match item.split_once(':') {
        Some((prefix, gpu)) if gpu.starts_with("gfx") && !prefix.starts_with("gfx") => gpu,
        _ => item,
    }
}

fn could_be_target(item: &str) -> bool {
    let is_keyword = || {
        NOT_TARGETS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(item))
    };
    item.len() > 1 && !item.starts_with("sm_") && !is_keyword() && !is_computed(item)
}

/// `-mcpu` and `-march` mostly name CPUs, some of which share a code name with an Intel GPU.
fn is_gpu_for_mcpu(item: &str) -> bool {
    static AMD_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let names = |gpu: &'static Gpu| {
            let models = gpu
                .products
                .iter()
                .filter_map(|name| name.rsplit(' ').next());
            let models = models.filter(|model| model.starts_with("MI"));
            gpu.spellings()
                .chain(gpu.code_names.iter().map(String::as_str))
                .chain(models)
        };
        let gpus = catalog()
            .gpus
            .iter()
            .filter(|gpu| gpu.vendor() == Vendor::Amd);
        gpus.flat_map(names).map(squash).collect()
    });
    item.starts_with("gfx") || resembles_gpu(item) || AMD_NAMES.contains(&squash(item))
}

/// The GPU that a switch such as `ARCH_AMD_GFX942=ON` chooses.
pub fn switched_on_by(name: &str, value: &str) -> Option<&'static Gpu> {
    let is_on = ["on", "1", "true", "yes"]
        .iter()
        .any(|on| on.eq_ignore_ascii_case(value));
    let (_, gpu) = name
        .split_once("ARCH_AMD_")
        .or(name.split_once("ARCH_INTEL_"))?;
    unmistakable_gpu(gpu).filter(|_| is_on)
}

/// The GPU that a word names wherever it stands. AMD's code names are too often something else.
pub fn unmistakable_gpu(word: &str) -> Option<&'static Gpu> {
    static NAMES: LazyLock<HashMap<String, &Gpu>> = LazyLock::new(|| {
        let spellings = catalog()
            .gpus
            .iter()
            .flat_map(|gpu| gpu.spellings().map(move |name| (name, gpu)));
        let telling =
            spellings.filter(|(name, gpu)| gpu.family == Family::Intel || name.starts_with("gfx"));
        telling
            .map(|(name, gpu)| (name.replace('_', "-"), gpu))
            .collect()
    });
    let name = bare_gpu_name(word.split(':').next()?);
    (name.len() <= 16).then(|| {
        NAMES
            .get(&name.to_ascii_lowercase().replace('_', "-"))
            .copied()
    })?
}

/// Without the prefix that SYCL's target names have.
pub fn bare_gpu_name(word: &str) -> &str {
    word.strip_prefix("intel_gpu_")
        .or(word.strip_prefix("amd_gpu_"))
        .unwrap_or(word)
}

/// Whether `word` is meant as a GPU's name, rightly or not. `gfx94X` and `gfx11` are patterns.
pub fn resembles_gpu(word: &str) -> bool {
    let name = word.split([':', '+']).next().unwrap_or(word);
    let letters = name
        .bytes()
        .take(3)
        .filter(|letter| b"gfxGFX".contains(letter))
        .count();
    let digits = name
        .bytes()
        .skip(2)
        .take(5)
        .filter(u8::is_ascii_digit)
        .count();
    let is_pattern = name
        .get(3..)
        .is_none_or(|rest| rest.contains(['X', 'x', '.', '/', '_']) || rest.len() < 3);
    (letters >= 2 && digits >= 2 && !is_pattern && !is_family(name)) || bare_gpu_name(word) != word
}

/// A project's own name for a group, such as `gfx950-dcgpu`. `gfx90a-xnack` is a slip instead.
fn is_family(name: &str) -> bool {
    name.split_once('-').is_some_and(|(gpu, rest)| {
        catalog().gpu(gpu).is_some() && !rest.starts_with("xnack") && !rest.starts_with("sram")
    })
}
