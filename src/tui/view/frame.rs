//! The header, the prompt and the footer.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strum::VariantArray;
use unicode_width::UnicodeWidthStr;

use super::parts::{clipped, draw_input, remark};
use super::theme;
use crate::catalog::Vendor;
use crate::text::{counted, ellipsize};
use crate::tui::action::Command;
use crate::tui::keymap::BINDINGS;
use crate::tui::state::{Filter, Overlay, State, View};

pub fn header(frame: &mut Frame, area: Rect, state: &State) {
    let tab = |view: &View| {
        Span::styled(
            format!(" {view} "),
            if *view == state.view {
                theme::CURRENT
            } else {
                theme::FAINT
            },
        )
    };
    let tabs = Line::from_iter(
        [Span::styled("gpuflags  ", theme::TITLE)]
            .into_iter()
            .chain(View::VARIANTS.iter().map(tab)),
    );
    let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
    frame.render_widget(tabs, area);

    let compiler = |vendor| {
        let name = state.compiler(vendor).name();
        let name = name.rsplit('/').next().unwrap_or(name);
        if state.loading.contains(&vendor) {
            format!("{name}…")
        } else {
            name.to_owned()
        }
    };
    let context = |nickname: Option<&str>| match state.gpu {
        Some(gpu) => [&*gpu.name]
            .into_iter()
            .chain(nickname)
            .chain([&*compiler(gpu.vendor()), &state.format(gpu).to_string()])
            .join(" · "),
        None => format!(
            "no GPU · {}",
            Vendor::VARIANTS
                .iter()
                .map(|&vendor| compiler(vendor))
                .format(" · ")
        ),
    };
    let full =
        Some(context(state.gpu.and_then(|gpu| gpu.nickname()))).filter(|text| text.width() <= room);
    let text = ellipsize(&full.unwrap_or_else(|| context(None)), room);
    frame.render_widget(Line::styled(text, theme::STRONG).right_aligned(), area);
}

pub fn prompt(frame: &mut Frame, area: Rect, state: &State) {
    let (placeholder, counts) = match state.view {
        View::Options => {
            let filter = (state.filter != Filter::Everything).then(|| state.filter.label());
            let counts = [
                format!("{}/{}", state.row_count(), state.hits.total),
                format!("{} set", state.selection().len()),
            ];
            (
                "search, or paste a flag line",
                filter.into_iter().chain(counts).join(" · "),
            )
        }
        _ => {
            let marked =
                (!state.marked.is_empty()).then(|| format!("{} marked", state.marked.len()));
            let columns = (state.view == View::Features)
                .then(|| counted(state.hits.matrix.columns.len(), "feature"));
            let placeholder = if state.view == View::Gpus {
                "a target, product or code name"
            } else {
                "a feature, or some GPUs"
            };
            (
                placeholder,
                [counted(state.row_count(), "GPU")]
                    .into_iter()
                    .chain(columns)
                    .chain(marked)
                    .join(" · "),
            )
        }
    };
    let width = (counts.width() as u16 + 1).min(area.width / 2);
    let [input, counts_area] = area.layout(&Layout::horizontal([Fill(1), Length(width)]));
    draw_input(frame, input, &state.query, placeholder);
    frame.render_widget(
        Line::styled(counts, theme::FAINT).right_aligned(),
        counts_area,
    );
}

pub fn nothing_found(state: &State) -> String {
    let mut elsewhere = [
        (state.hits.options.len(), "option"),
        (state.hits.gpus.len(), "GPU"),
        (state.hits.matrix.columns.len(), "feature"),
    ];
    // Name the view that tab reaches first.
    elsewhere.rotate_left(state.view as usize);
    match elsewhere.into_iter().find(|(count, _)| *count > 0) {
        _ if state.filter == Filter::OnlySet && state.selection().is_empty() => {
            "Nothing is set for this GPU. ^R shows every option.".into()
        }
        _ if state.filter != Filter::Everything && state.view == View::Options => {
            format!(
                "Nothing matches among \"{}\". ^O changes the filter.",
                state.filter.label()
            )
        }
        Some((count, noun)) => format!("Nothing here, but tab shows {}.", counted(count, noun)),
        None => "Nothing matches.".into(),
    }
}

/// The status if there is one, and otherwise as many hints as fit.
pub fn footer(state: &State, width: u16) -> Vec<Line<'static>> {
    if let Some(status) = &state.status {
        return clipped(remark(status, width), 3, "…");
    }
    let literal = |hints: &[(&str, &'static str)]| {
        hints
            .iter()
            .map(|(key, word)| (key.to_string(), *word))
            .collect_vec()
    };
    let mut hints = match &state.overlay {
        Some(Overlay::Picker(_)) => {
            literal(&[("enter", "choose"), ("↑↓", "move"), ("esc", "close")])
        }
        Some(Overlay::Editor(_)) => {
            literal(&[("enter", "set, or unset if empty"), ("esc", "cancel")])
        }
        Some(Overlay::Page(_)) => literal(&[("↑↓←→", "scroll"), ("esc", "close")]),
        None => (BINDINGS.iter().filter(|binding| binding.place.holds(state)))
            .filter_map(|binding| match binding.command {
                Command::Back if !state.query.value().is_empty() => {
                    Some((binding.key.label(), "clear"))
                }
                _ => Some((binding.key.label(), binding.hint?)),
            })
            .collect(),
    };
    // The last two, the menu and the way out, always stay.
    let length = |hints: &[(String, &str)]| {
        hints
            .iter()
            .map(|(key, word)| key.width() + word.len() + 3)
            .sum::<usize>()
    };
    while hints.len() > 2 && length(&hints) > usize::from(width) + 2 {
        hints.remove(hints.len() - 3);
    }
    let spans = hints.into_iter().flat_map(|(key, word)| {
        [
            Span::styled(key, theme::TITLE),
            Span::styled(format!(" {word}  "), theme::FAINT),
        ]
    });
    vec![Line::from_iter(spans)]
}
