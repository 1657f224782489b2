//! The two lines at the top: the tabs with the GPU, compiler and format, and the search line.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use strum::VariantArray;
use unicode_width::UnicodeWidthStr;

use crate::catalog::{Gpu, Vendor};
use crate::text::ellipsize;
use crate::tui::state::{State, Tone};
use crate::tui::views::View;
use crate::tui::widgets::{cells, draw_input, theme};

pub fn draw(frame: &mut Frame, area: Rect, titles: &[&str], current: usize, state: &State) {
    let mut tabs = Line::from(Span::styled("gpuflags  ", theme::TITLE));
    for (index, title) in titles.iter().enumerate() {
        let style = if index == current {
            theme::CURRENT
        } else {
            theme::FAINT
        };
        tabs.push_span(Span::styled(format!(" {title} "), style));
    }
    let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
    frame.render_widget(tabs, area);

    let mut text = context(state, state.gpu.and_then(Gpu::nickname));
    if text.width() > room {
        text = ellipsize(&context(state, None), room);
    }
    frame.render_widget(Line::styled(text, theme::STRONG).right_aligned(), area);
}

fn context(state: &State, product: Option<&str>) -> String {
    let Some(gpu) = state.gpu else {
        let vendors = Vendor::VARIANTS.iter();
        let compilers = vendors.map(|&vendor| compiler_label(state, vendor));
        return format!("no GPU · {}", compilers.format(" · "));
    };
    let mut parts = vec![gpu.name.clone()];
    parts.extend(product.map(String::from));
    parts.push(compiler_label(state, gpu.vendor()));
    parts.push(state.format(gpu).to_string());
    parts.join(" · ")
}

/// The last part of its path, with an ellipsis while it stands in for one that is being probed.
fn compiler_label(state: &State, vendor: Vendor) -> String {
    let name = state.compiler(vendor).name();
    let name = name.rsplit('/').next().unwrap_or(name);
    if state.loading.contains(&vendor) {
        format!("{name}…")
    } else {
        name.to_owned()
    }
}

pub fn draw_prompt(frame: &mut Frame, area: Rect, view: &dyn View, state: &State) {
    let mut counts = Line::from(Span::styled(view.counts(state).join(" · "), theme::FAINT));
    if let Some(label) = state.saving.label() {
        let style = theme::of(Tone::Warning).bold();
        counts.push_span(Span::styled(format!(" · {label}"), style));
    }
    let width = cells(counts.width() + 1).min(area.width / 2);
    let [input, counts_area] = area.layout(&Layout::horizontal([Fill(1), Length(width)]));
    draw_input(frame, input, &state.query, view.placeholder());
    frame.render_widget(counts.right_aligned(), counts_area);
}
