//! Finds flags that are right in themselves but lost on the way, or overruled by a later one.

use std::collections::{HashMap, HashSet};

use super::scope::{Flag, Language, Program, Role, Scope, Step, Via};
use crate::catalog::{BackEnd, Behaviour, Compiler, Kind, OptionId, Set, Vendor};
use crate::selection::{Finding, Setting, Target, Value};

/// A flag that sets something.
pub struct Given<'a> {
    pub flag: &'a Flag,
    pub setting: Setting,
}

/// What the whole input says, for the findings that one scope cannot settle.
#[derive(Default)]
pub struct Elsewhere<'a> {
    /// The names of the flags that some link step is given.
    pub linked: HashSet<&'a str>,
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
        for (scope, flag) in
            scopes.flat_map(|scope| scope.flags.iter().map(move |flag| (scope, flag)))
        {
            let links = scope.step == Step::Link
                || (scope.step == Step::Unknown && scope.program.is_some());
            elsewhere.linked.extend(links.then(|| flag.split().0));
            elsewhere.has_visa_in_igc_opts |= flag.channel == Set::Visa && flag.via == Via::IgcOpts;
        }
        elsewhere
    }
}

impl Routes<'_> {
    pub fn check<'g>(&self, given: &[Given<'g>]) -> Vec<(&'g Flag, Finding)> {
        let is = |name: &str, on| {
            given
                .iter()
                .rfind(|g| g.setting.option.name() == name)
                .is_some_and(|g| g.setting.value == Some(Value::Switch(on)))
        };
        let is_deferred = match self.scope.offloads() {
            true => {
                is("fgpu-rdc", true)
                    || is("foffload-lto", true)
                    || self.scope.language == Some(Language::Openmp)
            }
            false => {
                is("fgpu-rdc", true)
                    || (is("flto", true) && self.scope.targets.iter().any(|t| t.role == Role::Cpu))
            }
        };
        let has_default_lto =
            self.compiler.release.has(Behaviour::OffloadLtoByDefault) && !is("foffload-lto", false);
        let carriages = |channel| {
            given.iter().filter(move |g| g.flag.channel == channel).map(|g| g.flag.carriage)
        };
        let last_options =
            self.scope.flags.iter().map(|flag| flag.carriage.options).max().unwrap_or(0);
        let finalizers = carriages(Set::Visa).map(|carriage| carriage.xfinalizer).fold(
            HashMap::new(),
            |mut counts, n| {
                *counts.entry(n).or_insert(0) += 1;
                counts
            },
        );

        let mut findings = repeats(given, self.compiler);
        for Given { flag, setting } in given {
            let finding = self.unmatched(flag).or_else(|| match flag.vendor() {
                Vendor::Amd => self.lost_to_llvm(flag, is_deferred, has_default_lto),
                Vendor::Intel => self
                    .lost_to_igc(flag, last_options)
                    .or_else(|| self.lost_to_back_end(flag, setting, &finalizers)),
            });
            findings.extend(finding.map(|finding| (*flag, finding)));
        }
        findings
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
        let namesake =
            self.targets.iter().find(|target| wanted.split(':').next() == Some(&target.gpu.name));
        let fix = namesake.map_or(format!("add {wanted} to the targets, or remove this"), |t| {
            format!("write -Xarch_{}", t.id())
        });
        Some(
            Finding::warning(format!(
                "{} is only for {wanted}, which this command does not build, so it is ignored",
                flag.argument.text
            ))
            .fix(fix),
        )
    }

    fn lost_to_llvm(
        &self,
        flag: &Flag,
        is_deferred: bool,
        has_default_lto: bool,
    ) -> Option<Finding> {
        let (word, compiles_only) = (&flag.argument.text, self.scope.step == Step::Compile);
        let is_linked = self.elsewhere.linked.contains(flag.split().0);
        let carrier = if self.scope.offloads() || self.scope.targets.is_empty() {
            "-Xoffload-linker "
        } else {
            "-Wl,"
        };
        let is_per_gpu = flag.only_for.as_ref().is_some_and(|id| id.starts_with("gfx"));
        match flag.via {
            _ if flag.channel == Set::Clang => None,
            Via::Linker | Via::OffloadLinker if compiles_only && is_deferred && !is_linked => Some(
                Finding::warning(format!("nothing is linked here, so {word} is ignored"))
                    .fix("move it to the link step"),
            ),
            Via::Linker | Via::OffloadLinker
                if compiles_only && !is_deferred && !has_default_lto =>
            {
                let finding = Finding::warning(format!(
                    "device code is generated before any link, so the linker's {word} is ignored"
                ));
                Some(finding.fix(format!("write -mllvm {word}")))
            }
            Via::Mllvm | Via::JoinedMllvm if is_deferred && compiles_only && !is_linked => {
                let finding = Finding::warning(format!(
                    "device code is generated at link time, and {word} is given only at compile time"
                ));
                Some(finding.fix(format!("add {carrier}-mllvm={word} to the link step")))
            }
            Via::JoinedMllvm if is_per_gpu && has_default_lto && !is_deferred => {
                let finding = Finding::warning(format!(
                    "{} generates device code in a link step, which drops the per-GPU {word}",
                    self.compiler
                ));
                Some(finding.fix("add -fno-offload-lto"))
            }
            _ => None,
        }
    }

    fn lost_to_igc(&self, flag: &Flag, last_options: u32) -> Option<Finding> {
        let (word, release, compiler) =
            (&flag.argument.text, &self.compiler.release, self.compiler);
        let is_in_options = flag.carriage.options > 0
            && flag.channel != Set::IgcInternal
            && flag.via != Via::Environment;
        let (message, fix) = match flag.via {
            _ if self.scope.step == Step::Compile
                && self.scope.language == Some(Language::SpirV)
                && flag.via != Via::Environment
                && !self.elsewhere.linked.contains(flag.split().0) =>
            {
                (
                    format!("SYCL runs IGC at link time, and {word} is given only at compile time"),
                    "move -Xsycl-target-backend and its string to the link step",
                )
            }
            _ if flag.only_for.is_some() && !release.has(Behaviour::DeviceOptions) => {
                return Some(
                    Finding::error(format!("the ocloc of {compiler} has no -device_options"))
                        .fix("compile each device on its own"),
                );
            }
            _ if is_in_options
                && flag.carriage.options < last_options
                && !release.has(Behaviour::DeviceOptions) =>
            {
                (
                    format!("{compiler} keeps only the last -options, so {word} is ignored"),
                    "join them into one -options",
                )
            }
            Via::IgcOpts
                if flag.carriage.igc_opts > 1 && !release.has(Behaviour::ChecksIgcOpts) =>
            {
                (
                    format!("{compiler} reads only the first -igc_opts, so {word} is ignored"),
                    "join them into one, with commas between the keys",
                )
            }
            Via::IgcOpts if flag.only_for.is_some() && self.targets.len() > 1 => (
                format!(
                    "IGC reads -igc_opts once, for the first device, so {word} reaches all devices or none"
                ),
                "compile each device on its own",
            ),
            Via::Environment
                if flag.channel == Set::Visa && self.elsewhere.has_visa_in_igc_opts =>
            {
                (
                    format!(
                        "VISAOptions in -igc_opts replaces IGC_VISAOptions, so {word} is ignored"
                    ),
                    "put all the finalizer's options in one place",
                )
            }
            _ => return None,
        };
        Some(Finding::warning(message).fix(fix))
    }

    /// `finalizers` counts the options in each `-Xfinalizer`.
    fn lost_to_back_end(
        &self,
        flag: &Flag,
        setting: &Setting,
        finalizers: &HashMap<u32, usize>,
    ) -> Option<Finding> {
        let (word, back_end) = (&flag.argument.text, self.back_end);
        let scalar_route = format!("write -igc_opts 'VISAOptions={word}'");
        let is_whole_command = self.scope.program == Some(Program::Ocloc)
            && self.scope.language != Some(Language::SpirV);
        match (flag.channel, flag.via, back_end) {
            (Set::Visa, Via::IgcOpts | Via::Environment, BackEnd::Vc | BackEnd::Igcmc) => Some(
                Finding::warning(format!("the VC back end ignores VISAOptions, and so {word}"))
                    .fix(format!("write -Xfinalizer '{word}'")),
            ),
            (Set::Visa, Via::Xfinalizer, BackEnd::Scalar) if is_whole_command => {
                let carrier =
                    self.compiler.release.facts(&OptionId::new(Set::IgcApi, "Xfinalizer"));
                let is_read = carrier
                    .is_some_and(|facts| facts.spellings.iter().any(|s| s.opencl_c.admits("")));
                let is_crowded =
                    finalizers[&flag.carriage.xfinalizer] > 1 || !flag.values.is_empty();
                if !is_read || is_crowded {
                    let finding = Finding::error(format!(
                        "outside the VC back end, {} fails on this -Xfinalizer",
                        self.compiler
                    ));
                    return Some(finding.fix(scalar_route));
                }
                let is_last = finalizers.keys().all(|other| *other <= flag.carriage.xfinalizer);
                (!is_last).then(|| {
                    Finding::warning(format!(
                        "only the last -Xfinalizer counts, so {word} is ignored"
                    ))
                    .fix(scalar_route)
                })
            }
            (Set::IgcApi | Set::IgcInternal, Via::Options, _)
                if back_end != BackEnd::Scalar || is_whole_command =>
            {
                let back_ends = &self.compiler.facts(setting.option)?.back_ends;
                let fix = if back_end == BackEnd::Scalar {
                    "add -vc-codegen, or remove it"
                } else {
                    "remove it"
                };
                (!back_ends.contains(&back_end)).then(|| {
                    Finding::warning(format!("the {back_end} back end ignores {word}")).fix(fix)
                })
            }
            _ => None,
        }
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

fn repeats<'g>(given: &[Given<'g>], compiler: &Compiler) -> Vec<(&'g Flag, Finding)> {
    let mut later: HashMap<_, &Given> = HashMap::new();
    let mut findings = Vec::new();
    for this in given.iter().rev() {
        let (flag, option, rules) = (this.flag, this.setting.option, this.setting.option.rules());
        let accumulates = match option.facts.kind {
            Kind::Text => {
                rules.values.is_empty() && rules.range.is_none() && flag.channel != Set::IgcKeys
            }
            ref kind => matches!(kind, Kind::List(_)),
        };
        let is_linked = matches!(flag.via, Via::Linker | Via::OffloadLinker);
        let winner = *later.entry((option.id(), &flag.only_for, is_linked)).or_insert(this);
        if std::ptr::eq(winner, this) || accumulates {
            continue;
        }
        let (name, last) = (option.name(), &winner.flag.argument.text);
        let finding =
            if option.id().set == Set::Amdgpu && compiler.release.has(Behaviour::RejectsRepeats) {
                Finding::error(format!("{compiler} rejects {name} when it is given twice"))
            } else if winner.setting == this.setting || flag.via == Via::Guess {
                // Build systems repeat `-O` and its like as a matter of course.
                Finding::note(format!("{name} is given again later, as {last}"))
            } else {
                Finding::warning(format!(
                    "{name} is given again with another value, and only one counts: {last}"
                ))
            };
        findings.push((flag, finding.fix("keep one of them")));
    }
    findings
}
