//! What there is to say about an option, GPU or feature, for the detail pane and `show` alike.

mod compare;
mod hardware;
mod option;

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
        self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0)
    }

    /// An empty value adds no row.
    fn row(&mut self, label: &str, value: impl ToString) {
        let value = value.to_string();
        if !value.is_empty() {
            self.rows.push((label.to_owned(), value));
        }
    }
}
