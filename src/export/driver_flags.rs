//! What the drivers of clang and icpx have in common.

use super::plan::Plan;
use crate::catalog::CompileKind;
use crate::fault::Fault;
use crate::invocation::{Argument, Invocation};
use crate::text::alternatives;

/// Between these, a driver does not warn of an argument that it has no use for.
pub const START_QUIET: &str = "--start-no-unused-arguments";
pub const END_QUIET: &str = "--end-no-unused-arguments";

/// Leaves out, with an error, the driver flags that are for another kind of compile.
pub fn refuse_foreign_flags(plan: &mut Plan, kind: CompileKind) {
    plan.refuse(|value| {
        let driver = value.driver().filter(|driver| !driver.acts_in(kind))?;
        let message = format!("{} does nothing in a {kind} compile", value.words.join(" "));
        Some(Fault::new(message).fix(format!("it is for {} compiles", alternatives(&driver.only))))
    });
}

/// For arguments that only some of a command's jobs use, which the driver would call unused.
pub fn add_without_warning(invocation: &mut Invocation, arguments: Vec<Argument>) {
    if !arguments.is_empty() {
        invocation.push_words([START_QUIET]);
        invocation.arguments.extend(arguments);
        invocation.push_words([END_QUIET]);
    }
}
