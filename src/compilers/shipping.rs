//! Writes the facts file of a release that we ship, under `data/releases/`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::read;
use crate::catalog::{Release, Set, catalog};

/// Reads every one of `paths` into one release. `heading` gives its name, base and provenance.
pub fn facts_file(heading: Release, paths: &[PathBuf]) -> Result<String> {
    let mut release = heading;
    for path in paths {
        let (loaded, _) = read(path)?;
        ensure!(loaded.problems.is_empty(), "{}", loaded.problems.join("\n"));
        let part = loaded.release;
        release.vendor = part.vendor;
        release
            .read_from
            .extend(part.read_from.into_iter().filter(|_| loaded.tool.is_some()));
        release.exhaustive.extend(part.exhaustive);
        release.processors.extend(part.processors);
        release.add(part.options);
        if let Some(behaviours) = part.behaviours {
            release
                .behaviours
                .get_or_insert_default()
                .extend(behaviours);
        }
    }
    // Of LLVM's generic options only the described ones ship, and upstream's sentences never do.
    release
        .options
        .retain(|facts| facts.id.set != Set::Llvm || catalog().option(&facts.id).is_some());
    release
        .options
        .iter_mut()
        .for_each(|facts| facts.help = None);
    one_entry_a_line(release)
}

/// JSON whose diffs can be read.
fn one_entry_a_line(mut release: Release) -> Result<String> {
    fn rows(items: Vec<impl Serialize>) -> Result<String> {
        let rows: Vec<String> = items.iter().map(serde_json::to_string).try_collect()?;
        Ok(rows.join(",\n"))
    }
    let processors = rows(std::mem::take(&mut release.processors))?;
    let options = rows(std::mem::take(&mut release.options))?;
    let heading = serde_json::to_string(&release)?;
    let (heading, _) = heading
        .rsplit_once(r#""processors""#)
        .context("a release has processors")?;
    Ok(format!(
        "{heading}\n\"processors\":[\n{processors}\n],\n\"options\":[\n{options}\n]}}"
    ))
}
