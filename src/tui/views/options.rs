//! The list of options, and their values for the current GPU.

use crossterm::event::KeyCode;
use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Panes, View};
use crate::catalog::{Opt, Risk, Set};
use crate::describe::{default_label, option_sheet};
use crate::search::Item;
use crate::selection::{Fit, Severity, fit, lacking};
use crate::text::{counted, ellipsize};
use crate::tui::keys::Key::{Control, Plain};
use crate::tui::keys::Priority::{High, Low};
use crate::tui::keys::{Binding, ENTER, HasBindings};
use crate::tui::overlays::{edit_value, pages, pickers};
use crate::tui::panes::detail::Details;
use crate::tui::panes::figures;
use crate::tui::state::{Filter, Notice, Placement, State, Tone};
use crate::tui::widgets::{Cursor, highlighted, pointer, theme};

const VALUE_WIDTH: usize = 3;
const LONGEST_VALUE: usize = 12;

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
        .hint(High, "only set"),
        Binding::new(
            Control('v'),
            "Show the kernel's assembly diff",
            |_, state| pages::show_diff(state),
        )
        .hint(Low, "diff")
        .only_if(|state| state.kernel.is_some()),
        Binding::new(
            Control('a'),
            "Find the options that change the kernel, or stop looking",
            |_, state| state.toggle_sweep(),
        )
        .hint(Low, "sweep")
        .only_if(|state| state.kernel.is_some()),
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
            self.rows.sort_by_key(|option| state.sweep_rank(option));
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
        let mut sheet = option_sheet(option, state.compiler(option.vendor()), state.value(option));
        let effects = state.effects_of(option).into_iter();
        let effects = effects.map(|effect| ("Sweep".to_owned(), effect));
        sheet.rows.splice(0..0, effects);
        let notice = warning_about(option, state);
        Some(Details { sheet, notice })
    }

    fn draw_frame(&self, frame: &mut Frame, area: Rect, state: &State) -> Panes {
        let rest = figures::draw_at_bottom(frame, area, state);
        Panes::usual(frame, rest)
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, state: &State) {
        self.cursor.draw(frame, area, |row, is_at_cursor| {
            line(self.rows[row], is_at_cursor, state, area.width.into())
        });
    }
}

/// Why an option is dimmed.
struct Unavailable {
    /// Two or three words, for its row.
    brief: String,
    reason: String,
}

fn unavailable(option: &Opt, state: &State) -> Option<Unavailable> {
    let compiler = state.compiler(option.vendor());
    if let Some(gpu) = state.gpu
        && let Fit::Idle(fault) | Fit::Impossible(fault) = fit(option, None, gpu, compiler)
    {
        return Some(Unavailable {
            brief: format!("not for {}", gpu.name),
            reason: fault.message,
        });
    }
    compiler.facts(option).is_none().then(|| Unavailable {
        brief: format!("not in {}", compiler.shipped_name()),
        reason: lacking(option, compiler).to_string(),
    })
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

fn line(option: &Opt, is_at_cursor: bool, state: &State, width: usize) -> Line<'static> {
    let (value, risk) = (value_box(option, state), risk_mark(option));
    let (aside, style) = match unavailable(option, state) {
        Some(unavailable) => (unavailable.brief, theme::FAINT),
        None if is_at_cursor => (default_and_set(option, state), theme::TITLE),
        None => (default_and_set(option, state), theme::PLAIN),
    };
    let room = width.saturating_sub(2 + value.width() + risk.width());
    let aside_room = room.saturating_sub(option.name().width() + 1).max(room / 4);
    let aside = ellipsize(&aside, aside_room);
    let name_room = room.saturating_sub(aside.width() + 1);

    let mut spans = vec![pointer(is_at_cursor), value];
    let query = &state.hits.query;
    spans.extend(highlighted(option.name(), query, name_room, style));
    spans.extend([Span::styled(format!(" {aside}"), theme::FAINT), risk]);
    Line::from(spans)
}

fn value_box(option: &Opt, state: &State) -> Span<'static> {
    let (label, style) = match state.value(option) {
        Some(value) => (ellipsize(value.label(), LONGEST_VALUE), theme::SET),
        None => (String::new(), theme::FAINT),
    };
    Span::styled(format!("[{label:>VALUE_WIDTH$}] "), style)
}

fn risk_mark(option: &Opt) -> Span<'static> {
    match option.risk() {
        Some(Risk::WrongCode) => Span::styled(" ! ", theme::of(Tone::Bad).bold()),
        Some(Risk::Numerics) => Span::styled(" ≈ ", theme::of(Tone::Warning)),
        _ => Span::raw("   "),
    }
}

fn default_and_set(option: &Opt, state: &State) -> String {
    let facts = state.compiler(option.vendor()).facts(option);
    let default = facts
        .map(default_label)
        .filter(|label| !label.is_empty())
        .map(|label| format!("({})", ellipsize(&label, LONGEST_VALUE)));
    // The name of an AMDGPU option already says its set.
    let set = option.id().set;
    let set = (set != Set::Amdgpu).then(|| set.to_string());
    default.into_iter().chain(set).join(" ")
}
