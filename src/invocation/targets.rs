//! Lists of targets, and how to tell the name of a GPU from other words.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;

use super::argument::{Role, TargetName, Word, is_computed};
use super::carrier::Payload;
use super::parse::Parse;
use super::target_role::TargetRole;
use super::token::Token;
use crate::catalog::{Family, Gpu, TargetId, Tool, Vendor, catalog};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::BadTargetList;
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

/// Those of them that `--offload-arch` takes.
const CLANG_WORDS: [&str; 3] = ["native", "amdgcnspirv", "generic"];

impl Parse<'_> {
    /// A list that ends a command with no input may be a prefix, to which a script adds the GPU.
    pub(super) fn check_target_flag(&mut self, flag: &Word, has_gap: bool, may_be_cut: bool) {
        let mut earlier = self.invocation.arguments.iter();
        let is_whole = !may_be_cut || earlier.any(|one| one.role == Role::Input);
        if self.invocation.tool == Some(Tool::Clang) && flag.text.starts_with("--amdgpu-target") {
            self.invocation.syntax_error(flag, BadTargetList::OfHipcc);
        } else if has_gap && is_whole && self.invocation.is_clang_driver() {
            let mistake = BadTargetList::Empty { flag: &flag.text };
            self.invocation.syntax_error(flag, mistake);
        }
    }

    pub(super) fn targets(&mut self, list: &Token, role: TargetRole) {
        let text = list.word.text.as_str();
        let is_for_ocloc = self.invocation.tool == Some(Tool::Ocloc)
            || list
                .carriers
                .iter()
                .any(|carrier| carrier.payload == Payload::OclocArguments);
        let role = match role {
            // Other programs have a `-device` too.
            TargetRole::Device if !is_for_ocloc => TargetRole::Suspected,
            // This is a command or a template that computes the list, not the list itself.
            _ if text.contains(' ') && (text.contains("$(") || text.contains("{{")) => {
                TargetRole::Mentioned
            }
            // HIP's variables also list the GPUs of a build for NVIDIA.
            TargetRole::Listed if items(text).any(is_cuda_architecture) => TargetRole::Mentioned,
            role => role,
        };
        if list
            .carriers
            .last()
            .is_some_and(|variable| variable.name == CMAKE_LIST)
        {
            self.invocation
                .syntax_errors
                .extend(spaces_in_cmake_list(&list.word));
        }
        if matches!(role, TargetRole::OffloadArch | TargetRole::Device) {
            self.check_separators(list);
        }
        // clang takes no word for "none" or "all", though a build file's own list may.
        let is_for_clang = role == TargetRole::OffloadArch && self.invocation.is_clang_driver();
        let is_refused = |item| is_for_clang && is_keyword(item) && !CLANG_WORDS.contains(&item);
        for item in items(text) {
            let is_prefix = self.invocation.tool.is_none() && matches!(item, "gfx" | "intel_gpu_");
            let is_target = (could_be_target(item) || is_refused(item))
                && !is_prefix
                && match role {
                    TargetRole::Cpu => is_gpu_for_mcpu(item),
                    TargetRole::Sycl | TargetRole::Mentioned => {
                        resembles_gpu(item) || unmistakable_gpu(item).is_some()
                    }
                    _ => true,
                };
            self.push(
                list.part(item),
                if is_target {
                    Role::Target(role)
                } else {
                    Role::Other
                },
            );
        }
    }

    fn check_separators(&mut self, list: &Token) {
        let text = &list.word.text;
        if text.len() > 3 && text.contains([';', ' ']) && !is_computed(text) {
            let items = &items(text).collect_vec();
            self.invocation
                .syntax_error(&list.word, BadTargetList::Separator { text, items });
        }
    }
}

impl TargetName<'_> {
    pub fn vendor(self) -> Vendor {
        let text = &self.word.text;
        match (unmistakable_gpu(text), self.role) {
            (Some(gpu), _) => gpu.vendor(),
            (None, TargetRole::Device | TargetRole::Suspected) => Vendor::Intel,
            (None, _) if text.starts_with("intel_gpu_") => Vendor::Intel,
            (None, _) => Vendor::Amd,
        }
    }
}

/// Such as `80` or `86-real`.
fn is_cuda_architecture(item: &str) -> bool {
    let number = item.trim_end_matches("-real").trim_end_matches("-virtual");
    number
        .parse::<u32>()
        .is_ok_and(|number| (30..200).contains(&number))
}

/// CMake makes a flag of each item of this list.
pub const CMAKE_LIST: &str = "CMAKE_HIP_ARCHITECTURES";

pub fn spaces_in_cmake_list(list: &Word) -> Option<(Word, Finding)> {
    let (text, items) = (list.text.trim(), &items(&list.text).collect_vec());
    if !text.contains(' ') || is_computed(text) || !items.iter().all(|item| resembles_gpu(item)) {
        return None;
    }
    Some((list.clone(), BadTargetList::SpaceInCmake { items }.into()))
}

/// Whether a variable of this name lists the GPUs to choose from, and not those to build.
pub fn names_choices(variable: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "SUPPORTED",
        "KNOWN",
        "VALID",
        "ALLOWED",
        "AVAILABLE",
        "CHOICES",
    ];
    let variable = variable.to_ascii_uppercase();
    SIGNS.iter().any(|sign| variable.contains(sign))
}

/// The items of a list, whatever separates them.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let items = list.split([',', ';', ' ', '\t', '\n']).map(trim_item);
    items.filter(|item| !item.is_empty())
}

/// Without leftover quotes, and without the back end that `hip:gfx90a` starts with.
fn trim_item(item: &str) -> &str {
    let item = item.trim_matches(['"', '\'', '\\']);
    match item.split_once(':') {
        Some((prefix, gpu)) if gpu.starts_with("gfx") && !prefix.starts_with("gfx") => gpu,
        _ => item,
    }
}

pub fn could_be_target(item: &str) -> bool {
    item.len() > 1 && !item.starts_with("sm_") && !is_keyword(item) && !is_computed(item)
}

fn is_keyword(item: &str) -> bool {
    NOT_TARGETS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(item))
}

/// `-mcpu` and `-march` mostly name CPUs, some of which share a code name with an Intel GPU.
fn is_gpu_for_mcpu(item: &str) -> bool {
    static AMD_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let gpus = catalog()
            .gpus
            .iter()
            .filter(|gpu| gpu.vendor() == Vendor::Amd);
        gpus.flat_map(short_names).map(squash).collect()
    });
    item.starts_with("gfx") || resembles_gpu(item) || AMD_NAMES.contains(&squash(item))
}

/// The names of one word that people give for an AMD GPU: `gfx942`, `navi31`, `MI300X`.
fn short_names(gpu: &Gpu) -> impl Iterator<Item = &str> {
    let models = gpu
        .products
        .iter()
        .filter_map(|name| name.rsplit(' ').next());
    gpu.spellings()
        .chain(gpu.code_names.iter().map(String::as_str))
        .chain(models.filter(|model| model.starts_with("MI")))
}

/// The GPU that a word names wherever it stands. AMD's code names are too often something else.
pub fn unmistakable_gpu(word: &str) -> Option<&'static Gpu> {
    const LONGEST: usize = 16;
    static NAMES: LazyLock<HashMap<String, &Gpu>> = LazyLock::new(|| {
        let spellings = |gpu: &'static Gpu| gpu.spellings().map(move |name| (name, gpu));
        (catalog().gpus.iter().flat_map(spellings))
            .filter(|(name, gpu)| gpu.family == Family::Intel || name.starts_with("gfx"))
            .map(|(name, gpu)| (name.replace('_', "-"), gpu))
            .collect()
    });
    let name = without_sycl_prefix(TargetId::processor_in(word));
    if name.len() > LONGEST {
        return None;
    }
    NAMES
        .get(&name.to_ascii_lowercase().replace('_', "-"))
        .copied()
}

/// `pvc` for `intel_gpu_pvc`.
pub fn without_sycl_prefix(word: &str) -> &str {
    let name = word
        .strip_prefix("intel_gpu_")
        .or(word.strip_prefix("amd_gpu_"));
    name.unwrap_or(word)
}

/// Whether `word` is meant as a GPU's name, rightly or not. `gfx94X` and `gfx11` are patterns.
pub fn resembles_gpu(word: &str) -> bool {
    let name = TargetId::processor_in(word);
    let name = name.split_once('+').map_or(name, |(name, _)| name);
    let letters = name
        .bytes()
        .take(3)
        .unique()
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
    let is_gfx_name =
        letters >= 2 && !name.starts_with("0") && digits >= 2 && !is_pattern && !is_group(name);
    is_gfx_name || without_sycl_prefix(word) != word
}

/// A project's own name for a group, such as `gfx950-dcgpu`. `gfx90a-xnack` is a mistake instead.
fn is_group(name: &str) -> bool {
    name.split_once('-').is_some_and(|(gpu, rest)| {
        catalog().gpu(gpu).is_some() && !rest.starts_with("xnack") && !rest.starts_with("sram")
    })
}
