//! Changes one value in a profile's document, and leaves the rest as its author wrote it.

use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::Edit;
use super::read::entry;
use crate::catalog::{Gpu, OptionId, catalog};
use crate::selection::Value;

pub fn store(document: &mut DocumentMut, Edit { gpu, option, value }: &Edit) {
    let gpus = document.entry("gpus").or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    });
    let Some(gpus) = gpus.as_table_like_mut() else {
        return;
    };
    let is_this_gpu = |name: &str| {
        name == gpu.name
            || catalog()
                .find_gpu(name, &[])
                .is_ok_and(|found| found == *gpu)
    };
    if value.is_some() && !gpus.iter().any(|(name, _)| is_this_gpu(name)) {
        gpus.insert(&gpu.name, Table::new().into());
    }
    let (mut value, mut orphaned) = (value.as_ref(), String::new());
    for (_, table) in gpus.iter_mut().filter(|(name, _)| is_this_gpu(name)) {
        if let Some(table) = table.as_table_like_mut() {
            orphaned += &store_in(table, gpu, option, value.take());
        }
    }
    orphaned.extend(document.trailing().as_str());
    document.set_trailing(orphaned);
}

/// Returns the comments that no entry is left to hold.
fn store_in(
    table: &mut dyn TableLike,
    gpu: &Gpu,
    option: &OptionId,
    value: Option<&Value>,
) -> String {
    let is_it = |(key, item): &(&str, &Item)| {
        entry(key, item, Some(gpu)).is_ok_and(|(id, _)| id == *option)
    };
    let old_keys: Vec<String> = table
        .iter()
        .filter(is_it)
        .map(|(key, _)| key.into())
        .collect();
    // An entry under an alias is replaced, since the alias may invert it.
    let own_keys = [option.to_string(), option.name.clone()];
    let kept = old_keys
        .iter()
        .find(|key| value.is_some() && own_keys.contains(key));

    // Comments above a removed entry may be about its neighbours too.
    let mut comments = String::new();
    for key in old_keys.iter().filter(|key| Some(*key) != kept) {
        let above = table
            .key(key)
            .and_then(|key| key.leaf_decor().prefix()?.as_str());
        comments.extend(above.filter(|above| above.contains('#')));
        table.remove(key);
    }
    if let Some(mut new) = value.map(to_toml) {
        let item = table
            .entry(kept.unwrap_or(&own_keys[0]))
            .or_insert(Item::None);
        *new.decor_mut() = item
            .as_value()
            .map(|old| old.decor().clone())
            .unwrap_or_default();
        *item = new.into();
    }
    if let Some((mut key, _)) = table.iter_mut().next().filter(|_| !comments.is_empty()) {
        comments.extend(key.leaf_decor().prefix().and_then(|prefix| prefix.as_str()));
        key.leaf_decor_mut()
            .set_prefix(std::mem::take(&mut comments));
    }
    comments
}

/// A number that TOML would write differently, such as `010`, stays a string.
fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Switch(is_on) => (*is_on).into(),
        Value::Text(text) => {
            let number = text
                .parse::<i64>()
                .ok()
                .filter(|number| number.to_string() == *text);
            number.map_or(text.into(), Into::into)
        }
    }
}
