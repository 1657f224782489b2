//! Builds the pickers, and acts on what was picked.

use itertools::Itertools;
use strum::VariantArray;
use tui_input::Input;

use crate::catalog::{Gpu, Set, Topic, Vendor, catalog};
use crate::compilers::Choice;
use crate::export::Format;
use crate::search::{Item, Query};
use crate::text::squash;
use crate::tui::action::{Command, Effect, Pick, Preference};
use crate::tui::keymap::BINDINGS;
use crate::tui::state::{Deferred, Entry, Filter, Overlay, Picker, State, Tone};

impl State {
    pub(super) fn open_picker(&mut self, title: &str, entries: Vec<Entry>, then: Option<Deferred>) {
        let row = entries
            .iter()
            .position(|entry| entry.is_current)
            .unwrap_or(0);
        let (title, shown) = (title.to_owned(), (0..entries.len()).collect());
        self.overlay = Some(Overlay::Picker(Picker {
            title,
            input: Input::default(),
            entries,
            shown,
            row,
            then,
        }));
    }

    pub(super) fn open_menu(&mut self) {
        let bindings = BINDINGS.iter().filter(|b| {
            b.place.holds(self) && !matches!(b.command, Command::Menu | Command::Move(_))
        });
        let entries = bindings.map(|binding| Entry {
            label: binding.key.label(),
            detail: binding.help.to_owned(),
            is_current: false,
            pick: Pick::Command(binding.command),
        });
        self.open_picker("Actions", entries.collect(), None);
    }

    pub(super) fn open_gpu_picker(&mut self, vendor: Option<Vendor>, then: Option<Deferred>) {
        let title = vendor.map_or("Choose a GPU".into(), |vendor| {
            format!("Choose an {vendor} GPU")
        });
        let entries = self.gpu_entries(
            |gpu| vendor.is_none_or(|vendor| vendor == gpu.vendor()),
            Pick::Gpu,
        );
        self.open_picker(&title, entries, then);
    }

    pub(super) fn open_copy_picker(&mut self, from: &Gpu) {
        let entries = self.gpu_entries(
            |gpu| gpu.vendor() == from.vendor() && gpu != from,
            Pick::CopyTo,
        );
        self.open_picker(
            &format!("Copy the values of {} to", from.name),
            entries,
            None,
        );
    }

    /// Those with values first, then real products from the newest down.
    fn gpu_entries(
        &self,
        fits: impl Fn(&Gpu) -> bool,
        pick: fn(&'static Gpu) -> Pick,
    ) -> Vec<Entry> {
        let gpus = self.index.items().filter_map(|item| {
            if let Item::Gpu(gpu) = item {
                Some(gpu)
            } else {
                None
            }
        });
        let rank = |gpu: &&Gpu| {
            (
                self.profile.selection(gpu).is_empty(),
                gpu.products.is_empty(),
                gpu.vendor(),
            )
        };
        let entry = |gpu: &'static Gpu| {
            let set = Some(self.profile.selection(gpu).len())
                .filter(|count| *count > 0)
                .map(|count| format!("{count} set"));
            Entry {
                label: gpu.name.clone(),
                detail: set.into_iter().chain([gpu.summary()]).join(" · "),
                is_current: self.gpu == Some(gpu),
                pick: pick(gpu),
            }
        };
        gpus.filter(|gpu| fits(gpu))
            .rev()
            .sorted_by_key(rank)
            .map(entry)
            .collect()
    }

    pub(super) fn open_compiler_picker(&mut self, choices: Vec<Choice>) {
        let fitting = choices.into_iter().filter(|choice| {
            self.vendor()
                .is_none_or(|vendor| choice.vendor == Some(vendor))
        });
        let entries = fitting.map(
            |Choice {
                 name,
                 kind,
                 vendor,
                 path,
             }| Entry {
                detail: [kind.to_string()].into_iter().chain(path).join(" · "),
                is_current: vendor.is_some_and(|vendor| self.compiler(vendor).name() == name),
                label: name.clone(),
                pick: Pick::Compiler(name),
            },
        );
        self.open_picker("Choose a compiler", entries.collect(), None);
    }

    pub(super) fn open_format_picker(&mut self, gpu: &Gpu) {
        let entries = Format::serving(gpu.family).map(|format| Entry {
            label: format.to_string(),
            detail: format.summary().to_owned(),
            is_current: format == self.format(gpu),
            pick: Pick::Format(format),
        });
        self.open_picker("Choose a format", entries.collect(), None);
    }

    pub(super) fn open_filter_picker(&mut self) {
        let sets = Set::VARIANTS
            .iter()
            .filter(|set| self.vendor().is_none_or(|vendor| vendor == set.vendor()));
        let is_swept = self
            .kernel
            .as_ref()
            .is_some_and(|kernel| !kernel.effective().is_empty());
        let general = [Filter::Everything, Filter::OnlySet]
            .into_iter()
            .chain(is_swept.then_some(Filter::Effective));
        let filters = general
            .chain(sets.map(|&set| Filter::Set(set)))
            .chain(Topic::VARIANTS.iter().map(|&topic| Filter::Topic(topic)));
        let entries = filters.map(|filter| Entry {
            label: filter.label(),
            detail: match filter {
                Filter::Set(_) => "set".into(),
                Filter::Topic(_) => "topic".into(),
                _ => String::new(),
            },
            is_current: filter == self.filter,
            pick: Pick::Filter(filter),
        });
        self.open_picker("Show", entries.collect(), None);
    }

    /// GPUs are found by the one ranking, under any of their names; other entries by their words.
    pub(super) fn narrow(&self, picker: &mut Picker) {
        let text = picker.input.value();
        let gpu_of = |entry: &Entry| match entry.pick {
            Pick::Gpu(gpu) | Pick::CopyTo(gpu) => Some(gpu),
            _ => None,
        };
        picker.row = 0;
        picker.shown = if picker.entries.iter().any(|entry| gpu_of(entry).is_some())
            && !text.trim().is_empty()
        {
            let named = catalog().find_gpu(text, &[]).ok().map(Item::Gpu);
            let hits = named.into_iter().chain(
                self.index
                    .search(&Query::new(text), |item| matches!(item, Item::Gpu(_))),
            );
            hits.filter_map(|hit| {
                picker
                    .entries
                    .iter()
                    .position(|entry| entry.label == hit.name())
            })
            .unique()
            .collect()
        } else {
            let fits = |entry: &Entry| {
                let words = squash(&format!("{} {}", entry.label, entry.detail));
                text.split_whitespace()
                    .all(|word| words.contains(&squash(word)))
            };
            let rank =
                |index: &usize| !squash(&picker.entries[*index].label).starts_with(&squash(text));
            picker
                .entries
                .iter()
                .positions(fits)
                .sorted_by_key(rank)
                .collect()
        };
    }

    pub(super) fn pick(&mut self, pick: Pick, then: Option<Deferred>) -> Option<Effect> {
        match pick {
            Pick::Command(command) => return self.run(command),
            Pick::Gpu(gpu) => {
                self.pick_gpu(gpu);
                return match then? {
                    Deferred::Command(command) => self.run(command),
                    Deferred::Paste(text) => self.paste(text),
                };
            }
            Pick::CopyTo(gpu) => return self.copy_values(gpu),
            Pick::Compiler(name) => {
                self.say(Tone::Plain, format!("reading {name}…"));
                return Some(Effect::LoadCompiler(name));
            }
            Pick::Format(format) => {
                self.formats.insert(self.vendor()?, format);
                self.preferences
                    .push(Preference::Format(self.vendor()?, format));
            }
            Pick::Filter(filter) => self.filter_by(filter),
            Pick::Value(option, value) => return self.set(option, value),
            Pick::ListItem(option, item) => return self.toggle_list_item(option, item),
        }
        None
    }
}

impl Filter {
    pub fn label(self) -> String {
        match self {
            Filter::Everything => "everything".into(),
            Filter::OnlySet => "only set".into(),
            Filter::Effective => "changes the kernel".into(),
            Filter::Set(set) => set.to_string(),
            Filter::Topic(topic) => topic.to_string(),
        }
    }
}
