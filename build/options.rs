//! Joins each option's facts from every release with what we say about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::catalog::{Advice, Details, Doc, Facts, Kind, Opt, OptionId, Risk, Rules, Set};
use crate::releases::JoinedRelease;

const PROSE: [&str; 8] = [
    "summary",
    "description",
    "when",
    "topic",
    "risk",
    "source",
    "keywords",
    "common",
];

/// The options, and the details that their docs point into.
pub fn join(releases: &[JoinedRelease]) -> Result<(Vec<Opt>, Vec<Details>)> {
    let (mut options, mut all_details) = (from_releases(releases), Vec::new());
    for file in crate::read_all::<BTreeMap<Set, BTreeMap<String, toml::Table>>>("data/options")? {
        for (set, entries) in file {
            for (name, entry) in entries {
                let id = OptionId::new(set, name);
                let (mut doc, details) =
                    read(entry).with_context(|| format!("the entry for {id}"))?;
                doc.details = all_details.len();
                all_details.push(details);
                // An option that no release has yet is what the next probe looks for.
                let wanted = Facts::new(id.clone(), Kind::Text, Vec::new());
                options.entry(id).or_insert(Opt::undescribed(wanted)).doc = Some(doc);
            }
        }
    }
    Ok((options.into_values().collect(), all_details))
}

/// Each option has the facts of the release that counts most, and the spellings of them all.
fn from_releases(releases: &[JoinedRelease]) -> BTreeMap<OptionId, Opt> {
    let mut ranked: Vec<_> = releases.iter().collect();
    ranked.sort_by_key(|joined| Reverse(joined.shipped.authority()));
    let mut options = BTreeMap::new();
    for JoinedRelease { shipped, release } in ranked {
        // What `llvm-main` takes from its base is left to that base.
        let counts = |facts: &&Facts| !facts.assumed || shipped.upstream.is_some();
        for facts in release.options.iter().filter(counts) {
            let entry = options.entry(facts.id.clone());
            let option = entry.or_insert_with(|| Opt::undescribed(facts.clone()));
            if facts.assumed {
                option.assumed_in.insert(shipped);
            } else {
                option.releases.insert(shipped);
            }
            let spellings = &mut option.facts.spellings;
            for spelling in &facts.spellings {
                if !spellings.iter().any(|known| known.text == spelling.text) {
                    spellings.push(spelling.clone());
                }
            }
        }
    }
    options
}

fn read(entry: toml::Table) -> Result<(Doc, Details)> {
    let (prose, rules): (toml::Table, toml::Table) = entry
        .into_iter()
        .partition(|(key, _)| PROSE.contains(&key.as_str()));
    let rules = (!rules.is_empty())
        .then(|| Rules::deserialize(rules))
        .transpose()?;
    let details = Details {
        rules: rules.map(Box::new),
        ..Details::deserialize(prose.clone())?
    };
    let mut doc = Doc::deserialize(prose)?;
    doc.advice = advice(doc.risk, &details);
    Ok((doc, details))
}

fn advice(risk: Risk, details: &Details) -> Advice {
    let rules = details.rules.as_deref();
    // A driver's flags are made for its users.
    let is_driver_flag = rules.is_some_and(|rules| rules.driver.is_some());
    if details.when.is_some() {
        Advice::When
    } else if rules.is_some_and(|rules| rules.prefer.is_some()) {
        Advice::Prefer
    } else if risk == Risk::Tuning && !is_driver_flag {
        Advice::ForDevelopers
    } else {
        Advice::None
    }
}
