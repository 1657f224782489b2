//! Collects the distinct invocations of a document, and settles whose flags they hold.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::catalog::{ErrorMessage, Gpu, ReleaseId, Set, Tool, Vendor};
use crate::check::input::{Document, Guard, Guards, ResponseFiles, name_of};
use crate::diagnostic::Fault;
use crate::invocation::{Argument, Flag, Invocation, Language, Payload, Role, TargetRole, Word};
use crate::invocation::{igc, is_computed, llvm, spelling};

/// Of the flags and targets in distinct commands. Real builds have a few hundred.
const MAX_ARGUMENTS: usize = 100_000;

pub struct Invocations {
    /// Each distinct one in the order of the input, and how often it came.
    pub(super) distinct: Vec<(Invocation, usize)>,
    pub(super) guards: Guards,
    /// Whether the document is of a kind that leaves out the build's link steps.
    pub(super) lacks_links: bool,
    pub(super) messages: Vec<ErrorMessage>,
    pub(super) unknown_errors: Vec<Word>,
    pub(super) listed_gpus: Vec<(Word, &'static Gpu)>,
    /// Whether a list of GPUs also has something that may stand for any, such as `native`.
    pub(super) has_open_targets: bool,
    /// The release that the input as a whole names.
    release: Option<ReleaseId>,
    /// Whether a release that the input names is preferred to the user's compiler.
    follows_names: bool,
}

fn refuse_too_many(arguments: usize) -> Result<(), Fault> {
    if arguments <= MAX_ARGUMENTS {
        return Ok(());
    }
    let message = format!(
        "the input has more than the limit of {MAX_ARGUMENTS} flags and targets, not counting repeated commands"
    );
    Err(Fault::new(message).fix("check it in parts"))
}

impl Invocations {
    /// `expected` is the vendor that the user is known to be working with.
    pub fn read(
        document: &Document,
        files: &dyn ResponseFiles,
        expected: Option<Vendor>,
    ) -> Result<Self, Fault> {
        let guards = document.guards();
        // For each distinct invocation, its position and how often it occurs. The same flags under
        // another condition count as another invocation.
        let mut seen: HashMap<(Invocation, Vec<Guard>), (usize, usize)> = HashMap::new();
        let (mut has_open_targets, mut has_sycl, mut kept) = (false, false, 0);
        document.read(files, &mut |invocation| {
            has_sycl |= invocation.language == Some(Language::Sycl);
            has_open_targets |= is_open(&invocation);
            if invocation.has_anything_to_check() {
                let (invocation, rank) = (essence(invocation), seen.len());
                let guarded = words(&invocation).map(|word| guards.of(word)).collect_vec();
                let size = guarded.len();
                let (_, count) = seen.entry((invocation, guarded)).or_insert_with(|| {
                    kept += size;
                    (rank, 0)
                });
                *count += 1;
            }
            refuse_too_many(kept)
        })?;
        let in_order = seen.into_iter().sorted_by_key(|(_, (rank, _))| *rank);
        let mut distinct = in_order
            .map(|((invocation, _), (_, count))| (invocation, count))
            .collect_vec();
        drop_options_of_sycls_llvm(&mut distinct, has_sycl);
        settle_doubtful_flags(&mut distinct, expected);
        Ok(Self {
            distinct,
            guards,
            lacks_links: document.is_database(),
            messages: document.messages().to_vec(),
            unknown_errors: document.unknown_errors(),
            listed_gpus: document.listed_gpus(),
            has_open_targets,
            release: document.release(),
            follows_names: false,
        })
    }

    /// Judges a command that names its compiler, such as `clang-14`, by that release.
    pub fn by_named_releases(self) -> Self {
        Self {
            follows_names: true,
            ..self
        }
    }

    /// Whether a compiler or runtime says anything in it, known or not.
    pub fn is_log(&self) -> bool {
        !self.messages.is_empty() || !self.unknown_errors.is_empty()
    }

    /// Whether it has no flag, target, mistake or known message.
    pub fn is_empty(&self) -> bool {
        let mut invocations = self.distinct.iter();
        self.messages.is_empty()
            && self.listed_gpus.is_empty()
            && !invocations.any(|(one, _)| one.has_anything_to_check())
    }

    /// For a file that is no part of the build. It quotes messages and flags, so it has no messages
    /// of its own, and what is wrong with its flags is only a note.
    pub fn aside(mut self) -> Self {
        self.guards.is_aside = true;
        self.messages.clear();
        self
    }

    pub fn without_unknown_errors(mut self) -> Self {
        self.unknown_errors.clear();
        self
    }

    /// The release to judge `invocation` by, or with `None` a message, if the input names one.
    pub(super) fn named_release(
        &self,
        invocation: Option<&Invocation>,
        vendor: Vendor,
    ) -> Option<ReleaseId> {
        if !self.follows_names || vendor != Vendor::Amd {
            return None;
        }
        let program = invocation.and_then(|invocation| invocation.program.first());
        program
            .and_then(|path| ReleaseId::in_path(path))
            .or_else(|| self.release.clone())
    }

    /// Each release that something is judged by because the input names it.
    pub fn named_releases(&self) -> BTreeSet<ReleaseId> {
        let needs = self.needs();
        needs
            .filter_map(|(invocation, vendor)| self.named_release(invocation, vendor))
            .collect()
    }

    /// The invocation that `word` is an argument of.
    pub(super) fn invocation_at(&self, word: &Word) -> Option<&Invocation> {
        let mut invocations = self.distinct.iter().map(|(invocation, _)| invocation);
        invocations.find(|one| one.targets().any(|name| name.word.span == word.span))
    }

    /// Whether it has a flag or GPU of this name, which no catalog need know.
    pub fn has_word(&self, name: &str) -> bool {
        let words = self.distinct.iter().flat_map(|(one, _)| words(one));
        let subjects = self.messages.iter().map(|message| &message.subject);
        let mut texts = words.map(|word| &word.text).chain(subjects);
        texts.any(|text| name_of(text) == name_of(name))
    }

    /// Leaves out the findings of the rules, and about the flags and GPUs, of these names.
    pub fn ignoring(self, names: &[String]) -> Self {
        Self {
            guards: self.guards.ignoring(names),
            ..self
        }
    }

    /// The vendors for which the user's compiler is needed to judge them.
    pub fn vendors(&self) -> BTreeSet<Vendor> {
        let needs = self.needs();
        let unnamed =
            needs.filter(|(invocation, vendor)| self.named_release(*invocation, *vendor).is_none());
        unnamed.map(|(_, vendor)| vendor).collect()
    }

    /// The vendors whose compilers are needed: by each invocation, and then by each error message.
    fn needs(&self) -> impl Iterator<Item = (Option<&Invocation>, Vendor)> {
        let of_invocations = self.distinct.iter().flat_map(|(invocation, _)| {
            let own: BTreeSet<_> = vendors(invocation, |_| true).collect();
            own.into_iter()
                .map(move |vendor| (Some(invocation), vendor))
        });
        of_invocations.chain(
            self.messages
                .iter()
                .map(|message| (None, message.problem.vendor)),
        )
    }
}

/// The words that a finding can be about.
fn words(invocation: &Invocation) -> impl Iterator<Item = &Word> {
    let arguments = invocation.arguments.iter().map(|argument| &argument.word);
    arguments.chain(invocation.syntax_errors.iter().map(|(word, _)| word))
}

/// Whether it builds for some GPUs by name, and for others that only its build or driver knows.
fn is_open(invocation: &Invocation) -> bool {
    const FOR_ANY_GPU: [&str; 4] = ["native", "all", "amdgcnspirv", "spir64"];
    let is_open_entry = |Argument {
                             role,
                             word,
                             carriers,
                             ..
                         }: &Argument| {
        let payload = carriers.last().map(|carrier| carrier.payload);
        let is_entry = matches!(payload, Some(Payload::Targets(role)) if role != TargetRole::Cpu && role.is_built());
        is_entry
            && *role == Role::Other
            && (is_computed(&word.text) || FOR_ANY_GPU.contains(&word.text.as_str()))
    };
    invocation.targets().any(|name| name.role.is_built())
        && invocation.arguments.iter().any(is_open_entry)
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

/// A SYCL compiler has an LLVM of its own, with options that no release for AMD has.
fn drop_options_of_sycls_llvm(invocations: &mut [(Invocation, usize)], has_sycl: bool) {
    for (invocation, _) in invocations {
        let is_sycls = match invocation.tool {
            Some(Tool::Icpx) => true,
            Some(_) => invocation.language == Some(Language::Sycl),
            None => has_sycl,
        };
        if is_sycls && !vendors(invocation, |flag| flag.set == Set::Amdgpu).contains(&Vendor::Amd) {
            invocation
                .arguments
                .retain(|argument| argument.role != Role::Flag(Set::Llvm));
        }
    }
}

/// `-O3` or `-g` is ours only where something else shows whose input this is: what is
/// unmistakable in it, or else what the user works with.
fn settle_doubtful_flags(invocations: &mut [(Invocation, usize)], expected: Option<Vendor>) {
    let shown: BTreeSet<Vendor> = invocations
        .iter()
        .flat_map(|(one, _)| vendors(one, is_certain))
        .collect();
    let assumed = if shown.is_empty() { expected } else { None };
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
            Set::Amdgpu | Set::IgcKeys | Set::Icpx | Set::Triton => false,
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
    let could_be_clangs = flag.is_bare() && is_standard_opencl;
    !is_common_name(flag) && !could_be_clangs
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
