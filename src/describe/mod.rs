//! What there is to say about an option, GPU or feature, for the detail pane and `show` alike.

mod compare;
mod hardware;
mod option;

use itertools::Itertools;

use crate::text::wrapping;
pub use compare::{Difference, compare_compilers, compare_gpus};
pub use hardware::{feature_sheet, gpu_sheet, gpus_with};
pub use option::{default_label, option_sheet};

#[derive(Debug, Default)]
pub struct Sheet {
    pub title: String,
    pub paragraphs: Vec<String>,
    pub rows: Vec<(String, String)>,
}

impl Sheet {
    pub fn label_width(&self) -> usize {
        self.rows
            .iter()
            .map(|(label, _)| label.len())
            .max()
            .unwrap_or(0)
    }

    /// Everything below the title, as text of this width.
    pub fn body(&self, width: usize) -> String {
        let indent = " ".repeat(self.label_width() + 2);
        let paragraphs = self
            .paragraphs
            .iter()
            .map(|text| textwrap::fill(text, wrapping(width)));
        let mut rows = self.rows.iter().map(|(label, value)| {
            let label = format!("{label:0$}", indent.len());
            textwrap::fill(
                value,
                wrapping(width)
                    .initial_indent(&label)
                    .subsequent_indent(&indent),
            )
        });
        paragraphs.chain([rows.join("\n")]).join("\n\n")
    }

    /// An empty value adds no row.
    fn row(&mut self, label: &str, value: impl ToString) {
        let value = value.to_string();
        if !value.is_empty() {
            self.rows.push((label.to_owned(), value));
        }
    }
}
