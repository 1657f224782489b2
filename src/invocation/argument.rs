//! The arguments of a command: what each one is, and what carries it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::carrier::{Carrier, Payload};
use super::target_role::TargetRole;
use crate::catalog::{Set, Vendor};

/// Some text, and where in the input it came from. Equal texts are equal words wherever they stand.
#[derive(Clone, Debug, Default, Eq)]
pub struct Word {
    pub text: String,
    /// The bytes of the input that hold it, which may hold more: a whole quoted string, for example.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub role: Role,
    /// Without its carriers: `-amdgpu-x` for `-mllvm -amdgpu-x`, `gfx90a` for `-mcpu=gfx90a`.
    pub word: Word,
    /// The words after it that belong to it, such as the `256` of `-TotalGRFNum 256`.
    pub values: Vec<String>,
    /// Outermost first: `-Xarch_gfx90a -mllvm=-amdgpu-x` has `-Xarch_gfx90a`, then `-mllvm`.
    pub carriers: Vec<Carrier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An option for whatever reads this set. The catalog may not have it.
    Flag(Set),
    Target(TargetRole),
    Input,
    /// A file that the command writes.
    Output,
    Other,
}

/// An argument that is a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag<'a> {
    pub set: Set,
    pub word: &'a Word,
    pub values: &'a [String],
    pub carriers: &'a [Carrier],
}

/// An argument that names a GPU, rightly or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetName<'a> {
    pub role: TargetRole,
    pub word: &'a Word,
}

impl Word {
    /// A piece of this word, or a word made from it.
    pub fn part(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            span: self.span.clone(),
        }
    }
}

impl<T: Into<String>> From<T> for Word {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            span: 0..0,
        }
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Argument {
    pub fn new(role: Role, word: impl Into<Word>) -> Self {
        Self {
            role,
            word: word.into(),
            values: Vec::new(),
            carriers: Vec::new(),
        }
    }

    /// A flag from its words: the flag itself, then its values.
    pub fn flag(set: Set, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut words = words.into_iter().map(Into::into);
        let word: String = words.next().unwrap_or_default();
        Self {
            values: words.collect(),
            ..Self::new(Role::Flag(set), word)
        }
    }

    /// Puts `carriers` around those that it has.
    pub fn within(mut self, carriers: impl IntoIterator<Item = Carrier>) -> Self {
        self.carriers.splice(..0, carriers);
        self
    }

    pub fn is_flag_or_target(&self) -> bool {
        matches!(self.role, Role::Flag(_) | Role::Target(_))
    }

    pub fn as_flag(&self) -> Option<Flag<'_>> {
        let Role::Flag(set) = self.role else {
            return None;
        };
        Some(Flag {
            set,
            word: &self.word,
            values: &self.values,
            carriers: &self.carriers,
        })
    }

    pub fn as_target(&self) -> Option<TargetName<'_>> {
        let Role::Target(role) = self.role else {
            return None;
        };
        Some(TargetName {
            role,
            word: &self.word,
        })
    }
}

impl<'a> Flag<'a> {
    pub fn text(self) -> &'a str {
        &self.word.text
    }

    pub fn vendor(self) -> Vendor {
        self.set.vendor()
    }

    /// Without its dashes, its value, and the `IGC_` of a key.
    pub fn name(self) -> &'a str {
        let name = self.text().split('=').next().unwrap_or_default();
        match self.set {
            Set::IgcKeys => name.trim_start_matches("IGC_"),
            _ => name.trim_start_matches('-'),
        }
    }

    /// What follows `=`.
    pub fn joined_value(self) -> Option<&'a str> {
        Some(self.text().split_once('=')?.1)
    }

    /// The innermost carrier with this payload.
    pub fn carrier(self, payload: Payload) -> Option<&'a Carrier> {
        self.carriers
            .iter()
            .rfind(|carrier| carrier.payload == payload)
    }

    pub fn is_in(self, payload: Payload) -> bool {
        self.carrier(payload).is_some()
    }

    /// The payload of the carrier that it stands directly in.
    pub fn innermost(self) -> Option<Payload> {
        Some(self.carriers.last()?.payload)
    }

    /// Whether nothing around it says whose option it is, so that we went by its name.
    pub fn is_bare(self) -> bool {
        let says_nothing = |c: &Carrier| matches!(c.payload, Payload::DriverWord);
        self.carriers.iter().all(says_nothing)
    }

    /// Whether `-mllvm`, or rustc's equivalent, gives it to the compiler and not to a linker.
    pub fn has_mllvm(self) -> bool {
        matches!(
            self.innermost(),
            Some(Payload::LlvmOption | Payload::LlvmOptions)
        ) && !self.is_for_linker()
    }

    /// Whether it stands directly in an option string of ocloc or icpx, as opposed to a runtime's.
    pub fn is_given_to_compiler(self) -> bool {
        self.carriers.last().is_some_and(|carrier| {
            let is_string = matches!(
                carrier.payload,
                Payload::ApiOptions
                    | Payload::DeviceOptions
                    | Payload::InternalOptions
                    | Payload::JitOptions
            );
            is_string && carrier.name.starts_with('-')
        })
    }

    pub fn is_for_linker(self) -> bool {
        self.is_in(Payload::LinkerWord) || self.is_in(Payload::OffloadLinkerWord)
    }

    /// The `ID` of `-Xarch_ID`, the device of `-device_options`, or a named target of icpx.
    pub fn only_for(self) -> Option<&'a str> {
        self.carriers
            .iter()
            .find_map(|carrier| carrier.only_for.as_deref())
    }

    /// The `TARGET` of `-Xsycl-target-backend=TARGET`.
    pub fn back_end_target(self) -> Option<&'a str> {
        let carrier = self.carriers.first().filter(|c| c.is_back_end())?;
        Some(carrier.name.split_once('=')?.1)
    }

    /// Like `only_for`, but not for `-Xarch_device` or `-Xarch_host`.
    pub fn only_for_gpu(self) -> Option<&'a str> {
        self.only_for().filter(|target| match self.vendor() {
            Vendor::Amd => target.starts_with("gfx"),
            Vendor::Intel => !["device", "host"].contains(target),
        })
    }
}

/// Whether a shell, Make, CMake or Python would put something else in its place. cmd also has `!NAME!`.
pub fn is_computed(text: &str) -> bool {
    text.contains(['$', '%', '{', '@', '`', '<', '*']) || text.matches('!').count() > 1
}
