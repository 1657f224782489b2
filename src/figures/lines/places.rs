//! Gives every instruction a line of the user's own source.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::debug_info::DebugInfo;
use super::files::{Files, SOURCE};
use crate::figures::code::{Code, Place, Purpose};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// The line at which it is counted.
    pub shown: Place,
    /// The line that it was compiled from, where that is in a header.
    pub inlined_from: Option<Place>,
    /// How many inlined calls lie between the kernel and `shown`.
    pub(super) calls_deep: usize,
    /// The compiler gave it no line, so it has that of a neighbour.
    pub(super) is_borrowed: bool,
}

impl Placed {
    fn at(shown: Place) -> Self {
        Self {
            shown,
            inlined_from: None,
            calls_deep: 0,
            is_borrowed: false,
        }
    }
}

/// The user's own files are the one that was compiled and the one that defines the kernel. Of the
/// calls that led to an instruction, the innermost in one of those is taken.
pub fn of_amd(code: &Code, info: &DebugInfo, files: &mut Files) -> Vec<Placed> {
    let mut renumber = |place: Place| {
        let file = files.number(info.files.get(&place.file)?);
        Some(Place { file, ..place })
    };
    let mut calls = vec![Vec::new(); code.instructions.len()];
    let ranges = code.labels.iter().flat_map(|(label, &start)| {
        let ranges = info.inlined.get(label.as_str()).into_iter().flatten();
        ranges.filter_map(move |range| Some((range, start..*code.labels.get(range.end)?)))
    });
    for (range, span) in ranges.sorted_by_key(|(range, _)| range.order) {
        let call = renumber(range.call);
        for chain in calls.get_mut(span).into_iter().flatten() {
            chain.extend(call);
        }
    }

    let chain = |&(index, place): &(usize, Place)| {
        let mut chain = calls.get(index).cloned().unwrap_or_default();
        let origin = renumber(place);
        chain.extend(origin);
        (index, chain, origin)
    };
    let chains = code.line_table.iter().map(chain).collect_vec();
    // The first instruction may itself be inlined, but its outermost call is in the kernel.
    let mut outermost = chains.iter().filter_map(|(_, chain, _)| chain.first());
    let kernels_file = outermost
        .find(|place| place.line > 0)
        .map(|place| place.file);
    let is_own = |place: &Place| place.file == SOURCE || Some(place.file) == kernels_file;

    let table = chains.into_iter().map(|(index, chain, origin)| {
        // A file that is included inside the kernel's body is no call, and stands for itself.
        let own = chain.iter().rposition(is_own).unwrap_or(0);
        // Code that was merged from several lines, or from several calls, has line 0.
        let own = chain.get(own).filter(|place| place.line > 0).map(|_| own);
        let origin = origin.filter(|origin| origin.line > 0);
        let placed = own.map(|calls_deep| Placed {
            shown: chain[calls_deep],
            inlined_from: origin.filter(|origin| *origin != chain[calls_deep]),
            calls_deep,
            is_borrowed: false,
        });
        (index, placed)
    });
    complete(code, spread(code, table))
}

/// IGC's dump has no inlined calls, so a header's code is counted with its neighbours. A loop that is
/// all in a header has none, and stays there.
pub fn of_intel(code: &Code, files: &mut Files) -> Vec<Placed> {
    let mut number = |name: &String| {
        // ocloc hands IGC the text of the source, and IGC gives that a number for a name.
        let own_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        match own_name.parse::<u32>() {
            Ok(_) => SOURCE,
            Err(_) => files.number(Path::new(name)),
        }
    };
    let numbers = code.files.iter().map(&mut number).collect_vec();
    let table = code.line_table.iter().filter_map(|&(index, place)| {
        let file = *numbers.get(place.file)?;
        Some((index, Place { file, ..place }))
    });
    let table = table.collect_vec();
    let Some((&(_, first), &(_, last))) = table.first().zip(table.last()) else {
        return Vec::new();
    };
    let has_source = table.iter().any(|(_, place)| place.file == SOURCE);
    let own_file = if has_source { SOURCE } else { first.file };
    // What has no line gets that of the kernel's closing brace, as the prologue does.
    let has_others = table
        .iter()
        .any(|(_, at)| *at != first && at.file == own_file);
    let is_no_line =
        |place: Place| place.line == 0 || (place == first && first == last && has_others);

    let placed = table.iter().map(|&(index, shown)| {
        let is_known = shown.file == own_file && !is_no_line(shown);
        (index, is_known.then_some(Placed::at(shown)))
    });
    let mut known = spread(code, placed);
    let origins = table.iter().map(|&(index, place)| (index, Some(place)));
    let origins = spread(code, origins);
    let loop_of = |index: usize| code.loops_around(&code.instructions[index]).next();
    let with_own_lines: HashSet<_> = known
        .iter()
        .positions(Option::is_some)
        .map(loop_of)
        .collect();
    for (index, origin) in origins.iter().enumerate() {
        if loop_of(index).is_some() && !with_own_lines.contains(&loop_of(index)) {
            known[index] = origin.filter(|origin| !is_no_line(*origin)).map(Placed::at);
        }
    }
    let mut places = complete(code, known);
    for (placed, origin) in places.iter_mut().zip(origins) {
        placed.inlined_from =
            origin.filter(|origin| origin.file != own_file && *origin != placed.shown);
    }
    places
}

/// For each instruction, the value of the last entry of `table` that starts at or before it.
fn spread<T: Copy>(code: &Code, table: impl Iterator<Item = (usize, Option<T>)>) -> Vec<Option<T>> {
    let (mut values, mut current) = (Vec::new(), None);
    for (start, value) in table {
        values.resize(start, current);
        current = value;
    }
    values.resize(code.instructions.len(), current);
    values
}

/// An instruction with no line takes that of a neighbour, from its own block if it can. A spill
/// stores what was just computed, and a reload fetches what is about to be used. So does a loop that
/// the compiler made to copy out of an array. Empty if no instruction has a line.
fn complete(code: &Code, known: Vec<Option<Placed>>) -> Vec<Placed> {
    let nearest = |last: &mut Option<usize>, index: usize| {
        *last = known[index].map(|_| index).or(*last);
        Some(*last)
    };
    let earlier = (0..known.len()).scan(None, nearest).collect_vec();
    let later = (0..known.len()).rev().scan(None, nearest).collect_vec();
    let neighbours = earlier.into_iter().zip(later.into_iter().rev());
    let instructions = code.instructions.iter();
    let array_loads = instructions
        .filter(|one| one.purpose() == Some(Purpose::Array) && one.text.contains("_load"));
    let mut copy_out: HashSet<_> = array_loads.map(|one| one.block).collect();
    copy_out.retain(|block| {
        known[code.blocks[*block].instructions.clone()]
            .iter()
            .all(Option::is_none)
    });
    let placed = neighbours.enumerate().map(|(index, (earlier, later))| {
        let instruction = &code.instructions[index];
        let preferred = match instruction.purpose() {
            Some(Purpose::Reload) => [later, earlier],
            _ if copy_out.contains(&instruction.block) => [later, earlier],
            _ => [earlier, later],
        };
        let distance = |other: &usize| {
            let other = &code.instructions[*other];
            let loops = [other, instruction].map(|one| code.blocks[one.block].in_loop);
            (other.block != instruction.block, loops[0] != loops[1])
        };
        let lender = preferred.into_iter().flatten().min_by_key(distance)?;
        known[index].or(known[lender].map(|placed| Placed {
            is_borrowed: true,
            inlined_from: None,
            ..placed
        }))
    });
    placed.collect::<Option<_>>().unwrap_or_default()
}
