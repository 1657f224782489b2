//! From a profile's text to its values, or to the line that is wrong.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};
use toml_edit::{Document, DocumentMut, Item, Table};

use super::{FORMAT, Profile};
use crate::catalog::{Gpu, Meaning, OptionId, OptionNames, Set, catalog};
use crate::fault::Fault;
use crate::selection::{Setting, Value};

/// What is wrong, and at which bytes of the file.
type Damage = (Option<Range<usize>>, Fault);

pub fn open(path: &Path, text: &str) -> Result<(Profile, DocumentMut)> {
    let parse = || {
        let mend = "mend that line, or move the file away";
        let document = Document::parse(text)
            .map_err(|e| (e.span(), Fault::new(e.message().trim()).fix(mend)))?;
        if let Some(at) = text.find(char::REPLACEMENT_CHARACTER) {
            return Err((
                Some(at..at),
                Fault::new("this is not UTF-8").fix("save the file as UTF-8"),
            ));
        }
        Ok((interpret(&document)?, document.into_mut()))
    };
    parse().map_err(|(span, fault): Damage| {
        let before = text
            .get(..span.map_or(0, |span| span.start))
            .unwrap_or_default();
        anyhow!(
            "{}, line {}: {fault}",
            path.display(),
            before.matches('\n').count() + 1
        )
    })
}

fn interpret(root: &Table) -> Result<Profile, Damage> {
    match root.get("format") {
        Some(format) if format.as_integer() == Some(FORMAT) => {}
        Some(format) if format.as_integer().is_some_and(|format| format > FORMAT) => {
            return Err((
                format.span(),
                Fault::new("this profile has a newer format").fix("upgrade gpuflags"),
            ));
        }
        None if root
            .iter()
            .all(|(key, _)| ["gpus", "releases"].contains(&key)) => {}
        other => {
            let fault = Fault::new("this is not a gpuflags profile")
                .fix(format!("a profile starts with `format = {FORMAT}`"));
            return Err((other.and_then(Item::span), fault));
        }
    }
    let mut profile = Profile::default();
    for (_, pin) in entries(root.get("releases"))? {
        let Some(release) = pin.as_str().and_then(|name| catalog().release(name)) else {
            let fault = Fault::new("a profile can pin only a shipped release, never a program");
            return Err((
                pin.span(),
                fault.fix("`gpuflags compilers` lists the releases"),
            ));
        };
        profile.pins.insert(release.vendor(), release);
    }
    for (name, table) in entries(root.get("gpus"))? {
        let gpu = catalog().find_gpu(name, &[]).ok();
        let selection = profile
            .selections
            .entry(gpu.map_or(name, |gpu| &gpu.name).to_owned())
            .or_default();
        for (key, item) in entries(Some(table))? {
            let (id, value) = entry(key, item, gpu).map_err(|fault| (item.span(), fault))?;
            selection.extend(value.map(|value| (id, value)));
        }
    }
    Ok(profile)
}

fn entries(item: Option<&Item>) -> Result<Vec<(&str, &Item)>, Damage> {
    let Some(item) = item else {
        return Ok(Vec::new());
    };
    let table = item
        .as_table_like()
        .ok_or((item.span(), Fault::new("a table belongs here")))?;
    Ok(table.iter().collect())
}

/// A hand-written key may be any name of an option. One that nobody knows stays as it is.
pub fn entry(
    key: &str,
    item: &Item,
    gpu: Option<&Gpu>,
) -> Result<(OptionId, Option<Value>), Fault> {
    let value = match item.as_value() {
        Some(toml_edit::Value::Boolean(is_on)) => Value::Switch(*is_on.value()),
        Some(toml_edit::Value::String(text)) => Value::Text(text.value().clone()),
        Some(toml_edit::Value::Integer(number)) => Value::Text(number.value().to_string()),
        Some(toml_edit::Value::Float(number)) => Value::Text(number.value().to_string()),
        _ => {
            return Err(Fault::new(format!(
                "{key} must be a boolean, a number or a string"
            )));
        }
    };
    let names = OptionNames {
        compilers: &[],
        vendor: gpu.map(Gpu::vendor),
    };
    let id = key
        .parse()
        .unwrap_or_else(|_| OptionId::new(Set::of_llvm_option(key), key));
    let known = names
        .exact(&id.name)
        .find(|named| !key.contains('/') || named.option.id().set == id.set);
    let Some(named) = known else {
        return Ok((id, Some(value)));
    };
    let id = named.option.id().clone();
    // Under its own name a value stays as it is, since it may be meant for a release in which the
    // option has another type. The judge says if it is wrong, and the rest stays usable.
    let under_alias =
        (*named.meaning != Meaning::Same).then(|| Setting::new(named, Some(&value.to_string())));
    Ok((
        id,
        under_alias
            .and_then(Result::ok)
            .map_or(value.for_kind(named.kind), |setting| setting.value),
    ))
}
