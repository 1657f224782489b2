//! Values that are for one source file, on top of those of the whole build.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::commands::{END_QUIET, FileOptions, START_QUIET, SourceName};
use super::syntax::cmake;
use super::{Export, Format, Style, Syntax, Toolchain, export_in, worst_first};
use crate::catalog::{CodeGeneration, Compiler, Opt, OptionId, Set};
use crate::diagnostic::Finding;
use crate::diagnostic::rules::{AddedFlag, FormatReach, NotPerFile};
use crate::invocation::llvm::{acts_on_code_generator, link_switches};
use crate::invocation::{Argument, Carrier, Invocation, Role};
use crate::selection::{Selection, Target, Value, target_setting};

/// The values of one source file, by the name of the GPU.
#[derive(Clone, Debug)]
pub struct FileValues {
    pub name: SourceName,
    pub selections: BTreeMap<String, Selection>,
}

/// How an export is to be written.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub format: Format,
    /// `None` for the format's usual one.
    pub syntax: Option<Syntax>,
    pub style: Style,
}

/// What LLVM generates code for, in one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CodeUnit {
    #[default]
    File,
    /// As in a link with `-fgpu-rdc`.
    WholeBuild,
}

impl CodeUnit {
    fn gives_all_files_one_value(self, option: &Opt) -> bool {
        self == Self::WholeBuild && acts_on_code_generator(option)
    }
}

/// Why no single file can have a value of `option`, if none can.
pub fn per_file_obstacle(option: &Opt, unit: CodeUnit) -> Option<Finding> {
    if unit.gives_all_files_one_value(option) {
        let values = option.name();
        return Some(NotPerFile::SharedStep { values }.into());
    }
    let driver = option.rules().driver.as_deref()?;
    let moves_to_link =
        option.id().set == Set::Clang && driver.code_generation == Some(CodeGeneration::Link);
    if target_setting(option).is_none() && !moves_to_link {
        return None;
    }
    Some(Finding::from(NotPerFile::WholeBuild { option }).about(option.id()))
}

/// For the whole build. Only CMake's whole text has a place for the values of `files`.
pub fn export_build(
    targets: &[Target],
    files: &[FileValues],
    compiler: &'static Compiler,
    form: Form,
) -> Export {
    let mut export = export_in(targets, compiler, form.format, form.syntax);
    let files = files
        .iter()
        .filter(|file| !file.options(targets).is_empty())
        .collect_vec();
    if export.holds_files(form.style) {
        files
            .iter()
            .for_each(|file| export.add(file, targets, compiler));
    } else if !files.is_empty() {
        let files = &files.iter().map(|file| &*file.name.path).collect_vec();
        export
            .findings
            .push(FormatReach::WithoutFiles { files }.into());
    }
    export.findings = worst_first(export.findings);
    export
}

/// What compiles `file`: the values of `targets`, with its own on top.
pub fn export_file(
    targets: &[Target],
    file: &FileValues,
    compiler: &'static Compiler,
    form: Form,
) -> Export {
    let mut export = export_in(&file.on_top_of(targets), compiler, form.format, form.syntax);
    if export.holds_files(form.style) {
        return export_build(targets, std::slice::from_ref(file), compiler, form);
    }
    if !file.options(targets).is_empty() {
        let file = &file.name.path;
        export.findings.push(FormatReach::OneFile { file }.into());
    }
    export
}

impl FileValues {
    fn on_top_of(&self, targets: &[Target]) -> Vec<Target> {
        let mut targets = targets.to_vec();
        for target in &mut targets {
            let own = self.selections.get(&target.gpu.name);
            target.selection.extend(own.cloned().unwrap_or_default());
        }
        targets
    }

    /// After the build's `-ffast-math`, clang's `-fno-fast-math` leaves HIP code fusing against its pragmas.
    fn undoing_fast_math(&self, targets: &[Target], toolchain: Toolchain) -> Self {
        let [fast, contract] =
            ["ffast-math", "ffp-contract"].map(|name| OptionId::new(Set::Clang, name));
        let mut file = self.clone();
        for Target { gpu, selection } in targets {
            if let Some(own) = file.selections.get_mut(&gpu.name)
                && toolchain != Toolchain::Sycl
                && own.get(&fast) == Some(&Value::Switch(false))
                && selection.get(&fast) == Some(&Value::Switch(true))
            {
                let usual = Value::Text("fast-honor-pragmas".into());
                let wanted = selection.get(&contract).cloned().unwrap_or(usual);
                own.entry(contract.clone()).or_insert(wanted);
            }
        }
        file
    }

    /// Those that it sets for any of `targets`.
    fn options(&self, targets: &[Target]) -> Vec<OptionId> {
        let selections = targets
            .iter()
            .filter_map(|target| self.selections.get(&target.gpu.name));
        selections
            .flat_map(Selection::keys)
            .unique()
            .cloned()
            .collect()
    }
}

impl Export {
    fn holds_files(&self, style: Style) -> bool {
        self.syntax == Syntax::Cmake && style == Style::WithProgram
    }

    fn add(&mut self, file: &FileValues, targets: &[Target], compiler: &'static Compiler) {
        let Some(build) = &self.commands else {
            return;
        };
        let file = &file.undoing_fast_math(targets, self.toolchain);
        let (ids, path) = (file.options(targets), &file.name.path);
        let options = || ids.iter().filter_map(|id| compiler.option(id));
        let unwritable = cmake::objection_to_name(&file.name);
        let unit = match link_switches(&build.compile).next() {
            Some(_) => CodeUnit::WholeBuild,
            None => CodeUnit::File,
        };
        // Of the build's many files, the message must say which.
        if options().any(|option| unit.gives_all_files_one_value(option)) {
            return self
                .findings
                .push(NotPerFile::SharedStep { values: path }.into());
        }
        let obstacles = options()
            .filter_map(|option| per_file_obstacle(option, unit))
            .chain(unwritable)
            .collect_vec();
        if !obstacles.is_empty() {
            return self.findings.extend(obstacles);
        }
        let export = |targets: &[Target]| {
            Export::apart(targets, compiler, self.toolchain, self.syntax, &ids)
        };
        let mut targets = file.on_top_of(targets);
        let mut own = export(&targets);
        let changes_link = own
            .commands
            .as_ref()
            .is_some_and(|own| own.link != build.link);
        if self.toolchain == Toolchain::Sycl && changes_link {
            // A compile that generates the code already has the build's strings for IGC, which
            // a second string would not replace.
            if build.compile.arguments.iter().any(is_for_igc) {
                return self
                    .findings
                    .push(NotPerFile::SharedStep { values: path }.into());
            }
            for target in &mut targets {
                target
                    .selection
                    .insert(OptionId::new(Set::Icpx, "fsycl-rdc"), Value::Switch(false));
            }
            own = export(&targets);
            own.findings
                .push(AddedFlag::NoSyclRdc { file: path }.into());
        }
        self.findings.extend(own.findings);
        if let (Some(build), Some(own)) = (&mut self.commands, own.commands) {
            let options = beyond(&build.compile, own.compile);
            if !options.arguments.is_empty() {
                let name = file.name.clone();
                build.files.push(FileOptions { name, options });
            }
        }
    }
}

fn is_for_igc(argument: &Argument) -> bool {
    argument.carriers.first().is_some_and(Carrier::is_back_end)
}

/// What must follow the arguments of `build` to give the effect of `own`.
fn beyond(build: &Invocation, mut own: Invocation) -> Invocation {
    let mut has_new = false;
    own.arguments.retain(|argument| {
        let is_new = !build.arguments.contains(argument)
            && ![START_QUIET, END_QUIET].contains(&&*argument.word.text);
        has_new |= is_new;
        // A new flag may undo an earlier one, as `-ffast-math` does `-ffp-contract`.
        is_new || (has_new && argument.role == Role::Flag(Set::Clang))
    });
    own
}
