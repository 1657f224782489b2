//! Whether a value is for the open source file or for the whole build.

use std::borrow::Cow;

use itertools::Itertools;

use super::{State, Tone, file_name};
use crate::catalog::{Gpu, OptionId, catalog};
use crate::diagnostic::Finding;
use crate::export::per_file_obstacle;
use crate::selection::{Selection, Value};
use crate::store::profile::{Edit, SourcePath};
use crate::tui::keys::{FOR_FILE, UNDO};

/// Which source files a change of value is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Build,
    OpenFile,
}

impl State {
    pub fn open_file(&self) -> Option<&SourcePath> {
        Some(&self.kernels.source.as_ref()?.real_path)
    }

    /// The open file, if changes are for it alone.
    pub fn edited_file(&self) -> Option<&SourcePath> {
        self.open_file().filter(|_| self.reach == Reach::OpenFile)
    }

    pub fn switch_reach(&mut self) {
        self.reach = match self.reach {
            Reach::Build => Reach::OpenFile,
            Reach::OpenFile => Reach::Build,
        };
        let what = self.edited_file().map_or("the whole build".into(), |file| {
            format!("{} alone", file_name(file.path()))
        });
        self.say(Tone::Plain, format!("new values are for {what}"));
    }

    /// The build's values, with those of the open file on top.
    pub fn values_of(&self, gpu: &Gpu) -> Cow<'_, Selection> {
        match self.open_file() {
            Some(file) => Cow::Owned(self.profile.in_force(gpu, Some(file))),
            None => Cow::Borrowed(self.profile.selection(gpu)),
        }
    }

    /// The value that `file` is compiled with, or without one that of the whole build.
    pub fn value_in(&self, gpu: &Gpu, file: Option<&SourcePath>, id: &OptionId) -> Option<&Value> {
        let own = self.profile.own(gpu, file).get(id);
        own.or_else(|| self.profile.selection(gpu).get(id))
    }

    /// Where a change of this option goes. It follows a value that the open file has already,
    /// since a change of the build's would not show.
    pub(super) fn file_for(
        &self,
        id: &OptionId,
        gpus: &[&Gpu],
        reach: Reach,
    ) -> Option<SourcePath> {
        let file = self.open_file()?;
        let is_own = |gpu: &&Gpu| self.profile.own(gpu, Some(file)).contains_key(id);
        let can_be_own = self.per_file_obstacle(id).is_none();
        let is_for_file = gpus.iter().any(is_own) || (reach == Reach::OpenFile && can_be_own);
        is_for_file.then(|| file.clone())
    }

    fn per_file_obstacle(&self, id: &OptionId) -> Option<Finding> {
        let setup = self.kernels.source.as_ref().and_then(|file| file.setup);
        let unit = setup.map(|setup| setup.code_unit).unwrap_or_default();
        per_file_obstacle(catalog().option(id)?, unit)
    }

    /// The edits after which the open file is compiled with `tuned`, and no others. What was tuned
    /// with the build's own command is for that file alone.
    pub(super) fn edits_to_take(&self, gpu: &'static Gpu, tuned: &Selection) -> Vec<Edit> {
        let has_builds_command = self.kernels.options.has_builds_command();
        let reach = if has_builds_command {
            Reach::OpenFile
        } else {
            self.reach
        };
        let (now, mut edits) = (self.values_of(gpu), Vec::new());
        for id in now.keys().chain(tuned.keys()).unique() {
            let edit = |file| Edit {
                gpu,
                file,
                option: id.clone(),
                value: tuned.get(id).cloned(),
            };
            match tuned.get(id) {
                value if value == now.get(id) => {}
                Some(_) => edits.push(edit(self.file_for(id, &[gpu], reach))),
                None => edits.extend([None, self.open_file().cloned()].map(edit)),
            }
        }
        edits.dedup();
        edits
    }

    /// From a file to the whole build, or from the whole build to the open file.
    pub fn move_value(&mut self, gpu: &'static Gpu, from: Option<SourcePath>, id: &OptionId) {
        let Some(value) = self.profile.own(gpu, from.as_ref()).get(id).cloned() else {
            return self.say(Tone::Plain, format!("{} has no value to move", gpu.name));
        };
        let (to, place) = match (&from, self.open_file(), self.per_file_obstacle(id)) {
            (Some(_), ..) => (None, "the whole build".into()),
            (None, _, Some(obstacle)) => return self.say(Tone::Bad, obstacle),
            (None, Some(file), None) => (
                Some(file.clone()),
                format!("{} alone", file_name(file.path())),
            ),
            (None, None, None) => return self.say(Tone::Plain, "no source file is open"),
        };
        let edit = |(file, value)| Edit {
            gpu,
            file,
            option: id.clone(),
            value,
        };
        self.change([(from, None), (to, Some(value))].map(edit).into());
        self.say(
            Tone::Good,
            format!("{} is now for {place}; {UNDO} undoes it", id.name),
        );
    }

    pub(super) fn say_that_build_has(&mut self, id: &OptionId) {
        let text = format!(
            "{} is set for the whole build; {FOR_FILE} goes there",
            id.name
        );
        self.say(Tone::Plain, text);
    }
}
