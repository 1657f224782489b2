//! Runs the query, and sorts what it finds into the three views.

use itertools::Itertools;

use crate::catalog::{Feature, Gpu, Opt, Vendor, catalog};
use crate::search::{Item, Query};
use crate::text::squash;
use crate::tui::state::{Filter, Hits, Matrix, State, View};

impl State {
    /// For a new query or view: the cursor goes to the best hit, or to the current GPU.
    pub fn search(&mut self) {
        let query = Query::new(self.query.value());
        let is_empty = self.query.value().trim().is_empty();
        let (mut options, mut gpus, mut features) = (Vec::new(), Vec::new(), Vec::new());
        let among = |item| !matches!(item, Item::Option(option) if !self.passes_filter(option));
        for item in self.index.search(&query, among) {
            match item {
                Item::Option(option) => options.push(option),
                Item::Gpu(gpu) => gpus.push(gpu),
                Item::Feature(feature) => features.push(feature),
            }
        }
        // The other vendor's options are shown only when this one has none.
        let is_ours = |option: &&Opt| self.vendor().is_none_or(|vendor| vendor == option.vendor());
        if options.iter().any(is_ours) {
            options.retain(is_ours);
        }
        if let Some(kernel) = self
            .kernel
            .as_ref()
            .filter(|_| self.filter == Filter::Effective && is_empty)
        {
            options.sort_by_key(|option| {
                kernel
                    .effective()
                    .iter()
                    .position(|attempt| attempt.option == *option)
            });
        }
        let total = self
            .index
            .items()
            .filter(|item| matches!(item, Item::Option(option) if is_ours(option)))
            .count();
        // A feature that is asked for by name needs no look-alikes beside it.
        let is_named =
            |feature: &&Feature| squash(&feature.name).contains(&squash(self.query.value()));
        if features.iter().any(is_named) {
            features.retain(is_named);
        }
        let matrix = match is_empty {
            true => matrix(&[], &[], self.vendor().unwrap_or(Vendor::Amd)),
            false if gpus.is_empty() && features.is_empty() => Matrix::default(),
            false => matrix(&gpus, &features, Vendor::Amd),
        };
        self.hits = Hits {
            query,
            options,
            total,
            gpus,
            matrix,
        };

        let rows = if self.view == View::Gpus {
            &self.hits.gpus
        } else {
            &self.hits.matrix.rows
        };
        let current = rows.iter().position(|gpu| Some(*gpu) == self.gpu);
        self.row = current
            .filter(|_| is_empty && self.view != View::Options)
            .unwrap_or(0);
        self.column = 0;
    }

    /// For a change behind the same query: the cursor stays on its option.
    pub fn search_in_place(&mut self) {
        let (option, row, column) = (self.option_at_cursor(), self.row, self.column);
        self.search();
        let same = self
            .hits
            .options
            .iter()
            .position(|hit| Some(*hit) == option);
        self.row = same.unwrap_or(row).min(self.row_count().saturating_sub(1));
        self.column = column.min(self.hits.matrix.columns.len().saturating_sub(1));
    }

    fn passes_filter(&self, option: &Opt) -> bool {
        match self.filter {
            Filter::Everything => true,
            Filter::OnlySet => self.value(option).is_some(),
            Filter::Set(set) => option.id().set == set,
            Filter::Topic(topic) => option.doc.as_ref().is_some_and(|doc| doc.topic == topic),
            Filter::Effective => self
                .kernel
                .iter()
                .flat_map(|k| k.effective())
                .any(|attempt| attempt.option == option),
        }
    }
}

/// Hits among the GPUs choose the rows, and hits among the features the columns. With columns
/// chosen, the GPUs that have the first come first.
fn matrix(gpus: &[&'static Gpu], features: &[&'static Feature], usual: Vendor) -> Matrix {
    let features = if gpus.is_empty() { features } else { &[] };
    let named = gpus
        .iter()
        .map(|gpu| gpu.vendor())
        .chain(features.iter().map(|feature| feature.vendor));
    let vendors = Some(named.unique().collect_vec())
        .filter(|vendors| !vendors.is_empty())
        .unwrap_or(vec![usual]);
    let capabilities = vendors
        .iter()
        .flat_map(|&vendor| catalog().capabilities(vendor));
    let columns = features
        .iter()
        .copied()
        .chain(capabilities.filter(|_| features.is_empty()));

    let all = catalog()
        .gpus
        .iter()
        .filter(|gpu| vendors.contains(&gpu.vendor()));
    let lacks_first = |gpu: &&Gpu| {
        features
            .first()
            .is_some_and(|first| !catalog().cell(gpu, &first.name).is_yes())
    };
    let rows = if gpus.is_empty() {
        all.sorted_by_key(lacks_first).collect()
    } else {
        gpus.to_vec()
    };
    Matrix {
        rows,
        columns: columns.unique_by(|feature| &feature.name).collect(),
    }
}
