//! Everything that the screen shows.

use std::collections::{BTreeMap, BTreeSet};

use strum::{Display, VariantArray};
use tui_input::Input;

use super::action::{Command, Pick, Preference};
use super::kernel::KernelPane;
use crate::catalog::{Compiler, Feature, Gpu, Opt, Set, Topic, Vendor, catalog};
use crate::export::{Export, Format, Style, export};
use crate::profile::{Edit, Profile};
use crate::search::{Index, Query};
use crate::selection::{Selection, Severity, Target, Value};

pub struct State {
    pub view: View,
    pub query: Input,
    pub filter: Filter,
    pub hits: Hits,
    pub row: usize,
    /// In the feature matrix.
    pub column: usize,
    pub overlay: Option<Overlay>,
    pub status: Option<Status>,
    pub size: (u16, u16),

    pub gpu: Option<&'static Gpu>,
    /// The GPUs given with `--gpu`, which share one command while one of them is on screen.
    pub companions: Vec<&'static Gpu>,
    pub marked: Vec<&'static Gpu>,
    pub compilers: BTreeMap<Vendor, &'static Compiler>,
    /// The vendors whose compiler is still being looked for or probed.
    pub loading: BTreeSet<Vendor>,
    pub formats: BTreeMap<Vendor, Format>,
    pub style: Style,
    /// Picks that the runtime has yet to store.
    pub preferences: Vec<Preference>,

    pub profile: Profile,
    pub undo: Vec<Undo>,
    pub kernel: Option<KernelPane>,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
pub enum View {
    Options,
    #[strum(to_string = "GPUs")]
    Gpus,
    Features,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    Everything,
    OnlySet,
    Set(Set),
    Topic(Topic),
    /// Those that a sweep found to change the kernel.
    Effective,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Compile,
    Link,
}

/// What the query finds, best first.
#[derive(Default)]
pub struct Hits {
    pub query: Query,
    pub options: Vec<&'static Opt>,
    /// How many options there would be with no query.
    pub total: usize,
    pub gpus: Vec<&'static Gpu>,
    pub matrix: Matrix,
}

#[derive(Default)]
pub struct Matrix {
    pub rows: Vec<&'static Gpu>,
    /// One for each name, which both vendors may have.
    pub columns: Vec<&'static Feature>,
}

pub enum Overlay {
    Picker(Picker),
    Editor(Editor),
    Page(Page),
}

pub struct Picker {
    pub title: String,
    pub input: Input,
    pub entries: Vec<Entry>,
    /// The indices of the entries that fit the input, best first.
    pub shown: Vec<usize>,
    pub row: usize,
    /// What was waiting for a GPU.
    pub then: Option<Deferred>,
}

pub struct Entry {
    pub label: String,
    pub detail: String,
    pub is_current: bool,
    pub pick: Pick,
}

#[derive(Clone)]
pub enum Deferred {
    Command(Command),
    Paste(String),
}

pub struct Editor {
    pub option: &'static Opt,
    pub input: Input,
    /// The worst finding about the text so far.
    pub remark: Option<Status>,
}

/// Text to read and scroll.
pub struct Page {
    pub title: String,
    pub lines: Vec<(Tone, String)>,
    pub top: usize,
    pub left: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Good,
    Warning,
    Bad,
}

pub struct Undo {
    pub changes: Vec<Edit>,
    /// The GPU that was on screen.
    pub gpu: Option<&'static Gpu>,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Note => Tone::Plain,
            Severity::Warning => Tone::Warning,
            Severity::Error => Tone::Bad,
        }
    }
}

impl State {
    pub fn new(profile: Profile) -> Self {
        Self {
            view: View::Options,
            query: Input::default(),
            filter: Filter::Everything,
            hits: Hits::default(),
            row: 0,
            column: 0,
            overlay: None,
            status: None,
            size: (80, 24),
            gpu: None,
            companions: Vec::new(),
            marked: Vec::new(),
            compilers: profile.pins.clone(),
            loading: BTreeSet::new(),
            formats: BTreeMap::new(),
            style: Style::WithProgram,
            preferences: Vec::new(),
            profile,
            undo: Vec::new(),
            kernel: None,
            index: Index::new(&[]),
        }
    }

    pub fn vendor(&self) -> Option<Vendor> {
        self.gpu.map(Gpu::vendor)
    }

    pub fn compiler(&self, vendor: Vendor) -> &'static Compiler {
        self.compilers
            .get(&vendor)
            .copied()
            .unwrap_or_else(|| catalog().newest(vendor))
    }

    /// Whether the compiler for the current GPU is still to come.
    pub fn is_loading(&self) -> bool {
        self.vendor()
            .is_some_and(|vendor| self.loading.contains(&vendor))
    }

    pub fn format(&self, gpu: &Gpu) -> Format {
        let picked = self
            .formats
            .get(&gpu.vendor())
            .copied()
            .filter(|format| format.serves(gpu.family));
        picked.unwrap_or_else(|| Format::usual(gpu, self.compiler(gpu.vendor())))
    }

    pub fn selection(&self) -> &Selection {
        static NONE: Selection = Selection::new();
        self.gpu.map_or(&NONE, |gpu| self.profile.selection(gpu))
    }

    pub fn value(&self, option: &Opt) -> Option<&Value> {
        self.selection().get(option.id())
    }

    pub fn export(&self) -> Option<Export> {
        let gpu = self.gpu?;
        let gpus = if self.companions.contains(&gpu) {
            self.companions.clone()
        } else {
            vec![gpu]
        };
        let target = |gpu| Target {
            gpu,
            selection: self.profile.selection(gpu).clone(),
        };
        let targets: Vec<Target> = gpus.into_iter().map(target).collect();
        Some(export(
            &targets,
            self.compiler(gpu.vendor()),
            self.format(gpu),
        ))
    }

    pub fn row_count(&self) -> usize {
        match self.view {
            View::Options => self.hits.options.len(),
            View::Gpus => self.hits.gpus.len(),
            View::Features => self.hits.matrix.rows.len(),
        }
    }

    pub fn option_at_cursor(&self) -> Option<&'static Opt> {
        self.hits
            .options
            .get(self.row)
            .copied()
            .filter(|_| self.view == View::Options)
    }

    pub fn gpu_at_cursor(&self) -> Option<&'static Gpu> {
        match self.view {
            View::Options => None,
            View::Gpus => self.hits.gpus.get(self.row).copied(),
            View::Features => self.hits.matrix.rows.get(self.row).copied(),
        }
    }

    /// The feature of the current column, for the vendor of the current row.
    pub fn feature_at_cursor(&self) -> Option<&'static Feature> {
        let column = *self
            .hits
            .matrix
            .columns
            .get(self.column)
            .filter(|_| self.view == View::Features)?;
        Some(
            catalog()
                .feature(self.gpu_at_cursor()?.vendor(), &column.name)
                .unwrap_or(column),
        )
    }

    pub fn say(&mut self, tone: Tone, text: impl ToString) {
        self.status = Some(Status {
            tone,
            text: text.to_string(),
        });
    }
}
