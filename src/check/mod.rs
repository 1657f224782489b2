//! From an existing flag line to the selection that it makes, and what is wrong with it.
//!
//! `words` splits any language into words, and `scan` unwraps carriers until each flag is in its
//! channel. Then each flag is read by its compiler's rules, and the judge has the last word.

mod amd;
mod cargo;
mod carriers;
mod command;
mod finalizer;
mod gpu_names;
mod guesses;
mod intel;
mod keys;
mod reading;
mod recognise;
mod repeats;
mod report;
mod review;
mod routes;
mod routes_amd;
mod routes_intel;
mod scan;
mod scope;
mod targets;
#[cfg(test)]
mod tests;
mod typography;
mod values;
mod variables;
mod words;

use std::collections::BTreeSet;

pub use report::{Explained, Located, Report};
use scan::{Scanner, TooDeep};
use scope::{Scope, Via};
use words::MAX_DEPTH;

use crate::catalog::{Compiler, Set, Vendor};
use crate::export::Format;
use crate::fault::Fault;
use crate::selection::Target;

pub const MAX_BYTES: u64 = 256 << 20;

/// An input that has been split and unwrapped, but not yet judged.
pub struct Line {
    /// Each distinct scope, and how often it came.
    scopes: Vec<(Scope, usize)>,
}

impl Line {
    /// `expected` is the vendor that the user is known to be working with.
    pub fn read(
        input: &str,
        format: Option<Format>,
        expected: Option<Vendor>,
    ) -> Result<Self, Fault> {
        let channel = (format == Some(Format::Opencl)).then_some((Set::IgcApi, Via::Environment));
        let mut scopes = Scanner::scan(input, channel).map_err(|TooDeep| {
            let message = format!("the input nests deeper than the limit of {MAX_DEPTH} levels");
            Fault::new(message).fix("check the part that holds the flags")
        })?;
        guesses::settle(&mut scopes, expected);
        Ok(Self { scopes })
    }

    /// The vendors whose compilers are needed to judge it.
    pub fn vendors(&self) -> BTreeSet<Vendor> {
        self.scopes
            .iter()
            .flat_map(|(scope, _)| scope.vendors(|_| true))
            .collect()
    }

    /// `targets` are those that the user named, which count as built.
    pub fn check(
        &self,
        targets: &[Target],
        compiler: impl Fn(Vendor) -> &'static Compiler,
    ) -> Report {
        review::review(&self.scopes, targets, &compiler)
    }
}
