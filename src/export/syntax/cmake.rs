//! CMake, which de-duplicates options unless each pair is one `SHELL:` item.

use itertools::Itertools;

use super::writer::{Style, Writer};
use crate::catalog::DriverMode;
use crate::diagnostic::Finding;
use crate::diagnostic::rules::{NotPerFile, UnquotableValue, WrongFormat};
use crate::export::commands::{
    Commands, END_QUIET, FileOptions, Link, Linking, START_QUIET, SourceName,
};
use crate::export::shell;
use crate::invocation::{Invocation, Language, cl};
use crate::selection::Spelled;

/// CMake and Make act on these however they are quoted: variables, lists and brackets.
const ACTIVE: [char; 5] = ['$', ';', '[', ']', '\\'];

/// A source's properties belong to the folder of its target, so this looks through all of them.
const SOURCE_OPTIONS: &str = include_str!("source_options.cmake");

/// An older one gives the link's options to the linker, so that icx never makes the GPU's code.
const NEW_ENOUGH_FOR_ICX: &str = "if(CMAKE_VERSION VERSION_LESS 3.25)
  message(FATAL_ERROR \"Linking GPU code with icx needs CMake 3.25\")
endif()";

pub struct Cmake;

impl Writer for Cmake {
    fn linking(&self) -> Linking {
        Linking::Apart
    }

    fn objection(&self, value: &Spelled) -> Option<Finding> {
        let character = value.value.label().chars().find(|c| ACTIVE.contains(c))?;
        let option = value.option;
        Some(UnquotableValue::Cmake { option, character }.into())
    }

    /// With clang-cl, CMake runs the linker itself.
    fn obstacle(&self, Commands { compile, link, .. }: &Commands) -> Option<Finding> {
        let is_clang_cl = compile.mode == DriverMode::Cl && compile.is_clang_driver();
        let what = "a CMake build whose link generates the device code";
        (is_clang_cl && matches!(link, Link::Required(_)))
            .then(|| WrongFormat::ForClangCl { what }.into())
    }

    fn text(&self, commands: &Commands, style: Style) -> String {
        let compile = &commands.compile;
        if style == Style::FlagsOnly {
            return items(compile);
        }
        let link = match &commands.link {
            Link::Required(invocation) => Some(self.link_text(invocation, style)),
            _ => None,
        };
        let parts = [
            hip_targets(compile),
            (compile.mode == DriverMode::Cl && link.is_some()).then(|| NEW_ENOUGH_FOR_ICX.into()),
            Some(options("COMPILE", compile)),
            link,
            file_options(&commands.files),
        ];
        parts.into_iter().flatten().join("\n")
    }

    fn link_text(&self, link: &Invocation, style: Style) -> String {
        match style {
            Style::WithProgram => options("LINK", link),
            Style::FlagsOnly => items(link),
        }
    }
}

/// `find_package(hip)` and the HIP language each add targets of their own, which can clash with ours.
fn hip_targets(compile: &Invocation) -> Option<String> {
    if compile.language != Some(Language::Hip) {
        return None;
    }
    let targets = compile.targets().map(|name| &name.word.text).join(" ");
    Some(format!(
        "set(GPU_TARGETS {targets})\nset(CMAKE_HIP_ARCHITECTURES ${{GPU_TARGETS}})"
    ))
}

/// `step` is `COMPILE` or `LINK`.
fn options(step: &str, invocation: &Invocation) -> String {
    let variable = format!("GPU_{step}_OPTIONS");
    let guarded = guarded(step, invocation, &format!("${{{variable}}}"));
    let items = within_expression(&items(invocation));
    let function = format!("add_{}_options", step.to_lowercase());
    format!("set({variable} {items})\n{function}(\"{guarded}\")")
}

/// Gives the `list` to the compilers that take it, and not to gcc beside those.
fn guarded(step: &str, invocation: &Invocation, list: &str) -> String {
    if invocation.language != Some(Language::Hip) {
        return format!("$<$<{step}_LANGUAGE:CXX>:{list}>");
    }
    // hipcc counts as Clang. A clang that is `CXX` may compile plain C++ too, and must not warn.
    let is_hip = format!("$<OR:$<{step}_LANGUAGE:HIP>,$<{step}_LANG_AND_ID:CXX,Clang>>");
    let list = match invocation.mode {
        DriverMode::Gnu => list,
        DriverMode::Cl => &[&cl::passed(START_QUIET), list, &cl::passed(END_QUIET)].join(";"),
    };
    format!("$<{is_hip}:{START_QUIET};{list};{END_QUIET}>")
}

/// A bare `>` would end the generator expression.
fn within_expression(text: &str) -> String {
    text.replace('>', "$<ANGLE-R>")
}

/// The calls wait until all targets are defined. A source's options come after its target's, and
/// are plain words: CMake neither de-duplicates them nor understands `SHELL:` there.
fn file_options(files: &[FileOptions]) -> Option<String> {
    if files.is_empty() {
        return None;
    }
    let call = |FileOptions { name, options }: &FileOptions| {
        let words = within_expression(&options.render().arguments().join(";"));
        let (profile, list) = (name.profile.as_deref(), guarded("COMPILE", options, &words));
        let arguments = [&name.path, profile.unwrap_or_default(), &list].map(quoted);
        format!(
            "cmake_language(DEFER CALL gpu_source_options {})",
            arguments.join(" ")
        )
    };
    Some(SOURCE_OPTIONS.to_owned() + &files.iter().map(call).join("\n"))
}

pub fn objection_to_name(name: &SourceName) -> Option<Finding> {
    [&name.path]
        .into_iter()
        .chain(&name.profile)
        .find_map(|path| {
            let character = path
                .chars()
                .find(|c| ACTIVE.contains(c) || c.is_control())?;
            Some(NotPerFile::Name { path, character }.into())
        })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn items(invocation: &Invocation) -> String {
    let groups = invocation.render().groups;
    groups.iter().map(|group| item(group)).join(" ")
}

fn item(group: &[String]) -> String {
    match group {
        [word] if shell::quote(word) == *word => word.clone(),
        _ => quoted(&format!("SHELL:{}", shell::join(group))),
    }
}
