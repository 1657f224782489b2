//! The file that a kernel was found in, and what tells it from the others that have such a kernel.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::Kernel;
use super::binary::triton;
use crate::text::one_line;

/// Options with which Triton compiled a kernel.
pub type Variant = serde_json::Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FoundIn {
    /// A member of a zip file has the path that it would have if that were a folder.
    pub path: PathBuf,
    /// The end of the path. `None` for the only file, if the user named it.
    pub short_name: Option<String>,
    /// The file that has its kernels' assembly.
    pub assembly: Option<PathBuf>,
    /// For a kernel of Triton: the options in which it differs from its other variants.
    pub variant: Option<Variant>,
}

impl FoundIn {
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    /// For a file that the user did not name, but that lies in what they named.
    pub fn among_others(path: &Path) -> Self {
        Self {
            short_name: Some(shown(tail(path, 1))),
            ..Self::at(path)
        }
    }

    /// Such as `num_warps=8 kpack=2`. `None` if there is no other variant.
    pub fn variant_text(&self) -> Option<String> {
        let variant = self.variant.as_ref()?;
        let is_set = |value: &Value| *value != "" && *value != Value::Array(Vec::new());
        let set = variant.iter().filter(|(_, value)| is_set(value));
        let mut options = set.map(|(name, value)| match value {
            Value::String(text) => format!("{name}={text}"),
            other => format!("{name}={other}"),
        });
        Some(one_line(&options.join(" ")).into_owned()).filter(|text| !text.is_empty())
    }
}

impl Kernel {
    pub fn path(&self) -> Option<&Path> {
        Some(&self.file.as_ref()?.path)
    }

    /// `name`, and what tells this kernel from others of that name.
    pub fn with_place(&self, name: &str) -> String {
        match self.place() {
            none if none.is_empty() => name.to_owned(),
            place => format!("{name} ({place})"),
        }
    }

    pub(super) fn place(&self) -> String {
        let file = self.file.as_ref().and_then(|file| match file.variant {
            Some(_) => file.variant_text(),
            None => file.short_name.clone(),
        });
        let object = self.object.as_ref().map(|one| one_line(one).into_owned());
        file.into_iter().chain(object).join(", ")
    }
}

/// The last `count` parts of `path`, or all of it.
pub(super) fn tail(path: &Path, count: usize) -> &Path {
    let mut parts = path.components();
    for _ in count..path.components().count() {
        parts.next();
    }
    parts.as_path()
}

fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy()).into_owned()
}

/// Gives the kernels' files their short names, and keeps of each variant only what sets it apart.
pub fn tell_files_apart<'a>(kernels: impl IntoIterator<Item = &'a mut Kernel>) {
    let mut kernels = kernels.into_iter().collect_vec();
    let firsts = kernels
        .iter()
        .filter_map(|one| Some((one.file.as_ref()?, &**one)));
    let firsts = firsts.dedup_by(|(one, _), (next, _)| Arc::ptr_eq(one, next));
    let firsts = firsts.unique_by(|(file, _)| &file.path).collect_vec();
    let mut files = firsts
        .iter()
        .map(|(file, _)| FoundIn::clone(file))
        .collect_vec();

    let variants = firsts
        .iter()
        .enumerate()
        .filter_map(|(index, (file, kernel))| {
            Some((
                (&kernel.name, &kernel.target),
                (index, file.variant.as_ref()?),
            ))
        });
    for group in variants.into_group_map().into_values() {
        let (places, all): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        for (place, own) in places.into_iter().zip(triton::differences(&all)) {
            files[place].variant = Some(own);
        }
    }

    let mut unnamed = Vec::from_iter((0..files.len()).filter(|_| files.len() > 1));
    for count in 1.. {
        if unnamed.is_empty() {
            break;
        }
        let end = |index: usize| tail(&firsts[index].0.path, count);
        let counts = unnamed.iter().counts_by(|index| end(*index));
        unnamed.retain(|&index| {
            files[index].short_name = Some(shown(end(index)));
            counts[end(index)] > 1
        });
    }

    let by_path = files
        .into_iter()
        .map(|file| (file.path.clone(), Arc::new(file)));
    let by_path: HashMap<_, _> = by_path.collect();
    let mut last: Option<(Arc<FoundIn>, &Arc<FoundIn>)> = None;
    for file in kernels.iter_mut().filter_map(|kernel| kernel.file.as_mut()) {
        // The kernels of one file are together, and hashing a path for each would be slow.
        let known = last.take().filter(|(old, _)| Arc::ptr_eq(old, file));
        let (_, new) = last.insert(known.unwrap_or_else(|| (file.clone(), &by_path[&file.path])));
        *file = Arc::clone(new);
    }
}
