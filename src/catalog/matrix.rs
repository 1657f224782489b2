//! The matrix multiplies that a GPU does in one instruction.

use std::fmt;

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize, Serializer};
use strum::Display;

/// A row of a GPU's table.
#[derive(Debug, Serialize, Encode, Decode)]
pub struct MatrixRow {
    #[serde(flatten)]
    pub types: MatrixTypes,
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Encode, Decode)]
pub struct MatrixTypes {
    /// Whether the first input keeps only two of every four values.
    pub sparse: bool,
    pub inputs: Element,
    pub accumulator: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Encode, Decode, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Element {
    F64,
    F32,
    Tf32,
    F16,
    Bf16,
    Fp8Fnuz,
    Fp8Ocp,
    /// Each input is OCP FP8, FP6 or FP4, as the instruction says.
    F8f6f4,
    Fp4,
    I32,
    I8,
    I4,
    I2,
}

/// An M by K matrix times a K by N one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Shape {
    pub m: u16,
    pub n: u16,
    pub k: u16,
}

/// What the name of an AMD matrix instruction, builtin or intrinsic says, such as
/// `v_mfma_f32_32x32x8f16`. `fp8` is what the GPU means by that word. `None` for any other name.
pub fn parse_matrix_name(name: &str, fp8: Element) -> Option<(MatrixTypes, Shape)> {
    let mut words = name.split(['_', '.']);
    let sparse = words.find_map(|word| match word {
        "mfma" | "wmma" => Some(false),
        "smfmac" | "swmmac" => Some(true),
        _ => None,
    })?;
    let element = |word: &str| match word {
        "f64" => Some(Element::F64),
        "f32" | "bf16f32" => Some(Element::F32),
        "xf32" => Some(Element::Tf32),
        "f16" => Some(Element::F16),
        "bf16" => Some(Element::Bf16),
        "fp8" | "bf8" => Some(fp8),
        "f8f6f4" => Some(Element::F8f6f4),
        "f4" => Some(Element::Fp4),
        "i32" => Some(Element::I32),
        "i8" | "iu8" => Some(Element::I8),
        "iu4" => Some(Element::I4),
        _ => None,
    };
    let accumulator = words.find_map(element)?;
    let (shape, joined_type) = Shape::at_start_of(words.next()?)?;
    let inputs = element(joined_type).or_else(|| words.find_map(element))?;
    let types = MatrixTypes {
        sparse,
        inputs,
        accumulator,
    };
    Some((types, shape))
}

impl Shape {
    /// The shape that `word` starts with, and the rest: older names join a type to it.
    fn at_start_of(word: &str) -> Option<(Self, &str)> {
        let (m, rest) = word.split_once('x')?;
        let (n, rest) = rest.split_once('x')?;
        let (k, rest) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (m, n, k) = (m.parse().ok()?, n.parse().ok()?, k.parse().ok()?);
        Some((Self { m, n, k }, rest))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}x{}", self.m, self.n, self.k)
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for MatrixTypes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sparse = if self.sparse { "sparse " } else { "" };
        write!(f, "{sparse}{} to {}", self.inputs, self.accumulator)
    }
}
