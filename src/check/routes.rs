//! Finds flags that are right in themselves but lost on the way, or overruled by a later one.

use std::collections::HashSet;

use super::repeats::repeats;
use super::routes_intel::Repeated;
use super::scope::{Flag, Scope, Via};
use crate::catalog::{BackEnd, Behaviour, Compiler, Set, Vendor};
use crate::selection::{Finding, Setting, Target};

/// A flag that sets something.
pub struct Given<'a> {
    pub flag: &'a Flag,
    pub setting: Setting,
}

/// What the whole input says, for the findings that one scope cannot settle.
#[derive(Default)]
pub struct Elsewhere<'a> {
    /// The names of the flags that some link step is given.
    linked: HashSet<&'a str>,
    /// The names of the flags that a carrier hands to a linker.
    for_linker: HashSet<&'a str>,
    pub has_visa_in_igc_opts: bool,
}

pub struct Routes<'a> {
    pub scope: &'a Scope,
    pub compiler: &'static Compiler,
    pub back_end: BackEnd,
    pub targets: &'a [Target],
    pub elsewhere: &'a Elsewhere<'a>,
}

impl<'a> Elsewhere<'a> {
    pub fn of(scopes: impl Iterator<Item = &'a Scope>) -> Self {
        let mut elsewhere = Self::default();
        for scope in scopes {
            for flag in &scope.flags {
                let name = flag.split().0;
                elsewhere.linked.extend(scope.links().then_some(name));
                elsewhere
                    .for_linker
                    .extend(flag.is_for_linker().then_some(name));
                elsewhere.has_visa_in_igc_opts |=
                    (flag.channel, flag.via) == (Set::Visa, Via::IgcOpts);
            }
        }
        elsewhere
    }

    pub fn links(&self, flag: &Flag) -> bool {
        self.linked.contains(flag.split().0)
    }

    pub fn gives_to_linker(&self, flag: &Flag) -> bool {
        self.for_linker.contains(flag.split().0)
    }
}

impl Routes<'_> {
    pub fn check<'g>(&self, given: &[Given<'g>]) -> Vec<(&'g Flag, Finding)> {
        let (generator, repeated) = (self.generator(given), Repeated::among(&self.scope.flags));
        let lost = given.iter().filter_map(|given| {
            let finding = self
                .unmatched(given.flag)
                .or_else(|| match given.flag.vendor() {
                    Vendor::Amd => self.lost_to_llvm(given.flag, generator),
                    Vendor::Intel => self.lost_to_igc(given, &repeated),
                });
            Some((given.flag, finding?))
        });
        repeats(given, self.compiler)
            .into_iter()
            .chain(lost)
            .collect()
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.compiler.release.has(behaviour)
    }

    /// `-Xarch_` matches a whole target ID, and `-device_options` a device of the command.
    fn unmatched(&self, flag: &Flag) -> Option<Finding> {
        let wanted = flag
            .only_for
            .as_deref()
            .filter(|id| id.starts_with("gfx") || flag.vendor() == Vendor::Intel)?;
        if self.targets.is_empty() || self.targets.iter().any(|target| applies_to(wanted, target)) {
            return None;
        }
        let namesake = self
            .targets
            .iter()
            .find(|target| wanted.split(':').next() == Some(&target.gpu.name));
        let fix = namesake.map_or(
            format!("add {wanted} to the targets, or remove this"),
            |t| format!("write -Xarch_{}", t.id()),
        );
        Some(
            Finding::warning(format!(
                "{} is only for {wanted}, which this command does not build, so it is ignored",
                flag.argument.text
            ))
            .fix(fix),
        )
    }
}

/// Whether a flag that is only for `wanted` reaches `target`.
pub fn applies_to(wanted: &str, target: &Target) -> bool {
    let names_it = |name: &str| target.gpu.spellings().any(|spelling| spelling == name);
    match target.gpu.vendor() {
        Vendor::Amd => wanted == "device" || wanted.starts_with("amdgcn") || wanted == target.id(),
        Vendor::Intel => wanted.split(',').any(names_it),
    }
}
