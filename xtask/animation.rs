//! Turns a terminal's screens into an SVG that plays them in a loop.

use itertools::Itertools;
use vt100::{Cell, Color, Screen};

const CELL_WIDTH: f32 = 8.43;
const CELL_HEIGHT: f32 = 17.0;
const BASELINE: f32 = 13.0;
const MARGIN: f32 = 14.0;
const CAPTION_HEIGHT: f32 = 38.0;
const BACKGROUND: &str = "#1b1e26";
const FOREGROUND: &str = "#d8dee9";
const CAPTION_BACKGROUND: &str = "#2e3440";
const PALETTE: [&str; 8] = [
    BACKGROUND, "#f07178", "#a3d78a", "#ebcb8b", "#81a1c1", "#d8a0df", "#7fd1e0", FOREGROUND,
];

pub struct Frame {
    pub screen: Screen,
    pub caption: &'static str,
    pub seconds: f32,
}

/// A viewer that plays no animation shows the last frame.
pub fn animated_svg(frames: &[Frame]) -> String {
    let (rows, columns) = frames[0].screen.size();
    let width = f32::from(columns.get()) * CELL_WIDTH + 2.0 * MARGIN;
    let caption_top = f32::from(rows.get()) * CELL_HEIGHT + 2.0 * MARGIN;
    let height = caption_top + CAPTION_HEIGHT;

    // Most lines are in several frames, so each is defined once.
    let screens = frames
        .iter()
        .map(|frame| lines(&frame.screen))
        .collect_vec();
    let distinct = screens.iter().flatten().unique().collect_vec();
    let id_of = |line: &String| distinct.iter().position(|own| *own == line).unwrap();
    let definition = |(id, line)| format!("<g id='l{id}'>{line}</g>\n");
    let definitions = distinct.iter().enumerate().map(definition).join("");

    let group = |(index, frame): (usize, &Frame)| {
        let place = |(row, line)| {
            let y = MARGIN + row as f32 * CELL_HEIGHT;
            format!("<use href='#l{}' y='{y}'/>", id_of(line))
        };
        let uses = screens[index].iter().enumerate().map(place).join("");
        let (y, caption) = (caption_top + 24.0, escaped(frame.caption));
        format!(
            "<g id='f{index}'>{uses}<text x='50%' y='{y}' text-anchor='middle' font-size='16' \
             font-weight='bold'>{caption}</text></g>\n"
        )
    };
    let groups = frames.iter().enumerate().map(group).join("");
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width:.0} {height:.0}' font-size='14' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace' fill='{FOREGROUND}'>\n\
         <style>\n{}</style>\n<defs>\n{definitions}</defs>\n\
         <rect width='100%' height='100%' rx='8' fill='{CAPTION_BACKGROUND}'/>\n\
         <rect width='100%' height='{caption_top}' rx='8' fill='{BACKGROUND}'/>\n{groups}</svg>\n",
        timeline(frames)
    )
}

/// The style sheet that shows each frame for its share of the loop.
fn timeline(frames: &[Frame]) -> String {
    let total: f32 = frames.iter().map(|frame| frame.seconds).sum();
    let (mut sheet, mut end) = (String::new(), 0.0);
    for (index, frame) in frames.iter().enumerate() {
        let start = end;
        end += 100.0 * frame.seconds / total;
        let at_rest = u8::from(index + 1 == frames.len());
        sheet += &format!(
            "#f{index}{{opacity:{at_rest};animation:f{index} {total:.2}s step-end infinite}}\n\
             @keyframes f{index}{{0%{{opacity:0}}{start:.2}%{{opacity:1}}{end:.2}%,100%{{opacity:0}}}}\n"
        );
    }
    sheet + "@media (prefers-reduced-motion){g{animation:none!important}}\n"
}

/// The elements of each line of the screen, as if it were at the top.
fn lines(screen: &Screen) -> Vec<String> {
    let (rows, columns) = screen.size();
    let line = |row| {
        let cells =
            (0..columns.get()).filter_map(|column| Some((column, screen.cell(row, column)?)));
        let is_blank = |cell: &Cell| cell.contents().trim().is_empty();
        let runs = cells.chunk_by(|(_, cell)| (attributes(cell), is_blank(cell)));
        let elements = runs
            .into_iter()
            .map(|(_, run)| elements(&run.collect_vec()));
        elements.collect()
    };
    (0..rows.get()).map(line).collect()
}

/// For neighbouring cells of one style, each with its column.
fn elements(run: &[(u16, &Cell)]) -> String {
    let (column, first) = run[0];
    let x = MARGIN + f32::from(column) * CELL_WIDTH;
    let width = run.len() as f32 * CELL_WIDTH;
    let text = escaped(&run.iter().map(|(_, cell)| cell.contents()).join(""));
    let mut svg = String::new();
    if first.inverse() {
        // Wider by half a pixel, so that no seam shows between two runs.
        let (width, fill) = (width + 0.5, colour(first));
        svg +=
            &format!("<rect x='{x:.1}' width='{width:.1}' height='{CELL_HEIGHT}' fill='{fill}'/>");
    }
    if !text.trim().is_empty() {
        let attributes = attributes(first);
        svg += &format!(
            "<text x='{x:.1}' y='{BASELINE}' textLength='{width:.1}'{attributes}>{text}</text>"
        );
    }
    svg
}

fn attributes(cell: &Cell) -> String {
    let fill = if cell.inverse() {
        BACKGROUND
    } else {
        colour(cell)
    };
    let fill_attribute = format!(" fill='{fill}'");
    let all = [
        (fill != FOREGROUND, fill_attribute.as_str()),
        (cell.bold(), " font-weight='bold'"),
        (cell.dim(), " opacity='.55'"),
        (cell.underline(), " text-decoration='underline'"),
    ];
    all.into_iter()
        .filter_map(|(holds, attribute)| holds.then_some(attribute))
        .collect()
}

fn colour(cell: &Cell) -> &'static str {
    match cell.fgcolor() {
        Color::Idx(index) => PALETTE[usize::from(index % 8)],
        _ => FOREGROUND,
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
