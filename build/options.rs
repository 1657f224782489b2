//! Joins each option's facts from every release with what we say about it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::catalog::{Doc, Facts, Kind, Opt, OptionId, Release, ReleaseSet, Rules, Set};

const PROSE: [&str; 7] = [
    "summary",
    "description",
    "topic",
    "risk",
    "source",
    "keywords",
    "common",
];

pub fn join(releases: &[Release]) -> Result<Vec<Opt>> {
    let mut options = BTreeMap::new();
    for (index, release) in releases.iter().enumerate().rev() {
        for facts in &release.options {
            let option = options
                .entry(facts.id.clone())
                .or_insert_with(|| blank(facts.clone()));
            option.releases.insert(index);
            for spelling in &facts.spellings {
                if !option
                    .facts
                    .spellings
                    .iter()
                    .any(|known| known.text == spelling.text)
                {
                    option.facts.spellings.push(spelling.clone());
                }
            }
        }
    }
    for file in crate::read_all::<BTreeMap<Set, BTreeMap<String, toml::Table>>>("data/options")? {
        for (set, entries) in file {
            for (name, entry) in entries {
                let id = OptionId::new(set, name);
                let doc = doc(entry).with_context(|| format!("the entry for {id}"))?;
                // An option that no release has yet is what the next probe looks for.
                let wanted = Facts::new(id.clone(), Kind::Text, Vec::new());
                options.entry(id).or_insert_with(|| blank(wanted)).doc = Some(doc);
            }
        }
    }
    Ok(options.into_values().collect())
}

fn blank(facts: Facts) -> Opt {
    Opt {
        facts,
        doc: None,
        releases: ReleaseSet::default(),
    }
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
