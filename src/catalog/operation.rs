//! Something that a kernel asks of the hardware by name, and the GPUs that can do it.

use bitcode::{Decode, Encode};
use serde::Serialize;
use strum::Display;

use super::{Gpu, ReleaseSet, Vendor};

pub const BUILTIN_PREFIX: &str = "__builtin_amdgcn_";
pub const INTRINSIC_PREFIX: &str = "llvm.amdgcn.";

/// There are thousands, so they stay encoded until something needs one.
#[derive(Encode, Decode)]
pub struct Operations {
    /// Sorted by name.
    pub all: Vec<Operation>,
    /// The releases whose clang was asked about its builtins.
    pub releases: ReleaseSet,
}

#[derive(Debug, Encode, Decode)]
pub struct Operation {
    pub name: String,
    pub kind: OperationKind,
    pub vendor: Vendor,
    /// The GPUs that have it.
    pub gpus: GpuSet,
    /// The GPUs of which it is unknown whether they have it.
    pub unknown_on: GpuSet,
    /// For a builtin or an intrinsic, the GPUs that have it in each release that has it at all.
    pub by_release: Vec<(ReleaseSet, GpuSet)>,
    /// `None` for the other kinds.
    pub builtin: Option<Box<Builtin>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Encode, Decode, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OperationKind {
    /// A matrix multiply of one shape, such as `32x32x8`, with any types.
    #[strum(to_string = "matrix shape")]
    Matrix,
    Builtin,
    Instruction,
    Intrinsic,
}

/// As the newest clang that has the builtin describes it.
#[derive(Debug, Encode, Decode)]
pub struct Builtin {
    /// Such as `vec<float, 4> (float, local int *)`.
    pub signature: String,
    /// Target features as clang words them: all of those between commas, one of those between bars.
    pub needs: Option<String>,
    /// The intrinsic that it compiles to, if that is exactly one.
    pub intrinsic: Option<String>,
    /// The GPUs for which clang accepts it, and then fails to generate machine code.
    pub refused_by_back_end: GpuSet,
}

/// GPUs of the catalog, as bits in its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct GpuSet([u64; 3]);

impl GpuSet {
    pub fn contains(self, gpu: &Gpu) -> bool {
        gpu.row
            .is_some_and(|row| self.0[row / 64] & (1 << (row % 64)) != 0)
    }
}

impl<'a> FromIterator<&'a Gpu> for GpuSet {
    fn from_iter<I: IntoIterator<Item = &'a Gpu>>(gpus: I) -> Self {
        let mut set = Self::default();
        for row in gpus.into_iter().filter_map(|gpu| gpu.row) {
            set.0[row / 64] |= 1 << (row % 64);
        }
        set
    }
}

impl Operation {
    /// Its name without `__builtin_amdgcn_` or `llvm.amdgcn.`.
    pub fn short_name(&self) -> &str {
        let name = self.name.as_str();
        name.strip_prefix(BUILTIN_PREFIX)
            .or(name.strip_prefix(INTRINSIC_PREFIX))
            .unwrap_or(name)
    }
}
