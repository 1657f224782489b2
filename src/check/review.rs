//! Puts each scope's targets and flags before the judge.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use strum::VariantArray;

use super::reading::{Reader, Standing, Suggestions};
use super::report::{Explained, Report};
use super::routes::{Elsewhere, Given, Routes, applies_to};
use super::scope::{Flag, Program, Role, Scope, Via};
use super::targets;
use crate::catalog::{BackEnd, Compiler, OptionId, Set, Vendor};
use crate::export::back_end_of;
use crate::selection::{Finding, Selection, Severity, Target, Value};
use crate::selection::{clash, judge, judge_gpu, lacking, requirement};

struct Review<'a> {
    report: Report,
    compiler: &'a dyn Fn(Vendor) -> &'static Compiler,
    elsewhere: Elsewhere<'a>,
    suggestions: Suggestions,
    explained: HashSet<(OptionId, Value, Option<String>)>,
}

pub fn review(
    scopes: &[(Scope, usize)],
    named: &[Target],
    compiler: &dyn Fn(Vendor) -> &'static Compiler,
) -> Report {
    let mut review = Review {
        report: Report::default(),
        compiler,
        elsewhere: Elsewhere::of(scopes.iter().map(|(scope, _)| scope)),
        suggestions: Suggestions::default(),
        explained: HashSet::new(),
    };
    let own_targets = scopes
        .iter()
        .map(|(scope, count)| review.targets(scope, *count))
        .collect_vec();
    let everywhere = own_targets
        .iter()
        .flatten()
        .chain(named)
        .unique_by(|target| target.id())
        .cloned()
        .collect_vec();
    let built = everywhere.iter().map(|target| target.gpu).collect_vec();

    for ((scope, count), own) in scopes.iter().zip(&own_targets) {
        scope
            .slips
            .iter()
            .for_each(|(argument, slip)| review.report.add(argument, slip.clone(), *count));
        for name in scope
            .targets
            .iter()
            .filter(|name| name.role == Role::Override)
        {
            let finding = targets::check_override(&name.argument.text, &built);
            finding
                .into_iter()
                .for_each(|finding| review.report.add(&name.argument, finding, *count));
        }
        for &vendor in Vendor::VARIANTS
            .iter()
            .filter(|&&v| scope.flags.iter().any(|flag| flag.vendor() == v))
        {
            let of_vendor = |all: &[Target]| {
                all.iter()
                    .filter(|t| t.gpu.vendor() == vendor)
                    .cloned()
                    .collect_vec()
            };
            let own = of_vendor(own);
            review.flags(
                scope,
                *count,
                vendor,
                &if own.is_empty() {
                    of_vendor(&everywhere)
                } else {
                    own
                },
            );
        }
    }
    review.report.finish(everywhere)
}

impl Review<'_> {
    fn targets(&mut self, scope: &Scope, count: usize) -> Vec<Target> {
        let mut found: Vec<Target> = Vec::new();
        let chooses_code_object = scope
            .flags
            .iter()
            .any(|flag| flag.argument.text.contains("code-object-version"));
        for name in scope
            .targets
            .iter()
            .filter(|name| name.role != Role::Override)
            .unique()
        {
            let compiler = (self.compiler)(name.vendor());
            let (target, slip) = targets::read(name, scope, compiler, &self.suggestions);
            let mut findings = Vec::from_iter(slip);
            if let Some(target) = target.filter(|target| !found.contains(target)) {
                findings.extend(judge_gpu(target.gpu, compiler));
                findings.extend(judge(&target.selection, Some(target.gpu), compiler).findings);
                if !matches!(name.role, Role::Mentioned | Role::Suspected) {
                    findings.extend(
                        found
                            .iter()
                            .find_map(|other| clash(other, &target))
                            .map(Finding::from),
                    );
                }
                if findings.is_empty() && !chooses_code_object {
                    findings.extend(unmet_requirement(&target, scope, compiler));
                }
                found.push(target);
            }
            findings
                .into_iter()
                .for_each(|finding| self.report.add(&name.argument, finding, count));
        }
        found
    }

    fn flags(&mut self, scope: &Scope, count: usize, vendor: Vendor, targets: &[Target]) {
        let compiler = (self.compiler)(vendor);
        let flags = || scope.flags.iter().filter(|flag| flag.vendor() == vendor);
        let selectors = flags().filter_map(|flag| {
            compiler
                .release
                .facts(&OptionId::new(flag.channel, flag.split().0))
        });
        let back_end: BackEnd = back_end_of(selectors);
        let has_carried_options =
            flags().any(|flag| matches!(flag.via, Via::Mllvm | Via::JoinedMllvm));
        let reader = Reader {
            scope,
            compiler,
            back_end,
            has_carried_options,
            suggestions: &self.suggestions,
        };

        let (mut given, mut literal, mut winners) = (Vec::new(), Vec::new(), BTreeMap::new());
        for flag in flags() {
            let mut read = reader.read(flag);
            if let Some(setting) = read.setting {
                let (option, is_computed) = (setting.option, read.standing == Standing::Computed);
                if is_computed && compiler.facts(option).is_none() {
                    read.findings.push(lacking(option, compiler).into());
                }
                let only_for = flag.only_for.clone().filter(|wanted| wanted != "device");
                let explained = setting.value.clone().map(|value| Explained {
                    option,
                    value,
                    is_computed,
                    only_for: only_for.clone(),
                });
                winners.insert((only_for, option.id()), explained);
                literal.extend((read.standing == Standing::Literal).then(|| Given {
                    flag,
                    setting: setting.clone(),
                }));
                given.push(Given { flag, setting });
            }
            read.findings
                .into_iter()
                .for_each(|finding| self.report.add(&flag.argument, finding, count));
        }
        let routes = Routes {
            scope,
            compiler,
            back_end,
            targets,
            elsewhere: &self.elsewhere,
        };
        for (flag, finding) in routes
            .check(&given)
            .into_iter()
            .chain(judged(&literal, targets, compiler, scope))
        {
            self.report.add(&flag.argument, finding, count);
        }
        let is_new = |e: &Explained| {
            self.explained
                .insert((e.option.id().clone(), e.value.clone(), e.only_for.clone()))
        };
        self.report
            .options
            .extend(winners.into_values().flatten().filter(is_new));
    }
}

/// Only a whole command shows that nothing else supplies what is missing.
fn unmet_requirement(target: &Target, scope: &Scope, compiler: &Compiler) -> Option<Finding> {
    let (setting, reason) = requirement(target, compiler)?;
    let finding = if scope.program.is_some() {
        Finding::error(reason)
    } else {
        Finding::warning(reason)
    };
    Some(finding.fix(format!("add -{}={}", setting.option.name(), setting.value?)))
}

/// The judge's findings for each target. What holds for only some of a flag's GPUs is milder,
/// since projects give one set of flags to all of them on purpose.
fn judged<'g>(
    given: &[Given<'g>],
    targets: &[Target],
    compiler: &'static Compiler,
    scope: &Scope,
) -> Vec<(&'g Flag, Finding)> {
    let mut found: Vec<(&Flag, Finding)> = Vec::new();
    let mut content: HashSet<&Flag> = HashSet::new();
    let mut anywhere = HashSet::new();
    for target in [None].into_iter().chain(targets.iter().map(Some)) {
        let reaches = |g: &&Given| {
            g.flag
                .only_for
                .as_ref()
                .zip(target)
                .is_none_or(|(wanted, t)| applies_to(wanted, t))
        };
        let flags: HashMap<&OptionId, &Flag> = given
            .iter()
            .filter(reaches)
            .map(|g| (g.setting.option.id(), g.flag))
            .collect();
        let mut selection = Selection::new();
        given
            .iter()
            .filter(reaches)
            .for_each(|g| g.setting.apply(&mut selection));

        let mut objected = HashSet::new();
        for finding in judge(&selection, target.map(|target| target.gpu), compiler).findings {
            let Some(&flag) = finding.option.as_ref().and_then(|id| flags.get(id)) else {
                continue;
            };
            if target.is_none() {
                anywhere.insert(finding.clone());
                found.push((flag, finding));
            } else if !anywhere.contains(&finding) {
                objected.insert(flag);
                found.push((flag, finding));
            }
        }
        content.extend(
            flags
                .values()
                .filter(|flag| target.is_some() && !objected.contains(*flag)),
        );
    }
    let soften = |(flag, finding): (&'g Flag, Finding)| {
        // clang ignores `-mno-wavefrontsize64` and its like where the GPU has no choice.
        let is_ignored = flag.channel == Set::Clang
            && flag.argument.text.starts_with("-mno-")
            && scope.program != Some(Program::BackEnd);
        let steps = if anywhere.contains(&finding) {
            0
        } else {
            usize::from(content.contains(flag)) + usize::from(is_ignored)
        };
        let severities = [Severity::Error, Severity::Warning, Severity::Note];
        let milder = severities
            .into_iter()
            .filter(|severity| *severity <= finding.severity)
            .nth(steps);
        (
            flag,
            Finding {
                severity: milder.unwrap_or(Severity::Note),
                ..finding
            },
        )
    };
    found.into_iter().map(soften).collect()
}
