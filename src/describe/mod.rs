//! What there is to say about an option, GPU, feature or kernel, for the detail pane and `show` alike.

mod compare;
mod hardware;
mod kernel;
mod measured;
mod operation;
mod option;
mod problem;
mod upgrade;

use itertools::Itertools;

use crate::text::wrapping;
pub use compare::{Difference, change_table, compare_compilers, compare_gpus};
pub use hardware::{feature_sheet, gpu_sheet, gpus_with};
pub use kernel::{PARTIAL, kernel_sheet};
pub use operation::{attribute_sheet, operation_sheet, operation_verdict};
pub use option::{as_typed, default_label, option_sheet, setting_as_typed, value_hint};
pub use problem::problem_sheet;
pub use upgrade::{FlagOutcome, SavedFlag, compare_saved};

#[derive(Debug, Default)]
pub struct Sheet {
    pub title: String,
    pub paragraphs: Vec<String>,
    pub rows: Vec<SheetRow>,
    /// Reference material, which the detail pane shows only if it has room to spare.
    pub folded_rows: Vec<SheetRow>,
}

#[derive(Debug)]
pub struct SheetRow {
    pub label: String,
    pub value: String,
    /// The value is text that a compiler takes.
    pub is_code: bool,
}

impl SheetRow {
    pub fn new(label: impl ToString, value: impl ToString) -> Self {
        Self {
            label: label.to_string(),
            value: value.to_string(),
            is_code: false,
        }
    }
}

impl Sheet {
    pub fn new(title: impl ToString) -> Self {
        Self {
            title: title.to_string(),
            ..Self::default()
        }
    }

    pub fn label_width(&self) -> usize {
        let widths = self.all_rows().map(|row| row.label.len());
        widths.max().unwrap_or(0)
    }

    /// Everything below the title, as text of this width.
    pub fn body(&self, width: usize) -> String {
        let indent = " ".repeat(self.label_width() + 2);
        let paragraphs = self
            .paragraphs
            .iter()
            .map(|text| textwrap::fill(text, wrapping(width)));
        let mut rows = self.all_rows().map(|row| {
            let label = format!("{:1$}", row.label, indent.len());
            let options = wrapping(width)
                .initial_indent(&label)
                .subsequent_indent(&indent);
            textwrap::fill(&row.value, options)
        });
        paragraphs.chain([rows.join("\n")]).join("\n\n")
    }

    /// An empty value adds no row.
    pub fn row(&mut self, label: impl ToString, value: impl ToString) {
        let row = SheetRow::new(label, value);
        self.rows.extend((!row.value.is_empty()).then_some(row));
    }

    /// An empty value adds no row.
    pub fn folded_row(&mut self, label: &str, value: impl ToString) {
        let row = SheetRow::new(label, value);
        self.folded_rows
            .extend((!row.value.is_empty()).then_some(row));
    }

    fn all_rows(&self) -> impl Iterator<Item = &SheetRow> {
        self.rows.iter().chain(&self.folded_rows)
    }
}
