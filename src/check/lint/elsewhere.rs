//! What the whole input says, for the findings that one invocation cannot settle.

use std::collections::HashSet;

use crate::catalog::Set;
use crate::invocation::{Flag, Invocation, Payload};

#[derive(Default)]
pub struct Elsewhere<'a> {
    /// The names of the flags that some link step is given.
    linked: HashSet<&'a str>,
    /// The names of the flags that a carrier hands to a linker.
    for_linker: HashSet<&'a str>,
    pub has_visa_in_igc_opts: bool,
}

impl<'a> Elsewhere<'a> {
    pub fn of(invocations: impl Iterator<Item = &'a Invocation>) -> Self {
        let mut elsewhere = Self::default();
        for invocation in invocations {
            for flag in invocation.flags() {
                elsewhere
                    .linked
                    .extend(invocation.links().then_some(flag.name()));
                elsewhere
                    .for_linker
                    .extend(flag.is_for_linker().then_some(flag.name()));
                elsewhere.has_visa_in_igc_opts |=
                    flag.set == Set::Visa && flag.is_in(Payload::Keys);
            }
        }
        elsewhere
    }

    pub fn links(&self, flag: Flag) -> bool {
        self.linked.contains(flag.name())
    }

    pub fn gives_to_linker(&self, flag: Flag) -> bool {
        self.for_linker.contains(flag.name())
    }
}
