//! The figures of the kernel given with `--kernel`.

use ratatui::text::{Line, Span};

use super::parts::{clipped, remark};
use super::theme;
use crate::figures::{Change, KernelChanges, STATIC_FIGURES};
use crate::selection::Severity;
use crate::tui::kernel::{KernelPane, Sweeping};
use crate::tui::state::{State, Status, Tone};

pub fn title(pane: &KernelPane) -> String {
    let mut title = pane
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    if let Some(Ok((compiler, trial))) = &pane.trial {
        title += &format!(
            " · {compiler} · {}",
            if trial.is_identical() {
                "the code is identical"
            } else {
                "the code differs"
            }
        );
    }
    match pane.sweep {
        Sweeping::Running { done, total } => title + &format!(" · sweeping {done}/{total}"),
        _ if pane.is_stale => title + " · compiling…",
        _ => title,
    }
}

pub fn lines(pane: &KernelPane, state: &State, width: u16, most: usize) -> Vec<Line<'static>> {
    let trial = match &pane.trial {
        _ if state.gpu.is_none() => {
            return vec![Line::styled(
                "Choose a GPU with ^T to compile it.",
                theme::FAINT,
            )];
        }
        None => return Vec::new(),
        Some(Err(error)) => {
            let status = Status {
                tone: Tone::Bad,
                text: error.clone(),
            };
            return clipped(remark(&status, width), most, "… ^V shows it all");
        }
        Some(Ok((_, trial))) => trial,
    };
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
    // The command pane already has the findings about single options.
    let caveats = trial
        .selected
        .findings
        .iter()
        .filter(|f| f.option.is_none() && f.severity > Severity::Note);
    lines.extend(caveats.flat_map(|f| {
        remark(
            &Status {
                tone: Tone::Warning,
                text: f.to_string(),
            },
            width,
        )
    }));
    let mut lines = clipped(
        lines,
        most.saturating_sub(1).max(1),
        "… `gpuflags try` shows it all",
    );
    lines.push(Line::styled(STATIC_FIGURES, theme::FAINT));
    lines
}

fn figure(change: Change) -> Line<'static> {
    let number = |figure: Option<u64>| figure.map_or("?".into(), |figure| figure.to_string());
    let value = match change.gain() {
        _ if change.before == change.after => Span::raw(number(change.after)),
        gain => {
            let tone = if gain > Some(0) {
                Tone::Good
            } else {
                Tone::Bad
            };
            Span::styled(
                format!("{} → {}", number(change.before), number(change.after)),
                theme::of(tone).bold(),
            )
        }
    };
    Line::from(vec![
        Span::styled(format!("  {} ", change.figure), theme::FAINT),
        value,
    ])
}
