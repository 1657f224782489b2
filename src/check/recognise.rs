//! Recognises options and GPUs that stand with no carrier to say what they are.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::scope::{Program, Via};
use crate::catalog::{
    DriverFlag, Family, Form, Gpu, Kind, Opt, OptionNames, Set, Spelling, catalog,
};
use crate::text::nearest;

/// The option of `set` that `word` spells, by any release's spelling, and the value within the word.
pub fn spelled(word: &str, set: Set) -> Option<(&'static Opt, &'static Spelling, Option<&str>)> {
    let (name, _) = word.split_once('=').unwrap_or((word, ""));
    let (name, letter) = (name.trim_start_matches('-'), word.get(1..2).unwrap_or_default());
    let named = [name, letter].into_iter().flat_map(|name| OptionNames::default().exact(name));
    let mut options = named.map(|named| named.option).filter(|option| option.id().set == set);
    options.find_map(|option| {
        let (spelling, value) = reading(word, &option.facts.spellings)?;
        // `-O` takes one of a few letters; any other word that starts so is something else.
        let is_stray = spelling.text.len() == 2
            && !option.facts.kind.choices().is_empty()
            && !option.facts.kind.choices().iter().any(|choice| Some(choice.as_str()) == value);
        (!is_stray).then_some((option, spelling, value))
    })
}

/// Which of `spellings` the word is, and the value within it.
pub fn reading<'a, 'w>(
    word: &'w str,
    spellings: &'a [Spelling],
) -> Option<(&'a Spelling, Option<&'w str>)> {
    spellings.iter().find_map(|spelling| {
        match (word.strip_prefix(&spelling.text)?, spelling.form) {
            ("", Form::Joined) => Some((spelling, Some(""))),
            ("", _) => Some((spelling, None)),
            (value, Form::Joined | Form::JoinedOrSeparate) => Some((spelling, Some(value))),
            _ => None,
        }
    })
}

/// How many of the words after `word` are its value.
pub fn separate_values(word: &str, channel: Set) -> usize {
    let sets =
        if channel == Set::Visa { &[Set::Visa][..] } else { &[Set::IgcApi, Set::IgcInternal] };
    match sets.iter().find_map(|&set| spelled(word, set)) {
        Some((option, ..)) if option.facts.kind == Kind::Pair => 2,
        Some((_, spelling, None)) => usize::from(spelling.form != Form::Flag),
        _ => 0,
    }
}

/// The channel of a word that nothing carries, if it is or resembles one of ours.
pub fn loose_flag(word: &str, program: Option<Program>) -> Option<(Set, Via)> {
    let name = word.split('=').next()?.trim_start_matches('-');
    let is_back_end =
        || OptionNames::default().exact(name).any(|n| n.option.id().set.is_llvm_back_end());
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if !word.starts_with('-') {
        return (has_prefix(&["amdgpu-"]) && is_back_end()).then_some((Set::Amdgpu, Via::Nothing));
    }
    if has_prefix(&["amdgpu-", "amdhsa-"]) && !has_prefix(&["amdgpu-arch"]) {
        return Some((Set::Amdgpu, Via::Nothing));
    }
    let is_host = matches!(program, Some(Program::Other | Program::Sycl | Program::Ocloc));
    if !is_host && (is_driver_flag(word) || is_back_end()) {
        let channel = if is_driver_flag(word) { Set::Clang } else { Set::Amdgpu };
        return Some((channel, if is_for_gpus(name) { Via::Nothing } else { Via::Guess }));
    }
    if matches!(program, Some(Program::Driver | Program::BackEnd | Program::Other)) {
        return None;
    }
    let set = [Set::Visa, Set::IgcApi, Set::IgcInternal]
        .into_iter()
        .find_map(|set| Some((set, spelled(word, set)?.1)));
    let is_distinctive = has_prefix(&["cl-", "ze-", "vc-"])
        || set.is_some_and(|(set, spelling)| {
            let is_camel_case =
                spelling.name().bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
            is_camel_case || (set == Set::Visa && (has_prefix(&["no"]) || name.len() > 11))
        });
    match set {
        _ if is_distinctive => Some((set.map_or(Set::IgcApi, |(set, _)| set), Via::Nothing)),
        Some((set, _)) if program.is_none() => Some((set, Via::Guess)),
        _ => None,
    }
}

fn is_driver_flag(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    spelled(word, Set::Clang).or(spelled(name, Set::Clang)).is_some()
        || driver_flag_near(name).is_some()
}

/// Most of clang's flags mean as much to a host compile.
fn is_for_gpus(name: &str) -> bool {
    ["gpu", "hip", "offload", "atomic", "wavefront", "cumode", "code-object", "tgsplit", "alloca"]
        .iter()
        .any(|part| name.contains(part))
}

pub fn driver_flags() -> impl Iterator<Item = &'static DriverFlag> {
    let options = catalog().options.iter().filter(|option| option.id().set == Set::Clang);
    options.filter_map(|option| option.rules().driver.as_deref())
}

/// The real flag, for one that people expect to exist.
pub fn mistaken_for(name: &str) -> Option<&'static str> {
    driver_flags().find_map(|driver| driver.mistaken.get(name)).map(String::as_str)
}

/// The GPU flag that `name` probably stands for, though it is not one.
pub fn driver_flag_near(name: &str) -> Option<&'static str> {
    let flags = driver_flags().flat_map(|driver| driver.flag.iter().chain(&driver.negation));
    let flags =
        flags.map(String::as_str).chain(["--offload-arch="]).filter(|flag| is_for_gpus(flag));
    (name.len() > 7).then(|| mistaken_for(name).or_else(|| nearest(name, flags)))?
}

/// The clang flag that this argument of llc or rustc stands for.
pub fn driver_equivalent(word: &str) -> Option<String> {
    driver_flags().find_map(|driver| {
        let value = driver.llc.iter().chain(&driver.rustc).find_map(|(value, template)| {
            match template.strip_suffix("{}") {
                Some(start) => word.strip_prefix(start),
                None => (template == word).then_some(value),
            }
        });
        match value? {
            "true" => driver.flag.clone(),
            "false" => driver.negation.clone(),
            value => Some(format!("{}{value}", driver.flag.as_ref()?)),
        }
    })
}

/// The GPU that a word names wherever it stands. AMD's code names are too often something else.
pub fn unmistakable_gpu(word: &str) -> Option<&'static Gpu> {
    static NAMES: LazyLock<HashMap<String, &Gpu>> = LazyLock::new(|| {
        let spellings =
            catalog().gpus.iter().flat_map(|gpu| gpu.spellings().map(move |name| (name, gpu)));
        let telling =
            spellings.filter(|(name, gpu)| gpu.family == Family::Intel || name.starts_with("gfx"));
        telling.map(|(name, gpu)| (name.replace('_', "-"), gpu)).collect()
    });
    let name = bare_gpu_name(word.split(':').next()?);
    (name.len() <= 16).then(|| NAMES.get(&name.to_ascii_lowercase().replace('_', "-")).copied())?
}

/// Without the prefix that SYCL's target names have.
pub fn bare_gpu_name(word: &str) -> &str {
    word.strip_prefix("intel_gpu_").or(word.strip_prefix("amd_gpu_")).unwrap_or(word)
}

/// Whether `word` is meant as a GPU's name, rightly or not. `gfx94X` and `gfx11` are patterns.
pub fn resembles_gpu(word: &str) -> bool {
    let name = word.split([':', '+']).next().unwrap_or(word);
    let letters = name.bytes().take(3).filter(|letter| b"gfxGFX".contains(letter)).count();
    let digits = name.bytes().skip(2).take(5).filter(u8::is_ascii_digit).count();
    let is_pattern =
        name.get(3..).is_none_or(|rest| rest.contains(['X', 'x', '.', '/', '_']) || rest.len() < 3);
    (letters >= 2 && digits >= 2 && !is_pattern) || bare_gpu_name(word) != word
}
