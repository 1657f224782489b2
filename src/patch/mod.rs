//! Kernel attributes, and the change to the source that sets them. The user's files are never
//! written: a compile reads changed copies, and the user gets a diff.

mod attribute;
mod code;
mod definition;
mod edit;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use similar::TextDiff;

pub use attribute::KernelAttribute;
pub use definition::{Definition, Dialect, FileRole, Head, SourceText};

use crate::diagnostic::Fault;
use crate::text::with_slashes;
use edit::Edit;

/// An attribute on one definition.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub attribute: KernelAttribute,
    pub on: Arc<Definition>,
}

/// Empty where nothing is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub attributes: Vec<Placed>,
    pub files: Vec<ChangedFile>,
    /// Whether it replaces an attribute that the source has.
    pub overrules: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChangedFile {
    pub original: SourceText,
    pub bytes: Arc<[u8]>,
}

impl Patch {
    /// Of two values for one attribute, the later counts.
    pub fn new(mut attributes: Vec<Placed>) -> Result<Self, Fault> {
        attributes.reverse();
        let is_about = |one: &Placed| {
            let place = one.on.heads.first().map(|head| head.gap);
            (one.attribute.name(), one.on.file.path.clone(), place)
        };
        attributes = attributes.into_iter().unique_by(is_about).collect();
        attributes.reverse();

        let (mut files, mut overrules) = (Vec::new(), false);
        let originals = attributes.iter().map(|one| &one.on.file);
        for original in originals.unique_by(|file| &file.path) {
            let definitions = attributes.iter().map(|one| &one.on);
            let heads = definitions
                .filter(|on| on.file.path == original.path)
                .flat_map(|on| on.heads.iter().map(move |head| (head, on)))
                .unique_by(|(head, _)| head.gap);
            let mut bytes = original.bytes.to_vec();
            // From the end, so that the places of the rest stay as they are.
            for (head, on) in heads.sorted_by_key(|(head, _)| Reverse(head.gap)) {
                let is_here = |own: &Definition| own.file == on.file && own.heads == on.heads;
                let mut edit = Edit::new(&original.bytes, head, on.dialect);
                for one in attributes.iter().filter(|one| is_here(&one.on)) {
                    edit.set(one.attribute)?;
                }
                overrules |= edit.overrules;
                bytes.splice(head.range.clone(), edit.text);
            }
            if *bytes != *original.bytes {
                let (original, bytes) = (original.clone(), bytes.into());
                files.push(ChangedFile { original, bytes });
            }
        }
        Ok(Self {
            attributes,
            files,
            overrules,
        })
    }

    /// The symbols of the kernels that get an attribute.
    pub fn binds(&self) -> impl Iterator<Item = &String> {
        let kernels = self.attributes.iter().flat_map(|one| &one.on.kernels);
        kernels.unique()
    }

    /// The folder to apply it in: `current`, unless a file is outside that, which `patch` refuses.
    pub fn folder<'a>(&self, current: &'a Path) -> &'a Path {
        let holds_all = |folder: &&Path| {
            let mut files = self.files.iter();
            files.all(|file| file.original.path.starts_with(folder))
        };
        current.ancestors().find(holds_all).unwrap_or(current)
    }

    /// For `patch -p1` in its `folder`. `None` if no file changes.
    pub fn diff(&self, current: &Path) -> Option<String> {
        let folder = self.folder(current);
        let parts = self.files.iter().map(|file| file.diff(folder));
        parts.reduce(|all, part| all + &part)
    }
}

impl ChangedFile {
    fn diff(&self, folder: &Path) -> String {
        let SourceText { path, bytes, .. } = &self.original;
        let path = with_slashes(path.strip_prefix(folder).unwrap_or(path));
        // As git does, a tab ends a name that has a space.
        let end = path.find(' ').map_or("", |_| "\t");
        // A diff is text, so it cannot quote the lines around the change in another encoding.
        let context = str::from_utf8(bytes).map_or(0, |_| 3);
        let [before, after] = [bytes, &self.bytes].map(|bytes| String::from_utf8_lossy(bytes));
        TextDiff::from_lines(&*before, &*after)
            .unified_diff()
            .context_radius(context)
            .header(&format!("a/{path}{end}"), &format!("b/{path}{end}"))
            .to_string()
    }
}
