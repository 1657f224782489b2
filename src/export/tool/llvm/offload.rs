//! HIP and OpenMP, where one clang command compiles for the host and several GPUs.

use itertools::Itertools;

use super::driver::{self, for_every_gpu, only_for};
use crate::catalog::{Behaviour, CompileKind, Compiler, DriverMode, Family, HostCode, Set, Tool};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::{AddedFlag, FormatReach, ReachesHost, WrongFormat};
use crate::export::commands::{Commands, Link};
use crate::export::plan::{Plan, Unit};
use crate::export::shell;
use crate::export::tool::definition::{Definition, Macros};
use crate::export::tool::driver_flags::refuse_foreign_flags;
use crate::invocation::llvm::{
    CodeGenerator, Route, acts_on_code_generator, carriers, moves_code_generation,
};
use crate::invocation::{Argument, Carrier, Invocation, Language, Role, TargetRole};
use crate::selection::Spelled;

pub const HIP: Definition = Definition {
    format: "hip",
    families: &[Family::Amdgcn],
    language: Some(Language::Hip),
    macros: Macros::OnCommandLine,
    obstacle: |_, _| None,
    commands: hip,
};

pub const HIPCC_VARIABLES: Definition = Definition {
    format: "env",
    families: &[Family::Amdgcn],
    language: Some(Language::Hip),
    macros: Macros::Refused,
    obstacle: |_, _| None,
    commands: hipcc_variables,
};

pub const OPENMP: Definition = Definition {
    format: "openmp",
    families: &[Family::Amdgcn],
    language: Some(Language::Openmp),
    macros: Macros::OnCommandLine,
    obstacle: |_, compiler| too_old_for_openmp(compiler),
    commands: openmp,
};

fn hip(plan: &mut Plan) -> Commands {
    let compile = hip_driver(plan);
    let mut link = compile.clone();
    link.push_words(["--hip-link"]);
    refuse_foreign_flags(plan, CompileKind::Hip);
    offload(plan, compile, link)
}

/// hipcc, or else the user's clang in the mode in which it links the C++ library.
fn hip_driver(plan: &Plan) -> Invocation {
    let program = plan.compiler.program();
    let Some(clang) = program.filter(|program| program.tool == Tool::Clang) else {
        return plan.invocation(Tool::Hipcc);
    };
    let mut driver = plan.invocation(Tool::Clang);
    match &clang.cxx_command {
        _ if clang.mode == DriverMode::Cl => {}
        Some(command) => driver.program = vec![command.clone()],
        None => driver.program.push("--driver-mode=g++".into()),
    }
    driver
}

fn too_old_for_openmp(compiler: &Compiler) -> Option<Finding> {
    if compiler.release.has(Behaviour::OpenmpOffloadArch) {
        return None;
    }
    Some(WrongFormat::OpenmpTooOld { compiler }.into())
}

fn openmp(plan: &mut Plan) -> Commands {
    let mut start = plan.invocation(Tool::Clang);
    start.push_words(["-fopenmp"]);
    refuse_foreign_flags(plan, CompileKind::Openmp);
    offload(plan, start.clone(), start)
}

/// hipcc appends these variables to the shell commands that it runs.
fn hipcc_variables(plan: &mut Plan) -> Commands {
    let variable = |name: &str, value: String| {
        Argument::new(Role::Other, format!("{name}={value}")).within([Carrier::environment()])
    };
    let flags = |invocation: &Invocation| {
        let for_hipcc = Invocation {
            mode: DriverMode::Gnu,
            ..invocation.clone()
        };
        shell::join(&for_hipcc.render().arguments())
    };
    let hip = hip(plan);
    // hipcc does not look for targets in the appended flags. Without this variable, it would add
    // the GPUs of the machine to a command that names none.
    let targets = plan.units.iter().map(Unit::target_id).join(",");
    let mut arguments = vec![
        variable("HCC_AMDGPU_TARGET", targets),
        variable("HIPCC_COMPILE_FLAGS_APPEND", flags(&hip.compile)),
    ];
    if let Link::Required(link) = &hip.link {
        arguments.push(variable("HIPCC_LINK_FLAGS_APPEND", flags(link)));
    }
    plan.findings.push(FormatReach::OnlyHipcc.into());
    Invocation {
        arguments,
        ..Invocation::default()
    }
    .into()
}

fn offload(plan: &mut Plan, mut compile: Invocation, mut link: Invocation) -> Commands {
    for (index, unit) in plan.units.iter().enumerate() {
        let target = Argument::new(
            Role::Target(TargetRole::OffloadArch),
            unit.target_id().as_str(),
        )
        .within([carriers::offload_arch(index)]);
        compile.arguments.push(target.clone());
        link.arguments.push(target);
    }
    keep_together_what_cannot_differ(plan, &compile);
    let no_lto = default_lto_opt_out(plan, &compile);
    let mut with_opt_out = compile.clone();
    with_opt_out.arguments.extend(no_lto.clone());
    let route = driver::route(plan, &with_opt_out);
    let compiler = plan.compiler;
    plan.refuse_per_gpu(|value, _| driver::per_gpu_obstacle(route, value, compiler));

    add_shared_values(plan, route, &mut compile);
    let own_values = plan
        .own_values()
        .filter_map(|(unit, value)| only_for(unit.target_id().as_str(), value, compiler));
    compile.arguments.extend(own_values.chain(no_lto));
    plan.findings.extend(level_seen_by_hipcc(&compile));
    driver::add_linkers_copy(plan, route, &mut compile);
    Commands {
        compile,
        link: driver::link(plan, route, link),
        files: Vec::new(),
    }
}

fn keep_together_what_cannot_differ(plan: &mut Plan, start: &Invocation) {
    let route = driver::route(plan, start);
    let has_obstacle =
        |value: &&Spelled| driver::per_gpu_obstacle(route, value, plan.compiler).is_some();
    let together = plan
        .values()
        .filter(has_obstacle)
        .map(|value| value.option.id());
    let together = together.collect_vec();
    plan.apart.retain(|id| !together.contains(&id));
}

/// `-fno-offload-lto`, where a link that the user did not ask for would lose per-GPU options.
fn default_lto_opt_out(plan: &mut Plan, start: &Invocation) -> Option<Argument> {
    const OPT_OUT: &str = "-fno-offload-lto";
    let is_asked_for = plan
        .values()
        .any(|value| moves_code_generation(value.option) && value.is_on());
    let is_default_lto =
        driver::route(plan, start).generator == CodeGenerator::OwnLink && !is_asked_for;
    let is_lost_there = |(_, value): (_, &Spelled)| acts_on_code_generator(value.option);
    if !is_default_lto || !plan.own_values().any(is_lost_there) {
        return None;
    }
    let (flag, compiler) = (OPT_OUT, plan.compiler);
    plan.findings
        .push(AddedFlag::NoOffloadLto { flag, compiler }.into());
    Some(Argument::flag(Set::Clang, [OPT_OUT]))
}

/// What would change the host's code too is kept to the device where it can be.
fn add_shared_values(plan: &mut Plan, route: Route, compile: &mut Invocation) {
    for value in plan.shared() {
        let spared = driver::sparing_host(route, &value, plan.compiler);
        let argument = spared.or_else(|| for_host_too(plan, &value));
        compile.arguments.extend(argument);
    }
}

/// For the whole command. The plan notes what that does to the host's code.
pub(super) fn for_host_too(plan: &mut Plan, value: &Spelled) -> Option<Argument> {
    let (option, compiler) = (value.option, plan.compiler);
    if value.host_code() != HostCode::Untouched {
        plan.on_host.push(option.id().clone());
    }
    if value.host_code() == HostCode::Spared {
        plan.findings
            .push(ReachesHost::CompileToo { option, compiler }.into());
    }
    for_every_gpu(value)
}

/// hipcc looks at each word that starts with `-O`, whatever comes before it.
fn level_seen_by_hipcc(compile: &Invocation) -> Option<Finding> {
    if compile.tool != Some(Tool::Hipcc) {
        return None;
    }
    let mut flags = compile.flags();
    let level = flags.find(|flag| flag.only_for().is_some() && flag.text().starts_with("-O"))?;
    Some(ReachesHost::HipccLevel { word: level.text() }.into())
}
