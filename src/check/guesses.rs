//! `-O3` or `-g` is ours only where something else shows whose line this is.

use std::collections::BTreeSet;

use super::recognise::spelled;
use super::scope::{Flag, Scope, Via};
use crate::catalog::{Set, Vendor};

/// Whose line it is, by what is unmistakable in it, or else by what the user works with.
pub fn settle(scopes: &mut [(Scope, usize)], expected: Option<Vendor>) {
    let shown: BTreeSet<Vendor> = scopes
        .iter()
        .flat_map(|(scope, _)| scope.vendors(is_certain))
        .collect();
    let assumed = expected.filter(|_| shown.is_empty());
    let is_amd = shown.contains(&Vendor::Amd) || assumed == Some(Vendor::Amd);
    let is_amd_alone = is_amd && !shown.contains(&Vendor::Intel);

    for (scope, _) in scopes {
        let is_intel = assumed == Some(Vendor::Intel) || scope.flags.iter().any(shows_igc_string);
        let is_igc_string = is_intel && !is_amd && is_bare_string(scope);
        if is_igc_string {
            scope.flags.iter_mut().for_each(prefer_igc);
        }
        scope.flags.retain(|flag| match flag.vendor() {
            _ if is_certain(flag) => true,
            Vendor::Amd => is_amd,
            Vendor::Intel if flag.via == Via::Guess => is_igc_string,
            Vendor::Intel => !is_amd_alone,
        });
    }
}

/// clang takes the standard `-cl-` flags too.
fn is_certain(flag: &Flag) -> bool {
    let word = &flag.argument.text;
    let is_standard_opencl = word.starts_with("-cl-") && !word.starts_with("-cl-intel");
    flag.via != Via::Guess && !(flag.via == Via::Nothing && is_standard_opencl)
}

/// An `IGC_` variable says nothing of the words beside it.
fn shows_igc_string(flag: &Flag) -> bool {
    let is_variable = flag.via == Via::Environment && flag.carriage.igc_opts == 0;
    flag.vendor() == Vendor::Intel && flag.via != Via::Guess && !is_variable
}

/// Options and nothing else, as a runtime is given them.
fn is_bare_string(scope: &Scope) -> bool {
    let fits = |flag: &Flag| {
        flag.is_uncarried() || matches!(flag.via, Via::IgcOpts | Via::Xfinalizer | Via::Environment)
    };
    scope.targets.is_empty() && scope.language.is_none() && scope.flags.iter().all(fits)
}

/// Both vendors have `-ffp-contract` and `-gline-tables-only`.
fn prefer_igc(flag: &mut Flag) {
    let is_guessed_clang = flag.via == Via::Guess && flag.channel == Set::Clang;
    if is_guessed_clang && spelled(&flag.argument.text, Set::IgcApi).is_some() {
        flag.channel = Set::IgcApi;
    }
}
