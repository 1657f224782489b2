//! A line for a shell. Each shell says only how it quotes, and what it cannot carry.

use itertools::{Itertools, chain};

use super::writer::{Style, Writer};
use crate::diagnostic::Finding;
use crate::export::commands::{Commands, Linking};
use crate::invocation::Invocation;
use crate::selection::Spelled;

pub struct Shell {
    pub quote: fn(&str) -> String,
    /// The first word of a command.
    pub program: fn(&str) -> String,
    /// Sets a variable for what follows.
    pub assign: fn(&str, &str) -> String,
    /// What stands after an assignment, if anything follows.
    pub then: &'static str,
    pub obstacle: fn(&Invocation) -> Option<Finding>,
}

impl Shell {
    pub fn line(&self, invocation: &Invocation, style: Style) -> String {
        let command = invocation.render();
        let words = match style {
            Style::WithProgram => command.words(),
            Style::FlagsOnly => command.arguments(),
        };
        let has_program = style == Style::WithProgram && !command.program.is_empty();
        let quoted = words.iter().enumerate().map(|(at, word)| match at {
            0 if has_program => (self.program)(word),
            _ => (self.quote)(word),
        });
        let words = Some(quoted.format(" ").to_string()).filter(|words| !words.is_empty());
        let variables = command.environment.iter();
        let assignments = variables.map(|(name, value)| (self.assign)(name, value));
        chain(assignments, words).join(self.then)
    }
}

impl Writer for Shell {
    fn linking(&self) -> Linking {
        Linking::MayShareCommand
    }

    fn objection(&self, _: &Spelled) -> Option<Finding> {
        None
    }

    fn obstacle(&self, commands: &Commands) -> Option<Finding> {
        chain([&commands.compile], commands.link.invocation()).find_map(self.obstacle)
    }

    fn text(&self, commands: &Commands, style: Style) -> String {
        self.line(&commands.compile, style)
    }

    fn link_text(&self, link: &Invocation, style: Style) -> String {
        self.line(link, style)
    }
}

/// hipcc pastes its variables into a line for the system's shell, and their quotes are sh's.
pub fn quoted_for_hipcc(invocation: &Invocation) -> Option<String> {
    let mut variables = invocation.render().environment.into_iter();
    let has_quotes = |value: &str| value.contains(['\'', '"', '%']);
    let found = variables.find(|(name, value)| name.starts_with("HIPCC_") && has_quotes(value));
    found.map(|(_, value)| value)
}
