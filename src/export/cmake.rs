//! CMake, which de-duplicates options unless each pair is one `SHELL:` item.

use itertools::Itertools;

use super::{Commands, Link, Style, shell};
use crate::fault::Fault;
use crate::invocation::Invocation;
use crate::selection::Spelled;

/// CMake and Make act on these however they are quoted: variables, lists and brackets.
const ACTIVE: [char; 5] = ['$', ';', '[', ']', '\\'];

pub fn objection(value: &Spelled) -> Option<Fault> {
    let active = value.value.label().chars().find(|c| ACTIVE.contains(c))?;
    Some(Fault::new(format!(
        "CMake would interpret the `{active}` in the value of {}",
        value.option.name()
    )))
}

pub fn compile_and_link(commands: &Commands, style: Style) -> String {
    let compile = call("add_compile_options", &commands.compile, style);
    match &commands.link {
        Link::Required(invocation) if style == Style::WithProgram => {
            format!("{compile}\n{}", link(invocation, style))
        }
        _ => compile,
    }
}

pub fn link(invocation: &Invocation, style: Style) -> String {
    call("add_link_options", invocation, style)
}

fn call(function: &str, invocation: &Invocation, style: Style) -> String {
    let items = invocation
        .render()
        .groups
        .iter()
        .map(|group| item(group))
        .join(" ");
    match style {
        Style::WithProgram => format!("{function}({items})"),
        Style::FlagsOnly => items,
    }
}

fn item(group: &[String]) -> String {
    match group {
        [word] if shell::quote(word) == *word => word.clone(),
        _ => {
            let escaped = shell::join(group)
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            format!("\"SHELL:{escaped}\"")
        }
    }
}
