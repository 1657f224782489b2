//! The compiler in use for each vendor, and what changing it does to the values.

use itertools::Itertools;
use strum::Display;

use super::{Notice, Placement, State, Tone};
use crate::catalog::{Compiler, Gpu, OptionId, Vendor, catalog};
use crate::describe::{Difference, compare_compilers};
use crate::search::Index;
use crate::selection::{Selection, Spelled, judge, judge_gpu};
use crate::tui::messages::{Effect, Preference};

/// What another compiler does to a value that is set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
enum Consequence {
    #[strum(to_string = "back in")]
    BackIn,
    #[strum(to_string = "left out")]
    LeftOut,
    #[strum(to_string = "new default for")]
    NewDefault,
    #[strum(to_string = "respelled")]
    Respelled,
}

impl State {
    pub fn compiler(&self, vendor: Vendor) -> &'static Compiler {
        match self.compilers.get(&vendor) {
            Some(compiler) => compiler,
            None => catalog().newest(vendor),
        }
    }

    /// Whether the compiler for the current GPU is still to come.
    pub fn is_loading(&self) -> bool {
        self.vendor()
            .is_some_and(|vendor| self.loading.contains(&vendor))
    }

    /// The vendors that have no compiler yet, each with its pinned release. The current GPU's is
    /// first.
    pub fn compilers_to_find(&self) -> Vec<(Vendor, Option<&'static Compiler>)> {
        self.loading
            .iter()
            .sorted_by_key(|&&vendor| self.vendor() != Some(vendor))
            .map(|&vendor| (vendor, self.profile.pins.get(&vendor).copied()))
            .collect()
    }

    pub fn use_compiler(&mut self, compiler: &'static Compiler) {
        let extends_catalog =
            |compiler: &Compiler| !compiler.own_options.is_empty() || !compiler.own_gpus.is_empty();
        self.loading.remove(&compiler.vendor());
        let old = self.compilers.insert(compiler.vendor(), compiler);
        if extends_catalog(compiler) || old.is_some_and(extends_catalog) {
            self.index = Index::new(&self.compilers.values().copied().collect_vec());
            self.search(Placement::SameRow);
        }
    }

    /// Uses the compiler that was found at the start, unless the user has picked one meanwhile.
    pub(super) fn start_with_compiler(
        &mut self,
        compiler: &'static Compiler,
        announcement: Option<String>,
    ) {
        if !self.loading.contains(&compiler.vendor()) {
            return;
        }
        self.use_compiler(compiler);
        if self.status.is_none() && self.vendor() == Some(compiler.vendor()) {
            self.status = announcement.map(|text| Notice::new(Tone::Plain, text));
        }
    }

    /// Uses the compiler that the user picked, and says what that does to the values.
    pub(super) fn switch_compiler(&mut self, new: &'static Compiler) {
        let vendor = new.vendor();
        let Notice { tone, text } = match self.gpu.filter(|gpu| gpu.vendor() == vendor) {
            Some(gpu) => describe_switch(self.selection(), gpu, self.compiler(vendor), new),
            None => Notice::new(Tone::Good, format!("now the compiler for {vendor} GPUs")),
        };
        self.use_compiler(new);
        self.queue(Effect::Remember(Preference::Compiler(new)));
        self.say(tone, format!("{new}: {text}"));
    }
}

fn describe_switch(
    selection: &Selection,
    gpu: &'static Gpu,
    old: &'static Compiler,
    new: &'static Compiler,
) -> Notice {
    if let Some(finding) = judge_gpu(gpu, new).filter(|finding| finding.is_error()) {
        return Notice::new(Tone::Bad, finding);
    }
    let groups = consequences(selection, gpu, old, new)
        .into_iter()
        .into_group_map();
    if groups.is_empty() {
        return Notice::new(Tone::Good, "your values are unaffected");
    }
    let tone = if groups.contains_key(&Consequence::LeftOut) {
        Tone::Warning
    } else {
        Tone::Good
    };
    let mut clauses = groups
        .into_iter()
        .sorted()
        .map(|(consequence, names)| format!("{consequence} {}", names.join(", ")));
    Notice::new(tone, clauses.join("; "))
}

/// The name of each option in `selection` that `new` treats differently from `old`.
fn consequences<'a>(
    selection: &'a Selection,
    gpu: &'static Gpu,
    old: &'static Compiler,
    new: &'static Compiler,
) -> Vec<(Consequence, &'a str)> {
    let [before, after] = [old, new].map(|compiler| judge(selection, Some(gpu), compiler).spelled);
    let words = |spelled: &[Spelled], id: &OptionId| {
        let own = spelled.iter().find(|spelled| spelled.option.id() == id)?;
        Some(own.words.clone())
    };
    let differences = compare_compilers(old, new);
    let has_new_default = |wanted: &OptionId| {
        differences
            .iter()
            .any(|difference| matches!(difference, Difference::Default { id, .. } if *id == wanted))
    };
    let consequence = |id| match (words(&before, id), words(&after, id)) {
        (_, None) => Some(Consequence::LeftOut),
        (None, Some(_)) => Some(Consequence::BackIn),
        (before, after) if before != after => Some(Consequence::Respelled),
        _ => has_new_default(id).then_some(Consequence::NewDefault),
    };
    selection
        .keys()
        .filter_map(|id| Some((consequence(id)?, id.name.as_str())))
        .collect()
}
