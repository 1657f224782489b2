//! Options that one scope gives more than once.

use std::collections::HashMap;

use super::routes::Given;
use super::scope::{Flag, Via, clipped};
use crate::catalog::{Behaviour, Compiler, Kind, Set};
use crate::selection::Finding;

pub fn repeats<'g>(given: &[Given<'g>], compiler: &Compiler) -> Vec<(&'g Flag, Finding)> {
    let mut winners: HashMap<_, &Given> = HashMap::new();
    let mut findings = Vec::new();
    for this in given.iter().rev().filter(|given| !accumulates(given)) {
        let place = (
            this.setting.option.id(),
            &this.flag.only_for,
            this.flag.is_for_linker(),
        );
        if let Some(winner) = winners.get(&place) {
            findings.push((
                this.flag,
                overruled(this, winner, compiler).fix("keep one of them"),
            ));
        } else {
            winners.insert(place, this);
        }
    }
    findings
}

/// Lists, and free text such as `-D`, are meant to be repeated.
fn accumulates(Given { flag, setting }: &Given) -> bool {
    let rules = setting.option.rules();
    match setting.option.facts.kind {
        Kind::Text => {
            rules.values.is_empty() && rules.range.is_none() && flag.channel != Set::IgcKeys
        }
        Kind::List(_) => true,
        _ => false,
    }
}

fn overruled(this: &Given, winner: &Given, compiler: &Compiler) -> Finding {
    let option = this.setting.option;
    let (name, last) = (option.name(), clipped(&winner.flag.argument.text));
    if option.id().set == Set::Amdgpu && compiler.release.has(Behaviour::RejectsRepeats) {
        Finding::error(format!("{compiler} rejects {name} when it is given twice"))
    } else if winner.setting == this.setting || this.flag.via == Via::Guess {
        // Build systems repeat `-O` and its like as a matter of course.
        Finding::note(format!("{name} is given again later, as {last}"))
    } else {
        Finding::warning(format!(
            "{name} is given again with another value, and only one counts: {last}"
        ))
    }
}
