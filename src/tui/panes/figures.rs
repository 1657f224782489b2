//! The figures of the kernel given with `--kernel`.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use crate::figures::{Change, KernelChanges, STATIC_FIGURES, Trial};
use crate::selection::Severity;
use crate::tui::state::{KernelPane, Notice, State, SweepState, Tone};
use crate::tui::widgets::{clipped, draw_lines, draw_rule, height_of, notice_lines, padded, theme};

/// Returns what is left of `area`, which is all of it if there is no kernel.
pub fn draw_at_bottom(frame: &mut Frame, area: Rect, state: &State) -> Rect {
    let Some(kernel) = &state.kernel else {
        return area;
    };
    let (width, most) = (padded(area).width, usize::from(area.height / 3));
    let lines = match &kernel.trial {
        _ if state.gpu.is_none() => {
            let invitation = "Choose a GPU with ^T to compile it.";
            vec![Line::styled(invitation, theme::FAINT)]
        }
        None => Vec::new(),
        Some(Err(error)) => {
            let lines = notice_lines(&Notice::new(Tone::Bad, error), width);
            clipped(lines, most, "… ^V shows it all")
        }
        Some(Ok((_, trial))) => trial_lines(trial, width, most),
    };
    let [rest, rule, body] =
        area.layout(&Layout::vertical([Fill(1), Length(1), height_of(&lines)]));
    draw_rule(frame, rule, &title(kernel));
    draw_lines(frame, padded(body), lines);
    rest
}

fn title(kernel: &KernelPane) -> String {
    let file = kernel.path.file_name().unwrap_or_default();
    let mut parts = vec![file.display().to_string()];
    if let Some(Ok((compiler, trial))) = &kernel.trial {
        parts.push(compiler.to_string());
        parts.push(match trial.is_identical() {
            true => "the code is identical".into(),
            false => "the code differs".into(),
        });
    }
    match kernel.sweep {
        SweepState::Running { done, total } => parts.push(format!("sweeping {done}/{total}")),
        _ if kernel.is_stale => parts.push("compiling…".into()),
        _ => {}
    }
    parts.join(" · ")
}

fn trial_lines(trial: &Trial, width: u16, most: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for KernelChanges { name, changes } in trial.rows() {
        let mut line = Line::from(Span::styled(name, theme::STRONG));
        for figure in changes.into_iter().map(figure) {
            if line.width() + figure.width() > width.into() {
                lines.push(std::mem::take(&mut line));
            }
            line.extend(figure.spans);
        }
        lines.push(line);
    }
    for finding in &trial.selected.findings {
        // The command pane already has the findings about single options.
        if finding.option.is_none() && finding.severity > Severity::Note {
            lines.extend(notice_lines(&Notice::new(Tone::Warning, finding), width));
        }
    }
    let room = most.saturating_sub(1).max(1);
    let mut lines = clipped(lines, room, "… `gpuflags try` shows it all");
    lines.push(Line::styled(STATIC_FIGURES, theme::FAINT));
    lines
}

fn figure(change: Change) -> Line<'static> {
    let number = |figure: Option<u64>| figure.map_or("?".into(), |figure| figure.to_string());
    let (before, after) = (number(change.before), number(change.after));
    let value = match change.gain() {
        _ if before == after => Span::raw(after),
        Some(1..) => Span::styled(format!("{before} → {after}"), theme::of(Tone::Good).bold()),
        _ => Span::styled(format!("{before} → {after}"), theme::of(Tone::Bad).bold()),
    };
    let label = Span::styled(format!("  {} ", change.figure), theme::FAINT);
    Line::from(vec![label, value])
}
