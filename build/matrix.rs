//! Gives each GPU its table of matrix multiplies, and makes an operation of each shape.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Deserialize;

use crate::catalog::{Cell, Element, Feature, Gpu, MatrixRow, MatrixTypes, Operation};
use crate::catalog::{OperationKind, Shape, Vendor, parse_matrix_name};
use crate::read;

#[derive(Deserialize)]
struct IntelFile {
    m: Vec<u16>,
    multiply: Vec<IntelMultiply>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IntelMultiply {
    inputs: Element,
    accumulator: Element,
    k: u16,
    n: Vec<u16>,
    needs: String,
}

/// Returns the shapes.
pub fn join(
    gpus: &mut [Gpu],
    features: &[Feature],
    operations: &[Operation],
) -> Result<Vec<Operation>> {
    let intel: IntelFile = read("data/operations/intel-matrix.toml")?;
    let instructions: Vec<&Operation> = operations
        .iter()
        .filter(|one| one.kind == OperationKind::Instruction && one.name.contains('x'))
        .collect();
    for gpu in gpus.iter_mut() {
        let multiplies = match gpu.vendor() {
            Vendor::Amd => of_amd(gpu, features, &instructions),
            Vendor::Intel => of_intel(gpu, features, &intel),
        };
        gpu.matrix = multiplies.map(rows).into();
    }
    Ok(shapes(gpus))
}

/// `None` while LLVM's support for the GPU is too partial to say.
fn of_amd(
    gpu: &Gpu,
    features: &[Feature],
    instructions: &[&Operation],
) -> Option<Vec<(MatrixTypes, Shape)>> {
    let has_assembler = gpu.name.starts_with("gfx");
    if has_assembler && cell(features, gpu, "wmma") == Cell::Unknown {
        return None;
    }
    let fp8 = match cell(features, gpu, "fp8-fnuz") {
        Cell::Has(true) => Element::Fp8Fnuz,
        _ => Element::Fp8Ocp,
    };
    let own = instructions.iter().filter(|one| one.gpus.contains(gpu));
    Some(
        own.filter_map(|one| parse_matrix_name(&one.name, fp8))
            .collect(),
    )
}

/// `None` for a name that covers devices whose matrix engines differ.
fn of_intel(
    gpu: &Gpu,
    features: &[Feature],
    file: &IntelFile,
) -> Option<Vec<(MatrixTypes, Shape)>> {
    let n = match (
        cell(features, gpu, "xmx"),
        cell(features, gpu, "subgroup-sizes"),
    ) {
        (Cell::Has(false), _) => return Some(Vec::new()),
        (Cell::Has(true), Cell::Figures(sizes)) => u16::try_from(*sizes.iter().min()?).ok()?,
        _ => return None,
    };
    let mut multiplies = Vec::new();
    for multiply in &file.multiply {
        if multiply.n.contains(&n) && cell(features, gpu, &multiply.needs).is_yes() {
            let types = MatrixTypes {
                sparse: false,
                inputs: multiply.inputs,
                accumulator: multiply.accumulator,
            };
            let k = multiply.k;
            multiplies.extend(file.m.iter().map(|&m| (types, Shape { m, n, k })));
        }
    }
    Some(multiplies)
}

fn cell<'a>(features: &'a [Feature], gpu: &Gpu, name: &str) -> Cell<'a> {
    let is_it = |feature: &&Feature| feature.vendor == gpu.vendor() && feature.name == name;
    let feature = features.iter().find(is_it);
    feature.map_or(Cell::Unknown, |feature| feature.on(gpu))
}

fn rows(multiplies: Vec<(MatrixTypes, Shape)>) -> Vec<MatrixRow> {
    let mut by_types: BTreeMap<MatrixTypes, BTreeSet<Shape>> = BTreeMap::new();
    for (types, shape) in multiplies {
        by_types.entry(types).or_default().insert(shape);
    }
    let row = |(types, shapes)| MatrixRow {
        types,
        shapes: Vec::from_iter(shapes),
    };
    by_types.into_iter().map(row).collect()
}

fn shapes(gpus: &[Gpu]) -> Vec<Operation> {
    let mut by_shape: BTreeMap<(Shape, Vendor), Vec<&Gpu>> = BTreeMap::new();
    for gpu in gpus {
        for &shape in gpu.matrix.iter().flatten().flat_map(|row| &row.shapes) {
            by_shape.entry((shape, gpu.vendor())).or_default().push(gpu);
        }
    }
    let operation = |((shape, vendor), having): ((Shape, Vendor), Vec<&Gpu>)| Operation {
        name: shape.to_string(),
        kind: OperationKind::Matrix,
        vendor,
        gpus: having.into_iter().collect(),
        unknown_on: gpus
            .iter()
            .filter(|gpu| gpu.vendor() == vendor && gpu.matrix.is_none())
            .collect(),
        by_release: Vec::new(),
        builtin: None,
    };
    by_shape.into_iter().map(operation).collect()
}
