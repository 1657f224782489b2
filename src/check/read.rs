//! Collects the distinct invocations of a source, and settles whose flags they hold.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::catalog::{Set, Vendor};
use crate::fault::Fault;
use crate::invocation::{Argument, Flag, Invocation, Language, Payload, Role, TargetRole};
use crate::invocation::{igc, llvm, spelling};
use crate::sources::{Guard, Guards, ResponseFiles, Source};

pub struct Invocations {
    /// Each distinct one in the order of the input, and how often it came.
    pub(super) distinct: Vec<(Invocation, usize)>,
    pub(super) guards: Guards,
    /// Whether the source is of a kind that leaves out the build's link steps.
    pub(super) lacks_links: bool,
}

impl Invocations {
    /// `expected` is the vendor that the user is known to be working with.
    pub fn read(
        source: &Source,
        files: &dyn ResponseFiles,
        expected: Option<Vendor>,
    ) -> Result<Self, Fault> {
        let guards = source.guards();
        // The rank and the count of each. The same flags under another guard are another case.
        let mut seen: HashMap<(Invocation, Vec<Guard>), (usize, usize)> = HashMap::new();
        source.read(files, &mut |invocation| {
            if invocation.has_anything_to_check() {
                let (invocation, rank) = (essence(invocation), seen.len());
                let words = invocation.arguments.iter().map(|argument| &argument.word);
                let errors = invocation.syntax_errors.iter().map(|(word, _)| word);
                let guarded = words.chain(errors).map(|word| guards.of(word)).collect();
                seen.entry((invocation, guarded)).or_insert((rank, 0)).1 += 1;
            }
        })?;
        let in_order = seen.into_iter().sorted_by_key(|(_, (rank, _))| *rank);
        let mut distinct = in_order
            .map(|((invocation, _), (_, count))| (invocation, count))
            .collect_vec();
        settle_doubtful_flags(&mut distinct, expected);
        Ok(Self {
            distinct,
            guards,
            lacks_links: source.is_database(),
        })
    }

    /// Leaves out the findings about the flags and GPUs of these names.
    pub fn ignoring(self, names: &[String]) -> Self {
        Self {
            guards: self.guards.ignoring(names),
            ..self
        }
    }

    /// The vendors whose compilers are needed to judge them.
    pub fn vendors(&self) -> BTreeSet<Vendor> {
        self.distinct
            .iter()
            .flat_map(|(invocation, _)| vendors(invocation, |_| true))
            .collect()
    }
}

/// Without files and other arguments, so that a database is judged once for each set of flags.
fn essence(mut invocation: Invocation) -> Invocation {
    invocation.arguments.retain(Argument::is_flag_or_target);
    invocation.arguments.shrink_to_fit();
    Invocation {
        directory: None,
        ..invocation
    }
}

/// The vendors of its targets, of its language, and of those flags that `count`.
fn vendors(invocation: &Invocation, count: fn(Flag) -> bool) -> impl Iterator<Item = Vendor> {
    let of_flags = invocation
        .flags()
        .filter(move |flag| count(*flag))
        .map(Flag::vendor);
    let built = invocation
        .targets()
        .filter(|name| name.role != TargetRole::Override);
    let of_language = (invocation.language == Some(Language::Hip)).then_some(Vendor::Amd);
    of_flags
        .chain(built.map(|name| name.vendor()))
        .chain(of_language)
}

/// `-O3` or `-g` is ours only where something else shows whose input this is: what is
/// unmistakable in it, or else what the user works with.
fn settle_doubtful_flags(invocations: &mut [(Invocation, usize)], expected: Option<Vendor>) {
    let shown: BTreeSet<Vendor> = invocations
        .iter()
        .flat_map(|(one, _)| vendors(one, is_certain))
        .collect();
    let assumed = expected.filter(|_| shown.is_empty());
    let is_amd = shown.contains(&Vendor::Amd) || assumed == Some(Vendor::Amd);
    let is_amd_alone = is_amd && !shown.contains(&Vendor::Intel);

    for (invocation, _) in invocations {
        let is_intel =
            assumed == Some(Vendor::Intel) || invocation.flags().any(shows_option_string);
        let is_option_string = is_intel && !is_amd && has_options_alone(invocation);
        if is_option_string {
            invocation.arguments.iter_mut().for_each(prefer_igc);
        }
        let is_ours = |flag: Flag| match flag.vendor() {
            _ if is_certain(flag) => true,
            Vendor::Amd => is_amd,
            Vendor::Intel if is_common_name(flag) => is_option_string,
            Vendor::Intel => !is_amd_alone,
        };
        invocation
            .arguments
            .retain(|argument| argument.as_flag().is_none_or(is_ours));
    }
}

/// Whether nothing carries `flag`, and its name could be any tool's.
pub(super) fn is_common_name(flag: Flag) -> bool {
    flag.is_bare()
        && match flag.set {
            Set::Amdgpu | Set::IgcKeys | Set::Icpx => false,
            Set::Clang | Set::Llvm => !llvm::recognise::is_for_gpus(flag.name()),
            Set::IgcApi | Set::IgcInternal | Set::Visa => {
                !igc::recognise::is_unmistakable(flag.text(), flag.set)
            }
        }
}

/// clang takes the standard `-cl-` flags too, so those do not show that IGC is meant.
fn is_certain(flag: Flag) -> bool {
    let is_standard_opencl =
        flag.text().starts_with("-cl-") && !flag.text().starts_with("-cl-intel");
    !is_common_name(flag) && !(flag.is_bare() && is_standard_opencl)
}

/// An `IGC_` variable or a flag of icpx says nothing of the words beside it.
fn shows_option_string(flag: Flag) -> bool {
    flag.vendor() == Vendor::Intel
        && flag.set != Set::Icpx
        && !is_common_name(flag)
        && !flag.is_in(Payload::Variables)
}

/// As a runtime is given them: no target, no file and no argument of ocloc's.
fn has_options_alone(invocation: &Invocation) -> bool {
    let fits = |flag: Flag| {
        let outermost = flag.carriers.first().map(|carrier| carrier.payload);
        flag.is_bare()
            || matches!(
                outermost,
                Some(Payload::Keys | Payload::FinalizerFlag | Payload::Variables)
            )
    };
    invocation.targets().next().is_none()
        && invocation.language.is_none()
        && invocation.flags().all(fits)
}

/// Both vendors have `-ffp-contract` and `-gline-tables-only`.
fn prefer_igc(argument: &mut Argument) {
    let is_shared = |flag: Flag| {
        flag.set == Set::Clang
            && is_common_name(flag)
            && spelling::find(flag.text(), Set::IgcApi).is_some()
    };
    if argument.as_flag().is_some_and(is_shared) {
        argument.role = Role::Flag(Set::IgcApi);
    }
}
