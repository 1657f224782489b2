//! The command on screen: its format, and the GPUs that it is for.

use itertools::chain;

use super::{Effect, Placement, Popup, Preference, State, Tone};
use crate::catalog::{FrontEnd, Gpu, OptionId, Vendor};
use crate::diagnostic::Finding;
use crate::export::{Export, Form, Format, Style, Syntax, export_build, export_file, export_in};
use crate::selection::{Selection, Target};
use crate::store::profile::Edit;

impl State {
    /// Unless the user chooses another, it is the format in which the kernel is measured.
    pub fn format(&self, gpu: &Gpu) -> Format {
        let compiler = self.compiler(gpu.vendor());
        let mut wanted = self.wanted_formats(gpu.vendor());
        let usable = wanted.find(|format| format.serves(gpu.family) && !compiler.is_triton());
        usable.unwrap_or_else(|| Format::usual(gpu, compiler))
    }

    /// Best first.
    pub(super) fn wanted_formats(&self, vendor: Vendor) -> impl Iterator<Item = Format> {
        let setup = self.kernels.source.as_ref().and_then(|file| file.setup);
        let remembered = self.remembered_formats.get(&vendor).copied();
        // A source file is never a Triton kernel, and its own format may not be known yet.
        let is_stale = remembered == Some(Format::Triton) && self.kernels.source.is_some();
        chain!(
            self.formats.get(&vendor).copied(),
            setup.map(|setup| setup.format),
            remembered.filter(|_| !is_stale),
        )
    }

    /// `None` for the usual one of the GPU's format.
    pub fn syntax(&self, gpu: &Gpu) -> Option<Syntax> {
        let mut others = self
            .format(gpu)
            .other_syntaxes(self.compiler(gpu.vendor()), self.usual_shell);
        others.find(|&syntax| Some(syntax) == self.syntax)
    }

    pub fn pick_format(&mut self, vendor: Vendor, format: Format, syntax: Option<Syntax>) {
        self.formats.insert(vendor, format);
        self.syntax = syntax;
        if format != Format::Triton {
            self.leave_triton(vendor);
        }
        self.queue(Effect::Remember(Preference::Format(vendor, format)));
        self.search(Placement::SameRow);
    }

    pub fn export_for(&mut self, front_end: &FrontEnd) {
        let Ok(format) = front_end.format.parse() else {
            return;
        };
        let syntax = front_end.syntax.as_ref().and_then(|name| name.parse().ok());
        self.pick_format(front_end.vendor, format, syntax);
        let FrontEnd { name, recipe, .. } = front_end;
        self.say(Tone::Good, format!("now for {name}: {recipe}"));
    }

    /// The chosen GPUs that can share a command with the one on screen.
    pub fn command_gpus(&self) -> Vec<&'static Gpu> {
        let Some(shown) = self.gpu else {
            return Vec::new();
        };
        let mut gpus = self.gpus.clone();
        gpus.retain(|gpu| gpu.family == shown.family);
        let compiler = self.compiler(shown.vendor());
        // A GPU that the compiler lacks stays, so that the exporter says what is wrong.
        if gpus.len() == 1 || gpus.iter().any(|gpu| compiler.processor(gpu).is_none()) {
            return gpus;
        }
        let bare = |&gpu: &_| Target {
            gpu,
            selection: Selection::new(),
        };
        let targets = Vec::from_iter(gpus.iter().map(bare));
        match export_in(&targets, compiler, self.format(shown), self.syntax(shown)).commands {
            Some(_) => gpus,
            None => vec![shown],
        }
    }

    /// Says so if some of the chosen GPUs need a command of their own.
    pub fn gpus_left_out(&self) -> Option<String> {
        let included = self.command_gpus();
        let others = self.gpus.iter().filter(|gpu| !included.contains(gpu));
        let names = Vec::from_iter(others.map(|gpu| gpu.name.as_str()));
        if names.is_empty() {
            return None;
        }
        let format = self.format(self.gpu?);
        Some(format!(
            "this {format} command cannot also be for {}",
            names.join(", ")
        ))
    }

    /// For the open file, if there is one. CMake's text has every file. `None` until a GPU is chosen.
    pub fn export(&self) -> Option<Export> {
        let (gpu, gpus) = (self.gpu?, self.command_gpus().into_iter());
        let targets = Vec::from_iter(
            gpus.flat_map(|gpu| self.targets_with(gpu, self.profile.selection(gpu))),
        );
        let (compiler, profile) = (self.compiler(gpu.vendor()), &self.profile);
        let form = Form {
            format: self.format(gpu),
            syntax: self.syntax(gpu),
            style: self.style,
        };
        let has_every_file = form.format == Format::Cmake && form.style == Style::WithProgram;
        let export = match self.open_file().filter(|_| !has_every_file) {
            Some(file) => export_file(&targets, &profile.values_of(file), compiler, form),
            None => export_build(&targets, &profile.values_of_files(), compiler, form),
        };
        let shell = form.syntax.filter(|syntax| syntax.is_shell());
        Some(export.in_shell(shell.unwrap_or(self.usual_shell)))
    }

    /// One command with the values in force, once `edits` are made.
    pub(super) fn export_after(&self, edits: &[Edit]) -> Option<Export> {
        let (gpu, gpus) = (self.gpu?, self.command_gpus().into_iter());
        let mut profile = self.profile.clone();
        edits.iter().for_each(|edit| profile.apply(edit));
        let targets =
            gpus.flat_map(|gpu| self.targets_with(gpu, &profile.in_force(gpu, self.open_file())));
        Some(export_in(
            &Vec::from_iter(targets),
            self.compiler(gpu.vendor()),
            self.format(gpu),
            self.syntax(gpu),
        ))
    }

    /// Some options cannot differ between the GPUs of one command. If the edits that were just
    /// `made` leave one out for that reason, the user is offered to make them for every GPU.
    pub fn offer_to_share(&mut self, made: &[Edit]) {
        let gpus = self.command_gpus();
        let refuses = |edits: &[Edit], id: &OptionId| {
            let findings = self
                .export_after(edits)
                .into_iter()
                .flat_map(|e| e.findings);
            findings
                .filter(Finding::is_error)
                .any(|one| one.option.as_ref() == Some(id))
        };
        let mut cure = Vec::new();
        for edit in made.iter().filter(|edit| gpus.contains(&edit.gpu)) {
            let for_all = Vec::from_iter(gpus.iter().map(|&gpu| Edit {
                gpu,
                ..edit.clone()
            }));
            if gpus.len() > 1 && refuses(&[], &edit.option) && !refuses(&for_all, &edit.option) {
                cure.extend(for_all);
            }
        }
        if !cure.is_empty() {
            self.open(Popup::Share(cure));
        }
    }

    pub fn command_findings(&self) -> Vec<Finding> {
        self.export().map_or(Vec::new(), |export| export.findings)
    }
}
