//! Says why a compiler lacks an option or a GPU, in the terms of that compiler's own series.

use itertools::Itertools;

use crate::catalog::{Compiler, Gpu, Opt, ReleaseId, ReleaseSet, Series, Set, Shipped};
use crate::catalog::{Version, catalog};
use crate::diagnostic::declare::say;
use crate::diagnostic::rule::Wording;

/// Where the releases that have something lie, seen from a compiler that lacks it.
#[derive(Clone, Copy, PartialEq)]
enum Absence {
    Newer,
    Removed,
    OnlyInFork,
    /// Both older and newer releases have it, or none does.
    Unexplained,
}

impl Absence {
    fn of(releases: ReleaseSet, compiler: &Compiler) -> Self {
        let own = compiler.shipped();
        let upstream = own.upstream.as_ref().and_then(|id| catalog().shipped(id));
        let is_fork = |shipped: &Shipped| shipped.id.series.is_fork();
        // A fork that never had it is judged by the upstream release that it is based on.
        let explained =
            Self::within_series(releases, own).or_else(|| Self::within_series(releases, upstream?));
        match explained {
            Some(absence) => absence,
            None if catalog().members(releases).any(is_fork) => Absence::OnlyInFork,
            None => Absence::Unexplained,
        }
    }

    /// `None` if no release in the series of `own` is among `releases`.
    fn within_series(releases: ReleaseSet, own: &Shipped) -> Option<Self> {
        let having = catalog().members(in_series_of(own, releases));
        let (first, last) = having.map(|s| s.index).minmax().into_option()?;
        Some(if last < own.index {
            Absence::Removed
        } else if first > own.index {
            Absence::Newer
        } else {
            Absence::Unexplained
        })
    }

    fn clause(self) -> &'static str {
        match self {
            Absence::Newer => ", which is newer",
            Absence::Removed => ", which was removed",
            Absence::OnlyInFork => ", which exists only in ROCm's fork of LLVM",
            Absence::Unexplained => "",
        }
    }
}

/// Why `compiler` cannot take `option`, and what to do instead.
pub fn lacking_option(option: &Opt, compiler: &Compiler) -> Wording {
    let name = option.name();
    match (option.id().set == Set::Triton, compiler.is_triton()) {
        (true, false) => {
            return say!("{name} is an option of Triton, and not of {compiler}")
                .fix("use the triton format");
        }
        (false, true) => {
            return say!(
                "{compiler} has no known route for {name}, and would ignore it in silence"
            )
            .maybe_fix(tritons_with(|triton| triton.facts(option).is_some()));
        }
        _ => {}
    }
    let releases = option.releases.union(option.assumed_in);
    let absence = if option.vendor() == compiler.vendor() {
        Absence::of(releases, compiler)
    } else {
        Absence::Unexplained
    };
    let clause = absence.clause();
    let is_assumed = compiler.shipped().upstream.is_some()
        && option.vendor() == compiler.vendor()
        && compiler.assumes(option.id());
    let evidence = if is_assumed {
        " (going by the upstream LLVM that it is based on)"
    } else {
        ""
    };
    let asserts = if option.facts.asserts_only {
        " (builds with assertions only)"
    } else {
        ""
    };
    let replacement = match absence {
        Absence::Removed | Absence::OnlyInFork => replacement(option, compiler),
        Absence::Newer | Absence::Unexplained => None,
    };
    let whereabouts = whereabouts(releases, compiler).map(|text| text + asserts);
    say!("{compiler} does not have {name}{clause}{evidence}")
        .maybe_fix(join_advice(replacement, whereabouts))
}

pub fn lacking_gpu(gpu: &Gpu, compiler: &Compiler) -> Wording {
    let successor = gpu.successor.as_ref();
    let successor = successor.filter(|name| compiler.release.processor(name).is_some());
    let successor = successor.map(|successor| format!("use its successor {successor}"));
    let elsewhere = match compiler.is_triton() {
        true => tritons_with(|triton| triton.processor(gpu).is_some()),
        false => whereabouts(gpu.releases, compiler),
    };
    let fix = join_advice(successor, elsewhere);
    say!("{compiler} does not know {gpu}").maybe_fix(fix)
}

/// The releases of a GPU or of an LLVM option leave Triton's out, so each of those is asked.
fn tritons_with(has_it: impl Fn(&Compiler) -> bool) -> Option<String> {
    let tritons = catalog().series(Series::Triton);
    let having = tritons.filter(|shipped| has_it(catalog().compiler(shipped)));
    let ranges = catalog().release_ranges(having.collect());
    if ranges.is_empty() {
        return None;
    }
    Some(format!("it is in {ranges}"))
}

/// Advice to use the option that took over, if `compiler` has that.
fn replacement(option: &Opt, compiler: &Compiler) -> Option<String> {
    let setting = option.rules().replaced_by.as_ref()?;
    let id = setting.split('=').next()?.parse().ok()?;
    compiler.release.facts(&id)?;
    let (_, without_set) = setting.split_once('/')?;
    let is_same_name = id.name == option.name();
    let advised = if is_same_name { setting } else { without_set };
    // A value stands for the old switch being on.
    let when = if setting.contains('=') {
        "to turn it on, "
    } else {
        ""
    };
    Some(format!("{when}use {advised} instead"))
}

/// Which releases to turn to. Those of the compiler's own series come before any other.
fn whereabouts(releases: ReleaseSet, compiler: &Compiler) -> Option<String> {
    let own = compiler.shipped();
    let in_series = in_series_of(own, releases);
    let ranges = |set| catalog().release_ranges(set);
    let Some(first) = catalog().members(in_series).next() else {
        let is_forks_vendor = catalog().members(releases).next()?.vendor == own.vendor;
        return Some(if own.id.series.is_fork() && is_forks_vendor {
            let (series, upstream) = (own.id.series, ranges(releases));
            format!("no {series} release has it, only upstream's {upstream}")
        } else {
            format!("it is in {}", ranges(releases))
        });
    };
    let from_first = catalog().series(own.id.series);
    let from_first: ReleaseSet = from_first.filter(|s| s.index >= first.index).collect();
    Some(if !own.id.series.is_fork() || first.index <= own.index {
        format!("it is in {}", ranges(in_series))
    } else if in_series == from_first {
        format!("it needs {} or later", spoken_name(first))
    } else {
        let (first, all) = (spoken_name(first), ranges(in_series));
        format!("it needs {first}, and is only in {all}")
    })
}

/// What users call the first version of `shipped`: `llvm-21`, `ROCm 6.4` or `ROCm 6.4.1`.
pub fn spoken_name(shipped: &Shipped) -> String {
    let (series, first) = (shipped.id.series, shipped.first_version());
    if !series.is_fork() {
        return shipped.name.clone();
    }
    let version: Version = match first.numbers() {
        [_, _, 0] => first.minor(),
        _ => first.clone(),
    };
    ReleaseId { series, version }.title()
}

fn in_series_of(own: &Shipped, releases: ReleaseSet) -> ReleaseSet {
    let members = catalog().members(releases);
    members.filter(|s| s.id.series == own.id.series).collect()
}

fn join_advice(first: Option<String>, second: Option<String>) -> Option<String> {
    let both = first.into_iter().chain(second);
    both.reduce(|first, second| format!("{first}; {second}"))
}
