//! What "better" means. `try`, `sweep`, `tune`, `--baseline` and the explorer all go by this, and
//! `docs/guide/tune.md` gives the reasons.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Caveat, Change, Figure, Kernel};

/// A kernel got worse if one of these did. A compile and a binary both give them all, so a baseline
/// fails where one has become unknown.
pub(super) const WATCHED: [Figure; 7] = [
    Figure::VgprSpills,
    Figure::SgprSpills,
    Figure::ScratchBytes,
    Figure::Occupancy,
    Figure::SpillBytes,
    Figure::PrivateBytes,
    Figure::ThreadsPerEu,
];
/// These count too, where they are known.
const WATCHED_IN_CODE: [Figure; 2] = [Figure::ScratchArrayBytes, Figure::ScratchOpsInLoops];
/// How many work-items are in flight depends on these.
const WAVES: [Figure; 3] = [Figure::Occupancy, Figure::ThreadsPerEu, Figure::Simd];
/// Spills may go to other registers, which costs far less than scratch.
const SPILL_COUNTS: [Figure; 2] = [Figure::VgprSpills, Figure::SgprSpills];
/// An instruction in a loop counts as this many outside, since trip counts are unknown.
const LOOP_WEIGHT: i128 = 8;
/// The bytes of a kernel's arrays include their padding, which spills fill if there are any. So
/// they move by less than this though the arrays are the same.
const PADDING: u64 = 32;

/// What a change of its code gains and costs one kernel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Balance {
    /// How many whole tenths of its scratch traffic are gone. Less than one is no gain.
    pub tenths_saved: u8,
    /// By how many percent its waves rose or fell. A narrower SIMD width counts as fewer.
    pub waves_percent: i64,
    /// The figures that got worse, of those that matter.
    pub costs: Vec<Change>,
    /// Data or code has moved to where the spill count does not see it: into an array in scratch,
    /// or into a call. Whatever else fell, that is a loss.
    pub hides_spills: bool,
}

/// From worst to best.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display
)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    #[strum(to_string = "worse")]
    Worse,
    #[strum(to_string = "no gain")]
    NoGain,
    #[strum(to_string = "trade-off")]
    TradeOff,
    #[strum(to_string = "better")]
    Better,
}

impl Change {
    /// Whether it makes the kernel better. Fewer registers or less code alone do not.
    pub fn is_improvement(self) -> bool {
        self.matters() && self.gain().is_some_and(|gain| gain > 0)
    }

    /// Whether it makes the kernel worse. More registers or more code alone do not.
    pub fn is_regression(self) -> bool {
        self.matters() && self.gain().is_some_and(|gain| gain < 0)
    }

    fn matters(self) -> bool {
        match (self.figure, self.before, self.after) {
            (Figure::ScratchArrayBytes, Some(before), Some(after)) => !is_padding(before, after),
            (figure, ..) => WATCHED.contains(&figure) || WATCHED_IN_CODE.contains(&figure),
        }
    }
}

fn is_padding(before: u64, after: u64) -> bool {
    before.min(after) > 0 && before.abs_diff(after) < PADDING
}

impl Balance {
    pub fn between(before: &Kernel, after: &Kernel) -> Self {
        let change = |figure| Change::between(figure, Some(before), Some(after));
        let is_new = |caveat| after.caveats.contains(&caveat) && !before.caveats.contains(&caveat);
        let [old, new] = Scratch::of_both([before, after]);
        let hides_spills =
            new.arrays > old.arrays || is_new(Caveat::Calls) || is_new(Caveat::DynamicStack);
        let tenths_saved = match hides_spills {
            true => 0,
            false => old.tenths_saved_by(&new),
        };
        let is_cost = |change: &Change| match change.figure {
            figure if SPILL_COUNTS.contains(&figure) && tenths_saved > 0 => false,
            Figure::Simd => change.gain() < Some(0),
            // Where the binary does not say how many threads fit, more registers may mean fewer.
            Figure::Grfs => after.figure(Figure::ThreadsPerEu).is_none() && change.gain() < Some(0),
            Figure::ScratchOpsOutsideLoops => {
                new.traffic() > old.traffic() && change.gain().is_some_and(|gain| gain < 0)
            }
            figure if WATCHED.contains(&figure) && change.after.is_none() => true,
            _ => change.is_regression(),
        };
        let known = before.figures.keys().copied().map(change);
        let factor = |figure| {
            let Change { before, after, .. } = change(figure);
            let factor = after? as f64 / before.filter(|before| *before > 0)? as f64;
            // IGC chooses a narrower width for reasons that no figure shows.
            Some(match figure {
                Figure::Simd => factor.min(1.0),
                _ => factor,
            })
        };
        let waves: f64 = WAVES.into_iter().filter_map(factor).product();
        Self {
            tenths_saved,
            waves_percent: (100.0 * (waves - 1.0)).round() as i64,
            costs: known.filter(is_cost).collect(),
            hides_spills,
        }
    }

    /// Positive for a gain. Any in scratch weighs more than any in waves.
    pub fn gain(&self) -> i128 {
        1000 * i128::from(self.tenths_saved) + i128::from(self.waves_percent)
    }

    pub fn standing(&self) -> Standing {
        match self.is_free() {
            true if self.gain() > 0 => Standing::Better,
            true => Standing::NoGain,
            false if self.tenths_saved > 0 => Standing::TradeOff,
            false => Standing::Worse,
        }
    }

    pub fn is_free(&self) -> bool {
        self.costs.is_empty() && !self.hides_spills
    }

    /// Whether it pays with waves, and with nothing else, to be rid of most of its scratch traffic.
    pub fn trades_waves(&self) -> bool {
        let is_in_waves = |cost: &Change| {
            [Figure::Occupancy, Figure::ThreadsPerEu, Figure::Grfs].contains(&cost.figure)
        };
        self.tenths_saved >= 5 && self.costs.iter().all(is_in_waves)
    }
}

/// One work-item's use of scratch, on the scale of `Kernel::badness`.
struct Scratch {
    bytes: i128,
    arrays: i128,
    /// In loops, and outside them.
    ops: Option<[i128; 2]>,
}

impl Scratch {
    /// Both are worked out in the same way, from the figures that both have.
    fn of_both(kernels: [&Kernel; 2]) -> [Self; 2] {
        let both_have = |figure| kernels.iter().all(|one| one.figure(figure).is_some());
        let mut arrays = kernels.map(|kernel| {
            let figure = |figure| kernel.figure(figure).unwrap_or(0);
            match both_have(Figure::ScratchArrayBytes) {
                true => figure(Figure::ScratchArrayBytes),
                false => figure(Figure::ScratchBytes)
                    .saturating_sub(figure(Figure::VgprSpills).saturating_mul(4)),
            }
        });
        if is_padding(arrays[0], arrays[1]) {
            arrays = [arrays[0].min(arrays[1]); 2];
        }
        [0, 1].map(|index| {
            let kernel = kernels[index];
            let figure = |figure| kernel.badness(figure).unwrap_or(0);
            let arrays = kernel.badness_of(Figure::ScratchBytes, arrays[index]);
            let ops = [Figure::ScratchOpsInLoops, Figure::ScratchOpsOutsideLoops];
            Self {
                bytes: Figure::MEMORY.map(figure).iter().sum(),
                arrays: arrays + figure(Figure::PrivateBytes),
                ops: both_have(Figure::ScratchOpsInLoops).then(|| ops.map(figure)),
            }
        })
    }

    fn traffic(&self) -> Option<i128> {
        let [in_loops, outside] = self.ops?;
        Some(LOOP_WEIGHT * in_loops + outside)
    }

    /// A loop that is unrolled less has fewer instructions for the same work. So fewer of them
    /// count only if fewer bytes are in scratch too, or if they have left the loops. If few bytes
    /// are gone, they count for one tenth at most.
    fn tenths_saved_by(&self, new: &Self) -> u8 {
        let tenths = |old: i128, new: i128| (10 * (old - new) / old.max(1)).clamp(0, 10) as u8;
        let fixed = match new.arrays == self.arrays {
            true => self.arrays,
            false => 0,
        };
        let of_bytes = tenths(self.bytes - fixed, new.bytes - fixed);
        let (Some([in_loops, outside]), Some(new_ops)) = (self.ops, new.ops) else {
            return of_bytes;
        };
        let has_left_loops = in_loops > 0 && new_ops[0] == 0 && new_ops[1] <= in_loops + outside;
        match self.traffic().zip(new.traffic()) {
            Some((old @ 1.., new)) if of_bytes > 0 || has_left_loops => tenths(old, new),
            Some((before @ 1.., after)) if new.bytes < self.bytes => tenths(before, after).min(1),
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Figure::*;

    /// Spilled bytes, array bytes, ops in loops, other ops, and waves.
    fn amd([spilled, arrays, in_loops, outside, waves]: [u64; 5]) -> Kernel {
        let figures = [
            (VgprSpills, spilled / 4),
            (ScratchBytes, spilled + arrays),
            (ScratchArrayBytes, arrays),
            (ScratchOpsInLoops, in_loops),
            (ScratchOpsOutsideLoops, outside),
            (Occupancy, waves),
        ];
        Kernel::new("k", figures.map(|(figure, value)| (figure, Some(value))))
    }

    #[test]
    fn only_less_traffic_or_more_waves_at_no_cost_is_a_gain() {
        let spilling = amd([400, 0, 100, 100, 4]);
        for (after, tenths, is_free, what) in [
            ([0, 0, 0, 0, 4], 10, true, "cured"),
            ([200, 0, 50, 50, 4], 5, true, "halved"),
            ([396, 0, 99, 99, 4], 0, true, "a trifle"),
            ([400, 0, 50, 100, 4], 0, true, "unrolled less"),
            (
                [380, 0, 50, 100, 4],
                1,
                true,
                "a few bytes, and their traffic",
            ),
            ([400, 0, 0, 200, 4], 7, true, "moved out of the loop"),
            ([400, 0, 0, 1700, 4], 0, false, "unrolled whole"),
            ([200, 0, 101, 0, 4], 1, false, "moved into the loop"),
            ([0, 256, 4, 4, 8], 0, false, "moved into an array"),
            ([300, 0, 75, 75, 2], 2, false, "a little for half the waves"),
            ([0, 0, 0, 0, 3], 10, false, "cured with fewer waves"),
        ] {
            let balance = Balance::between(&spilling, &amd(after));
            let found = (balance.tenths_saved, balance.is_free());
            assert_eq!(found, (tenths, is_free), "{what}");
            assert_eq!(balance.trades_waves(), tenths >= 5, "{what}");
        }
        let beside_array = Balance::between(&amd([40, 8000, 20, 0, 4]), &amd([0, 8000, 10, 0, 4]));
        assert_eq!(beside_array.tenths_saved, 5);
        for (arrays, is_free) in [(80, true), (128, false)] {
            let cured = Balance::between(&amd([188, 64, 277, 47, 4]), &amd([0, arrays, 40, 0, 4]));
            assert_eq!((cured.is_free(), cured.gain() > 0), (is_free, is_free));
        }
    }

    #[test]
    fn fewer_registers_are_no_gain_and_a_new_call_is_a_loss() {
        let with = |vgprs| Kernel::new("k", [(Vgprs, Some(vgprs)), (Occupancy, Some(8))]);
        assert_eq!(Balance::between(&with(54), &with(12)), Balance::default());
        let mut calling = amd([0, 0, 0, 0, 4]);
        calling.caveats.push(Caveat::Calls);
        let balance = Balance::between(&amd([400, 0, 100, 100, 4]), &calling);
        assert_eq!((balance.gain(), balance.is_free()), (0, false));
    }

    #[test]
    fn half_the_simd_width_is_a_cost_and_halves_nothing() {
        let intel = |simd, bytes| Kernel::new("k", [(Simd, Some(simd)), (SpillBytes, Some(bytes))]);
        for (bytes, tenths) in [(320, 0), (0, 10)] {
            let balance = Balance::between(&intel(16, 640), &intel(8, bytes));
            assert_eq!((balance.tenths_saved, balance.waves_percent), (tenths, -50));
            assert!(!balance.is_free() && !balance.trades_waves());
        }
    }
}
