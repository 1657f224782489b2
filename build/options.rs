//! Joins each option's facts from every release with what we say about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::catalog::{Doc, Facts, Kind, Opt, OptionId, Rules, Set};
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

pub fn join(releases: &[JoinedRelease]) -> Result<Vec<Opt>> {
    let mut options = from_releases(releases);
    for file in crate::read_all::<BTreeMap<Set, BTreeMap<String, toml::Table>>>("data/options")? {
        for (set, entries) in file {
            for (name, entry) in entries {
                let id = OptionId::new(set, name);
                let doc = doc(entry).with_context(|| format!("the entry for {id}"))?;
                // An option that no release has yet is what the next probe looks for.
                let wanted = Facts::new(id.clone(), Kind::Text, Vec::new());
                options.entry(id).or_insert(Opt::undescribed(wanted)).doc = Some(doc);
            }
        }
    }
    Ok(options.into_values().collect())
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

fn doc(entry: toml::Table) -> Result<Doc> {
    let (prose, rules): (toml::Table, toml::Table) = entry
        .into_iter()
        .partition(|(key, _)| PROSE.contains(&key.as_str()));
    let rules = (!rules.is_empty())
        .then(|| Rules::deserialize(rules))
        .transpose()?;
    Ok(Doc {
        rules: rules.map(Box::new),
        ..Doc::deserialize(prose)?
    })
}
