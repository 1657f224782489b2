//! Recognises options that stand with no carrier to say what they are.

use std::sync::LazyLock;

use super::scope::{Program, Via};
use crate::catalog::{DriverFlag, Form, Kind, Opt, OptionNames, Set, Spelling, catalog};
use crate::text::nearest;

/// The option of `set` that `word` spells, by any release's spelling, and the value within the word.
pub fn spelled(word: &str, set: Set) -> Option<(&'static Opt, &'static Spelling, Option<&str>)> {
    let (name, _) = word.split_once('=').unwrap_or((word, ""));
    let (name, letter) = (
        name.trim_start_matches('-'),
        word.get(1..2).unwrap_or_default(),
    );
    let named = [name, letter]
        .into_iter()
        .flat_map(|name| OptionNames::default().exact(name));
    let mut options = named
        .map(|named| named.option)
        .filter(|option| option.id().set == set);
    options.find_map(|option| {
        let (spelling, value) = reading(word, &option.facts.spellings)?;
        // `-O` takes one of a few letters; any other word that starts so is something else.
        let is_stray = spelling.text.len() == 2
            && !option.facts.kind.choices().is_empty()
            && !option
                .facts
                .kind
                .choices()
                .iter()
                .any(|choice| Some(choice.as_str()) == value);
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
    let sets = if channel == Set::Visa {
        &[Set::Visa][..]
    } else {
        &[Set::IgcApi, Set::IgcInternal]
    };
    match sets.iter().find_map(|&set| spelled(word, set)) {
        Some((option, ..)) if option.facts.kind == Kind::Pair => 2,
        Some((_, spelling, None)) => usize::from(spelling.form != Form::Flag),
        _ => 0,
    }
}

/// Whether `value` is one of those that the LLVM option `name` lists.
pub fn is_listed_value(name: &str, value: &str) -> bool {
    let lists = |option: &Opt| {
        option
            .facts
            .kind
            .choices()
            .iter()
            .chain(&option.rules().values)
            .any(|known| known == value)
    };
    OptionNames::default()
        .exact(name)
        .any(|named| lists(named.option))
}

/// The channel of a word that nothing carries, if it is or resembles one of ours.
pub fn loose_flag(word: &str, program: Option<Program>) -> Option<(Set, Via)> {
    let name = word.split('=').next()?.trim_start_matches('-');
    match program {
        _ if is_amdgpu_option(word, name, program) => Some((Set::Amdgpu, Via::Nothing)),
        _ if !word.starts_with('-') => None,
        None => llvm_flag(word, name).or_else(|| igc_flag(word, name)),
        Some(Program::Driver | Program::BackEnd) => llvm_flag(word, name),
        Some(Program::Ocloc | Program::Sycl) => {
            igc_flag(word, name).filter(|(_, via)| *via != Via::Guess)
        }
        Some(Program::Other) => None,
    }
}

fn is_amdgpu_option(word: &str, name: &str, program: Option<Program>) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let options = catalog()
            .options
            .iter()
            .filter(|option| option.id().set == Set::Amdgpu);
        options.map(Opt::name).collect()
    });
    if !starts_with_any(name, &["amdgpu-", "amdhsa-"]) || name.starts_with("amdgpu-arch") {
        return false;
    }
    // A project's scripts have arguments of their own, such as `--amdgpu-families`.
    let may_be_a_scripts = word.starts_with("--") && program.is_none();
    match word.starts_with('-') {
        _ if is_back_end_option(name) => true,
        true => !may_be_a_scripts || nearest(name, NAMES.iter().copied()).is_some(),
        false => false,
    }
}

fn llvm_flag(word: &str, name: &str) -> Option<(Set, Via)> {
    let channel = match is_driver_flag(word) {
        true => Set::Clang,
        false => is_back_end_option(name).then_some(Set::Amdgpu)?,
    };
    Some((
        channel,
        if is_for_gpus(name) {
            Via::Nothing
        } else {
            Via::Guess
        },
    ))
}

fn igc_flag(word: &str, name: &str) -> Option<(Set, Via)> {
    let has_prefix = starts_with_any(name, &["cl-", "ze-", "vc-"]);
    let mut sets = [Set::Visa, Set::IgcApi, Set::IgcInternal].into_iter();
    let Some((set, spelling)) = sets.find_map(|set| Some((set, spelled(word, set)?.1))) else {
        return has_prefix.then_some((Set::IgcApi, Via::Nothing));
    };
    let is_camel_case = spelling
        .name()
        .bytes()
        .skip(1)
        .any(|byte| byte.is_ascii_uppercase());
    let is_finalizers_own = set == Set::Visa && (name.starts_with("no") || name.len() > 11);
    Some((
        set,
        if has_prefix || is_camel_case || is_finalizers_own {
            Via::Nothing
        } else {
            Via::Guess
        },
    ))
}

fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn is_back_end_option(name: &str) -> bool {
    OptionNames::default()
        .exact(name)
        .any(|named| named.option.id().set.is_llvm_back_end())
}

fn is_driver_flag(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    spelled(word, Set::Clang)
        .or(spelled(name, Set::Clang))
        .is_some()
        || driver_flag_near(name).is_some()
}

/// Most of clang's flags mean as much to a host compile.
fn is_for_gpus(name: &str) -> bool {
    [
        "gpu",
        "hip",
        "offload",
        "atomic",
        "wavefront",
        "cumode",
        "code-object",
        "tgsplit",
        "alloca",
    ]
    .iter()
    .any(|part| name.contains(part))
}

pub fn driver_flags() -> impl Iterator<Item = &'static DriverFlag> {
    static FLAGS: LazyLock<Vec<&DriverFlag>> = LazyLock::new(|| {
        let options = catalog()
            .options
            .iter()
            .filter(|option| option.id().set == Set::Clang);
        options
            .filter_map(|option| option.rules().driver.as_deref())
            .collect()
    });
    FLAGS.iter().copied()
}

/// The real flag, for one that people expect to exist.
pub fn mistaken_for(name: &str) -> Option<&'static str> {
    driver_flags()
        .find_map(|driver| driver.mistaken.get(name))
        .map(String::as_str)
}

/// The GPU flag that `name` probably stands for, though it is not one.
pub fn driver_flag_near(name: &str) -> Option<&'static str> {
    let flags = driver_flags().flat_map(|driver| driver.flag.iter().chain(&driver.negation));
    let flags = flags
        .map(String::as_str)
        .chain(["--offload-arch="])
        .filter(|flag| is_for_gpus(flag));
    (name.len() > 7).then(|| mistaken_for(name).or_else(|| nearest(name, flags)))?
}

/// The clang flag that this argument of llc or rustc stands for.
pub fn driver_equivalent(word: &str) -> Option<String> {
    driver_flags().find_map(|driver| {
        let value = driver
            .llc
            .iter()
            .chain(&driver.rustc)
            .find_map(|(value, template)| match template.strip_suffix("{}") {
                Some(start) => word.strip_prefix(start),
                None => (template == word).then_some(value),
            });
        match value? {
            "true" => driver.flag.clone(),
            "false" => driver.negation.clone(),
            value => Some(format!("{}{value}", driver.flag.as_ref()?)),
        }
    })
}
