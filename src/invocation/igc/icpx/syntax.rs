//! The mistakes in how a command names icpx's targets and addresses their back ends.

use std::collections::HashSet;

use itertools::Itertools;

use super::generates_code_in_compile;
use super::preview::{Preview, TARGET_LISTS};
use super::triple::{GPU_PREFIX, Triple, triple_of};
use crate::catalog::{CompileKind, Set, Tool};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::{BadIntelTarget, BadTargetList, ForAbsentTarget, IncompleteOffload};
use crate::diagnostic::rules::{MisaddressedString, WrongCompileKind};
use crate::invocation::argument::{Argument, Role, Word, is_computed};
use crate::invocation::carrier::{Carrier, Payload};
use crate::invocation::command::{Invocation, Step};
use crate::invocation::language::Language;
use crate::invocation::target_role::TargetRole;

type Mistake<'a> = (&'a Word, Finding);

/// Settles the step of a parsed command, and adds its mistakes.
pub fn finish(invocation: &mut Invocation, preview: &Preview) {
    if !preview.is_for_icpx {
        return;
    }
    if invocation.tool.is_some() {
        invocation.step = step(invocation);
    }
    let command = Command {
        invocation,
        targets: preview.targets().collect(),
    };
    let mistakes = command.mistakes().into_iter();
    let mistakes = mistakes.map(|(word, finding)| (word.clone(), finding));
    let mistakes = mistakes.collect_vec();
    invocation.syntax_errors.extend(mistakes);
}

fn step(invocation: &Invocation) -> Option<Step> {
    let has = |words: &[&str]| words.iter().any(|word| find(invocation, word).is_some());
    let inputs = invocation.arguments.iter();
    let mut inputs = inputs.filter(|input| input.role == Role::Input).peekable();
    if has(&["-fopenmp-device-link", "-fsycl-link"]) {
        None
    } else if has(&["-c", "-S", "-E", "-fsyntax-only", "-fsycl-device-only"]) {
        Some(Step::Compile)
    } else if inputs.peek().is_some()
        && inputs.all(|input| {
            [".o", ".obj"]
                .iter()
                .any(|end| input.word.text.ends_with(end))
        })
    {
        Some(Step::Link)
    } else {
        invocation.step
    }
}

fn find<'a>(invocation: &'a Invocation, text: &str) -> Option<&'a Word> {
    let mut words = invocation.arguments.iter().map(|argument| &argument.word);
    words.find(|word| word.text == text)
}

struct Command<'a> {
    invocation: &'a Invocation,
    targets: Vec<Triple<'a>>,
}

impl<'a> Command<'a> {
    fn mistakes(&self) -> Vec<Mistake<'a>> {
        let strings = self.strings().collect_vec();
        let is_whole = self.is_whole();
        let mut mistakes = Vec::new();
        if is_whole || !self.targets.is_empty() {
            let misaddressed = strings.iter().filter_map(|(carrier, arguments)| {
                Some((&arguments[0].word, self.misaddressed(carrier, arguments)?))
            });
            mistakes.extend(misaddressed);
            mistakes.extend(self.idle_flags());
        }
        if is_whole {
            mistakes.extend(self.replaced_targets());
            mistakes.extend(self.replaced_devices());
            mistakes.extend(self.missing_device());
            mistakes.extend(self.missing_switch());
        }
        mistakes.extend(self.named_openmp_targets());
        mistakes.extend(self.misspelled_triples());
        mistakes
    }

    /// Whether it is a command of icpx in which no variable or response file can hide a flag.
    fn is_whole(&self) -> bool {
        let may_hide = |argument: &Argument| {
            let text = &argument.word.text;
            let is_plain_flag = argument.carriers.is_empty() && text.starts_with('-');
            // Make's names for the files of a rule.
            let is_file = argument.role == Role::Output || ["$<", "$^"].contains(&&**text);
            is_computed(text) && !is_plain_flag && !is_file
        };
        self.invocation.tool == Some(Tool::Icpx)
            && !self.invocation.arguments.iter().any(may_hide)
            // The new offload driver takes its targets from `--offload-arch` instead.
            && find(self.invocation, "--offload-new-driver").is_none()
    }

    /// Each string for a back end, with the arguments in it.
    fn strings(&self) -> impl Iterator<Item = (&'a Carrier, &'a [Argument])> {
        let arguments = &self.invocation.arguments;
        let strings = arguments.chunk_by(|a, b| a.carriers.first() == b.carriers.first());
        strings
            .filter_map(|arguments| Some((arguments[0].carriers.first()?, arguments)))
            .filter(|(carrier, _)| carrier.is_back_end())
    }

    /// The targets whose back ends are given the string of `carrier`.
    fn reached_by(&self, carrier: &Carrier) -> Vec<Triple<'a>> {
        let default = self.targets.is_empty().then_some(Triple::JustInTime);
        let built = self.targets.iter().copied().chain(default);
        let wanted = triple_of(carrier);
        built
            .filter(|target| wanted.is_none_or(|wanted| wanted == *target))
            .collect()
    }

    fn has_computed_target(&self) -> bool {
        let is_variable = |target: &Triple| is_computed(target.name());
        self.targets.iter().any(is_variable)
    }

    fn misaddressed(&self, carrier: &Carrier, arguments: &[Argument]) -> Option<Finding> {
        let (flag, reached) = (&carrier.name, self.reached_by(carrier));
        if self.has_computed_target() || is_computed(flag) {
            return None;
        }
        let names_device = arguments.iter().any(|argument| {
            let mut carriers = argument.carriers.iter();
            carriers.any(|carrier| carrier.name.starts_with("-device"))
        });
        let named = reached.iter().find(|t| matches!(t, Triple::Named(_)));
        let mistake = match (triple_of(carrier), named) {
            (Some(wanted), _) if reached.is_empty() => return Some(self.not_built(flag, wanted)),
            (None, _) if flag != "-Xs" && reached.len() > 1 => {
                let first = reached[0].name();
                MisaddressedString::Ambiguous { flag, first }
            }
            (_, Some(named)) if names_device => MisaddressedString::DeviceOfNamedTarget {
                target: named.name(),
            },
            _ if carrier.payload == Payload::OclocArguments
                && reached.contains(&Triple::JustInTime) =>
            {
                let ahead = reached.iter().find(|target| target.runs_ocloc());
                let ahead = ahead.map(|target| target.name());
                MisaddressedString::ToRuntime { flag, ahead }
            }
            _ => return None,
        };
        Some(mistake.into())
    }

    fn not_built(&self, flag: &str, wanted: Triple) -> Finding {
        let targets = self.targets.iter();
        let named = targets.filter(|target| matches!(target, Triple::Named(_)));
        let (wanted, built) = (wanted.name(), &named.map(|one| one.name()).collect_vec());
        ForAbsentTarget::String {
            flag,
            wanted,
            built,
        }
        .into()
    }

    /// icpx's own flags that are for another kind of build.
    fn idle_flags(&self) -> impl Iterator<Item = Mistake<'a>> {
        let kind = match self.invocation.language {
            _ if self.has_computed_target() => None,
            Some(Language::Sycl) if self.targets.iter().any(|t| t.runs_ocloc()) => {
                Some(CompileKind::Sycl)
            }
            Some(Language::Sycl) => Some(CompileKind::SyclJit),
            Some(Language::Openmp) => Some(CompileKind::Openmp),
            _ => None,
        };
        let has_openmp_too = find(self.invocation, "-fiopenmp").is_some();
        let flags = self.invocation.flags().filter(|flag| flag.set == Set::Icpx);
        flags.filter_map(move |flag| {
            let (driver, kind) = (flag.option()?.rules().driver.as_deref()?, kind?);
            if driver.acts_in(kind) || (has_openmp_too && driver.acts_in(CompileKind::Openmp)) {
                return None;
            }
            let mistake = WrongCompileKind::Flag {
                flag: flag.text(),
                kind,
                only: &driver.only,
            };
            Some((flag.word, mistake.into()))
        })
    }

    /// The items of each list that `flag` carries, with the list's place among its kind.
    fn items_of(&self, flag: &str) -> Vec<(usize, &'a Argument)> {
        let arguments = self.invocation.arguments.iter();
        let with_list =
            arguments.filter_map(|argument| Some((argument.carriers.last()?, argument)));
        let items = with_list.filter(|(list, _)| list.name == flag);
        items.map(|(list, item)| (list.index, item)).collect()
    }

    fn replaced_targets(&self) -> Vec<Mistake<'a>> {
        let flags = TARGET_LISTS.into_iter();
        flags
            .flat_map(|flag| replaced(flag, &self.items_of(flag)))
            .collect()
    }

    fn devices(&self) -> Vec<(usize, &'a Argument)> {
        let mut devices = self.items_of("-device");
        devices.retain(|(_, device)| {
            let reached = self.reached_by(&device.carriers[0]);
            reached.contains(&Triple::AheadOfTime)
        });
        devices
    }

    fn replaced_devices(&self) -> Vec<Mistake<'a>> {
        replaced("-device", &self.devices())
    }

    fn missing_device(&self) -> Option<Mistake<'a>> {
        let runs_ocloc = self.invocation.links() || generates_code_in_compile(self.invocation);
        let is_built = self.targets.contains(&Triple::AheadOfTime);
        if !runs_ocloc || !is_built || !self.devices().is_empty() {
            return None;
        }
        let mut items = TARGET_LISTS
            .into_iter()
            .flat_map(|flag| self.items_of(flag));
        let is_it =
            |(_, item): &(usize, &Argument)| Triple::of(&item.word.text) == Triple::AheadOfTime;
        let (_, item) = items.find(is_it)?;
        Some((&item.word, IncompleteOffload::Device.into()))
    }

    /// A list of targets counts only beside the flag that turns its kind of offloading on.
    fn missing_switch(&self) -> Option<Mistake<'a>> {
        let has = |word| find(self.invocation, word).is_some();
        let first = |flag| Some(&self.items_of(flag).first()?.1.word);
        if let Some(target) = first("-fsycl-targets")
            && !has("-fsycl")
            // `dpcpp` implies the flag.
            && !self.invocation.program.concat().contains("dpcpp")
        {
            return Some((target, IncompleteOffload::Sycl.into()));
        }
        let mut archs = self.items_of("--offload-arch").into_iter();
        let own_arch = archs.find(|(_, arch)| arch.carriers.len() == 1);
        if let Some((_, target)) = own_arch
            && has("-fsycl")
        {
            return Some((&target.word, IncompleteOffload::NewDriver.into()));
        }
        let target = first("-fopenmp-targets")?;
        if !target.text.starts_with("spir") || has("-fiopenmp") || has("-qopenmp") {
            return None;
        }
        Some((target, IncompleteOffload::Openmp.into()))
    }

    fn misspelled_triples(&self) -> impl Iterator<Item = Mistake<'a>> {
        const OTHERS: [&str; 3] = ["spir64_x86_64", "spir64_fpga", "spirv32"];
        let items = TARGET_LISTS
            .into_iter()
            .flat_map(|flag| self.items_of(flag));
        items.filter_map(|(_, Argument { word, .. })| {
            // OpenMP allows `=OPTIONS` after a target.
            let name = word.text.split(['-', '=']).next()?;
            let is_known =
                !matches!(Triple::of(name), Triple::Foreign(_)) || OTHERS.contains(&name);
            if !name.starts_with("spir") || is_known || is_computed(name) {
                return None;
            }
            Some((word, BadIntelTarget::Triple { name }.into()))
        })
    }

    fn named_openmp_targets(&self) -> impl Iterator<Item = Mistake<'a>> {
        let items = self.items_of("-fopenmp-targets").into_iter();
        let named = items.filter(|(_, item)| item.role == Role::Target(TargetRole::Sycl));
        let named = named.filter(|(_, item)| item.word.text.starts_with(GPU_PREFIX));
        named.map(|(_, Argument { word, .. })| {
            (word, BadIntelTarget::ForOpenmp { text: &word.text }.into())
        })
    }
}

/// A repeated `flag` replaces its earlier lists. These are the items that are lost that way.
fn replaced<'a>(flag: &str, items: &[(usize, &'a Argument)]) -> Vec<Mistake<'a>> {
    let last_list = items.last().map(|(list, _)| *list);
    let (kept, earlier): (Vec<_>, Vec<_>) =
        items.iter().partition(|(list, _)| Some(*list) == last_list);
    let kept: HashSet<_> = kept.iter().map(|(_, item)| &item.word).collect();
    let lost = earlier.into_iter().map(|(_, item)| &item.word);
    lost.filter(|word| !kept.contains(word))
        .map(|word| {
            let target = &word.text;
            (word, BadTargetList::Replaced { flag, target }.into())
        })
        .collect()
}
