//! The live command, with no borders so that a mouse can select it, and the findings about it.

use ratatui::text::Line;

use super::parts::{clipped, wrapped};
use super::theme;
use crate::text::ellipsize;
use crate::tui::state::{State, Tone};

pub fn lines(state: &State, width: u16, most: usize) -> Vec<Line<'static>> {
    let Some(export) = state.export() else {
        return vec![Line::styled(
            "Choose a GPU with ^T, or just set an option.",
            theme::FAINT,
        )];
    };
    let mut lines = export
        .text(state.style)
        .map(|text| wrapped(&text, width, theme::STRONG))
        .unwrap_or_default();
    if let Some(link) = export
        .link_text(state.style)
        .ok()
        .filter(|link| export.needs_link() && Some(link) != export.text(state.style).as_ref())
    {
        lines.extend(wrapped(&format!("link: {link}"), width, theme::ACCENT));
    }
    let findings = export.findings.iter().map(|finding| {
        let (tone, is_left_out) = (
            Tone::from(finding.severity),
            finding.is_error() && finding.option.is_some(),
        );
        let text = format!(
            "{}{}{finding}",
            theme::mark(tone),
            if is_left_out { "left out: " } else { "" }
        );
        Line::styled(
            ellipsize(&text, width.into()),
            if tone == Tone::Plain {
                theme::FAINT
            } else {
                theme::of(tone)
            },
        )
    });
    // The worst finding is never crowded out.
    let mut lines = clipped(
        lines,
        most.saturating_sub(export.findings.len().min(1)).max(1),
        "… ^G shows it all",
    );
    let room = most.saturating_sub(lines.len()).clamp(1, 3);
    lines.extend(clipped(
        findings.collect(),
        room,
        "… ^G shows every finding",
    ));
    lines
}
