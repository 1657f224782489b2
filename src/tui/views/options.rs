//! The list of options, and their values for the current GPU.

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::Rect;

use super::option_row::{OptionRow, WIDTH_FOR_ONE_LINE, unavailable};
use super::{Panes, View};
use crate::catalog::Opt;
use crate::describe::{SheetRow, option_sheet};
use crate::search::Item;
use crate::selection::Severity;
use crate::text::counted;
use crate::tui::keys::Key::{Control, Plain};
use crate::tui::keys::Priority::{High, Low};
use crate::tui::keys::{Binding, ENTER, HasBindings};
use crate::tui::overlays::{edit_value, kernel_page, pickers};
use crate::tui::panes::detail::Details;
use crate::tui::panes::figures;
use crate::tui::state::{Filter, Notice, Placement, State, Tone};
use crate::tui::widgets::Cursor;

/// A list this tall can give each summary a line of its own.
const HEIGHT_FOR_TWO_LINES: u16 = 16;

#[derive(Default)]
pub struct OptionsView {
    rows: Vec<&'static Opt>,
    /// How many rows there would be with no query and no filter.
    total: usize,
    cursor: Cursor,
}

impl HasBindings for OptionsView {
    const BINDINGS: &'static [Binding<Self>] = &[
        Binding::new(
            ENTER,
            "Toggle the switch, or edit the value",
            Self::activate,
        )
        .hint(High, "set"),
        Binding::new(
            Control('r'),
            "Show only the options that are set",
            Self::toggle_only_set,
        )
        .hint(Low, "only set"),
        Binding::new(
            Control('v'),
            "With a kernel: show its warnings, instruction mix and assembly diff",
            |_, state| kernel_page::show(state),
        )
        .hint(High, "code")
        .only_if(|state| state.kernels.source.is_some()),
        Binding::new(
            Control('a'),
            "With a kernel: find the options that change it, or stop looking",
            |_, state| state.toggle_sweep(),
        )
        .hint(High, "sweep")
        .only_if(|state| state.kernels.source.is_some()),
        Binding::new(Control('o'), "Filter by set or topic", |_, state| {
            pickers::choose_filter(state)
        })
        .hint(Low, "filter"),
        Binding::new(
            Control('e'),
            "Choose the value: unset, on, off and so on",
            Self::edit,
        ),
        // Inside the query, this key deletes a character.
        Binding::new(Plain(KeyCode::Delete), "Unset the option", Self::unset)
            .only_if(|state| state.query.cursor() == state.query.value().chars().count()),
    ];
}

impl OptionsView {
    fn current(&self) -> Option<&'static Opt> {
        self.rows.get(self.cursor.row()).copied()
    }

    fn activate(&mut self, state: &mut State) {
        let Some(option) = self.current() else { return };
        if !state.facts(option).kind.is_boolean() {
            self.edit(state);
        } else if let Some(gpu) = state.require_gpu(Some(option.vendor())) {
            state.toggle(option, gpu);
        }
    }

    fn edit(&mut self, state: &mut State) {
        if let Some(option) = self.current()
            && state.require_gpu(Some(option.vendor())).is_some()
        {
            edit_value(state, option);
        }
    }

    fn unset(&mut self, state: &mut State) {
        if let Some(option) = self.current() {
            state.set(option, None);
        }
    }

    fn toggle_only_set(&mut self, state: &mut State) {
        state.filter_by(match state.filter {
            Filter::OnlySet => Filter::Everything,
            _ => Filter::OnlySet,
        });
    }
}

impl View for OptionsView {
    fn title(&self) -> &'static str {
        "Options"
    }

    fn placeholder(&self) -> &'static str {
        "search, or paste a flag line"
    }

    fn refresh(&mut self, state: &State, placement: Placement) {
        let previous = self.current();
        let is_relevant = |option: &&Opt| state.is_relevant(option.vendor());
        self.rows = state.hits.options.clone();
        // The other vendor's options are shown only when this one has none.
        if self.rows.iter().any(is_relevant) {
            self.rows.retain(is_relevant);
        }
        if state.filter == Filter::Effective && !state.has_query() {
            self.rows
                .sort_by_cached_key(|option| state.sweep_rank(option));
        }
        let is_counted = |item: &Item| matches!(item, Item::Option(option) if is_relevant(option));
        self.total = state.index.items().filter(is_counted).count();

        let row = match placement {
            Placement::BestHit => 0,
            Placement::SameRow => {
                let same = self.rows.iter().position(|&row| Some(row) == previous);
                same.unwrap_or(self.cursor.row())
            }
        };
        self.cursor.place(row, self.rows.len());
    }

    fn found(&self) -> Option<String> {
        (!self.rows.is_empty()).then(|| counted(self.rows.len(), "option"))
    }

    fn why_empty(&self, state: &State) -> Option<String> {
        match state.filter {
            Filter::Everything => None,
            Filter::OnlySet if state.selection().is_empty() => {
                Some("Nothing is set for this GPU. ^R shows every option.".into())
            }
            filter => Some(format!(
                "Nothing matches among \"{filter}\". ^O changes the filter."
            )),
        }
    }

    fn counts(&self, state: &State) -> Vec<String> {
        let mut counts = Vec::new();
        if state.filter != Filter::Everything {
            counts.push(state.filter.to_string());
        }
        counts.push(format!("{}/{}", self.rows.len(), self.total));
        counts.push(format!("{} set", state.selection().len()));
        counts
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn details(&self, state: &State) -> Option<Details> {
        let option = self.current()?;
        let compiler = state.compiler(option.vendor());
        let mut sheet = option_sheet(option, compiler, state.gpu, state.value(option));
        let effects = state.effects_of(option).into_iter();
        let effects = effects.map(|effect| SheetRow::new("Sweep", effect));
        sheet.rows.splice(0..0, effects);
        let notice = warning_about(option, state);
        Some(Details { sheet, notice })
    }

    fn draw_frame(&self, frame: &mut Frame, area: Rect, state: &State) -> Panes {
        let rest = figures::draw_at_bottom(frame, area, state);
        Panes::usual(frame, rest)
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, state: &State) {
        let width = area.width.into();
        let row =
            |index: usize, is_at_cursor| OptionRow::new(self.rows[index], is_at_cursor, state);
        if area.width < WIDTH_FOR_ONE_LINE && area.height >= HEIGHT_FOR_TWO_LINES {
            let lines = |index, is_at_cursor| row(index, is_at_cursor).two_lines(width);
            self.cursor.draw_tall(frame, area, lines);
        } else {
            let line = |index, is_at_cursor| row(index, is_at_cursor).one_line(width);
            self.cursor.draw(frame, area, line);
        }
    }
}

/// The exporter's warning or error about `option`, or else why it is dimmed.
fn warning_about(option: &Opt, state: &State) -> Option<Notice> {
    let findings = state.export().map_or(Vec::new(), |export| export.findings);
    let own = findings.iter().find(|finding| {
        finding.option.as_ref() == Some(option.id()) && finding.severity > Severity::Note
    });
    match own {
        Some(finding) => Some(Notice::new(finding.severity, finding)),
        None => Some(Notice::new(
            Tone::Warning,
            unavailable(option, state)?.reason,
        )),
    }
}
