//! Gives each candidate of a sweep its effect, with as few compiles as that takes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::experiment::Experiment;
use super::{Candidate, CodeChange};
use crate::compilers::run::Cancel;
use crate::measure::Job;

const GROUP_SIZE: usize = 8;

/// A candidate, and the compile that has it alone.
pub struct Planned {
    pub candidate: Candidate,
    pub job: Job,
}

/// By the arguments of a job. An `Err` says why it failed.
type Outcomes<'a> = HashMap<&'a [String], Result<CodeChange, String>>;

impl Planned {
    pub fn new(experiment: &Experiment, candidate: Candidate) -> Result<Self> {
        let job = experiment.job([&candidate])?;
        Ok(Self { candidate, job })
    }
}

/// What is cancelled has no outcome. `progress` is told how many are done, out of how many.
pub fn screen_all<'a>(
    experiment: &Experiment,
    planned: &'a [Planned],
    cancel: &Cancel,
    progress: impl Fn(usize, usize) + Sync,
) -> Outcomes<'a> {
    let distinct = planned.iter().unique_by(|one| &one.job.arguments);
    let (total, done) = (distinct.clone().count(), AtomicUsize::new(0));
    let (idle, others): (Vec<_>, Vec<_>) = distinct
        .partition(|one| one.candidate.never_mattered() && experiment.only_screens(&one.job));
    let groups = others.into_iter().map(|one| vec![one]).chain(groups(idle));
    // Unlike a parallel slice, a bridge hands the groups out in their order, likeliest first.
    let outcomes = groups.par_bridge().flat_map_iter(|group| {
        let outcomes = screen_group(experiment, &group, cancel);
        progress(
            done.fetch_add(outcomes.len(), Ordering::Relaxed) + outcomes.len(),
            total,
        );
        outcomes
    });
    outcomes.collect()
}

/// No group has two values of one option, since only the last would be tried.
fn groups(planned: Vec<&Planned>) -> Vec<Vec<&Planned>> {
    let mut groups: Vec<Vec<&Planned>> = Vec::new();
    for one in planned {
        let has_room = |group: &&mut Vec<&Planned>| {
            group.len() < GROUP_SIZE
                && group
                    .iter()
                    .all(|other| other.candidate.option() != one.candidate.option())
        };
        match groups.iter_mut().find(has_room) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups
}

/// If the group as a whole changes nothing, its members are taken to change nothing. Otherwise each
/// half is tried.
fn screen_group<'a>(
    experiment: &Experiment,
    group: &[&'a Planned],
    cancel: &Cancel,
) -> Outcomes<'a> {
    if cancel.is_cancelled() {
        return Outcomes::new();
    }
    let job = experiment.job(group.iter().map(|one| &one.candidate));
    let outcome = unless_cancelled(job.and_then(|job| experiment.screen(&job)), cancel);
    match outcome {
        None => Outcomes::new(),
        Some(outcome)
            if group.len() == 1 || outcome.as_ref().is_ok_and(|effect| effect.code.is_none()) =>
        {
            group
                .iter()
                .map(|one| (&one.job.arguments[..], outcome.clone()))
                .collect()
        }
        Some(_) => {
            let halves = group.chunks(group.len().div_ceil(2));
            halves
                .flat_map(|half| screen_group(experiment, half, cancel))
                .collect()
        }
    }
}

/// A compile that was stopped says nothing about its option.
pub fn unless_cancelled(
    outcome: Result<CodeChange>,
    cancel: &Cancel,
) -> Option<Result<CodeChange, String>> {
    (outcome.is_ok() || !cancel.is_cancelled())
        .then(|| outcome.map_err(|error| format!("{error:#}")))
}
