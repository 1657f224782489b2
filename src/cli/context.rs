//! Turns the shared options into GPUs, a compiler and a profile, for every subcommand alike.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;

use super::WrongUsage;
use super::arguments::Shared;
use super::output::tell;
use crate::catalog::{Compiler, Gpu, OptionNames, Vendor};
use crate::compilers::{self, Reason};
use crate::profile::{self, Profile};
use crate::selection::{Setting, Target, parse_target};
use crate::settings::Settings;

pub struct Context {
    pub shared: Shared,
    /// Those given with `--compiler`.
    pub compilers: Vec<&'static Compiler>,
    settings: OnceLock<Settings>,
}

impl Context {
    pub fn new(shared: Shared) -> Result<Self> {
        let compilers: Vec<_> = shared
            .compilers
            .iter()
            .map(|name| compilers::find(name))
            .try_collect()?;
        ensure!(
            compilers.iter().map(|c| c.vendor()).all_unique(),
            WrongUsage("give at most one --compiler for each vendor")
        );
        Ok(Self::with_compilers(shared, compilers))
    }

    /// For a caller that finds the compilers of `--compiler` itself.
    pub fn with_compilers(shared: Shared, compilers: Vec<&'static Compiler>) -> Self {
        Self {
            shared,
            compilers,
            settings: OnceLock::new(),
        }
    }

    /// They hold only conveniences, so a command goes on without them if they cannot be read.
    pub fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| {
            Settings::load()
                .inspect_err(|error| tell(format_args!("warning: {error:#}")))
                .unwrap_or_default()
        })
    }

    pub fn profile_path(&self) -> Result<PathBuf> {
        let path = self.shared.profile.clone().or_else(profile::default_path);
        path.context("there is no home folder for a profile; give --profile FILE")
    }

    pub fn profile(&self) -> Result<Profile> {
        self.profile_path()
            .map_or(Ok(Profile::default()), |path| Profile::load(&path))
    }

    /// The compiler to judge by, which is announced unless the user named it.
    pub fn compiler(&self, vendor: Vendor) -> Result<&'static Compiler> {
        let (compiler, reason) = match self.compilers.iter().find(|c| c.vendor() == vendor) {
            Some(named) => (*named, None),
            None => {
                let (compiler, reason) =
                    compilers::usual(vendor, self.profile()?.pins.get(&vendor).copied());
                if reason != Reason::Pinned {
                    // The last pick was looked for, so say if the settings cannot be read.
                    self.settings();
                }
                (compiler, Some(reason))
            }
        };
        if let Some(line) = compilers::announcement(compiler, reason) {
            tell(format_args!("note: {line}"));
        }
        Ok(compiler)
    }

    /// The compiler for `gpus`: one that the user named wins even if it is the other vendor's, so
    /// that the mismatch is reported.
    pub fn compiler_for(&self, gpu: &Gpu) -> Result<&'static Compiler> {
        match self.compilers[..] {
            [only] => self.compiler(only.vendor()),
            _ => self.compiler(gpu.vendor()),
        }
    }

    /// Those given with `--gpu`, each with the settings of its target ID.
    pub fn named_targets(&self) -> Result<Vec<Target>> {
        let parse = |name: &str| parse_target(name, &self.compilers);
        let names = self
            .shared
            .gpus
            .iter()
            .flat_map(|list| list.split([',', ';']));
        Ok(names.map(parse).try_collect()?)
    }

    /// The targets of `--gpu`, or else the default ones. Never empty.
    pub fn targets(&self) -> Result<Vec<Target>> {
        if !self.shared.gpus.is_empty() {
            return self.named_targets();
        }
        let (gpus, source) = self.subcommand_gpus(&self.profile()?).ok_or(WrongUsage(
            "name a GPU with --gpu, such as --gpu gfx942 or --gpu \"Arc B580\"",
        ))?;
        tell(format_args!(
            "note: for {} ({source})",
            gpus.iter().map(|gpu| &gpu.name).join(", ")
        ));
        Ok(gpus
            .into_iter()
            .map(|gpu| Target {
                gpu,
                selection: Default::default(),
            })
            .collect())
    }

    /// The targets with `settings` or, if there are none, with their saved values; and their compiler.
    pub fn selected(&self, settings: &[String]) -> Result<(Vec<Target>, &'static Compiler)> {
        if let Some(missing) = self.shared.profile.as_ref().filter(|path| !path.exists()) {
            ensure!(
                !settings.is_empty(),
                "{} does not exist; `gpuflags set --profile` creates it",
                missing.display()
            );
        }
        let mut targets = self.targets()?;
        let compiler = self.compiler_for(targets[0].gpu)?;
        let parsed = parse_settings(settings, compiler)?;
        let saved = if settings.is_empty() {
            self.profile()?
        } else {
            Profile::default()
        };
        for target in &mut targets {
            let from_id =
                std::mem::replace(&mut target.selection, saved.selection(target.gpu).clone());
            target.selection.extend(from_id);
            parsed
                .iter()
                .for_each(|setting| setting.apply(&mut target.selection));
        }
        Ok((targets, compiler))
    }

    /// The vendor that `--gpu` or `--compiler` narrows a listing to.
    pub fn vendor(&self) -> Result<Option<Vendor>> {
        let of_gpus = self
            .named_targets()?
            .into_iter()
            .map(|target| target.gpu.vendor());
        Ok(of_gpus
            .chain(self.compilers.iter().map(|c| c.vendor()))
            .all_equal_value()
            .ok())
    }
}

pub fn parse_settings(texts: &[String], compiler: &'static Compiler) -> Result<Vec<Setting>> {
    let names = OptionNames {
        compilers: &[compiler],
        vendor: Some(compiler.vendor()),
    };
    Ok(texts
        .iter()
        .map(|text| Setting::parse(text, names))
        .try_collect()?)
}
