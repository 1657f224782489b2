//! Options that one invocation gives more than once.

use std::collections::HashMap;

use super::{Case, Given};
use crate::catalog::{Behaviour, Compiler, Set};
use crate::check::read::is_common_name;
use crate::invocation::{Flag, Payload};
use crate::selection::Finding;
use crate::text::ellipsize;

pub fn repeats<'a>(case: &Case<'a>) -> Vec<(Flag<'a>, Finding)> {
    let mut winners: HashMap<_, &Given> = HashMap::new();
    let mut findings = Vec::new();
    for given in case
        .given
        .iter()
        .rev()
        .filter(|given| !given.setting.option.accumulates())
    {
        let place = (
            given.setting.option.id(),
            given.flag.only_for(),
            given.flag.is_for_linker(),
            given.flag.back_end_target(),
            // Each of IGC's back ends has its own way to the finalizer.
            given.flag.is_in(Payload::FinalizerKey),
        );
        if let Some(winner) = winners.get(&place) {
            findings.push((
                given.flag,
                overruled(given, winner, case.compiler).fix("keep one of them"),
            ));
        } else {
            winners.insert(place, given);
        }
    }
    findings
}

fn overruled(given: &Given, winner: &Given, compiler: &Compiler) -> Finding {
    let option = given.setting.option;
    let (name, last) = (option.name(), ellipsize(winner.flag.text(), 200));
    if option.id().set == Set::Amdgpu && compiler.release.has(Behaviour::RejectsRepeats) {
        Finding::error(format!("{compiler} rejects {name} when it is given twice"))
    } else if winner.setting == given.setting || is_common_name(given.flag) {
        // Build systems repeat `-O` and its like as a matter of course.
        Finding::note(format!("{name} is given again later, as {last}"))
    } else {
        Finding::warning(format!(
            "{name} is given again with another value, and only one counts: {last}"
        ))
    }
}
