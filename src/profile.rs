//! The TOML file that holds a selection for each GPU. Its format is in `docs/profiles.md`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use crate::catalog::{Compiler, Gpu, Meaning, OptionId, OptionNames, Set, Vendor, catalog};
use crate::fault::Fault;
use crate::files;
use crate::selection::{Selection, Setting, Value};

const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By canonical GPU name.
    pub selections: BTreeMap<String, Selection>,
    pub pins: BTreeMap<Vendor, &'static Compiler>,
}

/// One value to store for a GPU; `None` removes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub gpu: &'static Gpu,
    pub option: OptionId,
    pub value: Option<Value>,
}

/// What is wrong, and at which bytes of the file.
type Damage = (Option<Range<usize>>, Fault);

pub fn default_path() -> Option<PathBuf> {
    Some(files::directories()?.config_dir().join("profile.toml"))
}

impl Profile {
    /// A file that does not exist is an empty profile.
    pub fn load(path: &Path) -> Result<Self> {
        Ok(open(path, &read(path)?)?.0)
    }

    /// Applies `changes` to whatever the file holds now, and returns the result. Comments, unknown
    /// entries and other writers' changes survive; a damaged or newer file is left alone.
    pub fn save(path: &Path, changes: &[Change]) -> Result<Self> {
        let cannot_save = || format!("cannot save {}", path.display());
        let _lock = files::lock(path).with_context(cannot_save)?;
        let before = read(path)?;
        let (mut profile, mut document) = open(path, &before)?;
        if !document.contains_key("format") {
            document["format"] = toml_edit::value(FORMAT);
        }
        for change in changes {
            store(&mut document, change);
            profile.apply(change);
        }
        let after = document.to_string();
        let after = if before.contains("\r\n") {
            after.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            after
        };
        files::write_atomically(path, after.as_bytes()).with_context(cannot_save)?;
        Ok(profile)
    }

    pub fn selection(&self, gpu: &Gpu) -> &Selection {
        static EMPTY: Selection = Selection::new();
        self.selections.get(&gpu.name).unwrap_or(&EMPTY)
    }

    pub fn apply(&mut self, Change { gpu, option, value }: &Change) {
        let selection = self.selections.entry(gpu.name.clone()).or_default();
        match value {
            Some(value) => selection.insert(option.clone(), value.clone()),
            None => selection.remove(option),
        };
    }
}

fn read(path: &Path) -> Result<String> {
    match files::read_text(path, MAX_BYTES) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        other => other.with_context(|| format!("cannot read {}", path.display())),
    }
}

fn open(path: &Path, text: &str) -> Result<(Profile, DocumentMut)> {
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
        let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
        anyhow!("{}, line {}: {fault}", path.display(), before.matches('\n').count() + 1)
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
        None if root.iter().all(|(key, _)| ["gpus", "releases"].contains(&key)) => {}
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
            return Err((pin.span(), fault.fix("`gpuflags compilers` lists the releases")));
        };
        profile.pins.insert(release.vendor(), release);
    }
    for (name, table) in entries(root.get("gpus"))? {
        let gpu = catalog().find_gpu(name, &[]).ok();
        let selection =
            profile.selections.entry(gpu.map_or(name, |gpu| &gpu.name).to_owned()).or_default();
        for (key, item) in entries(Some(table))? {
            let (id, value) = entry(key, item, gpu).map_err(|fault| (item.span(), fault))?;
            selection.extend(value.map(|value| (id, value)));
        }
    }
    Ok(profile)
}

fn entries(item: Option<&Item>) -> Result<Vec<(&str, &Item)>, Damage> {
    let Some(item) = item else { return Ok(Vec::new()) };
    let table = item.as_table_like().ok_or((item.span(), Fault::new("a table belongs here")))?;
    Ok(table.iter().collect())
}

/// A hand-written key may be any name of an option. One that nobody knows stays as it is.
fn entry(key: &str, item: &Item, gpu: Option<&Gpu>) -> Result<(OptionId, Option<Value>), Fault> {
    let value = match item.as_value() {
        Some(toml_edit::Value::Boolean(is_on)) => Value::Switch(*is_on.value()),
        Some(toml_edit::Value::String(text)) => Value::Text(text.value().clone()),
        Some(toml_edit::Value::Integer(number)) => Value::Text(number.value().to_string()),
        Some(toml_edit::Value::Float(number)) => Value::Text(number.value().to_string()),
        _ => return Err(Fault::new(format!("{key} must be a boolean, a number or a string"))),
    };
    let names = OptionNames { compilers: &[], vendor: gpu.map(Gpu::vendor) };
    let id = key.parse().unwrap_or_else(|_| OptionId::new(Set::of_llvm_option(key), key));
    let known =
        names.exact(&id.name).find(|named| !key.contains('/') || named.option.id().set == id.set);
    let Some(named) = known else { return Ok((id, Some(value))) };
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

fn store(document: &mut DocumentMut, Change { gpu, option, value }: &Change) {
    let gpus = document.entry("gpus").or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    });
    let Some(gpus) = gpus.as_table_like_mut() else { return };
    let is_this_gpu = |name: &str| {
        name == gpu.name || catalog().find_gpu(name, &[]).is_ok_and(|found| found == *gpu)
    };
    if value.is_some() && !gpus.iter().any(|(name, _)| is_this_gpu(name)) {
        gpus.insert(&gpu.name, Table::new().into());
    }
    let mut value = value.as_ref();
    for (_, table) in gpus.iter_mut().filter(|(name, _)| is_this_gpu(name)) {
        if let Some(table) = table.as_table_like_mut() {
            store_in(table, gpu, option, value.take());
        }
    }
}

fn store_in(table: &mut dyn TableLike, gpu: &Gpu, option: &OptionId, value: Option<&Value>) {
    let is_it =
        |key: &str, item: &Item| entry(key, item, Some(gpu)).is_ok_and(|(id, _)| id == *option);
    let old_keys: Vec<String> =
        table.iter().filter(|(k, item)| is_it(k, item)).map(|(k, _)| k.into()).collect();
    // An entry under an alias is replaced, since the alias may invert it.
    let kept = old_keys
        .iter()
        .find(|key| value.is_some() && [&option.to_string(), &option.name].contains(key));
    let mut comments = String::new();
    for key in old_keys.iter().filter(|key| Some(*key) != kept) {
        let above = table.key(key).and_then(|key| key.leaf_decor().prefix()?.as_str());
        comments.extend(above.filter(|above| above.contains('#')));
        table.remove(key);
    }
    if let Some(value) = value {
        let mut new = match value {
            Value::Switch(is_on) => toml_edit::Value::from(*is_on),
            Value::Text(text) => text
                .parse()
                .ok()
                .filter(|n: &i64| n.to_string() == *text)
                .map_or(text.into(), Into::into),
        };
        let item = table.entry(kept.unwrap_or(&option.to_string())).or_insert(Item::None);
        *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = new.into();
    }
    // Comments above a removed entry may be about its neighbours too.
    if let Some((mut key, _)) = table.iter_mut().next().filter(|_| !comments.is_empty()) {
        comments.extend(key.leaf_decor().prefix().and_then(|prefix| prefix.as_str()));
        key.leaf_decor_mut().set_prefix(comments);
    }
}
