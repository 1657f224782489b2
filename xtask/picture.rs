//! Redraws `assets/explorer.svg` from the real explorer.

use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::in_repository;
use crate::testing::support::User;
use crate::testing::support::terminal::ESCAPE;

const COLUMNS: u16 = 124;
const ROWS: u16 = 31;
const CELL: (f32, f32) = (8.43, 17.0);
const MARGIN: f32 = 14.0;
const BACKGROUND: &str = "#1b1e26";
const FOREGROUND: &str = "#d8dee9";
const PALETTE: [&str; 8] = [
    BACKGROUND, "#f07178", "#a3d78a", "#ebcb8b", "#81a1c1", "#d8a0df", "#7fd1e0", FOREGROUND,
];

pub fn draw() -> Result<()> {
    let program = build_program()?;
    let kernel = in_repository("assets/kernels/stencil.cl");
    let kernel = kernel.to_string_lossy();
    let user = User::with_compilers();
    let arguments = [
        "--gpu",
        "MI300X",
        "--compiler",
        "llvm-22",
        "--kernel",
        &kernel,
    ];
    let mut terminal = user.in_terminal(&program, &arguments, (COLUMNS, ROWS));
    terminal
        .see("identical")
        .press("sched-strategy\r")
        .see("max-ilp")
        .press("max-ilp\r")
        .see("1 set");
    terminal
        .press(ESCAPE)
        .see("search, or paste")
        .press("promote alloca to vector\r")
        .see("2 set")
        .press(ESCAPE)
        .see("search, or")
        .press("alloca")
        .see("scratch bytes 0 →");
    terminal.until("the compile", |terminal| {
        !terminal.screen().contents().contains("compiling")
    });
    let file = in_repository("assets/explorer.svg");
    Ok(fs::write(file, svg(terminal.screen()))?)
}

/// Cargo builds no program for an example. It puts them one folder above its examples.
fn build_program() -> Result<String> {
    let status = Command::new(env!("CARGO")).arg("build").status()?;
    ensure!(status.success(), "cargo build ended with {status}");
    let program = env::current_exe()?.with_file_name("../gpuflags");
    Ok(program.to_str().context("the path is not UTF-8")?.into())
}

fn svg(screen: &vt100::Screen) -> String {
    let (width, height) = (
        f32::from(COLUMNS) * CELL.0 + 2.0 * MARGIN,
        f32::from(ROWS) * CELL.1 + 2.0 * MARGIN,
    );
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width:.0} {height:.0}' font-size='14' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace'>\n\
         <rect width='100%' height='100%' rx='8' fill='{BACKGROUND}'/>\n"
    );
    for row in 0..ROWS {
        let cells = (0..COLUMNS).map(|column| (column, screen.cell(row, column).unwrap()));
        for (_, run) in &cells.chunk_by(|(_, cell)| {
            (
                style(cell),
                cell.inverse(),
                cell.contents().trim().is_empty(),
            )
        }) {
            draw_run(&mut svg, row, &run.collect_vec());
        }
    }
    svg + "</svg>\n"
}

fn draw_run(svg: &mut String, row: u16, run: &[(u16, &vt100::Cell)]) {
    let (column, first) = run[0];
    let (x, y) = (
        MARGIN + f32::from(column) * CELL.0,
        MARGIN + f32::from(row) * CELL.1,
    );
    let (width, text) = (
        run.len() as f32 * CELL.0,
        run.iter().map(|(_, cell)| cell.contents()).join(""),
    );
    if first.inverse() {
        writeln!(
            svg,
            "<rect x='{x:.1}' y='{y}' width='{:.1}' height='{}' fill='{}'/>",
            width + 0.5,
            CELL.1,
            colour(first)
        )
        .unwrap();
    }
    if !text.trim().is_empty() {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(
            svg,
            "<text x='{x:.1}' y='{}' textLength='{width:.1}' {}>{text}</text>",
            y + 13.0,
            style(first)
        )
        .unwrap();
    }
}

fn colour(cell: &vt100::Cell) -> &'static str {
    match cell.fgcolor() {
        vt100::Color::Idx(index) => PALETTE[usize::from(index % 8)],
        _ => FOREGROUND,
    }
}

fn style(cell: &vt100::Cell) -> String {
    let traits = [
        (cell.bold(), " font-weight='bold'"),
        (cell.dim(), " opacity='.55'"),
        (cell.underline(), " text-decoration='underline'"),
    ];
    let traits = traits
        .into_iter()
        .filter_map(|(holds, attribute)| holds.then_some(attribute));
    format!(
        "fill='{}'{}",
        if cell.inverse() {
            BACKGROUND
        } else {
            colour(cell)
        },
        traits.format("")
    )
}
