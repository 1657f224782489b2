//! Setting, unsetting and undoing values.

use itertools::Itertools;
use tui_input::Input;

use crate::catalog::{Facts, Gpu, Kind, Opt, OptionId};
use crate::profile::Edit;
use crate::selection::{Finding, Selection, Severity, Value, vet};
use crate::text::counted;
use crate::tui::action::{Effect, Pick};
use crate::tui::state::{Editor, Entry, Overlay, State, Status, Tone, Undo};

impl State {
    pub(super) fn facts(&self, option: &'static Opt) -> &'static Facts {
        self.compiler(option.vendor())
            .facts(option)
            .unwrap_or(&option.facts)
    }

    /// Toggles a switch away from its default and back to unset, or opens an editor.
    pub(super) fn activate(&mut self, option: &'static Opt, gpu: &Gpu) -> Option<Effect> {
        let facts = self.facts(option);
        if !facts.kind.is_boolean() {
            self.edit(option);
            return None;
        }
        let default = Value::default_of(facts).or(Value::default_of(&option.facts));
        let mut steps = [true, false]
            .map(Value::Switch)
            .into_iter()
            .filter(|value| Some(value) != default.as_ref())
            .collect_vec();
        steps.truncate(if facts.kind == Kind::Flag { 1 } else { 2 });
        let is_possible = |value: &&Value| self.may_have(gpu, option.id(), value);
        let next = match self.value(option) {
            // With none possible, trying the first one says why.
            None => steps.iter().find(is_possible).or(steps.first()),
            Some(current) => steps
                .iter()
                .skip_while(|step| *step != current)
                .skip(1)
                .find(is_possible),
        };
        self.set(option, next.cloned())
    }

    pub(super) fn edit(&mut self, option: &'static Opt) {
        let (facts, current) = (self.facts(option), self.value(option));
        let texts = |choices: &[String]| choices.iter().cloned().map(Value::Text).collect();
        let values: Vec<Value> = match &facts.kind {
            Kind::List(_) => {
                return self.open_picker(option.name(), self.list_entries(option), None);
            }
            Kind::Flag => vec![Value::Switch(true)],
            Kind::Switch => vec![Value::Switch(true), Value::Switch(false)],
            Kind::Choice(choices) => texts(choices),
            _ if !option.rules().values.is_empty() => texts(&option.rules().values),
            _ => {
                let input = Input::new(current.map(Value::to_string).unwrap_or_default());
                return self.overlay = Some(Overlay::Editor(Editor {
                    option,
                    input,
                    remark: None,
                }));
            }
        };
        let default = Value::default_of(facts);
        let entry = |value: Option<Value>| Entry {
            label: value.as_ref().map_or("unset", Value::label).to_owned(),
            detail: if value.is_some() && value == default {
                "the default".into()
            } else {
                String::new()
            },
            is_current: value.as_ref() == current,
            pick: Pick::Value(option, value),
        };
        let entries = values
            .into_iter()
            .map(Some)
            .chain([None])
            .map(entry)
            .collect();
        self.open_picker(option.name(), entries, None);
    }

    pub(super) fn list_entries(&self, option: &'static Opt) -> Vec<Entry> {
        let entry = |choice: &'static String| Entry {
            label: choice.clone(),
            detail: String::new(),
            is_current: self.list_items(option).contains(&choice.as_str()),
            pick: Pick::ListItem(option, choice),
        };
        self.facts(option)
            .kind
            .choices()
            .iter()
            .map(entry)
            .collect()
    }

    fn list_items(&self, option: &Opt) -> Vec<&str> {
        self.value(option)
            .into_iter()
            .flat_map(|value| value.label().split(','))
            .collect()
    }

    pub(super) fn toggle_list_item(&mut self, option: &'static Opt, item: &str) -> Option<Effect> {
        let mut items = self.list_items(option);
        match items.iter().position(|present| *present == item) {
            Some(index) => _ = items.remove(index),
            None => items.push(item),
        }
        let value = (!items.is_empty()).then(|| Value::Text(items.join(",")));
        self.set(option, value)
    }

    /// The worst thing to say about giving `option` this value.
    pub(super) fn objection(&self, option: &'static Opt, value: &Value) -> Option<Status> {
        let findings = vet(option, value, self.gpu?, self.compiler(option.vendor()));
        let worst = findings
            .iter()
            .filter(|f| f.severity > Severity::Note)
            .max_by_key(|f| f.severity)?;
        Some(Status {
            tone: worst.severity.into(),
            text: worst.to_string(),
        })
    }

    pub(super) fn set(&mut self, option: &'static Opt, value: Option<Value>) -> Option<Effect> {
        let objection = value
            .as_ref()
            .and_then(|value| self.objection(option, value));
        if let Some(refusal) = objection.filter(|status| status.tone == Tone::Bad) {
            self.status = Some(refusal);
            return None;
        }
        self.change(vec![Edit {
            gpu: self.gpu?,
            option: option.id().clone(),
            value,
        }])
    }

    /// The changes that would make `selection` all that `gpu` has.
    pub(super) fn replacement(&self, gpu: &'static Gpu, selection: &Selection) -> Vec<Edit> {
        let ids = self
            .profile
            .selection(gpu)
            .keys()
            .chain(selection.keys())
            .unique();
        ids.map(|id| Edit {
            gpu,
            option: id.clone(),
            value: selection.get(id).cloned(),
        })
        .collect()
    }

    pub(super) fn may_have(&self, gpu: &Gpu, id: &OptionId, value: &Value) -> bool {
        let compiler = self.compiler(gpu.vendor());
        let findings = compiler
            .option(id)
            .map(|option| vet(option, value, gpu, compiler));
        !findings.iter().flatten().any(Finding::is_error)
    }

    /// Adds this GPU's values to those of `other`, but for any that it cannot have.
    pub(super) fn copy_values(&mut self, other: &'static Gpu) -> Option<Effect> {
        let (copied, refused): (Vec<_>, Vec<_>) = self
            .selection()
            .iter()
            .partition(|(id, value)| self.may_have(other, id, value));
        let mut summary = format!(
            "copied {} to {}",
            counted(copied.len(), "value"),
            other.name
        );
        if !refused.is_empty() {
            summary += &format!(
                "; it cannot have {}",
                refused.iter().map(|(id, _)| &id.name).join(", ")
            );
        }
        let changes = copied.into_iter().map(|(id, value)| Edit {
            gpu: other,
            option: id.clone(),
            value: Some(value.clone()),
        });
        let effect = self.change(changes.collect());
        self.say(Tone::Good, summary);
        effect
    }

    pub fn change(&mut self, mut changes: Vec<Edit>) -> Option<Effect> {
        let before = |change: &Edit| {
            self.profile
                .selection(change.gpu)
                .get(&change.option)
                .cloned()
        };
        changes.retain(|change| before(change) != change.value);
        changes.first()?;
        let inverse = changes.iter().map(|change| Edit {
            value: before(change),
            ..change.clone()
        });
        self.undo.push(Undo {
            changes: inverse.collect(),
            gpu: self.gpu,
        });
        // The list stays as it is, so that a row unset by mistake can be set again.
        changes.iter().for_each(|change| self.profile.apply(change));
        Some(Effect::Save(changes))
    }

    pub(super) fn undo(&mut self) -> Option<Effect> {
        let Some(Undo { changes, gpu }) = self.undo.pop() else {
            self.say(Tone::Plain, "nothing to undo");
            return None;
        };
        changes.iter().for_each(|change| self.profile.apply(change));
        self.switch_gpu(gpu.or(self.gpu));
        match &changes[..] {
            [only] => self.say(
                Tone::Plain,
                format!("undid the change to {}", only.option.name),
            ),
            all => self.say(
                Tone::Plain,
                format!("undid {}", counted(all.len(), "change")),
            ),
        }
        Some(Effect::Save(changes))
    }
}
