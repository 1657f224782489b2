//! The tables of `try`: every figure for a few kernels, and one row each for many.

use anyhow::Result;
use itertools::Itertools;

use super::Column;
use crate::cli::changes::{moved, number, transition};
use crate::cli::output::{print, print_table};
use crate::figures::{Change, Figure, KernelChanges, Trial, by_weight, short_names};
use crate::text::counted;

const MOST_IN_FULL: usize = 3;
/// Side by side, a kernel's row has room for only this many figures of each column.
const FIGURES_IN_A_CELL: usize = 2;

/// One kernel in each column, where that has it.
struct Row<'a> {
    name: String,
    cells: Vec<Option<&'a KernelChanges>>,
}

pub fn print_figures(columns: &[Column]) -> Result<()> {
    let rows = rows(columns);
    if rows.len() > MOST_IN_FULL {
        return print_briefly(&rows, columns);
    }
    for row in &rows {
        print_table(&match columns {
            [only] => before_and_after(row, only),
            _ => side_by_side(row, columns),
        })?;
        print("")?;
    }
    print(match columns {
        [only] => verdict(&only.trial).to_owned(),
        _ => {
            let tried = columns.iter().filter(|column| !column.is_idle);
            let mut verdicts = tried
                .map(|column| format!("{}: {}", column.label(columns), verdict(&column.trial)));
            verdicts.join("\n")
        }
    })
}

fn rows(columns: &[Column]) -> Vec<Row<'_>> {
    let sides = columns
        .iter()
        .flat_map(|column| [&column.trial.baseline, &column.trial.selected]);
    let kernels = sides
        .flat_map(|side| &side.kernels)
        .unique_by(|kernel| &kernel.name)
        .collect_vec();
    let named = kernels.iter().zip(short_names(kernels.iter().copied()));
    let rows = named.map(|(kernel, name)| {
        let cells = columns
            .iter()
            .map(|column| column.rows.iter().find(|row| row.name == kernel.name));
        Row {
            name,
            cells: cells.collect(),
        }
    });
    rows.collect()
}

fn before_and_after(row: &Row, column: &Column) -> Vec<Vec<String>> {
    let line = |label: String, before: Option<u64>, after: Option<u64>| {
        let difference = before
            .zip(after)
            .map(|(before, after)| i128::from(after) - i128::from(before));
        let difference = difference.filter(|difference| *difference != 0);
        vec![
            format!("  {label}"),
            format!("{:>8}", number(before)),
            format!("{:>8}", number(after)),
            difference.map_or(String::new(), |difference| format!("{difference:>+6}")),
        ]
    };
    let mut table = vec![vec![
        row.name.clone(),
        "baseline".into(),
        "selected".into(),
        "change".into(),
    ]];
    table.extend(
        row.changes()
            .map(|change| line(change.figure.to_string(), change.before, change.after)),
    );
    if let Some(mixes) = column.mixes() {
        let counts = mixes.baseline.counts().zip(mixes.selected.counts());
        let used = counts.filter(|((_, before), (_, after))| before + after > 0);
        table.push(vec!["instruction mix".into()]);
        table.extend(
            used.map(|((kind, before), (_, after))| {
                line(kind.to_string(), Some(before), Some(after))
            }),
        );
    }
    table
}

fn side_by_side(row: &Row, columns: &[Column]) -> Vec<Vec<String>> {
    let figures = row.changes().map(|change| change.figure).unique();
    let lines = figures.map(|figure| {
        let cells = row
            .across(figure)
            .map(|change| change.map_or("-".into(), transition));
        [format!("  {figure}")].into_iter().chain(cells).collect()
    });
    [heading(&row.name, columns)]
        .into_iter()
        .chain(lines)
        .collect()
}

fn heading(first: &str, columns: &[Column]) -> Vec<String> {
    let labels = columns.iter().map(|column| column.label(columns));
    [first.to_owned()].into_iter().chain(labels).collect()
}

fn print_briefly(rows: &[Row], columns: &[Column]) -> Result<()> {
    let lines = rows.iter().filter_map(|row| {
        let cells = match row.cells[..] {
            [Some(only)] => vec![Some(moved(&only.changes, None)).filter(|text| !text.is_empty())?],
            _ => row.differences()?,
        };
        Some([vec![row.name.clone()], cells].concat())
    });
    let mut table = lines.collect_vec();
    let count = table.len();
    if columns.len() > 1 && count > 0 {
        table.insert(0, heading("kernel", columns));
    }
    print_table(&table)?;
    let total = counted(rows.len(), "kernel");
    match columns {
        [only] if count == 0 => print(verdict(&only.trial)),
        _ => print(format_args!(
            "\nThe figures differ for {count} of {total}. --name shows one in full."
        )),
    }
}

fn verdict(trial: &Trial) -> &'static str {
    match trial.baseline.kernels == trial.selected.kernels {
        _ if trial.is_identical() => "The code is identical.",
        true => "The code differs, though the figures do not.",
        false => "The code differs.",
    }
}

impl Row<'_> {
    fn changes(&self) -> impl Iterator<Item = Change> {
        self.cells
            .iter()
            .flatten()
            .flat_map(|kernel| kernel.changes.iter().copied())
    }

    fn across(&self, figure: Figure) -> impl Iterator<Item = Option<Change>> {
        self.cells.iter().map(move |kernel| (*kernel)?.of(figure))
    }

    /// For each column, the weightiest figures that are not the same everywhere, if there are any.
    fn differences(&self) -> Option<Vec<String>> {
        let differs =
            |change: &Change| change.has_moved() || !self.across(change.figure).all_equal();
        let figures = by_weight(self.changes().filter(differs), None).map(|change| change.figure);
        let figures = figures.unique().take(FIGURES_IN_A_CELL).collect_vec();
        let cell = |kernel: &Option<&KernelChanges>| {
            let changes = figures.iter().filter_map(|figure| (*kernel)?.of(*figure));
            changes
                .map(|change| format!("{} {}", change.figure, transition(change)))
                .join(", ")
        };
        (!figures.is_empty()).then(|| self.cells.iter().map(cell).collect())
    }
}
