//! The rows of each picker, and what choosing one does.

use itertools::{Itertools, chain};
use strum::VariantArray;

use super::picker::{Picker, PickerRow, matching};
use crate::catalog::{Gpu, Risk, Set, Shipped, Topic, catalog};
use crate::compilers::Choice;
use crate::describe::rule_sheet;
use crate::diagnostic::{Rule, rules};
use crate::export::Format;
use crate::figures::Figure;
use crate::search::Item;
use crate::selection::Value;
use crate::store::profile::Edit;
use crate::store::profile_files::{Owner, ProfileFile};
use crate::text::ellipsize_middle;
use crate::tui::bindings::Shortcut;
use crate::tui::notice::Tone;
use crate::tui::state::{Action, Effect, Filter, Popup, Request, Slot, State, file_name};
use crate::workbench::SourceCandidate;

pub fn menu(state: &State, shortcuts: Vec<Shortcut>) -> Picker {
    let row = |shortcut: Shortcut| {
        let label = shortcut
            .key
            .map(|key| key.with_others())
            .unwrap_or_default();
        let run =
            move |state: &mut State| state.request(Request::Perform(Action::Run(shortcut.help)));
        PickerRow::new(label, run).detail(shortcut.help)
    };
    let listed = shortcuts.into_iter().filter(|shortcut| shortcut.is_in_menu);
    Picker::new("Actions", state, listed.map(row))
}

pub fn release_to_compare(state: &State, gpu: &'static Gpu) -> Picker {
    let row = |shipped: &'static Shipped| {
        let compare = move |state: &mut State| {
            state.open(Popup::ReleaseComparison(gpu, catalog().compiler(shipped)));
        };
        PickerRow::new(&shipped.name, compare).detail(shipped.patches.iter().join(", "))
    };
    let releases = catalog().releases.iter().rev();
    let rows = releases.filter(|r| r.vendor == gpu.vendor()).map(row);
    Picker::new("Compare with", state, rows)
}

pub fn compilers(state: &State, mut choices: Vec<Choice>) -> Picker {
    if let Some(vendor) = state.vendor() {
        choices.retain(|choice| choice.vendor == Some(vendor));
    }
    let row = |choice: Choice| {
        let name = choice.name;
        let is_current = |vendor| state.compiler(vendor).name() == name;
        let is_current = choice.vendor.is_some_and(is_current);
        let load = {
            let name = name.clone();
            move |state: &mut State| {
                state.say(Tone::Plain, format!("reading {name}…"));
                state.queue(Effect::LoadCompiler(name.clone()));
            }
        };
        // A full version such as 6.4.2 finds the release that stands for it.
        let shipped = catalog().releases.iter().find(|r| r.name == name);
        let patches = shipped.filter(|r| !r.patches.is_empty());
        let patches = patches.map(|r| r.patches.iter().join(", "));
        PickerRow::new(name, load)
            .detail(chain!([choice.kind.to_string()], choice.path, patches).join(" · "))
            .current_if(is_current)
    };
    Picker::new("Choose a compiler", state, choices.into_iter().map(row))
}

pub fn formats(state: &State, gpu: &'static Gpu) -> Picker {
    let (vendor, current) = (gpu.vendor(), state.format(gpu));
    let row = |label: String, format: Format, syntax| {
        PickerRow::new(label, move |state| {
            state.pick_format(vendor, format, syntax)
        })
        .current_if((format, syntax) == (current, state.syntax(gpu)))
    };
    let mut rows = Vec::new();
    for format in Format::serving(gpu.family) {
        rows.push(row(format.to_string(), format, None).detail(format.summary()));
        if format == current {
            let syntaxes = format.other_syntaxes(state.compiler(vendor), state.usual_shell);
            rows.extend(syntaxes.map(|syntax| {
                row(format!("{format} as {syntax}"), format, Some(syntax))
                    .detail(format.summary_in(syntax))
            }));
        }
    }
    Picker::new("Choose a format", state, rows)
}

pub fn filters(state: &State) -> Picker {
    let mut all = vec![(Filter::OnlySet, "by you"), (Filter::OnByDefault, "")];
    if !state.effective_settings().is_empty() {
        all.push((Filter::Effective, "as the sweep found"));
    }
    let sets = Set::VARIANTS
        .iter()
        .sorted_by_key(|set| !state.is_relevant(set.vendor()));
    all.extend(sets.map(|&set| (Filter::Set(set), "set")));
    all.extend(
        Topic::VARIANTS
            .iter()
            .map(|&topic| (Filter::Topic(topic), "topic")),
    );
    let options = state.index.items().filter_map(|item| match item {
        Item::Option(option) => Some(option),
        _ => None,
    });
    let types = options.map(|option| option.type_name(&state.facts(option).kind));
    all.extend(
        types
            .unique()
            .sorted()
            .map(|name| (Filter::Type(name), "type")),
    );
    all.extend(
        Risk::VARIANTS
            .iter()
            .map(|&risk| (Filter::Risk(risk), "risk")),
    );
    let releases = catalog().releases.iter().rev();
    let releases = releases.sorted_by_key(|release| !state.is_relevant(release.vendor));
    all.extend(releases.map(|release| (Filter::NewIn(release.index), "release")));

    let rows = move |typed: &str, state: &State| {
        let row = |&(filter, kind)| {
            let toggle = move |state: &mut State| state.toggle_filter(filter);
            let row = PickerRow::new(filter, toggle).toggle(toggle).detail(kind);
            row.current_if(state.has_filter(filter))
        };
        let everything = PickerRow::new("everything", State::clear_filters).detail("no filter");
        matching(
            typed,
            &chain([everything], all.iter().map(row)).collect_vec(),
        )
    };
    Picker::with_source("Filters, which stack", state, rows)
}

pub fn values(state: &State, slot: Slot, values: Vec<Value>) -> Picker {
    let (default, held) = (state.default_value(slot.option), state.held(&slot).value());
    let row = |value: Option<Value>| {
        let label = value.as_ref().map_or("unset", Value::label).to_owned();
        let mut details = match &value {
            Some(_) if value == default => vec!["the default"],
            Some(_) => Vec::new(),
            None => vec!["leave it to the compiler"],
        };
        details.extend(slot.option.meaning_of(&label));
        let (is_current, slot) = (value.as_ref() == held, slot.clone());
        PickerRow::new(label, move |state| state.set(&slot, value.clone()))
            .detail(details.join(": "))
            .current_if(is_current)
    };
    let rows = values.into_iter().map(Some).chain([None]).map(row);
    Picker::new(state.title_of(&slot), state, rows)
}

/// For an option whose value is a list.
pub fn list_items(state: &State, slot: Slot) -> Picker {
    let title = state.title_of(&slot);
    let rows = move |typed: &str, state: &State| {
        let row = |item: &'static String| {
            let (is_current, own) = (
                state.list_items(&slot).contains(&item.as_str()),
                slot.clone(),
            );
            PickerRow::new(item, move |state| state.toggle_list_item(&own, item))
                .detail(slot.option.meaning_of(item).unwrap_or_default())
                .current_if(is_current)
        };
        let choices = state.facts(slot.option).kind.choices();
        matching(typed, &choices.iter().map(row).collect_vec())
    };
    Picker::with_source(title, state, rows).staying_open()
}

/// Those of the command's findings come first.
pub fn rules(state: &State) -> Picker {
    let findings = state.command_findings();
    let has_fired = |rule: &Rule| findings.iter().any(|finding| finding.rule == rule);
    let row = |rule: &'static Rule| {
        PickerRow::new(rule.name, move |state| {
            state.open(Popup::Sheet(rule_sheet(rule)))
        })
        .detail(rule.summary())
        .current_if(has_fired(rule))
    };
    let all = rules::all().sorted_by_key(|rule| !has_fired(rule));
    Picker::new("Explain a rule", state, all.map(row))
}

pub fn share(state: &State, edits: Vec<Edit>) -> Picker {
    let options = edits
        .iter()
        .map(|edit| &edit.option.name)
        .unique()
        .join(", ");
    let gpus = edits.iter().map(|edit| &edit.gpu.name).unique().join(", ");
    let rows = [
        PickerRow::new("the same for all", move |state| {
            _ = state.change(edits.clone())
        })
        .detail(gpus),
        PickerRow::new("leave them different", |_| {}).detail("the command then leaves it out"),
    ];
    Picker::new(
        format!("In this command, {options} cannot differ between GPUs"),
        state,
        rows,
    )
}

pub fn profiles(state: &State, mut files: Vec<ProfileFile>) -> Picker {
    let current = state.profile_file.as_ref();
    let is_current = |file: &ProfileFile| current.is_some_and(|own| own.path == file.path);
    if !files.iter().any(is_current) {
        files.extend(current.cloned());
    }
    let row = |file: ProfileFile| {
        let whose = match file.owner {
            Owner::User => "yours",
            Owner::Project if file.existed || is_current(&file) => "the project's",
            Owner::Project => "a new one for this folder",
        };
        let (name, is_current) = (file.name.clone(), is_current(&file));
        let path = ellipsize_middle(&file.path.display().to_string(), 44);
        PickerRow::new(name, move |state| {
            state.queue(Effect::SwitchProfile(file.clone()))
        })
        .detail(format!("{whose} · {path}"))
        .current_if(is_current)
    };
    let new = PickerRow::new("new…", |state| state.open(Popup::ProfileName));
    let rows = files
        .into_iter()
        .map(row)
        .chain([new.detail("another set of values")]);
    Picker::new("Choose a profile", state, rows)
}

pub fn kernel_order(state: &State) -> Picker {
    let row = |by: Option<Figure>| {
        let label = by.map_or("worst first".into(), |figure| figure.to_string());
        PickerRow::new(label, move |state| state.sort_kernels(by))
            .current_if(by == state.kernels.sort_by)
    };
    let usual = row(None).detail("by spills, then scratch, occupancy and registers");
    let figures = state.kernels.list.used_figures.iter().sorted();
    let rows = chain([usual], figures.map(|&figure| row(Some(figure))));
    Picker::new("Sort the kernels by", state, rows)
}

/// `candidates` are the database's files, the likeliest for the picked kernel first.
pub fn sources(state: &State, candidates: Vec<SourceCandidate>) -> Picker {
    let row = |SourceCandidate { path, evidence, .. }| {
        let folder = path.parent().map(|folder| folder.display().to_string());
        let detail = chain(evidence.map(|why| why.to_string()), folder).join(" · ");
        PickerRow::new(file_name(&path), move |state| {
            state.choose_source(path.clone())
        })
        .detail(detail)
    };
    let title = match state.kernels.binary.as_ref().and(state.kernels.picked()) {
        Some(row) => format!("Which file has {}?", ellipsize_middle(&row.short_name, 50)),
        None => "Choose a source file".into(),
    };
    Picker::new(title, state, candidates.into_iter().map(row))
}
