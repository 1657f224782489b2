//! One of the build's commands for a file: what it compiles for, and the link that follows it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::database::{object_of, targets_of};
use super::edits;
use super::plan::Plan;
use super::recorded_link::RecordedLink;
use super::step::Step;
use super::task::placed;
use crate::catalog::{Compiler, DriverMode, Gpu, Tool};
use crate::compilers;
use crate::compilers::run::{Cancel, PROBE_LIMIT, RunFolder, run_with_folder};
use crate::diagnostic::Fault;
use crate::invocation::llvm::link_switches;
use crate::invocation::{Invocation, Language, Role};
use crate::platform::files::has_folder;
use crate::selection::{Target, parse_target};

#[derive(Clone, Debug, PartialEq)]
pub struct OwnCommand {
    pub compile: Invocation,
    /// Looked for only where the link generates the code.
    pub link: Option<RecordedLink>,
    pub targets: Vec<Target>,
    /// What it makes, from the build's folder. Where the object goes into several links, it is
    /// what this link makes.
    pub product: Option<String>,
}

impl OwnCommand {
    /// One for each link of its object that has options of its own.
    pub fn all_of(compile: Invocation) -> Vec<Self> {
        let (directory, object) = (
            compile.directory.clone().unwrap_or_default(),
            object_of(&compile),
        );
        let is_linked =
            compile.language == Some(Language::Sycl) || link_switches(&compile).next().is_some();
        let links = object.iter().filter(|_| is_linked);
        let links = links
            .flat_map(|object| RecordedLink::all_of(object, &directory))
            .collect_vec();
        // The compiler is needed next, and a wrapper is as slow to give its version as its plan.
        let (planned, _) = rayon::join(
            || planned_targets(&compile),
            || compiler_of(&compile, &directory),
        );
        let named = planned.unwrap_or_else(|| targets_of(&compile).collect());

        let has_several = links.len() > 1;
        let with = |link: Option<RecordedLink>| {
            // An ahead-of-time build of SYCL may name its GPUs only on the link.
            let targets = match &link {
                Some(link) if named.is_empty() => targets_of(&link.command).collect(),
                _ => named.clone(),
            };
            let linked = link
                .as_ref()
                .filter(|_| has_several)
                .and_then(|link| object_of(&link.command));
            let product = linked.or(object.clone());
            let inside = |path: PathBuf| {
                path.strip_prefix(&directory)
                    .unwrap_or(&path)
                    .display()
                    .to_string()
            };
            Self {
                compile: compile.clone(),
                link,
                targets,
                product: product.map(inside),
            }
        };
        links
            .into_iter()
            .map(Some)
            .pad_using(1, |_| None)
            .map(with)
            .collect()
    }

    pub fn builds_for(&self, gpu: &Gpu) -> bool {
        self.targets.iter().any(|target| target.gpu == gpu)
    }
}

/// The program that compiles `file`, which must be a GPU compiler that we know.
pub fn compiler_of(command: &Invocation, file: &Path) -> Result<&'static Compiler> {
    let (program, file) = (command.program.concat(), file.display());
    let fix = "name the compiler to use with --compiler";
    if command.tool.and_then(Tool::vendor).is_none() {
        let message = format!(
            "{file} is built with `{program}`, which is no GPU compiler that gpuflags runs"
        );
        bail!(Fault::new(message).fix(fix));
    }
    let place = place_of(command);
    if compilers::locate(&place).is_err() {
        let message = format!("{file} is built with `{program}`, which is not on this machine");
        bail!(Fault::new(message).fix(fix));
    }
    compilers::find(&place)
}

fn place_of(command: &Invocation) -> String {
    let program = command.program.concat();
    match &command.directory {
        Some(directory) if has_folder(&program) => directory.join(program).display().to_string(),
        _ => program,
    }
}

/// The AMD GPUs that the driver would compile for, wherever it has them from. `None` if it does not say.
fn planned_targets(compile: &Invocation) -> Option<Vec<Target>> {
    if !compile.is_clang_driver()
        || compile.mode == DriverMode::Cl
        || edits::shell_syntax_in(compile, "").is_some()
    {
        return None;
    }
    let mut question = compile.clone();
    edits::remove_save_temps(&mut question);
    // What follows `--` is all inputs, and our own flags come last.
    question
        .arguments
        .retain(|one| one.role != Role::Output && one.word.text != "--");
    let folder = RunFolder::new().ok()?;
    let words = Plan::question(Step(question.render().arguments())).0;
    let mut driver = Command::new(compilers::locate(&place_of(compile)).ok()?);
    driver.args(words.iter().map(|word| placed(word, &folder)));
    driver.current_dir(Path::new(".").join(compile.directory.as_ref()?));
    let run = run_with_folder(folder, &mut driver, PROBE_LIMIT, &Cancel::default()).ok()?;

    let steps = Plan::read(&run.stderr).ok()?.steps;
    let targets = steps
        .iter()
        .filter_map(target_of)
        .unique_by(Target::id)
        .collect_vec();
    (!targets.is_empty()).then_some(targets)
}

fn target_of(step: &Step) -> Option<Target> {
    if !step.is_cc1() || !step.value("-triple")?.starts_with("amd") {
        return None;
    }
    let mut id = step.value("-target-cpu")?.to_owned();
    for (setting, sign) in ["sramecc", "xnack"]
        .into_iter()
        .cartesian_product(['+', '-'])
    {
        if step.has(&format!("{sign}{setting}")) {
            id += &format!(":{setting}{sign}");
        }
    }
    parse_target(&id, &[]).ok()
}
