//! What a compile yields: figures for each kernel, and the code.

use std::collections::{BTreeMap, HashSet};

use super::Kernel;
use super::mix::Mix;
use crate::selection::Finding;

#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub kernels: Vec<Kernel>,
    /// Without comments, hashes and option strings, so that equal code compares equal.
    pub assembly: String,
    /// The kernels and the functions that they call, by symbol.
    pub functions: BTreeMap<String, Function>,
    /// What qualifies the figures, and the exporter's warnings and notes.
    pub findings: Vec<Finding>,
    /// The program and its arguments.
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub assembly: String,
    pub mix: Mix,
    /// The symbols that its code refers to.
    pub references: Vec<String>,
}

impl Compiled {
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.kernels == other.kernels && self.assembly == other.assembly
    }

    /// The code of the kernel with this symbol, followed by that of the functions it calls.
    pub fn assembly_of(&self, kernel: &str) -> String {
        self.reached_from(kernel)
            .iter()
            .map(|function| function.assembly.as_str())
            .collect()
    }

    /// The instructions of the kernel with this symbol and of the functions it calls.
    pub fn mix_of(&self, kernel: &str) -> Mix {
        self.reached_from(kernel)
            .iter()
            .flat_map(|function| function.mix.counts())
            .collect()
    }

    fn reached_from(&self, kernel: &str) -> Vec<&Function> {
        let (mut reached, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![kernel];
        while let Some(symbol) = pending.pop() {
            if let Some(function) = self.functions.get(symbol)
                && seen.insert(symbol)
            {
                reached.push(function);
                pending.extend(function.references.iter().map(String::as_str));
            }
        }
        reached
    }
}
