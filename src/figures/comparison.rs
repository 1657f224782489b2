//! Two compiles of one file, side by side.

use std::time::Duration;

use itertools::Itertools;
use similar::TextDiff;

use super::{Compiled, Figure, Kernel};

/// Past this the diff is still right, but longer than it need be.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Trial {
    pub baseline: Compiled,
    pub selected: Compiled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KernelChanges {
    pub name: String,
    /// Each of the vendor's figures, changed or not; none if the compiler gave none.
    pub changes: Vec<Change>,
}

/// `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub figure: Figure,
    pub before: Option<u64>,
    pub after: Option<u64>,
}

impl Trial {
    pub fn is_identical(&self) -> bool {
        self.baseline.has_same_code(&self.selected)
    }

    /// A unified diff of the assembly; empty if that is the same.
    pub fn diff(&self) -> String {
        let (before, after) = (&self.baseline.assembly, &self.selected.assembly);
        let diff = TextDiff::configure()
            .timeout(DIFF_EFFORT)
            .diff_lines(before, after);
        diff.unified_diff()
            .header("baseline", "selected")
            .to_string()
    }

    pub fn rows(&self) -> Vec<KernelChanges> {
        compare(&self.baseline.kernels, &self.selected.kernels)
    }
}

impl Change {
    pub fn difference(self) -> Option<i128> {
        Some(i128::from(self.after?) - i128::from(self.before?))
    }

    /// Positive if the figure got better.
    pub fn gain(self) -> Option<i128> {
        self.difference().map(|rise| {
            if self.figure.is_better_higher() {
                rise
            } else {
                -rise
            }
        })
    }
}

pub fn compare(before: &[Kernel], after: &[Kernel]) -> Vec<KernelChanges> {
    let named = |name: &String| {
        let sides = [before, after].map(|side| side.iter().find(|kernel| kernel.name == *name));
        let known = sides
            .iter()
            .flatten()
            .find_map(|kernel| kernel.figures.keys().next());
        let changes = known
            .into_iter()
            .flat_map(|any| Figure::of(any.vendor()))
            .map(|figure| {
                let [before, after] = sides.map(|kernel| kernel?.figures.get(&figure).copied());
                Change {
                    figure,
                    before,
                    after,
                }
            });
        KernelChanges {
            name: name.clone(),
            changes: changes.collect(),
        }
    };
    before
        .iter()
        .chain(after)
        .map(|kernel| &kernel.name)
        .unique()
        .map(named)
        .collect()
}
