//! The sheet of an option.

use itertools::Itertools;

use super::Sheet;
use crate::catalog::{Compiler, Facts, Initial, Kind, Meaning, Opt, Variable, catalog};
use crate::selection::{Value, spell, target_setting};

/// With a `value`, it shows the text emitted for that; without, for each thing the option can be.
pub fn option_sheet(option: &Opt, compiler: &Compiler, value: Option<&Value>) -> Sheet {
    let own = compiler.facts(option);
    let (facts, rules) = (own.unwrap_or(&option.facts), option.rules());
    let mut sheet = Sheet {
        title: option.id().to_string(),
        ..Sheet::default()
    };
    sheet
        .paragraphs
        .extend(option.doc.as_ref().map(|doc| doc.description.clone()));
    if let Some((help, spelling)) = facts.help.as_ref().zip(facts.spellings.first()) {
        let subject = if spelling.name() == option.name() {
            String::new()
        } else {
            format!(" of {}", spelling.text)
        };
        sheet
            .paragraphs
            .push(format!("{compiler} says{subject}: {help}"));
    }

    sheet.row("Type", type_label(option, facts));
    sheet.row("Default", default_sentence(option, facts, compiler));
    sheet.row(
        "Emits",
        own.map(|facts| emitted(option, facts, value))
            .unwrap_or_default(),
    );
    if let Some(doc) = &option.doc {
        sheet.row("Risk", doc.risk);
        sheet.row("Topic", doc.topic);
    }
    sheet.row("Releases", releases(option, own, compiler));
    sheet.row(
        "GPUs",
        rules.applies.as_ref().map_or("", |applies| &applies.reason),
    );
    sheet.row(
        "Variable",
        facts.variable.as_ref().map(variable).unwrap_or_default(),
    );
    sheet.row("Back ends", facts.back_ends.iter().join(", "));
    sheet.row("Needs", rules.needs.iter().join(", "));
    sheet.row("Yields to", rules.overridden_by.iter().join(", "));
    sheet.row(
        "Successor",
        rules.replaced_by.as_deref().unwrap_or_default(),
    );
    sheet.row("Aliases", aliases(option));
    sheet.row(
        "Section",
        facts
            .section
            .as_ref()
            .or(option.facts.section.as_ref())
            .map_or("", |s| s),
    );
    sheet.row("Source", option.doc.as_ref().map_or("", |doc| &doc.source));
    sheet
}

/// Short enough for a list: empty for a flag or where there is none, `?` where it is unknown.
pub fn default_label(facts: &Facts) -> String {
    match Value::default_of(facts) {
        _ if facts.kind == Kind::Flag => String::new(),
        Some(value) => value.label().to_owned(),
        None if facts.default == Initial::Unknown => "?".into(),
        None => String::new(),
    }
}

fn default_sentence(option: &Opt, facts: &Facts, compiler: &Compiler) -> String {
    let newest = catalog().release_names(option.releases).pop();
    match (&facts.default, Value::default_of(&option.facts).zip(newest)) {
        _ if facts.kind == Kind::Flag => "not given".into(),
        (Initial::Is(_), _) => default_label(facts),
        (Initial::Unset, _) => "none: the compiler decides".into(),
        (Initial::Unknown, Some((value, newest))) => {
            format!("unknown for {compiler}; {} in {newest}", value.label())
        }
        (Initial::Unknown, None) => "unknown".into(),
    }
}

fn type_label(option: &Opt, facts: &Facts) -> String {
    let (name, rules) = (option.type_name(&facts.kind), option.rules());
    let choices = if facts.kind.choices().is_empty() {
        &rules.values
    } else {
        facts.kind.choices()
    };
    match rules.range {
        _ if !choices.is_empty() => format!("{name}: {}", choices.join(", ")),
        Some((low, high)) => format!("{name}, {low} to {high}"),
        None => name.to_owned(),
    }
}

fn emitted(option: &Opt, facts: &Facts, value: Option<&Value>) -> String {
    let text = |value: &Value| match (target_setting(option), value) {
        (Some(name), Value::Switch(is_on)) => {
            Some(format!(":{name}{}", if *is_on { '+' } else { '-' }))
        }
        _ => Some(spell(facts, value)?.1.join(" ")),
    };
    let both = [true, false].map(Value::Switch).into_iter();
    match (value, &facts.kind) {
        (Some(value), _) => text(value).unwrap_or_default(),
        (None, Kind::Flag) => text(&Value::Switch(true)).unwrap_or_default(),
        (None, Kind::Switch) => both
            .filter_map(|v| Some(format!("{}: {}", v.label(), text(&v)?)))
            .join("\n"),
        (None, _) => {
            text(&Value::Text("VALUE".into())).unwrap_or_else(|| format!("{}=VALUE", option.name()))
        }
    }
}

fn releases(option: &Opt, own: Option<&Facts>, compiler: &Compiler) -> String {
    let shipped =
        Some(catalog().release_ranges(option.releases)).filter(|ranges| !ranges.is_empty());
    let here = match own {
        None => Some(format!("not in {compiler}")),
        Some(_) if shipped.is_none() => Some(format!("only in {compiler}")),
        Some(facts) => (facts.assumed && compiler.program().is_none())
            .then(|| format!("unknown for {compiler}")),
    };
    let asserts = option
        .facts
        .asserts_only
        .then(|| "main has it only with assertions".to_owned());
    shipped.into_iter().chain(here).chain(asserts).join("; ")
}

fn variable(
    Variable {
        name,
        flips,
        set_by_igc,
    }: &Variable,
) -> String {
    let effect = flips.map(|(without, with)| format!(" is {without}; the flag makes it {with}"));
    let rival = if *set_by_igc {
        ". IGC may set it itself, and then wins"
    } else {
        ""
    };
    format!("{name}{}{rival}", effect.unwrap_or_default())
}

fn aliases(option: &Opt) -> String {
    let others = option
        .facts
        .spellings
        .iter()
        .filter(|spelling| spelling.name() != option.name());
    let mut labels = others
        .unique_by(|spelling| spelling.name())
        .map(|spelling| match &spelling.meaning {
            Meaning::Same => spelling.name().to_owned(),
            Meaning::Inverted => format!("{} (inverted)", spelling.name()),
            Meaning::Carries(value) => format!("{} (={value})", spelling.name()),
        });
    labels.join(", ")
}
