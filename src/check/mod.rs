//! From an existing flag line to the selection that it makes, and what is wrong with it.
//!
//! `words` splits any language into words, and `scan` unwraps carriers until each flag is in its
//! channel. Then each flag is read by its compiler's rules, and the judge has the last word.

mod amd;
mod cargo;
mod carriers;
mod command;
mod intel;
mod reading;
mod recognise;
mod report;
mod review;
mod routes;
mod scan;
mod scope;
mod targets;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;

pub use report::{Explained, Located, Report};
use scope::{Flag, Role, Scope, Via};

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
        let scopes = scan::Scanner::scan(input, channel).map_err(|scan::TooDeep| {
            let message =
                format!("the input nests deeper than the limit of {} levels", words::MAX_DEPTH);
            Fault::new(message).fix("check the part that holds the flags")
        })?;
        let mut line = Self { scopes };
        line.drop_guesses(expected);
        Ok(line)
    }

    /// The vendors whose compilers are needed to judge it.
    pub fn vendors(&self) -> BTreeSet<Vendor> {
        self.scopes.iter().flat_map(|(scope, _)| vendors_of(scope, |_| true)).collect()
    }

    /// `targets` are those that the user named, which count as built.
    pub fn check(
        &self,
        targets: &[Target],
        compiler: impl Fn(Vendor) -> &'static Compiler,
    ) -> Report {
        review::review(&self.scopes, targets, &compiler)
    }

    /// `-O3` or `-g` is ours only where something else shows whose line this is.
    fn drop_guesses(&mut self, expected: Option<Vendor>) {
        // clang takes the standard `-cl-` flags too.
        let is_certain = |flag: &Flag| {
            flag.via != Via::Guess && !(flag.via == Via::Nothing && is_standard_opencl(flag))
        };
        let certain: BTreeSet<Vendor> =
            self.scopes.iter().flat_map(|(scope, _)| vendors_of(scope, is_certain)).collect();
        let is_amd =
            certain.contains(&Vendor::Amd) || (certain.is_empty() && expected == Some(Vendor::Amd));
        for (scope, _) in &mut self.scopes {
            let is_uncarried = |flag: &Flag| {
                matches!(
                    flag.via,
                    Via::Nothing | Via::Guess | Via::IgcOpts | Via::Xfinalizer | Via::Environment
                )
            };
            let has_intel = scope.flags.iter().any(|flag| {
                flag.vendor() == Vendor::Intel
                    && flag.via != Via::Guess
                    && (flag.via != Via::Environment || flag.carriage.igc_opts > 0)
            });
            let is_option_string = scope.targets.is_empty()
                && scope.language.is_none()
                && scope.flags.iter().all(is_uncarried)
                && (has_intel || (certain.is_empty() && expected == Some(Vendor::Intel)));
            // Both vendors have `-ffp-contract` and `-gline-tables-only`.
            for flag in scope
                .flags
                .iter_mut()
                .filter(|flag| flag.via == Via::Guess && is_option_string && !is_amd)
            {
                if flag.channel == Set::Clang
                    && recognise::spelled(&flag.argument.text, Set::IgcApi).is_some()
                {
                    flag.channel = Set::IgcApi;
                }
            }
            scope.flags.retain(|flag| match flag.vendor() {
                _ if is_certain(flag) => true,
                Vendor::Amd => is_amd,
                Vendor::Intel if flag.via == Via::Guess => is_option_string && !is_amd,
                Vendor::Intel => !is_amd || certain.contains(&Vendor::Intel),
            });
        }
    }
}

fn is_standard_opencl(flag: &Flag) -> bool {
    flag.argument.text.starts_with("-cl-") && !flag.argument.text.starts_with("-cl-intel")
}

fn vendors_of(scope: &Scope, counts: impl Fn(&Flag) -> bool) -> impl Iterator<Item = Vendor> {
    let of_flags = scope.flags.iter().filter(move |flag| counts(flag)).map(Flag::vendor);
    let of_targets =
        scope.targets.iter().filter(|name| name.role != Role::Override).map(|name| name.vendor());
    of_flags
        .chain(of_targets)
        .chain((scope.language == Some(scope::Language::Hip)).then_some(Vendor::Amd))
}
