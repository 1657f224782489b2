//! Sorts Intel options into the channels that IGC reads: two option strings and its keys.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Format;
use super::plan::Plan;
use crate::catalog::{Admission, BackEnd, Facts, Kind, Set};
use crate::fault::Fault;
use crate::selection::{Finding, Spelled, known_failures};

/// IGC cuts a key's value here.
pub const KEY_BYTES: usize = 1023;
/// The finalizer asserts that it has under 128 words, and IGC adds up to eight of its own.
pub const FINALIZER_WORDS: usize = 119;

/// The key whose value IGC appends to the internal options.
pub const INTERNAL_KEY: &str = "ExtraOCLInternalOptions";

/// The API flag that selects each back end other than the scalar one.
const SELECTORS: [(BackEnd, &str); 2] = [(BackEnd::Igcmc, "cmc"), (BackEnd::Vc, "vc-codegen")];

/// Options whose value is itself a list of finalizer options.
const FINALIZER_STRINGS: [&str; 3] = ["VISAOptions", "Xfinalizer", "visaopts"];

/// The way that one value travels.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Api,
    Internal,
    /// An internal option that ocloc overrides with its own value, unless it comes later, in a key.
    LateInternal,
    Finalizer,
    Key,
    /// The user's own `-igc_opts`, which is merged with ours because early IGC reads only one.
    KeyList,
}

#[derive(Default)]
pub struct Channels {
    pub api: Vec<String>,
    pub internal: Vec<String>,
    pub keys: BTreeMap<String, String>,
}

/// The back end that these options select by name.
pub fn back_end_of<'a>(options: impl Iterator<Item = &'a Facts> + Clone) -> BackEnd {
    let is_given = |flag: &str| {
        options
            .clone()
            .any(|f| f.id.set == Set::IgcApi && f.id.name == flag)
    };
    SELECTORS
        .iter()
        .find(|(_, flag)| is_given(flag))
        .map_or(BackEnd::Scalar, |(back_end, _)| *back_end)
}

/// The back end to compile with, and the option that calls for it if none selects it by name.
pub fn settle_back_end(plan: &Plan) -> (BackEnd, Option<&'static Facts>) {
    let values = plan.values().map(|value| value.facts).collect_vec();
    let named = back_end_of(values.iter().copied());
    let needed = values.iter().find(|facts| {
        facts
            .back_ends
            .first()
            .is_some_and(|b| *b != BackEnd::Scalar)
    });
    let implied = needed.copied().filter(|_| named == BackEnd::Scalar);
    (implied.map_or(named, |facts| facts.back_ends[0]), implied)
}

/// Refuses what no channel can carry. Returns the values that every GPU has.
pub fn shared_channels(plan: &mut Plan) -> Channels {
    let (back_end, implied) = settle_back_end(plan);
    let format = plan.format;
    let keys = plan
        .values()
        .filter(|v| Channel::of(v) == Channel::Key)
        .map(|v| v.option.name());
    let keys = keys.collect_vec();
    plan.refuse(|value| key_list_objection(value, &keys).or(objection(value, back_end, format)));
    for unit in &plan.units {
        for value @ Spelled { option, .. } in &unit.values {
            let (gpu, compiler) = (Some(unit.gpu), plan.compiler);
            plan.findings.extend(known_failures(
                option,
                &value.value,
                gpu,
                compiler,
                Some(back_end),
            ));
            plan.findings
                .extend(doubt(value, back_end, format).map(|doubt| doubt.about(option.id())));
        }
    }

    let mut channels = Channels::of(&plan.shared(), back_end);
    if let Some((facts, (_, flag))) =
        implied.zip(SELECTORS.iter().find(|(known, _)| *known == back_end))
    {
        channels.api.insert(0, format!("-{flag}"));
        let note = format!(
            "-{flag} was added: only the {back_end} back end, which takes no OpenCL C, reads {}",
            facts.id.name
        );
        plan.findings.push(Finding::note(note));
    }
    let excesses = plan
        .units
        .iter()
        .filter_map(|unit| excess_words(&unit.values));
    plan.findings.extend(excesses.collect_vec());
    channels
}

fn excess_words(values: &[Spelled]) -> Option<Finding> {
    let count = |value: &Spelled| match value.facts.id.set {
        Set::Visa => value.words.len(),
        _ if FINALIZER_STRINGS.contains(&value.option.name()) => {
            value.value.label().split_whitespace().count()
        }
        _ => 0,
    };
    let count: usize = values.iter().map(count).sum();
    let message =
        format!("the vISA options are {count} words, and the finalizer takes {FINALIZER_WORDS}");
    (count > FINALIZER_WORDS).then(|| Finding::error(message).fix("unset some"))
}

impl Channels {
    pub fn of(values: &[Spelled], back_end: BackEnd) -> Self {
        let (mut channels, mut finalizer) = (Self::default(), Vec::new());
        for value in values {
            let quoted = value.words.iter().map(|word| quote(word));
            match Channel::of(value) {
                Channel::Api => channels.api.extend(quoted),
                Channel::Internal => channels.internal.extend(quoted),
                Channel::LateInternal => channels.append_to_key(INTERNAL_KEY, &value.words),
                Channel::Finalizer => finalizer.extend(value.words.iter().cloned()),
                Channel::Key => channels.add_keys(value.words.iter().map(String::as_str)),
                Channel::KeyList => channels.add_keys(value.value.label().split(',')),
            }
        }
        match (finalizer.join(" "), back_end) {
            (finalizer, _) if finalizer.is_empty() => {}
            (finalizer, BackEnd::Scalar) => channels.append_to_key("VISAOptions", &[finalizer]),
            (finalizer, BackEnd::Vc) => channels.api.push(format!("-Xfinalizer '{finalizer}'")),
            (finalizer, BackEnd::Igcmc) => channels.api.push(format!("-visaopts='{finalizer}'")),
        }
        channels
    }

    fn add_keys<'a>(&mut self, assignments: impl Iterator<Item = &'a str>) {
        for (key, value) in assignments.filter_map(|assignment| assignment.split_once('=')) {
            self.append_to_key(key.trim(), &[value.to_owned()]);
        }
    }

    pub fn append_to_key(&mut self, key: &str, words: &[String]) {
        if !words.is_empty() {
            let value = self
                .keys
                .remove(key)
                .into_iter()
                .chain(words.iter().cloned())
                .join(" ");
            self.keys.insert(key.to_owned(), value);
        }
    }

    pub fn overlong_keys(&self) -> impl Iterator<Item = Finding> {
        self.keys
            .iter()
            .filter(|(_, value)| value.len() > KEY_BYTES)
            .map(|(key, value)| {
                let message = format!(
                    "{key} would be {} bytes, and IGC cuts it at {KEY_BYTES}",
                    value.len()
                );
                Finding::error(message).fix("unset some of the options that it carries")
            })
    }

    /// The API string, with the keys in one `-igc_opts`.
    pub fn options(&self) -> String {
        // Early IGC finds a key by its first substring match, so a short name must precede any that ends with it.
        let keys = self
            .keys
            .iter()
            .sorted_by_key(|(key, _)| key.len())
            .map(|(k, v)| format!("{k}={v}"))
            .join(",");
        let keys = (!keys.is_empty()).then(|| format!("-igc_opts '{keys}'"));
        self.api.iter().chain(&keys).join(" ")
    }
}

impl Channel {
    pub fn of(value: &Spelled) -> Self {
        let is_internal = value
            .spelling
            .is_some_and(|s| s.opencl_c == Admission::AsInternal);
        match value.facts.id.set {
            Set::Visa => Channel::Finalizer,
            Set::IgcKeys => Channel::Key,
            Set::IgcApi if value.facts.id.name == "igc_opts" => Channel::KeyList,
            Set::IgcApi if !is_internal => Channel::Api,
            _ if value.facts.id.name.ends_with("-cache-default") => Channel::LateInternal,
            _ => Channel::Internal,
        }
    }
}

/// One word of an option string.
pub fn quote(word: &str) -> String {
    match word.split_at_checked(2) {
        _ if !word.contains(' ') => word.to_owned(),
        Some((flag @ ("-D" | "-I"), value)) => format!("{flag} \"{value}\""),
        _ => format!("\"{word}\""),
    }
}

/// Each name in a key list may become that of an environment variable, and must not be set twice.
fn key_list_objection(value: &Spelled, keys: &[&str]) -> Option<Fault> {
    (Channel::of(value) == Channel::KeyList).then_some(())?;
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let names = value
        .value
        .label()
        .split(',')
        .map(|pair| Some(pair.split_once('=')?.0.trim()).filter(is_name));
    let Some(names) = names.collect::<Option<Vec<_>>>() else {
        return Some(Fault::new(
            "igc_opts takes KEY=VALUE pairs separated by commas",
        ));
    };
    let twice = names
        .iter()
        .chain(keys.iter().unique())
        .duplicates()
        .next()?;
    Some(Fault::new(format!("igc_opts sets {twice} a second time")).fix("keep one of them"))
}

/// IGC's strings have no escapes, so each channel has characters that it cannot carry.
fn objection(value: &Spelled, back_end: BackEnd, format: Format) -> Option<Fault> {
    let (name, text) = (value.option.name(), value.value.label());
    let way = Channel::of(value);
    let (channel, forbidden) = match way {
        _ if value.facts.kind == Kind::Pair => return None,
        Channel::Finalizer if back_end == BackEnd::Scalar => ("VISAOptions", "'\"\\ ,="),
        Channel::Finalizer => ("the finalizer's option string", "'\"\\ "),
        Channel::Key if format == Format::Env => return None,
        Channel::Key => ("-igc_opts", "'\",="),
        Channel::Internal if format == Format::Opencl => ("-igc_opts", "'\"\\ ,="),
        Channel::LateInternal if format != Format::Env => ("-igc_opts", "'\"\\ ,="),
        // The scalar back end hands the whole value to the finalizer as one word, and crashes.
        Channel::Api if name == "Xfinalizer" && back_end == BackEnd::Scalar => {
            ("the scalar back end's -Xfinalizer", "'\"\\ ")
        }
        _ => ("IGC's option string", "'\"\\"),
    };
    let carried = if matches!(way, Channel::Internal | Channel::LateInternal) {
        &value.words.concat()
    } else {
        text
    };
    let character = carried.chars().find(|c| forbidden.contains(*c))?;
    let fix = (channel == "-igc_opts").then(|| "use the env format".to_owned());
    Some(
        Fault::new(format!(
            "{channel} cannot carry the `{character}` in {name}"
        ))
        .maybe_fix(fix),
    )
}

fn doubt(value: &Spelled, back_end: BackEnd, format: Format) -> Option<Finding> {
    let (name, back_ends) = (value.option.name(), &value.facts.back_ends);
    if !back_ends.is_empty() && !back_ends.contains(&back_end) {
        return Some(
            Finding::warning(format!("the {back_end} back end ignores {name}")).fix("unset it"),
        );
    }
    if value.facts.id.set == Set::Visa
        && value.facts.kind == Kind::Text
        && back_end == BackEnd::Scalar
    {
        let message = format!(
            "{name} can fail on the scalar back end, which garbles text values in VISAOptions"
        );
        return Some(Finding::warning(message).fix("use a registry key if there is one"));
    }
    let meets_allowlist = value.facts.id.set == Set::IgcApi && back_end == BackEnd::Scalar;
    match &value.spelling.filter(|_| meets_allowlist)?.opencl_c {
        Admission::Refused if !matches!(format, Format::Sycl | Format::Cmake) => {
            Some(Finding::warning(format!(
                "{name} works on SPIR-V input only: OpenCL C refuses every spelling of it"
            )))
        }
        _ => None,
    }
}
