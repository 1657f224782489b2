//! Which compilers there are to choose from, and which one to use when the user names none.

use itertools::Itertools;
use serde::Serialize;
use strum::Display;

use super::installed::{Installed, installed};
use super::{find, load, locate};
use crate::catalog::{Compiler, Tool, Vendor, catalog};
use crate::settings::Settings;

/// Something that `--compiler` takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub name: String,
    pub kind: ChoiceKind,
    /// `None` for an added one that can no longer be read.
    pub vendor: Option<Vendor>,
    pub path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChoiceKind {
    Added,
    Installed,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
pub enum Reason {
    #[strum(to_string = "pinned by the profile")]
    Pinned,
    #[strum(to_string = "last picked in the explorer")]
    Picked,
    #[strum(to_string = "the first installed")]
    Installed,
    #[strum(to_string = "the newest release; none is installed")]
    Newest,
}

pub fn choices(settings: &Settings) -> Vec<Choice> {
    let added = settings.added.iter().map(|(name, place)| Choice {
        name: name.clone(),
        kind: ChoiceKind::Added,
        vendor: load(place).ok().map(|loaded| loaded.release.vendor),
        path: Some(place.clone()),
    });
    let installed = installed()
        .into_iter()
        .map(|Installed { command, tool }| Choice {
            path: locate(&command).ok().map(|path| path.display().to_string()),
            name: command,
            kind: ChoiceKind::Installed,
            vendor: Some(tool.vendor()),
        });
    let releases = catalog().releases.iter().rev().map(|release| Choice {
        name: release.name.clone(),
        kind: ChoiceKind::Release,
        vendor: Some(release.vendor),
        path: None,
    });
    added
        .chain(installed)
        .chain(releases)
        .unique_by(|choice| choice.name.clone())
        .collect()
}

/// The compiler for `vendor` when the user names none. One that cannot be read is passed over.
pub fn usual(vendor: Vendor, pinned: Option<&'static Compiler>) -> (&'static Compiler, Reason) {
    let picked = || {
        find(Settings::load().ok()?.compilers.get(&vendor)?)
            .ok()
            .filter(|c| c.vendor() == vendor)
    };
    (pinned.map(|compiler| (compiler, Reason::Pinned)))
        .or_else(|| Some((picked()?, Reason::Picked)))
        .or_else(|| Some((first_installed(vendor, |_| true)?, Reason::Installed)))
        .unwrap_or_else(|| (catalog().newest(vendor), Reason::Newest))
}

/// The first installed compiler for `vendor` that answers a probe and `fits`.
pub fn first_installed(
    vendor: Vendor,
    fits: impl Fn(&Compiler) -> bool,
) -> Option<&'static Compiler> {
    let candidates = installed()
        .into_iter()
        .filter(|found| found.tool.vendor() == vendor);
    let mut loaded = candidates.filter_map(|found| {
        Some(
            load(&found.command)
                .ok()?
                .adopt(&found.command, &found.command),
        )
    });
    loaded.find(|compiler| fits(compiler))
}

/// What the user should know about `compiler`: why it was chosen, and what stands in for an ocloc.
pub fn announcement(compiler: &Compiler, reason: Option<Reason>) -> Option<String> {
    let chosen = reason.map(|reason| format!("using {compiler} ({reason})"));
    let is_ocloc = compiler
        .program()
        .is_some_and(|program| program.tool == Tool::Ocloc);
    let stand_in = is_ocloc.then(|| {
        let (what, nearest) = (
            compiler.release.read_from.join(", "),
            compiler.shipped_name(),
        );
        format!(
            "{what} cannot list its options, so they are those of the nearest release, {nearest}"
        )
    });
    chosen
        .into_iter()
        .chain(stand_in)
        .reduce(|chosen, stand_in| format!("{chosen}; {stand_in}"))
}
