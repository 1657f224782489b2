//! What a compile yields: figures for each kernel, and the code.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::{Display, VariantArray};

use crate::catalog::Vendor;
use crate::selection::Finding;

/// In the order of display. JSON and the command line use the snake-case names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Display, VariantArray, clap::ValueEnum)]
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
}

impl Figure {
    pub fn of(vendor: Vendor) -> impl Iterator<Item = Figure> {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(move |figure| figure.vendor() == vendor)
    }

    /// The one to rank by when the user names none.
    pub fn usual(vendor: Vendor) -> Self {
        match vendor {
            Vendor::Amd => Figure::Vgprs,
            Vendor::Intel => Figure::SpillBytes,
        }
    }

    pub fn vendor(self) -> Vendor {
        match self {
            Figure::Grfs | Figure::Simd | Figure::SpillBytes | Figure::Instructions => {
                Vendor::Intel
            }
            _ => Vendor::Amd,
        }
    }

    pub fn is_better_higher(self) -> bool {
        matches!(self, Figure::Occupancy | Figure::Simd)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub name: String,
    /// An absent figure is unknown.
    pub figures: BTreeMap<Figure, u64>,
}

impl Kernel {
    pub(super) fn new(name: &str, read: impl IntoIterator<Item = (Figure, Option<u64>)>) -> Self {
        let known = read
            .into_iter()
            .filter_map(|(figure, number)| Some((figure, number?)));
        Self {
            name: name.to_owned(),
            figures: known.collect(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub kernels: Vec<Kernel>,
    /// Without comments, hashes and option strings, so that equal code compares equal.
    pub assembly: String,
    /// What qualifies the figures, and the exporter's warnings and notes.
    pub findings: Vec<Finding>,
    /// The program and its arguments.
    pub arguments: Vec<String>,
}

impl Compiled {
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.kernels == other.kernels && self.assembly == other.assembly
    }
}

/// The number that follows `label` in `text`, unless an expression stands there.
pub(super) fn number_after(text: &str, label: &str) -> Option<u64> {
    text.split_once(label)?
        .1
        .split_whitespace()
        .next()?
        .trim_end_matches(',')
        .parse()
        .ok()
}

/// The lines of `text` that hold code, each cut at `comment`.
pub(super) fn code_lines<'a>(text: &'a str, comment: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = text
        .lines()
        .map(move |line| line.split_once(comment).map_or(line, |cut| cut.0));
    lines.map(str::trim_end).filter(|line| !line.is_empty())
}
