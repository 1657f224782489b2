//! Keyword arguments of a Python call, after a comment with the variables that go with them.

use itertools::Itertools;

use super::sh;
use super::writer::{Style, Writer};
use crate::diagnostic::Finding;
use crate::export::commands::{Commands, Linking};
use crate::invocation::Invocation;
use crate::selection::Spelled;

pub struct Keywords;

impl Writer for Keywords {
    fn linking(&self) -> Linking {
        Linking::MayShareCommand
    }

    fn objection(&self, _: &Spelled) -> Option<Finding> {
        None
    }

    fn text(&self, commands: &Commands, _: Style) -> String {
        call(&commands.compile)
    }

    fn link_text(&self, link: &Invocation, _: Style) -> String {
        call(link)
    }
}

/// The comment ends with its line, so that it never swallows the bracket that closes the call.
fn call(invocation: &Invocation) -> String {
    let command = invocation.render();
    let keywords = command.arguments().join(", ");
    if command.environment.is_empty() {
        return keywords;
    }
    let variables = command.environment.iter();
    let variables = variables
        .map(|(name, value)| (sh::SH.assign)(name, value))
        .join(" ");
    format!("# In the environment: {variables}\n{keywords}")
}
