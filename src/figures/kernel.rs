//! One kernel as compiled for one GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use arcstr::ArcStr;
use serde::Serialize;
use strum::VariantArray;

use super::demangle::{demangle, function_name};
use super::occupancy::{Capacity, LARGEST_BLOCK, Occupancy};
use super::{Figure, FoundIn};
use crate::catalog::{Cell, Gpu, TargetId, Vendor, catalog};
use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    /// The symbol. A library repeats names of many kilobytes for each GPU, so the copies share them.
    pub name: ArcStr,
    /// The same as `name` unless that is a mangled C++ name.
    pub demangled: ArcStr,
    /// Empty where the compiler's output does not say.
    pub target: TargetId,
    /// `None` outside a listing, as in a trial.
    pub file: Option<Arc<FoundIn>>,
    /// What its file was compiled to, where the build compiles that more than once for the target.
    /// In a kpack archive, it is the library that the kernel belongs to.
    pub object: Option<Arc<str>>,
    /// An absent figure is unknown.
    pub figures: BTreeMap<Figure, u64>,
    pub caveats: Vec<Caveat>,
    /// What limits `Figure::Occupancy`, and what would raise it.
    pub occupancy: Option<Occupancy>,
    /// The most threads that an AMD kernel was compiled to run in one block.
    pub max_block: Option<u64>,
    /// What the compiler or the metadata states, for each figure that is otherwise on the GPU.
    pub overruled: Vec<(Figure, u64)>,
}

/// A reason why some of a kernel's figures do not tell the whole story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Caveat {
    Calls,
    DynamicStack,
    DynamicLds,
    DynamicSlm,
    ScratchAsSpills,
    NotLinked,
}

impl Kernel {
    /// `demangled` is left for `demangle_name`, since a binary repeats each name for every GPU.
    pub(super) fn new(name: &str, read: impl IntoIterator<Item = (Figure, Option<u64>)>) -> Self {
        let known = read
            .into_iter()
            .filter_map(|(figure, number)| Some((figure, number?)));
        Self {
            name: one_line(name).into(),
            figures: known.collect(),
            ..Self::default()
        }
    }

    /// With no figures, for what goes by names alone.
    pub fn named(symbol: &str) -> Self {
        Self::new(symbol, []).demangle_name()
    }

    pub(super) fn demangle_name(self) -> Self {
        Self {
            demangled: demangle(&self.name).into(),
            ..self
        }
    }

    pub(super) fn overrule(&mut self, figure: Figure, real: u64) {
        if let Some(stated) = self.figures.insert(figure, real)
            && stated != real
        {
            self.overruled.push((figure, stated));
        }
    }

    pub(super) fn add_caveat_if(&mut self, applies: bool, caveat: Caveat) {
        if applies && !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    /// Without its namespace, template arguments and parameters.
    pub fn function_name(&self) -> &str {
        function_name(&self.demangled)
    }

    pub fn figure(&self, figure: Figure) -> Option<u64> {
        self.figures.get(&figure).copied()
    }

    /// How many work-items share this figure: the SIMD width for some of Intel's, and otherwise 1.
    pub fn lanes_sharing(&self, figure: Figure) -> u64 {
        match self.figure(Figure::Simd) {
            Some(width @ 1..) if figure.is_shared_by_lanes() => width,
            _ => 1,
        }
    }

    /// The figure for each work-item, on a scale where more is worse. It is only for comparing.
    pub fn badness(&self, figure: Figure) -> Option<i128> {
        Some(self.badness_of(figure, self.figure(figure)?))
    }

    pub(super) fn badness_of(&self, figure: Figure, value: u64) -> i128 {
        const WIDEST_SIMD: i128 = 32;
        figure.badness(value) * WIDEST_SIMD / i128::from(self.lanes_sharing(figure))
    }

    /// `None` if the compiler gave no figures, as for R600 chips.
    pub fn vendor(&self) -> Option<Vendor> {
        self.figures.keys().find_map(|figure| figure.vendor())
    }

    pub fn spills(&self) -> bool {
        Figure::SPILLS
            .into_iter()
            .any(|figure| self.figure(figure) > Some(0))
    }

    pub fn uses_scratch(&self) -> bool {
        Figure::MEMORY
            .into_iter()
            .any(|figure| self.figure(figure) > Some(0))
    }

    /// False if it has no scratch, and all the waves that `gpu` can hold.
    pub fn could_gain(&self, gpu: &Gpu) -> bool {
        let has_all_waves = match (&self.occupancy, catalog().cell(gpu, "grfs")) {
            (Some(occupancy), _) => occupancy.waves >= occupancy.max_waves,
            (None, Cell::Figures(sizes)) => {
                let smallest = sizes.iter().min().copied().map(u64::from);
                self.figure(Figure::Grfs)
                    .is_some_and(|own| Some(own) <= smallest)
            }
            (None, _) => false,
        };
        self.uses_scratch() || !has_all_waves
    }

    /// All threads of a block must fit in the register file at once, so a kernel that allows the
    /// largest block can spill while `gpu` has registers to spare.
    pub fn spills_for_block_size(&self, gpu: &Gpu) -> bool {
        let vgprs = self.figure(Figure::Vgprs).zip(Capacity::of(gpu));
        let has_spare = vgprs.is_some_and(|(used, capacity)| used < capacity.max_vgprs);
        self.spills() && has_spare && self.max_block == Some(LARGEST_BLOCK)
    }

    /// Whether the figure says nothing, as the parts of scratch do of a kernel that has none.
    pub fn is_moot(&self, figure: Figure) -> bool {
        Figure::PARTS_OF_SCRATCH.contains(&figure) && !self.uses_scratch()
    }

    /// Whether a caveat applies to this figure.
    pub fn is_partial(&self, figure: Figure) -> bool {
        self.caveats
            .iter()
            .any(|caveat| caveat.figures().contains(&figure))
    }
}

impl Caveat {
    pub fn figures(self) -> &'static [Figure] {
        match self {
            Caveat::Calls => &[
                Figure::VgprSpills,
                Figure::SgprSpills,
                Figure::CodeBytes,
                Figure::SpillBytes,
                Figure::Instructions,
                Figure::ScratchSpillBytes,
                Figure::ScratchArrayBytes,
                Figure::ScratchOpsInLoops,
                Figure::ScratchOpsOutsideLoops,
            ],
            Caveat::DynamicStack => &[Figure::ScratchBytes],
            Caveat::DynamicLds => &[Figure::LdsBytes, Figure::Occupancy],
            Caveat::DynamicSlm => &[Figure::SlmBytes],
            Caveat::NotLinked => Figure::VARIANTS,
            Caveat::ScratchAsSpills => &[Figure::SpillBytes, Figure::PrivateBytes],
        }
    }

    /// A word or two for a table.
    pub fn label(self) -> &'static str {
        match self {
            Caveat::Calls => "calls",
            Caveat::DynamicStack => "dynamic stack",
            Caveat::DynamicLds => "dynamic LDS",
            Caveat::DynamicSlm => "dynamic SLM",
            Caveat::NotLinked => "not linked",
            Caveat::ScratchAsSpills => "scratch only",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Caveat::Calls => "spills and code size leave out the functions that a kernel calls",
            Caveat::DynamicStack => "the stack grows at run time, so scratch is a lower bound",
            Caveat::DynamicLds => {
                "LDS that is sized at launch is not counted, so occupancy may be lower"
            }
            Caveat::NotLinked => {
                "the build's own link generates the code, and may give other figures"
            }
            Caveat::DynamicSlm => "SLM that is sized at launch is not counted",
            Caveat::ScratchAsSpills => {
                "the binary records only scratch space, which is shown as spill bytes; \
                 it is rounded up, and may hold private arrays"
            }
        }
    }
}
