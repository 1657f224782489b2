//! How many waves of a kernel fit on one SIMD of an AMD GPU, and what keeps that from being more.
//!
//! The rules are those of LLVM 20 to 22, but with LDS in granules, as the hardware hands it out.
//! `docs/reference/figures.md` says how other releases differ.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::Serialize;
use strum::Display;

use crate::catalog::{Cell, Gpu, catalog};

pub const LARGEST_BLOCK: u64 = 1024;
/// An instruction names a scalar register with seven bits (`sdst` in LLVM's `SOPInstructions.td`).
pub const MOST_SGPRS: u64 = 128;
/// Each block of more than one wave takes one of its compute unit's barriers.
const BARRIERS_PER_CU: u64 = 16;
/// Every kernel is given this many SGPRs on a GPU with LLVM's `sgpr-init-bug`.
const SGPRS_WITH_INIT_BUG: u64 = 96;
/// On gfx6 and gfx7, the most SGPRs that allow 10 waves, 9 waves, and so on.
const GFX6_SGPR_STEPS: &[u64] = &[48, 56, 64, 72, 80];
/// The same on gfx8 and gfx9. Later GPUs have enough SGPRs for every wave.
const GFX8_SGPR_STEPS: &[u64] = &[80, 88, 100];

/// What the waves of one GPU share, in one wave size and mode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capacity {
    pub wave_size: u64,
    /// For each SIMD.
    pub max_waves: u64,
    /// The VGPRs in each lane of a SIMD.
    pub vgpr_file: u64,
    pub vgpr_granule: u64,
    /// The most that one thread can address.
    pub max_vgprs: u64,
    pub max_agprs: u64,
    /// The most that one block can have.
    pub max_lds_bytes: u64,
    pub lds_granule: u64,
    /// Whether AGPRs come out of the VGPR file, as they do from gfx90a on.
    pub has_unified_file: bool,
    has_wgp: bool,
    /// Whether a block keeps to one of the two compute units of a work-group processor.
    is_cu_mode: bool,
    sgpr_steps: &'static [u64],
    least_sgprs: u64,
}

/// What a kernel needs.
#[derive(Clone, Debug)]
pub struct Usage {
    pub vgprs: u64,
    pub agprs: u64,
    pub sgprs: u64,
    pub lds_bytes: u64,
    /// The block sizes that it may be launched with. The one that fits the most waves counts.
    pub block: RangeInclusive<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Occupancy {
    pub waves: u64,
    pub max_waves: u64,
    /// Everything that allows no more waves than this. Never empty.
    pub limits: Vec<Limit>,
    pub next: Option<NextStep>,
    /// Boxed, because a library's kernels are kept in one list.
    pub(super) launch: Box<Launch>,
}

/// The GPU and the block sizes that an occupancy was worked out for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Launch {
    capacity: Capacity,
    block: RangeInclusive<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    #[strum(to_string = "VGPRs")]
    Vgprs,
    /// So many that no saving of VGPRs alone would help.
    #[strum(to_string = "AGPRs")]
    Agprs,
    #[strum(to_string = "SGPRs")]
    Sgprs,
    #[strum(to_string = "LDS")]
    Lds,
    #[strum(to_string = "block size")]
    Block,
    /// The kernel has all the waves that the GPU can hold.
    #[strum(to_string = "hardware")]
    Hardware,
    /// An attribute such as `amdgpu_waves_per_eu`, or a rule that only some releases have.
    #[strum(to_string = "compiler")]
    Compiler,
}

/// The smallest saving that gives more waves.
#[derive(Clone, Debug, PartialEq)]
pub struct NextStep {
    pub waves: u64,
    /// How much less is needed of each limit.
    pub savings: Vec<(Limit, u64)>,
}

impl Capacity {
    /// In the GPU's default wave size and mode. `None` if its register file is unknown.
    pub fn of(gpu: &Gpu) -> Option<Self> {
        let has = |feature| catalog().cell(gpu, feature).is_yes();
        let figure = |feature| match catalog().cell(gpu, feature) {
            Cell::Figures(&[figure]) => Some(u64::from(figure)),
            _ => None,
        };
        let generation: u32 = gpu.version.as_ref()?.split('.').next()?.parse().ok()?;
        Some(Self {
            wave_size: if has("wave32") { 32 } else { 64 },
            max_waves: figure("max-waves")?,
            vgpr_file: figure("vgpr-file")?,
            vgpr_granule: figure("vgpr-granule")?,
            max_vgprs: figure("vgprs")?,
            max_agprs: figure("agprs")?,
            max_lds_bytes: figure("lds-bytes")?,
            lds_granule: figure("lds-granule")?,
            // LLVM 22, which the subtarget features are read from, no longer knows gfx940 and gfx941.
            has_unified_file: has("agprs") && figure("vgpr-file") > figure("vgprs"),
            has_wgp: has("wgp-mode"),
            is_cu_mode: false,
            sgpr_steps: match generation {
                ..8 => GFX6_SGPR_STEPS,
                8 | 9 => GFX8_SGPR_STEPS,
                10.. => &[],
            },
            least_sgprs: if has("sgpr-init-bug") {
                SGPRS_WITH_INIT_BUG
            } else {
                0
            },
        })
    }

    /// A wave of 64 on a GPU with 32 lanes takes two registers for each of its VGPRs.
    pub fn with_wave64(self) -> Self {
        let factor = 64 / self.wave_size;
        Self {
            wave_size: 64,
            vgpr_file: self.vgpr_file / factor,
            vgpr_granule: self.vgpr_granule / factor,
            ..self
        }
    }

    pub fn with_cu_mode(self) -> Self {
        Self {
            is_cu_mode: true,
            ..self
        }
    }

    /// From gfx10 on, every wave has all of them.
    pub(super) fn shares_sgprs(&self) -> bool {
        !self.sgpr_steps.is_empty()
    }

    /// The registers that a thread takes from the VGPR file.
    pub fn total_vgprs(&self, vgprs: u64, agprs: u64) -> u64 {
        if self.has_unified_file && agprs > 0 {
            vgprs.div_ceil(4).saturating_mul(4).saturating_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    pub fn occupancy(&self, usage: &Usage) -> Occupancy {
        let waves = self.waves(usage);
        let limits = self.limits(usage, waves);
        Occupancy {
            waves,
            max_waves: self.max_waves,
            next: self.next_step(usage, &limits, waves),
            limits,
            launch: Box::new(Launch {
                capacity: *self,
                block: usage.block.clone(),
            }),
        }
    }

    /// The reason for an occupancy that the compiler itself reported.
    pub(super) fn explain(&self, usage: &Usage, waves: u64) -> Occupancy {
        // Up to LLVM 19, only the largest block size counts.
        let largest = *usage.block.end();
        let with_largest_block = Usage {
            block: largest..=largest,
            ..*usage
        };
        [usage, &with_largest_block]
            .into_iter()
            .map(|usage| self.occupancy(usage))
            .find(|occupancy| occupancy.waves == waves)
            .unwrap_or_else(|| Occupancy {
                waves,
                limits: vec![if waves < self.max_waves {
                    Limit::Compiler
                } else {
                    Limit::Hardware
                }],
                next: None,
                ..self.occupancy(usage)
            })
    }

    pub(super) fn waves(&self, usage: &Usage) -> u64 {
        self.waves_by_vgprs(self.total_vgprs(usage.vgprs, usage.agprs))
            .min(self.waves_by_sgprs(usage.sgprs))
            .min(self.waves_by_blocks(usage.lds_bytes, &usage.block))
    }

    fn limits(&self, usage: &Usage, waves: u64) -> Vec<Limit> {
        if waves == self.max_waves {
            return vec![Limit::Hardware];
        }
        let by_blocks = |lds_bytes| self.waves_by_blocks(lds_bytes, &usage.block);
        let of_blocks = if by_blocks(0) == waves {
            Limit::Block
        } else {
            Limit::Lds
        };
        let by_registers = |vgprs, agprs| self.waves_by_vgprs(self.total_vgprs(vgprs, agprs));
        let by_agprs = by_registers(1, usage.agprs);
        let agprs_beside = if by_agprs == waves { 0 } else { usage.agprs };
        let allowed = [
            (Limit::Vgprs, by_registers(usage.vgprs, agprs_beside)),
            (Limit::Agprs, by_agprs),
            (Limit::Sgprs, self.waves_by_sgprs(usage.sgprs)),
            (of_blocks, by_blocks(usage.lds_bytes)),
        ];
        let binding = allowed.into_iter().filter(|(_, allows)| *allows == waves);
        binding.map(|(limit, _)| limit).collect()
    }

    /// `None` if one of `limits` is nothing that a kernel can use less of.
    fn next_step(&self, usage: &Usage, limits: &[Limit], waves: u64) -> Option<NextStep> {
        let mut reduced = usage.clone();
        let mut used = Vec::new();
        for &limit in limits {
            used.push((limit, std::mem::take(reduced.amount(limit)?)));
        }
        if self.waves(&reduced) <= waves {
            return None;
        }
        // From nothing, each amount grows to the most that still gives more waves.
        let mut savings = Vec::new();
        for (limit, amount) in used {
            let (mut enough, mut too_much) = (0_u64, amount);
            while too_much - enough > 1 {
                let middle = enough.midpoint(too_much);
                *reduced.amount(limit)? = middle;
                if self.waves(&reduced) > waves {
                    enough = middle;
                } else {
                    too_much = middle;
                }
            }
            *reduced.amount(limit)? = enough;
            savings.push((limit, amount - enough));
        }
        Some(NextStep {
            waves: self.waves(&reduced),
            savings,
        })
    }

    pub(super) fn waves_by_vgprs(&self, vgprs: u64) -> u64 {
        let granules = vgprs.div_ceil(self.vgpr_granule).max(1);
        (self.vgpr_file / self.vgpr_granule / granules).clamp(1, self.max_waves)
    }

    fn waves_by_sgprs(&self, sgprs: u64) -> u64 {
        if !self.shares_sgprs() {
            return self.max_waves;
        }
        let sgprs = sgprs.max(self.least_sgprs);
        let passed = self.sgpr_steps.partition_point(|most| *most < sgprs);
        self.max_waves.min(10 - passed as u64)
    }

    /// Only whole blocks fit on a compute unit, or in WGP mode on a pair of them.
    pub(super) fn waves_by_blocks(&self, lds_bytes: u64, block: &RangeInclusive<u64>) -> u64 {
        let (units, simds) = match (self.has_wgp, self.is_cu_mode) {
            (true, false) => (2, 4),
            (true, true) => (1, 2),
            (false, _) => (1, 4),
        };
        let slots = self.max_waves * simds;
        let granules = lds_bytes.div_ceil(self.lds_granule);
        let pool = self.max_lds_bytes * units / self.lds_granule;
        let blocks_by_lds = pool.checked_div(granules).unwrap_or(slots);
        let resident_waves = |threads: &u64| {
            let waves = threads.div_ceil(self.wave_size).max(1);
            let barriers = if waves == 1 {
                slots
            } else {
                BARRIERS_PER_CU * units
            };
            waves * (slots / waves).min(barriers).min(blocks_by_lds)
        };
        let most = resident_waves(block.start()).max(resident_waves(block.end()));
        most.div_ceil(simds).clamp(1, self.max_waves)
    }
}

impl Usage {
    fn amount(&mut self, limit: Limit) -> Option<&mut u64> {
        match limit {
            Limit::Vgprs => Some(&mut self.vgprs),
            Limit::Agprs => Some(&mut self.agprs),
            Limit::Sgprs => Some(&mut self.sgprs),
            Limit::Lds => Some(&mut self.lds_bytes),
            Limit::Block | Limit::Hardware | Limit::Compiler => None,
        }
    }
}

impl Occupancy {
    /// The first of its limits.
    pub fn limited_by(&self) -> Limit {
        self.limits.first().copied().unwrap_or(Limit::Hardware)
    }

    /// Of the same code, once its launch is known to have this LDS and the largest block it allows.
    pub(super) fn at_largest_block(&self, [vgprs, agprs, sgprs]: [u64; 3], lds_bytes: u64) -> Self {
        let (capacity, threads) = (self.launch.capacity, *self.launch.block.end());
        let usage = Usage {
            vgprs,
            agprs,
            sgprs,
            lds_bytes,
            block: threads..=threads,
        };
        capacity.explain(&usage, capacity.waves(&usage).min(self.waves))
    }
}

impl Launch {
    /// The most waves that it could have with these SGPRs and this LDS.
    pub(super) fn most_with(&self, sgprs: u64, lds_bytes: u64) -> u64 {
        let by_blocks = self.capacity.waves_by_blocks(lds_bytes, &self.block);
        by_blocks.min(self.capacity.waves_by_sgprs(sgprs))
    }

    /// The most that it could have if LDS were handed out by the byte, as LLVM before 23 assumes.
    pub(super) fn most_without_granules(&self, lds_bytes: u64) -> u64 {
        let by_the_byte = Capacity {
            lds_granule: 1,
            ..self.capacity
        };
        by_the_byte.waves_by_blocks(lds_bytes, &self.block)
    }
}

/// What it is limited by: `VGPRs; 6 fewer give 5 waves`.
impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.limits.iter().format(" and "))?;
        let Some(NextStep { waves, savings }) = &self.next else {
            return Ok(());
        };
        let amounts = savings.iter().map(|(limit, saving)| match (limit, saving) {
            (Limit::Lds, 1) => "1 byte".to_owned(),
            (Limit::Lds, _) => format!("{saving} bytes"),
            _ => saving.to_string(),
        });
        let verb = if matches!(savings[..], [(_, 1)]) {
            "gives"
        } else {
            "give"
        };
        write!(
            f,
            "; {} fewer {verb} {waves} waves",
            amounts.format(" and ")
        )
    }
}

#[cfg(test)]
mod tests;
