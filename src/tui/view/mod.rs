//! Draws the state. Nothing here changes it.

mod command;
mod detail;
mod frame;
mod gpus;
mod kernel;
mod matrix;
mod options;
mod overlay;
mod parts;
mod theme;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::widgets::{Block, Borders};

use super::state::{State, View};
use parts::{draw_lines, draw_rule, padded};

/// Below this many columns the panes stack.
const WIDE: u16 = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Palette,
    None,
}

pub fn draw(frame: &mut Frame, state: &State, colour: Colour) {
    let area = frame.area();
    let command = command::lines(state, padded(area).width, (area.height / 4).max(1).into());
    let footer = frame::footer(state, padded(area).width);
    let heights = [
        Length(1),
        Length(1),
        Length(1),
        Fill(1),
        Length(1),
        Length(command.len() as u16),
        Length(footer.len() as u16),
    ];
    let [
        header,
        prompt,
        upper_rule,
        body,
        lower_rule,
        command_area,
        footer_area,
    ] = area.layout(&Layout::vertical(heights));

    frame::header(frame, padded(header), state);
    frame::prompt(frame, padded(prompt), state);
    draw_rule(frame, upper_rule, "");
    draw_rule(frame, lower_rule, "");
    draw_body(frame, body, state);
    draw_lines(frame, padded(command_area), command);
    if let Some(overlay) = &state.overlay {
        overlay::draw(
            frame,
            Rect {
                height: area.height - footer_area.height,
                ..area
            },
            overlay,
            state,
        );
    }
    draw_lines(frame, padded(footer_area), footer);

    // One pass over the finished screen keeps both promises for every pane at once.
    for cell in &mut frame.buffer_mut().content {
        if cell.symbol().contains(char::is_control) {
            cell.set_char(char::REPLACEMENT_CHARACTER);
        }
        if colour == Colour::None {
            cell.set_fg(Color::Reset);
        }
    }
}

fn draw_body(frame: &mut Frame, mut body: Rect, state: &State) {
    if let Some(pane) = state
        .kernel
        .as_ref()
        .filter(|_| state.view == View::Options)
    {
        let lines = kernel::lines(pane, state, padded(body).width, (body.height / 3).into());
        let [rest, rule, figures] = body.layout(&Layout::vertical([
            Fill(1),
            Length(1),
            Length(lines.len() as u16),
        ]));
        draw_rule(frame, rule, &kernel::title(pane));
        draw_lines(frame, padded(figures), lines);
        body = rest;
    }
    let (list, detail) = if body.width >= WIDE && state.view != View::Features {
        let [list, detail] = body.layout(&Layout::horizontal([Fill(11), Fill(10)]));
        let divider = Block::new()
            .borders(Borders::LEFT)
            .border_style(theme::FAINT);
        frame.render_widget(&divider, detail);
        for (y, joint) in [(body.y.saturating_sub(1), '┬'), (body.bottom(), '┴')] {
            frame
                .buffer_mut()
                .cell_mut((detail.x, y))
                .filter(|cell| cell.symbol() == "─")
                .map(|cell| cell.set_char(joint));
        }
        (list, divider.inner(detail))
    } else {
        let detail_height = if state.view == View::Features {
            Length(4)
        } else {
            Fill(1)
        };
        let [list, rule, detail] =
            body.layout(&Layout::vertical([Fill(1), Length(1), detail_height]));
        draw_rule(frame, rule, "");
        (list, detail)
    };
    match state.view {
        _ if state.row_count() == 0 => draw_lines(
            frame,
            padded(list),
            parts::wrapped(
                &frame::nothing_found(state),
                padded(list).width,
                theme::FAINT,
            ),
        ),
        View::Options => options::draw(frame, list, state),
        View::Gpus => gpus::draw(frame, list, state),
        View::Features => matrix::draw(frame, list, state),
    }
    detail::draw(frame, padded(detail), state);
}
