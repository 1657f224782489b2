//! The numbers that a compiler gives about a kernel. `docs/reference/figures.md` explains each.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::catalog::Vendor;

/// In the order of display. JSON and the command line use the snake-case names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, VariantArray, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Figure {
    #[strum(to_string = "VGPRs")]
    Vgprs,
    #[strum(to_string = "AGPRs")]
    Agprs,
    #[strum(to_string = "SGPRs")]
    Sgprs,
    #[strum(to_string = "VGPR spills")]
    VgprSpills,
    #[strum(to_string = "SGPR spills")]
    SgprSpills,
    #[strum(to_string = "scratch bytes")]
    ScratchBytes,
    #[strum(to_string = "LDS bytes")]
    LdsBytes,
    #[strum(to_string = "occupancy")]
    Occupancy,
    #[strum(to_string = "code bytes")]
    CodeBytes,
    #[strum(to_string = "GRFs")]
    Grfs,
    #[strum(to_string = "SIMD width")]
    Simd,
    #[strum(to_string = "spill bytes")]
    SpillBytes,
    #[strum(to_string = "instructions")]
    Instructions,
    #[strum(to_string = "private bytes")]
    PrivateBytes,
    #[strum(to_string = "SLM bytes")]
    SlmBytes,
    #[strum(to_string = "threads per EU")]
    ThreadsPerEu,
    #[strum(to_string = "spilled bytes")]
    ScratchSpillBytes,
    #[strum(to_string = "array bytes")]
    ScratchArrayBytes,
    #[strum(to_string = "scratch ops in loops")]
    ScratchOpsInLoops,
    #[strum(to_string = "other scratch ops")]
    ScratchOpsOutsideLoops,
}

impl Figure {
    /// Each vendor's figure for spilled vector registers. SGPRs spill into VGPRs, which costs far less.
    pub const SPILLS: [Figure; 2] = [Figure::VgprSpills, Figure::SpillBytes];
    /// The bytes that a thread keeps in memory instead of in registers.
    pub const MEMORY: [Figure; 3] = [
        Figure::ScratchBytes,
        Figure::SpillBytes,
        Figure::PrivateBytes,
    ];
    /// What scratch holds and how the code uses it. Only assembly tells these.
    pub const PARTS_OF_SCRATCH: [Figure; 4] = [
        Figure::ScratchSpillBytes,
        Figure::ScratchArrayBytes,
        Figure::ScratchOpsInLoops,
        Figure::ScratchOpsOutsideLoops,
    ];

    pub fn all() -> impl Iterator<Item = Figure> {
        Self::VARIANTS.iter().copied()
    }

    pub fn of(vendor: Vendor) -> impl Iterator<Item = Figure> {
        Self::all().filter(move |figure| figure.is_of(vendor))
    }

    pub fn is_of(self, vendor: Vendor) -> bool {
        self.vendor().is_none_or(|own| own == vendor)
    }

    /// `None` for a figure that both have.
    pub fn vendor(self) -> Option<Vendor> {
        match self {
            Figure::Vgprs
            | Figure::Agprs
            | Figure::Sgprs
            | Figure::VgprSpills
            | Figure::SgprSpills
            | Figure::ScratchBytes
            | Figure::LdsBytes
            | Figure::Occupancy
            | Figure::CodeBytes
            | Figure::ScratchSpillBytes
            | Figure::ScratchArrayBytes => Some(Vendor::Amd),
            Figure::Grfs
            | Figure::Simd
            | Figure::SpillBytes
            | Figure::Instructions
            | Figure::PrivateBytes
            | Figure::SlmBytes
            | Figure::ThreadsPerEu => Some(Vendor::Intel),
            Figure::ScratchOpsInLoops | Figure::ScratchOpsOutsideLoops => None,
        }
    }

    /// Whether, on Intel, it is a cost that all the work-items of a hardware thread share. Half the
    /// SIMD width then halves it, and twice as many threads pay it.
    pub fn is_shared_by_lanes(self) -> bool {
        matches!(
            self,
            Figure::SpillBytes
                | Figure::PrivateBytes
                | Figure::Instructions
                | Figure::ScratchOpsInLoops
                | Figure::ScratchOpsOutsideLoops
        )
    }

    pub fn is_better_higher(self) -> bool {
        matches!(
            self,
            Figure::Occupancy | Figure::Simd | Figure::ThreadsPerEu
        )
    }

    /// `value` on a scale where more is worse, for every figure alike.
    pub fn badness(self, value: u64) -> i128 {
        if self.is_better_higher() {
            -i128::from(value)
        } else {
            i128::from(value)
        }
    }
}
