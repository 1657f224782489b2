//! What each syntax implements.

use crate::diagnostic::Finding;
use crate::export::commands::{Commands, Linking};
use crate::invocation::Invocation;
use crate::selection::Spelled;

pub trait Writer {
    fn linking(&self) -> Linking;

    /// Why this syntax cannot carry `value`, if it cannot.
    fn objection(&self, value: &Spelled) -> Option<Finding>;

    /// Why it cannot write `commands` as a whole, if it cannot.
    fn obstacle(&self, _: &Commands) -> Option<Finding> {
        None
    }

    fn text(&self, commands: &Commands, style: Style) -> String;

    /// The text for the link step alone.
    fn link_text(&self, link: &Invocation, style: Style) -> String;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    WithProgram,
    FlagsOnly,
}
