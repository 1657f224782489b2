//! The rows of each picker, and what choosing one does.

use itertools::{Itertools, chain};
use strum::VariantArray;

use super::picker::{Picker, PickerRow};
use crate::catalog::{Gpu, Opt, Set, Topic, Vendor, catalog};
use crate::compilers::Choice;
use crate::export::Format;
use crate::search::{Item, Query};
use crate::selection::Value;
use crate::tui::keys::{Key, Shortcut};
use crate::tui::messages::{Action, Effect, Request};
use crate::tui::state::{Filter, State, Tone};

pub fn menu(shortcuts: Vec<Shortcut>) -> Picker {
    let row = |shortcut: Shortcut| {
        let label = shortcut.key.map(Key::label).unwrap_or_default();
        let run = move |state: &mut State| state.request(Request::Perform(Action::Run(shortcut)));
        PickerRow::new(label, run).detail(shortcut.help)
    };
    let listed = shortcuts.into_iter().filter(|shortcut| shortcut.is_in_menu);
    Picker::new("Actions", listed.map(row))
}

/// `then` is an action that was waiting for a GPU.
pub fn choose_gpu(state: &mut State, vendor: Option<Vendor>, then: Option<Action>) {
    let title = match vendor {
        Some(vendor) => format!("Choose an {vendor} GPU"),
        None => "Choose a GPU".into(),
    };
    let is_listed = |gpu: &Gpu| vendor.is_none_or(|vendor| vendor == gpu.vendor());
    let picker = gpu_picker(&title, state, is_listed, move |state, gpu| {
        state.pick_gpu(gpu);
        if let Some(action) = then.clone() {
            state.request(Request::Perform(action));
        }
    });
    state.open(picker);
}

pub fn choose_gpu_to_copy_to(state: &mut State) {
    let Some(from) = state.require_gpu(None) else {
        return;
    };
    let title = format!("Copy the values of {} to", from.name);
    let is_listed = |gpu: &Gpu| gpu.vendor() == from.vendor() && gpu != from;
    state.open(gpu_picker(&title, state, is_listed, State::copy_values));
}

/// GPUs with values come first, then real products from the newest down.
fn gpu_picker(
    title: &str,
    state: &State,
    is_listed: impl Fn(&Gpu) -> bool,
    choose: impl Fn(&mut State, &'static Gpu) + Clone + 'static,
) -> Picker {
    let gpus = state.index.items().rev().filter_map(|item| match item {
        Item::Gpu(gpu) if is_listed(gpu) => Some(gpu),
        _ => None,
    });
    let values = |gpu: &Gpu| state.profile.selection(gpu).len();
    let row = |gpu: &'static Gpu| {
        let detail = match values(gpu) {
            0 => gpu.summary(),
            count => format!("{count} set · {}", gpu.summary()),
        };
        let choose = choose.clone();
        PickerRow::new(&gpu.name, move |state| choose(state, gpu))
            .detail(detail)
            .current_if(state.gpu == Some(gpu))
    };
    let gpus = gpus.sorted_by_key(|gpu| (values(gpu) == 0, gpu.products.is_empty(), gpu.vendor()));
    Picker::new(title, gpus.map(row)).matching_with(match_gpus)
}

/// Finds GPUs as the rest of the program does, under any of their names.
fn match_gpus(typed: &str, rows: &[PickerRow], state: &State) -> Vec<usize> {
    let named = catalog().find_gpu(typed, &[]).ok().map(Item::Gpu);
    let is_gpu = |item| matches!(item, Item::Gpu(_));
    chain(named, state.index.search(&Query::new(typed), is_gpu))
        .filter_map(|hit| rows.iter().position(|row| row.label == hit.name()))
        .unique()
        .collect()
}

pub fn choose_compiler(state: &mut State, mut choices: Vec<Choice>) {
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
        PickerRow::new(name, load)
            .detail(chain([choice.kind.to_string()], choice.path).join(" · "))
            .current_if(is_current)
    };
    let picker = Picker::new("Choose a compiler", choices.into_iter().map(row));
    state.open(picker);
}

pub fn choose_format(state: &mut State) {
    let Some(gpu) = state.require_gpu(None) else {
        return;
    };
    let rows = Format::serving(gpu.family).map(|format| {
        PickerRow::new(format, move |state| state.pick_format(gpu.vendor(), format))
            .detail(format.summary())
            .current_if(format == state.format(gpu))
    });
    state.open(Picker::new("Choose a format", rows));
}

pub fn choose_filter(state: &mut State) {
    let row = |filter: Filter| {
        PickerRow::new(filter, move |state| state.filter_by(filter))
            .current_if(filter == state.filter)
    };
    let is_swept = !state.effective_settings().is_empty();
    let sets = Set::VARIANTS
        .iter()
        .filter(|set| state.is_relevant(set.vendor()));
    let topics = Topic::VARIANTS.iter();
    let rows = chain!(
        [row(Filter::Everything), row(Filter::OnlySet)],
        is_swept.then(|| row(Filter::Effective)),
        sets.map(|&set| row(Filter::Set(set)).detail("set")),
        topics.map(|&topic| row(Filter::Topic(topic)).detail("topic")),
    );
    state.open(Picker::new("Show", rows));
}

pub fn choose_value(state: &mut State, option: &'static Opt, values: Vec<Value>) {
    let default = Value::default_of(state.facts(option));
    let row = |value: Option<Value>| {
        let label = value.as_ref().map_or("unset", Value::label).to_owned();
        let is_default = value.is_some() && value == default;
        let is_current = value.as_ref() == state.value(option);
        PickerRow::new(label, move |state| state.set(option, value.clone()))
            .detail(if is_default { "the default" } else { "" })
            .current_if(is_current)
    };
    let rows = values.into_iter().map(Some).chain([None]).map(row);
    state.open(Picker::new(option.name(), rows));
}

/// For an option whose value is a list.
pub fn choose_list_items(state: &mut State, option: &'static Opt) {
    let rows = move |state: &State| {
        let row = |item: &'static String| {
            PickerRow::new(item, move |state| state.toggle_list_item(option, item))
                .current_if(state.list_items(option).contains(&item.as_str()))
        };
        state.facts(option).kind.choices().iter().map(row).collect()
    };
    state.open(Picker::multiple(option.name(), state, rows));
}
