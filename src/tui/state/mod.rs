//! What all views share: the GPU, its compiler and values, the query and the kernels.

mod command;
mod compiler;
mod file;
mod filters;
mod gpu;
mod gpu_order;
mod kernels;
mod messages;
mod paste;
mod profiles;
mod saving;
mod search;
mod typed;
mod values;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;

use tui_input::Input;

pub use filters::Filter;
pub use gpu::Scope;
pub use gpu_order::Section;
pub use kernels::{
    Annotations, Block, CodeRequest, CodeWork, CompileRequest, CompileSetup, KernelRow, Kernels,
    MeasuredFile, Measurement, Offer, TaskKind, TaskProgress, file_name,
};
pub use messages::{Action, Effect, Message, Popup, Preference, Request};
pub use saving::SaveEvent;
pub use search::{Hits, Placement};
pub use typed::Typed;
pub use values::{Held, Slot};

use super::notice::{Notice, Tone};
use crate::catalog::{Compiler, Gpu, Vendor};
use crate::export::{Format, Style, Syntax};
use crate::search::Index;
use crate::selection::Target;
use crate::store::profile::Profile;
use crate::store::profile_files::ProfileFile;
use file::Reach;
use saving::Saving;
use values::UndoStep;

pub struct State {
    /// The GPUs that the user builds for.
    pub gpus: Vec<&'static Gpu>,
    /// The one of them that is on screen.
    pub gpu: Option<&'static Gpu>,
    pub scope: Scope,
    reach: Reach,
    /// Those that the user's build names. The settings of their IDs lie under the saved values.
    pub built_targets: Vec<Target>,
    /// For some GPUs, by name, the product that the user called them.
    products: BTreeMap<String, &'static str>,
    /// The GPUs marked for comparison.
    pub marked: Vec<&'static Gpu>,
    pub compilers: BTreeMap<Vendor, &'static Compiler>,
    /// The AMD compiler that a release of Triton took the place of.
    before_triton: Option<&'static Compiler>,
    /// The vendors whose compiler is still being looked for or probed.
    pub loading: BTreeSet<Vendor>,
    /// The vendors whose compiler was named on the command line or picked since.
    pub chosen_compilers: BTreeSet<Vendor>,
    /// The formats that were named on the command line or picked since.
    pub formats: BTreeMap<Vendor, Format>,
    /// Those picked in earlier runs.
    pub remembered_formats: BTreeMap<Vendor, Format>,
    /// `None` for the format's usual one.
    pub syntax: Option<Syntax>,
    /// The one that a line is for, unless `syntax` is another.
    pub usual_shell: Syntax,
    pub style: Style,

    pub profile: Profile,
    /// `None` for a user with no home.
    pub profile_file: Option<ProfileFile>,
    pub saving: Saving,
    undo: Vec<UndoStep>,
    /// That of each other profile that was in use, by its path.
    other_undos: BTreeMap<PathBuf, Vec<UndoStep>>,
    pub kernels: Kernels,

    pub index: Index,
    pub query: Input,
    pub filters: Vec<Filter>,
    pub hits: Hits,
    due_search: Option<Placement>,

    /// Shown in the footer until the next key.
    pub status: Option<Notice>,
    requests: Vec<Request>,
    effects: VecDeque<Effect>,
}

impl State {
    pub fn new(profile: Profile) -> Self {
        Self {
            gpu: None,
            gpus: Vec::new(),
            scope: Scope::One,
            reach: Reach::Build,
            built_targets: Vec::new(),
            products: BTreeMap::new(),
            marked: Vec::new(),
            compilers: profile.pins.clone(),
            before_triton: None,
            loading: BTreeSet::new(),
            chosen_compilers: BTreeSet::new(),
            formats: BTreeMap::new(),
            remembered_formats: BTreeMap::new(),
            syntax: None,
            usual_shell: Syntax::Sh,
            style: Style::WithProgram,
            profile,
            profile_file: None,
            saving: Saving::default(),
            undo: Vec::new(),
            other_undos: BTreeMap::new(),
            kernels: Kernels::default(),
            index: Index::new(&[]),
            query: Input::default(),
            filters: Vec::new(),
            hits: Hits::default(),
            due_search: None,
            status: None,
            requests: Vec::new(),
            effects: VecDeque::new(),
        }
    }

    pub fn say(&mut self, tone: Tone, text: impl ToString) {
        self.status = Some(Notice::new(tone, text));
    }

    pub(super) fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub(super) fn open(&mut self, popup: Popup) {
        self.request(Request::Open(popup));
    }

    pub(super) fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    pub(super) fn queue(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    pub(super) fn next_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub(super) fn receive(&mut self, message: Message) {
        match message {
            Message::Failed(text) => self.say(Tone::Bad, text),
            Message::Listed(picker) => {
                self.status = None;
                self.open(picker);
            }
            Message::CompilerFound {
                compiler,
                is_named,
                announcement,
            } => {
                self.chosen_compilers
                    .extend(is_named.then_some(compiler.vendor()));
                self.start_with_compiler(compiler, announcement);
            }
            Message::CompilerLoaded(compiler) => self.switch_compiler(compiler),
            Message::FilesProgress(done, total) => self.show_files_progress(done, total),
            Message::SomeFilesRead(contents) => self.show_some_files(contents),
            Message::FilesRead(contents) => self.show_files(contents),
            Message::SetUp(setup) => self.use_setup(setup),
            Message::Screened(kernel) => self.show_screened(kernel),
            Message::ScreenerPrepared => {}
            Message::Measured(outcome) => self.show_measurement(outcome),
            Message::Annotated(outcome) => self.show_annotations(outcome),
            Message::TaskProgress(progress) => self.show_task_progress(progress),
            Message::TaskFailed(text) => {
                self.end_task();
                self.say(Tone::Bad, text);
            }
            Message::Swept(sweep) => self.show_sweep(*sweep),
            Message::Tuned(tuned) => self.show_tuning(*tuned),
        }
    }
}
