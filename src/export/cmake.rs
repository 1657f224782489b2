//! CMake, which de-duplicates options unless each pair is one `SHELL:` item.

use itertools::Itertools;

use super::{Command, Link, Style, shell};
use crate::fault::Fault;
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

pub fn compile_and_link(command: &Command, style: Style) -> String {
    let compile = call("add_compile_options", &command.arguments, style);
    match &command.link {
        Link::Required(link) if style == Style::WithProgram => {
            format!("{compile}\n{}", call("add_link_options", link, style))
        }
        _ => compile,
    }
}

pub fn call(function: &str, arguments: &[String], style: Style) -> String {
    let is_carrier = |word: &str| word == "-mllvm" || word.starts_with("-X");
    let mut rest = arguments;
    let mut items = std::iter::from_fn(|| {
        let length = match rest {
            [_, flag, ..] if flag == "-target-feature" => 4,
            _ => 1 + usize::from(is_carrier(rest.first()?)),
        };
        let (item, after) = rest.split_at_checked(length)?;
        rest = after;
        Some(match item {
            [word] if shell::quote(word) == *word => word.clone(),
            _ => format!(
                "\"SHELL:{}\"",
                shell::join(item).replace('\\', "\\\\").replace('"', "\\\"")
            ),
        })
    });
    match style {
        Style::WithProgram => format!("{function}({})", items.join(" ")),
        Style::FlagsOnly => items.join(" "),
    }
}
