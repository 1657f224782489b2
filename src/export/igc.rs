//! Sorts Intel options into the channels that IGC reads: two option strings and its keys.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Format;
use super::plan::Plan;
use crate::catalog::{Admission, BackEnd, Facts, Kind, Set};
use crate::fault::Fault;
use crate::selection::{Finding, Spelled};

/// IGC cuts a key's value here.
pub const KEY_BYTES: usize = 1023;
/// The finalizer takes under 128 words, and IGC adds up to eight of its own.
pub const FINALIZER_WORDS: usize = 119;

/// The API flag that selects each back end other than the scalar one.
const SELECTORS: [(BackEnd, &str); 2] = [(BackEnd::Igcmc, "cmc"), (BackEnd::Vc, "vc-codegen")];

#[derive(Default)]
pub struct Channels {
    pub api: Vec<String>,
    pub internal: Vec<String>,
    pub keys: BTreeMap<String, String>,
}

/// The back end that these options select by name.
pub fn back_end_of<'a>(options: impl Iterator<Item = &'a Facts> + Clone) -> BackEnd {
    let is_given =
        |flag: &str| options.clone().any(|f| f.id.set == Set::IgcApi && f.id.name == flag);
    SELECTORS
        .iter()
        .find(|(_, flag)| is_given(flag))
        .map_or(BackEnd::Scalar, |(back_end, _)| *back_end)
}

/// Settles the back end and refuses what no channel can carry. Returns the values that every GPU has.
pub fn shared_channels(plan: &mut Plan) -> Channels {
    let values = plan.values().map(|value| value.facts).collect_vec();
    let named = back_end_of(values.iter().copied());
    let needed =
        values.iter().find(|facts| facts.back_ends.first().is_some_and(|b| *b != BackEnd::Scalar));
    let implied = needed.filter(|_| named == BackEnd::Scalar);
    let back_end = implied.map_or(named, |facts| facts.back_ends[0]);

    let format = plan.format;
    plan.refuse(|value| objection(value, back_end, format));
    let doubts = plan
        .values()
        .filter_map(|value| Some(doubt(value, back_end, format)?.about(value.option.id())));
    plan.findings.extend(doubts.collect_vec());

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
    let finalizer_words: usize =
        plan.shared().iter().filter(|v| v.facts.id.set == Set::Visa).map(|v| v.words.len()).sum();
    if finalizer_words > FINALIZER_WORDS {
        let message = format!(
            "the vISA options are {finalizer_words} words, and the finalizer takes {FINALIZER_WORDS}"
        );
        plan.findings.push(Finding::error(message).fix("unset some"));
    }
    channels
}

impl Channels {
    pub fn of(values: &[Spelled], back_end: BackEnd) -> Self {
        let (mut channels, mut finalizer) = (Self::default(), Vec::new());
        for value in values {
            let quoted = value.words.iter().map(|word| quote(word));
            let admission = value.spelling.map(|spelling| &spelling.opencl_c);
            match value.facts.id.set {
                Set::Visa => finalizer.extend(value.words.iter().cloned()),
                Set::IgcKeys => channels.add_keys(value.words.iter().map(String::as_str)),
                Set::IgcApi if is_key_list(value) => {
                    channels.add_keys(value.value.label().split(','))
                }
                Set::IgcApi if admission != Some(&Admission::AsInternal) => {
                    channels.api.extend(quoted)
                }
                _ => channels.internal.extend(quoted),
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
            let value = self.keys.remove(key).into_iter().chain(words.iter().cloned()).join(" ");
            self.keys.insert(key.to_owned(), value);
        }
    }

    pub fn overlong_keys(&self) -> impl Iterator<Item = Finding> {
        self.keys.iter().filter(|(_, value)| value.len() > KEY_BYTES).map(|(key, value)| {
            let message =
                format!("{key} would be {} bytes, and IGC cuts it at {KEY_BYTES}", value.len());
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

fn is_key_list(value: &Spelled) -> bool {
    value.facts.id.name == "igc_opts"
}

/// One word of an option string.
pub fn quote(word: &str) -> String {
    match word.split_at_checked(2) {
        _ if !word.contains(' ') => word.to_owned(),
        Some((flag @ ("-D" | "-I"), value)) => format!("{flag} \"{value}\""),
        _ => format!("\"{word}\""),
    }
}

/// IGC's strings have no escapes, so each channel has characters that it cannot carry.
fn objection(value: &Spelled, back_end: BackEnd, format: Format) -> Option<Fault> {
    let (name, text) = (value.option.name(), value.value.label());
    if is_key_list(value) && !text.split(',').all(|key| key.contains('=')) {
        return Some(Fault::new(format!("{name} takes KEY=VALUE pairs separated by commas")));
    }
    let (channel, forbidden) = match value.facts.id.set {
        _ if value.facts.kind == Kind::Pair => return None,
        Set::Visa if back_end == BackEnd::Scalar => ("VISAOptions", "'\"\\ ,="),
        Set::Visa => ("the finalizer's option string", "'\"\\ "),
        Set::IgcKeys if format == Format::Env => return None,
        Set::IgcKeys => ("-igc_opts", "'\",="),
        Set::IgcInternal if format == Format::Opencl => ("-igc_opts", "'\"\\ ,="),
        _ => ("IGC's option string", "'\"\\"),
    };
    let carried = if value.facts.id.set == Set::IgcInternal { &value.words.concat() } else { text };
    let character = carried.chars().find(|c| forbidden.contains(*c))?;
    let fix = (channel == "-igc_opts").then(|| "use the env format".to_owned());
    Some(Fault::new(format!("{channel} cannot carry the `{character}` in {name}")).maybe_fix(fix))
}

fn doubt(value: &Spelled, back_end: BackEnd, format: Format) -> Option<Finding> {
    let (name, back_ends) = (value.option.name(), &value.facts.back_ends);
    if !back_ends.is_empty() && !back_ends.contains(&back_end) {
        return Some(
            Finding::warning(format!("the {back_end} back end ignores {name}")).fix("unset it"),
        );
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
