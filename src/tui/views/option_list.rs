//! Which rows the Options view has: the options that are found, after the goals if those show.

use itertools::Either::{self, Left, Right};
use itertools::Itertools;
use ratatui::text::{Line, Span};
use strum::VariantArray;

use super::option_row::OptionRow;
use crate::catalog::{Opt, Vendor, catalog};
use crate::export::can_carry;
use crate::selection::{Suggestion, goals};
use crate::tui::state::{Filter, State};
use crate::tui::widgets::theme;

#[derive(Clone, PartialEq)]
pub enum Row {
    /// Starts a section, which has a word of its own in the header.
    Heading {
        word: &'static str,
        title: &'static str,
    },
    Suggestion(Suggestion),
    Option(&'static Opt),
}

impl Row {
    /// Among the results of a sweep, an option suggests its best value.
    pub fn of(option: &'static Opt, state: &State) -> Self {
        let best = (state.filter == Filter::Effective).then(|| state.best_value(option));
        match best.flatten() {
            Some(value) => Row::Suggestion(Suggestion {
                option,
                value: value.clone(),
                why: option.summary(),
            }),
            None => Row::Option(option),
        }
    }

    pub fn option(&self) -> Option<&'static Opt> {
        match self {
            Row::Heading { .. } => None,
            Row::Suggestion(Suggestion { option, .. }) | Row::Option(option) => Some(option),
        }
    }

    pub fn one_line(&self, is_at_cursor: bool, state: &State, width: usize) -> Line<'static> {
        match self.layout(is_at_cursor, state) {
            Left(title) => heading(title, width),
            Right(row) => row.one_line(width),
        }
    }

    pub fn two_lines(&self, is_at_cursor: bool, state: &State, width: usize) -> [Line<'static>; 2] {
        match self.layout(is_at_cursor, state) {
            Left(title) => [Line::default(), heading(title, width)],
            Right(row) => row.two_lines(width),
        }
    }

    fn layout<'a>(
        &self,
        is_at_cursor: bool,
        state: &'a State,
    ) -> Either<&'static str, OptionRow<'a>> {
        match self {
            Row::Heading { title, .. } => Left(title),
            Row::Suggestion(one) => Right(OptionRow::suggesting(one, is_at_cursor, state)),
            Row::Option(option) => Right(OptionRow::new(option, is_at_cursor, state)),
        }
    }
}

pub fn listed_options(state: &State) -> Vec<&'static Opt> {
    let is_relevant = |option: &&Opt| state.is_relevant(option.vendor());
    let mut options = state.hits.options.clone();
    // The other vendor's options are shown only when this one has none.
    if options.iter().any(is_relevant) {
        options.retain(is_relevant);
    }
    if state.filter == Filter::Effective && !state.has_query() {
        options.sort_by_cached_key(|option| state.sweep_rank(option));
    }
    options
}

/// Each goal with what to try for it, and then the heading of all options.
pub fn goal_rows(state: &State) -> Vec<Row> {
    let vendors = Vendor::VARIANTS.iter().filter(|&&v| state.is_relevant(v));
    let advice = vendors
        .flat_map(|&vendor| goals(state.gpu, state.compiler(vendor)))
        .collect_vec();
    let mut rows = Vec::new();
    for goal in &catalog().goals {
        let own = advice.iter().filter(|(own, _)| own.name == goal.name);
        let usable = own
            .flat_map(|(_, all)| all)
            .filter(|one| suits_format(one, state));
        let mut suggestions = usable.cloned().peekable();
        let (word, title) = (&goal.name, &goal.title);
        rows.extend(suggestions.peek().map(|_| Row::Heading { word, title }));
        rows.extend(suggestions.map(Row::Suggestion));
    }
    let (word, title) = ("all", "All options");
    rows.push(Row::Heading { word, title });
    rows
}

fn suits_format(suggestion: &Suggestion, state: &State) -> bool {
    state.gpu.is_none_or(|gpu| {
        can_carry(
            suggestion,
            gpu,
            state.compiler(gpu.vendor()),
            state.format(gpu),
        )
    })
}

fn heading(title: &'static str, width: usize) -> Line<'static> {
    let rule = "╌".repeat(width.saturating_sub(title.len() + 4));
    let title = Span::styled(format!(" {title} "), theme::TITLE);
    Line::from(vec![title, Span::styled(rule, theme::FAINT)])
}
