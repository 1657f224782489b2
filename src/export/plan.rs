//! The judged values of every target, before a toolchain makes commands of them.

use itertools::Itertools;

use super::commands::Linking;
use crate::catalog::{Compiler, DriverFlag, Form, Gpu, HostCode, OptionId, Set, TargetId, Tool};
use crate::diagnostic::rules::{AddedFlag, NotPerGpu, Obstacle};
use crate::diagnostic::{Finding, Severity};
use crate::invocation::llvm::carriers;
use crate::invocation::{Argument, Invocation, Language};
use crate::selection::{Requirement, Spelled, Target, Value, judge, requirement};

pub struct Plan {
    pub compiler: &'static Compiler,
    /// `None` where the toolchain takes several languages.
    pub language: Option<Language>,
    pub linking: Linking,
    /// Never empty.
    pub units: Vec<Unit>,
    pub findings: Vec<Finding>,
    /// The options that the host's compile gets as well.
    pub on_host: Vec<OptionId>,
    /// The options to give to each GPU by name where that can be done, even if all have them.
    pub apart: Vec<OptionId>,
}

/// One GPU of a command.
pub struct Unit {
    pub gpu: &'static Gpu,
    /// The compiler's name for it.
    pub name: &'static str,
    pub values: Vec<Spelled>,
}

impl Plan {
    pub fn new(
        mut targets: Vec<Target>,
        compiler: &'static Compiler,
        language: Option<Language>,
        linking: Linking,
    ) -> Self {
        let mut plan = Self {
            compiler,
            language,
            linking,
            units: Vec::new(),
            findings: Vec::new(),
            on_host: Vec::new(),
            apart: Vec::new(),
        };
        if let Some(Requirement {
            setting,
            gpu,
            version,
        }) = targets
            .iter()
            .find_map(|target| requirement(target, compiler))
        {
            targets
                .iter_mut()
                .for_each(|target| setting.apply(&mut target.selection));
            let option = setting.option;
            plan.findings.push(
                AddedFlag::CodeObject {
                    option,
                    gpu,
                    version,
                }
                .into(),
            );
        }
        for Target { gpu, selection } in targets {
            let verdict = judge(&selection, Some(gpu), compiler);
            let name = compiler
                .processor(gpu)
                .map_or(&gpu.name, |processor| &processor.name);
            plan.findings.extend(verdict.findings);
            plan.units.push(Unit {
                gpu,
                name,
                values: verdict.spelled,
            });
        }
        plan
    }

    /// Leaves out, with an error, each value to which there is an objection.
    pub fn refuse(&mut self, objection: impl Fn(&Spelled) -> Option<Finding>) {
        for unit in &mut self.units {
            unit.values.retain(|value| {
                let Some(finding) = objection(value) else {
                    return true;
                };
                let error = finding.with_severity(Severity::Error);
                self.findings.push(error.about(value.option.id()));
                false
            });
        }
    }

    /// Leaves out, with an error, each value that only some GPUs have and that meets an obstacle.
    /// `obstacle` is also given the name of a GPU that has the value.
    pub fn refuse_per_gpu(
        &mut self,
        obstacle: impl Fn(&Spelled, &str) -> Option<Obstacle<'static>>,
    ) {
        let refusals = self.own_values().filter_map(|(unit, value)| {
            Some((
                value.clone(),
                per_gpu_refusal(value, obstacle(value, unit.name)?),
            ))
        });
        let refusals = refusals.collect_vec();
        self.refuse(|value| {
            let (_, refusal) = refusals.iter().find(|(refused, _)| refused == value)?;
            Some(refusal.clone())
        });
    }

    pub fn values(&self) -> impl Iterator<Item = &Spelled> {
        self.units.iter().flat_map(|unit| &unit.values)
    }

    /// The values that every GPU has.
    pub fn shared(&self) -> Vec<Spelled> {
        let first = self.units.iter().take(1).flat_map(|unit| &unit.values);
        first
            .filter(|value| self.is_shared(value))
            .cloned()
            .collect()
    }

    /// A GPU's own flags come last, so a value that one of them would undo is repeated for each GPU.
    fn is_shared(&self, value: &Spelled) -> bool {
        let is_undone = |broad: &Spelled| broad.overrides(value) && !self.is_shared(broad);
        !self.apart.contains(value.option.id())
            && self.units.iter().all(|unit| unit.values.contains(value))
            && !self.values().any(is_undone)
    }

    /// The values that another GPU lacks, each with the GPU that has it.
    pub fn own_values(&self) -> impl Iterator<Item = (&Unit, &Spelled)> {
        let all = self
            .units
            .iter()
            .flat_map(|unit| unit.values.iter().map(move |value| (unit, value)));
        all.filter(move |(_, value)| !self.is_shared(value))
    }

    /// A command of the user's own program if that is such a `tool`, and otherwise of the usual name.
    pub fn invocation(&self, tool: Tool) -> Invocation {
        let own = self
            .compiler
            .program()
            .filter(|program| program.tool == tool);
        let program = own.map_or(tool.to_string(), |program| program.command.clone());
        Invocation {
            language: self.language,
            mode: own.map(|program| program.mode).unwrap_or_default(),
            ..Invocation::new(tool, program)
        }
    }
}

impl Unit {
    /// Such as `gfx90a:sramecc+:xnack-`.
    pub fn target_id(&self) -> TargetId {
        let settings = self.values.iter().filter(|value| value.spelling.is_none());
        let selection = settings
            .map(|s| (s.option.id().clone(), s.value.clone()))
            .collect();
        Target {
            gpu: self.gpu,
            selection,
        }
        .id()
    }
}

impl Spelled {
    /// With only the carriers that it has everywhere. `None` for a setting of the target ID.
    pub(super) fn argument(&self) -> Option<Argument> {
        let argument = Argument::flag(self.option.id().set, &self.words);
        Some(match self.spelling?.form {
            Form::TargetFeature => argument.within(carriers::target_feature()),
            _ => argument,
        })
    }

    pub(super) fn driver(&self) -> Option<&'static DriverFlag> {
        self.option.rules().driver.as_deref()
    }

    /// An AMDGPU option means nothing to the host's back end, but a generic one does.
    pub(super) fn host_code(&self) -> HostCode {
        match self.driver() {
            Some(driver) if driver.bare_feature => HostCode::Spared,
            Some(driver) if driver.included_values.contains(&self.value.to_string()) => {
                HostCode::Included
            }
            Some(driver) => driver.host,
            None if self.option.id().set == Set::Llvm => HostCode::Spared,
            None => HostCode::Untouched,
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.value != Value::Switch(false)
    }

    pub(super) fn is_back_end(&self) -> bool {
        self.option.id().set.is_llvm_back_end()
    }
}

pub fn per_gpu_refusal(value: &Spelled, obstacle: Obstacle) -> Finding {
    let option = value.option;
    NotPerGpu::Selected { option, obstacle }.into()
}
