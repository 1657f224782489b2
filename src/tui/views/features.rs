//! A matrix of GPUs against capabilities.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::gpu_rows::{self, GpuRows, LABEL_WIDTH};
use super::{Panes, View};
use crate::catalog::{Cell, Feature, Gpu, Vendor, catalog};
use crate::describe::feature_sheet;
use crate::text::{counted, squash};
use crate::tui::keys::{Binding, HasBindings, LEFT, RIGHT};
use crate::tui::panes::detail::Details;
use crate::tui::state::{Placement, State};
use crate::tui::widgets::{Cursor, fitted, theme};

#[derive(Default)]
pub struct FeaturesView {
    rows: GpuRows,
    /// One for each name, which both vendors may have.
    columns: Vec<&'static Feature>,
    column: usize,
}

impl HasBindings for FeaturesView {
    const BINDINGS: &'static [Binding<Self>] = &[
        gpu_rows::pick_binding(),
        gpu_rows::mark_binding(),
        gpu_rows::compare_binding(),
        Binding::new(LEFT, "Previous column", Self::previous_column).not_in_menu(),
        Binding::new(RIGHT, "Next column", Self::next_column).not_in_menu(),
    ];
}

impl AsMut<GpuRows> for FeaturesView {
    fn as_mut(&mut self) -> &mut GpuRows {
        &mut self.rows
    }
}

impl FeaturesView {
    fn previous_column(&mut self, _: &mut State) {
        self.go_to_column(self.column.saturating_sub(1));
    }

    fn next_column(&mut self, _: &mut State) {
        self.go_to_column(self.column + 1);
    }

    fn go_to_column(&mut self, column: usize) {
        self.column = column.min(self.columns.len().saturating_sub(1));
    }

    fn heading(&self, first: usize, widths: &[usize]) -> Vec<Span<'static>> {
        let more = if first > 0 { "◂ " } else { "  " };
        let mut spans = vec![Span::styled(more, theme::FAINT)];
        for (index, feature) in self.columns.iter().enumerate().skip(first) {
            let style = if index == self.column {
                theme::CURRENT
            } else {
                theme::STRONG
            };
            spans.push(Span::styled(feature.name.as_str(), style));
            spans.push(Span::raw(" ".repeat(widths[index] - feature.name.len())));
        }
        spans
    }
}

impl View for FeaturesView {
    fn title(&self) -> &'static str {
        "Features"
    }

    fn placeholder(&self) -> &'static str {
        "a feature, or some GPUs"
    }

    fn refresh(&mut self, state: &State, placement: Placement) {
        let Matrix { gpus, features } = Matrix::for_query(state);
        self.rows.replace(gpus, state, placement);
        let features = features.into_iter();
        self.columns = features.unique_by(|feature| &feature.name).collect();
        self.go_to_column(match placement {
            Placement::BestHit => 0,
            Placement::SameRow => self.column,
        });
    }

    fn found(&self) -> Option<String> {
        (!self.columns.is_empty()).then(|| counted(self.columns.len(), "feature"))
    }

    fn counts(&self, state: &State) -> Vec<String> {
        let features = counted(self.columns.len(), "feature");
        self.rows.counts(Some(features), state)
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.rows.cursor
    }

    /// Those of the current column, for the vendor of the current row.
    fn details(&self, _: &State) -> Option<Details> {
        let column = *self.columns.get(self.column)?;
        let own = catalog().feature(self.rows.current()?.vendor(), &column.name);
        Some(feature_sheet(own.unwrap_or(column)).into())
    }

    fn draw_frame(&self, frame: &mut Frame, area: Rect, _: &State) -> Panes {
        Panes::stacked(frame, area, Length(4))
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, state: &State) {
        let [heading_area, list] = area.layout(&Layout::vertical([Length(1), Fill(1)]));
        let nickname_width = (usize::from(area.width) / 4).min(28);
        let room = usize::from(area.width).saturating_sub(LABEL_WIDTH + nickname_width + 2);
        let shown = &self.rows.gpus[self.rows.cursor.scroll(list)];
        let width_of = |feature: &&Feature| {
            let cells = shown.iter().map(|gpu| cell(gpu, feature).width());
            cells.fold(feature.name.len(), usize::max) + 2
        };
        let widths = self.columns.iter().map(width_of).collect_vec();
        let fits = |&first: &usize| widths[first..=self.column].iter().sum::<usize>() <= room;
        let first = (0..self.column).find(fits).unwrap_or(self.column);

        let mut heading = Line::from(" ".repeat(LABEL_WIDTH + nickname_width));
        heading.extend(self.heading(first, &widths));
        frame.render_widget(heading, heading_area);
        if widths[first..].iter().sum::<usize>() > room + 2 {
            let more = Line::styled(" ▸ ", theme::FAINT).right_aligned();
            frame.render_widget(more, heading_area);
        }
        self.rows.cursor.draw(frame, list, |row, is_at_cursor| {
            let gpu = self.rows.gpus[row];
            let mut line = Line::from(gpu_rows::name(gpu, is_at_cursor, state));
            let nickname = fitted(gpu.nickname().unwrap_or_default(), nickname_width);
            line.push_span(Span::styled(nickname + "  ", theme::FAINT));
            for (feature, &width) in self.columns.iter().zip(&widths).skip(first) {
                let cell = cell(gpu, feature);
                line.push_span(Span::styled(fitted(&cell.content, width), cell.style));
            }
            line
        });
    }
}

struct Matrix {
    gpus: Vec<&'static Gpu>,
    features: Vec<&'static Feature>,
}

impl Matrix {
    /// A query that finds GPUs chooses the rows. One that finds only features chooses the columns.
    fn for_query(state: &State) -> Self {
        if !state.has_query() {
            let vendor = state.vendor().unwrap_or(Vendor::Amd);
            let gpus = catalog().gpus.iter().filter(|gpu| gpu.vendor() == vendor);
            Self::of_gpus(gpus.collect())
        } else if !state.hits.gpus.is_empty() {
            Self::of_gpus(state.hits.gpus.clone())
        } else {
            Self::of_features(state.hits.features.clone(), state.query.value())
        }
    }

    fn of_gpus(gpus: Vec<&'static Gpu>) -> Self {
        let vendors = gpus.iter().map(|gpu| gpu.vendor()).unique();
        let features = vendors.flat_map(|vendor| catalog().capabilities(vendor));
        let features = features.collect();
        Self { gpus, features }
    }

    /// The GPUs that have the first feature come first.
    fn of_features(mut features: Vec<&'static Feature>, query: &str) -> Self {
        // If the query is part of some features' names, the looser matches are dropped.
        let is_named = |feature: &&Feature| squash(&feature.name).contains(&squash(query));
        if features.iter().any(is_named) {
            features.retain(is_named);
        }
        let is_relevant = |gpu: &&Gpu| features.iter().any(|f| f.vendor == gpu.vendor());
        let mut gpus = catalog().gpus.iter().filter(is_relevant).collect_vec();
        if let Some(first) = features.first() {
            gpus.sort_by_key(|gpu| !catalog().cell(gpu, &first.name).is_yes());
        }
        Self { gpus, features }
    }
}

fn cell(gpu: &Gpu, feature: &Feature) -> Span<'static> {
    let own = catalog().feature(gpu.vendor(), &feature.name);
    match own.map(|own| own.on(gpu)) {
        None => Span::raw(""),
        Some(Cell::Unknown) => Span::styled("?", theme::FAINT),
        Some(Cell::Has(true)) => Span::styled("yes", theme::SET),
        Some(Cell::Has(false)) => Span::styled("no", theme::FAINT),
        Some(figures) => Span::raw(figures.to_string()),
    }
}
