//! Finding a builtin, intrinsic, instruction or matrix shape, and asking which GPUs have it.

use std::sync::LazyLock;

use itertools::Itertools;

use super::{BUILTIN_PREFIX, Catalog, Cell, Compiler, Element, Gpu, INTRINSIC_PREFIX, Operation};
use super::{OperationKind, Operations, ReleaseSet, catalog, decode, parse_matrix_name};

static OPERATIONS: LazyLock<Operations> =
    LazyLock::new(|| decode(include_bytes!(concat!(env!("OUT_DIR"), "/operations.bin"))));

/// The short name of each, one to a line.
const SHORT_NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/operations.txt"));

/// Words that tell apart the forms of one operation.
const FORM_WORDS: [&str; 4] = ["gfx12", "w32", "w64", "1k"];

/// Suffixes that choose one encoding of an instruction.
const ENCODINGS: [&str; 4] = ["_dpp", "_sdwa", "_e32", "_e64"];

impl Catalog {
    /// Sorted by name. The first call decodes them.
    pub fn operations(&self) -> &'static [Operation] {
        &OPERATIONS.all
    }

    /// Whether the short name of any operation contains `word`. This does not decode them.
    pub fn is_in_an_operation_name(&self, word: &str) -> bool {
        memchr::memmem::find(SHORT_NAMES.as_bytes(), word.as_bytes()).is_some()
    }

    /// The operation that `typed` names in full, as source, IR, assembly or an error message has
    /// it. An intrinsic may have its type suffixes, and an instruction those of its encoding.
    pub fn operation(&self, typed: &str) -> Option<&'static Operation> {
        let is_around = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        let typed = typed.split('(').next()?.trim_matches(is_around);
        let lower = typed.to_ascii_lowercase();
        let mut name = ENCODINGS
            .iter()
            .fold(&*lower, |name, suffix| name.trim_end_matches(suffix));
        if let Some(found) = exact(typed).or_else(|| exact(&lower)) {
            return Some(found);
        }
        while exact(name).is_none() && name.starts_with(INTRINSIC_PREFIX) {
            let (shorter, suffix) = name.rsplit_once('.')?;
            name = is_type_suffix(suffix).then_some(shorter)?;
        }
        exact(name)
    }

    /// Like `operation`, but a builtin may also go without `__builtin_amdgcn_`.
    pub fn find_operation(&self, typed: &str) -> Option<&'static Operation> {
        self.operation(typed)
            .or_else(|| self.operation(&format!("{BUILTIN_PREFIX}{}", typed.trim())))
    }
}

fn exact(name: &str) -> Option<&'static Operation> {
    let all = &OPERATIONS.all;
    all.get(all.binary_search_by_key(&name, |one| &one.name).ok()?)
}

/// Such as `i32`, `v8f32`, `bf16` or `p1`.
fn is_type_suffix(word: &str) -> bool {
    word.starts_with(['i', 'f', 'v', 'b', 'p']) && word.ends_with(|c: char| c.is_ascii_digit())
}

impl Operation {
    /// Whether `gpu` has it, by the newest release that knows them both.
    pub fn on(&self, gpu: &Gpu) -> Cell<'static> {
        let is_unlisted = gpu.row.is_none() && gpu.vendor() == self.vendor;
        if is_unlisted || self.unknown_on.contains(gpu) {
            Cell::Unknown
        } else {
            Cell::Has(self.gpus.contains(gpu))
        }
    }

    /// Whether `compiler` compiles it for `gpu`. Only builtins were asked of each release, and
    /// only of upstream's, so the rest get the answer of `on`.
    pub fn on_with(&self, gpu: &Gpu, compiler: &Compiler) -> Cell<'static> {
        let release = compiler.shipped().index;
        let was_asked = self.builtin.is_some() && OPERATIONS.releases.contains(release);
        if was_asked && gpu.releases.contains(release) {
            Cell::Has(self.releases_on(gpu).contains(release))
        } else {
            self.on(gpu)
        }
    }

    /// A builtin also goes by its short name.
    pub fn aliases(&self) -> Vec<&str> {
        Vec::from_iter(self.builtin.as_ref().map(|_| self.short_name()))
    }

    /// The GPUs that have it, in the catalog's order.
    pub fn gpus(&self) -> impl Iterator<Item = &'static Gpu> + use<> {
        let set = self.gpus;
        catalog().gpus.iter().filter(move |gpu| set.contains(gpu))
    }

    /// The releases that have this builtin or intrinsic. Empty for the other kinds.
    pub fn releases(&self) -> ReleaseSet {
        let sets = self.by_release.iter().map(|(releases, _)| *releases);
        sets.fold(ReleaseSet::default(), ReleaseSet::union)
    }

    /// The releases that compile this builtin or intrinsic for `gpu`.
    pub fn releases_on(&self, gpu: &Gpu) -> ReleaseSet {
        let having = self
            .by_release
            .iter()
            .filter(|(_, gpus)| gpus.contains(gpu));
        having.fold(ReleaseSet::default(), |all, (some, _)| all.union(*some))
    }

    /// The builtins that compile to this intrinsic.
    pub fn builtins(&self) -> impl Iterator<Item = &'static Operation> {
        OPERATIONS.all.iter().filter(|other| {
            let intrinsic = other.builtin.as_ref().and_then(|b| b.intrinsic.as_ref());
            intrinsic == Some(&self.name)
        })
    }

    /// What `gpu` has in its place, of the same kind: its other forms, such as the `_gfx12` form
    /// of a WMMA builtin, or else the matrix multiplies of the same types and the nearest shape.
    /// Their operands may differ.
    pub fn forms_on(&self, gpu: &Gpu) -> Vec<&'static Operation> {
        let others = OPERATIONS.all.iter().filter(|other| {
            other.kind == self.kind && other.name != self.name && other.gpus.contains(gpu)
        });
        let stem = self.stem();
        let forms = others.clone().filter(|other| other.stem() == stem);
        let forms = forms.collect_vec();
        let matrix = |operation: &Operation| parse_matrix_name(&operation.name, Element::Fp8Ocp);
        let Some((types, shape)) = matrix(self).filter(|_| forms.is_empty()) else {
            return forms;
        };
        let distance = |other: &Operation| {
            let (_, theirs) = matrix(other).filter(|(theirs, _)| *theirs == types)?;
            Some((theirs.m.abs_diff(shape.m), theirs.k.abs_diff(shape.k)))
        };
        let alike = others.filter(|other| distance(other).is_some());
        alike.min_set_by_key(|other| distance(other))
    }

    /// What its forms have in common.
    fn stem(&self) -> String {
        let words = self.short_name().split(['_', '.']);
        let stem: String = words.filter(|word| !FORM_WORDS.contains(word)).collect();
        // From gfx11 on, a signed dot product takes the sign of each input as an operand.
        stem.replace("sudot", "sdot")
    }

    /// One line for a list.
    pub fn summary(&self) -> String {
        let is_candidate = |gpu: &&Gpu| !gpu.is_generic() && gpu.successor.is_none();
        let gpus = self.gpus().filter(is_candidate).collect_vec();
        let on = match gpus[..] {
            [] => "no GPU".to_owned(),
            [first, _, _, _, .., last] => {
                format!("{} GPUs from {} to {}", gpus.len(), first.name, last.name)
            }
            _ => gpus.iter().map(|gpu| &gpu.name).join(", "),
        };
        format!("{} {}, on {on}", self.vendor, self.kind)
    }

    /// How it is known which GPUs have it.
    pub fn evidence(&self) -> &'static str {
        match self.kind {
            OperationKind::Matrix => {
                "For AMD, the matrix instructions that the assembler accepts. For Intel, the \
                 matrix functions that ocloc compiles."
            }
            OperationKind::Builtin => {
                "Each upstream clang compiled a call for each GPU, and the newest went on to \
                 machine code. ROCm's clang was not asked."
            }
            OperationKind::Instruction => "LLVM's newest assembler accepts the name for the GPU.",
            OperationKind::Intrinsic => {
                "The GPU has one of the builtins that compile to it. The back end may take it for \
                 more GPUs than clang takes those."
            }
        }
    }
}
