//! `gpuflags set` and `gpuflags unset`

use std::path::PathBuf;

use anyhow::Result;
use clap_complete::ArgValueCandidates;
use itertools::Itertools;
use serde::Serialize;

use super::context::{parse_settings, source_file, warn_of_problems};
use super::json::Object;
use super::output::{print_json, tell, tell_findings, tell_waiting};
use super::{Context, Outcome, completion};
use crate::catalog::{Gpu, OptionId, OptionNames, catalog};
use crate::diagnostic::Finding;
use crate::export::{CodeUnit, per_file_obstacle};
use crate::selection::{Selection, Setting, Target, vet};
use crate::store::profile::{Edit, Profile, SourcePath};

#[derive(clap::Args)]
pub struct SetArguments {
    /// The settings to save, such as O=2; a name alone turns a switch on
    #[arg(required = true, value_name = "NAME[=VALUE]", add = ArgValueCandidates::new(completion::option_names))]
    settings: Vec<String>,
    /// Save them for this source file alone
    #[arg(long, value_name = "SOURCE")]
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct UnsetArguments {
    /// The options to unset, by name, alias or id
    #[arg(required = true, value_name = "NAME", add = ArgValueCandidates::new(completion::option_names))]
    names: Vec<String>,
    /// Unset the values of this source file, and not those of the whole build
    #[arg(long, value_name = "SOURCE")]
    file: Option<PathBuf>,
}

#[derive(Serialize)]
struct SavedJson<'a> {
    profile: &'a str,
    gpus: Object<&'a str, &'a Selection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
}

pub fn set(context: &Context, SetArguments { settings, file }: SetArguments) -> Result<Outcome> {
    let targets = context.targets()?;
    let compiler = context.compiler_for(targets[0].gpu)?;
    let (settings, compiler) = parse_settings(&settings, compiler)?;
    let (mut changes, mut findings) = (Vec::new(), Vec::new());
    let file = file
        .map(|path| source_file(&path, &context.profile()?))
        .transpose()?;
    if file.is_some() {
        findings.extend(
            settings
                .iter()
                .filter_map(|setting| per_file_obstacle(setting.option, CodeUnit::File)),
        );
    }
    for target in &targets {
        // With a file, a target ID only says which GPU is meant, since it is the whole build's.
        let of_id = id_settings(target).filter(|_| file.is_none());
        for Setting { option, value } in of_id.chain(settings.iter().cloned()) {
            if let Some(value) = &value {
                findings.extend(vet(option, value, target.gpu, compiler));
            }
            changes.push(Edit {
                gpu: target.gpu,
                file: file.clone(),
                option: option.id().clone(),
                value,
            });
        }
    }
    tell_findings(findings.iter().unique());
    if findings.iter().any(Finding::is_error) {
        return Ok(Outcome::Failure);
    }
    save(context, &targets, file.as_ref(), &changes)
}

/// The settings of a target ID, such as xnack in `--gpu gfx90a:xnack+`, are saved like any other.
fn id_settings(target: &Target) -> impl Iterator<Item = Setting> {
    target.selection.iter().filter_map(|(id, value)| {
        Some(Setting {
            option: catalog().option(id)?,
            value: Some(value.clone()),
        })
    })
}

pub fn unset(context: &Context, UnsetArguments { names, file }: UnsetArguments) -> Result<Outcome> {
    let (targets, profile) = (context.targets()?, context.profile()?);
    let file = file.map(|path| source_file(&path, &profile)).transpose()?;
    let mut changes = Vec::new();
    for (Target { gpu, .. }, name) in targets.iter().cartesian_product(&names) {
        let saved = profile.own(gpu, file.as_ref());
        // What is saved can be unset even if this version has never heard of it.
        let is_it = |id: &&OptionId| id.name == *name || id.to_string() == *name;
        let known = OptionNames {
            compilers: &context.compilers,
            vendor: Some(gpu.vendor()),
        };
        let option = match saved.keys().find(is_it) {
            Some(id) => id,
            None => known.find(name)?.option.id(),
        };
        if !saved.contains_key(option) {
            let (name, place) = (&option.name, place_of(option, gpu, &profile));
            let scope = if file.is_some() { " in this file" } else { "" };
            tell(format_args!(
                "note: {name} was not set for {}{scope}{place}",
                gpu.name
            ));
        }
        changes.push(Edit {
            gpu,
            file: file.clone(),
            option: option.clone(),
            value: None,
        });
    }
    save(context, &targets, file.as_ref(), &changes)
}

/// Where `option` does have a value, as the end of a sentence.
fn place_of(option: &OptionId, gpu: &Gpu, profile: &Profile) -> String {
    let has_it = |file: &&SourcePath| profile.own(gpu, Some(file)).contains_key(option);
    match profile.files.keys().find(has_it) {
        _ if profile.selection(gpu).contains_key(option) => {
            ", but it is for the whole build".into()
        }
        Some(file) => format!(", but it is with --file {}", file.path().display()),
        None => String::new(),
    }
}

fn save(
    context: &Context,
    targets: &[Target],
    file: Option<&SourcePath>,
    changes: &[Edit],
) -> Result<Outcome> {
    let path = context.profile_path()?;
    Profile::save(&path, changes, tell_waiting)?;
    // Read with the user's compilers, which may know a GPU that would be reported as unknown.
    let profile = context.profile()?;
    warn_of_problems(&profile);
    if context.shared.json {
        let gpus = targets.iter().map(|target| target.gpu);
        print_json(&SavedJson {
            profile: &path.to_string_lossy(),
            gpus: gpus
                .unique_by(|gpu| &gpu.name)
                .map(|gpu| (gpu.name.as_str(), profile.own(gpu, file)))
                .collect(),
            file: file.map(|file| profile.place.key(file)).transpose()?,
        })?;
    }
    Ok(Outcome::Success)
}
