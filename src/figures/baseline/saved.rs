//! Reads back what `kernels --json` printed, in this release or an earlier one.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::figures::occupancy::Occupancy;
use crate::figures::{Caveat, Figure, FoundIn, Kernel, KernelFilter, Variant};
use crate::text::one_line;

/// Goes up when the same binary gets other figures. Format 1 has no number, takes LDS by the byte,
/// and believes a code object's metadata.
pub const FORMAT: u32 = 2;

#[derive(Deserialize)]
pub struct SavedListing {
    format: Option<u32>,
    kernels: Vec<SavedKernel>,
}

#[derive(Deserialize)]
#[serde(try_from = "SavedFields")]
struct SavedKernel(Kernel);

#[derive(Deserialize)]
struct SavedFields {
    name: String,
    #[serde(default)]
    demangled: String,
    target: String,
    file: Option<PathBuf>,
    variant: Option<Variant>,
    object: Option<String>,
    max_block: Option<f64>,
    #[serde(default)]
    caveats: Vec<String>,
    #[serde(flatten)]
    others: HashMap<Key, Field>,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
enum Key {
    Figure(Figure),
    Other(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Field {
    /// Other tools may have rewritten `8` as `8.0`. `None` is `null`, a figure that is not known.
    Number(Option<f64>),
    Other(IgnoredAny),
}

/// A figure that cannot be read is an error, since leaving it out would let a regression pass.
impl TryFrom<SavedFields> for SavedKernel {
    type Error = String;

    fn try_from(fields: SavedFields) -> Result<Self, String> {
        let file = fields.file.map(|path| FoundIn {
            path,
            variant: fields.variant,
            ..FoundIn::default()
        });
        let mut kernel = Kernel {
            file: file.map(Arc::new),
            demangled: one_line(&fields.demangled).into(),
            target: one_line(&fields.target).as_ref().into(),
            object: fields.object.map(Into::into),
            max_block: fields.max_block.map(|threads| threads as u64),
            ..Kernel::new(&fields.name, [])
        };
        let has_dynamic_stack = fields.caveats.iter().any(|name| name == "dynamic_stack");
        kernel.add_caveat_if(has_dynamic_stack, Caveat::DynamicStack);
        for field in fields.others {
            match field {
                (Key::Other(_), _) | (_, Field::Number(None)) => {}
                (Key::Figure(figure), Field::Number(Some(value)))
                    if value >= 0.0 && value.fract() == 0.0 =>
                {
                    kernel.figures.insert(figure, value as u64);
                }
                (Key::Figure(figure), _) => {
                    return Err(format!("{} has no whole number for {figure}", kernel.name));
                }
            }
        }
        Ok(Self(kernel))
    }
}

impl SavedListing {
    pub fn narrow(&mut self, wanted: &KernelFilter) {
        self.kernels.retain(|entry| wanted.matches(&entry.0));
    }

    pub(super) fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().map(|entry| &entry.0)
    }

    /// `saved` with the figures that it would get today, so that a new release of this program alone
    /// is neither a cost nor a gain. `now` is a later build of it, and has what the file left out.
    pub(super) fn updated(&self, saved: &Kernel, now: Option<&Kernel>) -> Kernel {
        let mut kernel = saved.clone();
        let (None, Some(now)) = (self.format, now) else {
            return kernel;
        };
        for &(figure, stated) in &now.overruled {
            if let Some(real) = now.figure(figure)
                && figure != Figure::Occupancy
                && saved.figure(figure) == Some(stated)
            {
                kernel.figures.insert(figure, real);
            }
        }
        let amount = |kernel: &Kernel, figure| kernel.figure(figure).unwrap_or(0);
        let Some(Occupancy { launch, .. }) = &now.occupancy else {
            return kernel;
        };
        // The wave size and mode were not saved. More waves than today's could have had mean that
        // they changed, which is a real difference.
        let by_the_byte = launch.most_without_granules(amount(saved, Figure::LdsBytes));
        let could_have_had =
            |waves| waves <= by_the_byte || now.overruled.contains(&(Figure::Occupancy, waves));
        let most = launch.most_with(
            amount(&kernel, Figure::Sgprs),
            amount(&kernel, Figure::LdsBytes),
        );
        if let Some(waves) = kernel.figures.get_mut(&Figure::Occupancy)
            && could_have_had(*waves)
        {
            *waves = most.min(*waves);
        }
        kernel
    }
}
