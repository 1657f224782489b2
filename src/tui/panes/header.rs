//! The lines at the top: the tabs, with the GPUs, compiler, format and profile beside or under them.

use itertools::Itertools;
use ratatui::text::Line;
use strum::VariantArray;

use crate::catalog::{Gpu, Vendor};
use crate::text::ellipsize;
use crate::tui::keys::{CHOOSE_COMPILER, CHOOSE_FORMAT, CHOOSE_GPU, CHOOSE_PROFILE, FOR_FILE};
use crate::tui::state::{State, file_name};
use crate::tui::widgets::{Button, Segment, last_words, theme, total_width};

pub const SEPARATOR: &str = " · ";
/// A narrower screen has no room for the program's name.
const WIDTH_FOR_NAME: u16 = 96;
const SHORT_PRODUCT: usize = 12;
const LONGEST_LABEL: usize = 24;
/// A build for more GPUs than fit in these is named in full by the command.
const MOST_CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Long,
    /// With the end of a product's name.
    Medium,
    /// With one name for each GPU.
    Short,
}

/// One line if all fits on it, if need be with shorter names.
pub fn lines(titles: &[&str], current: usize, state: &State, width: u16) -> Vec<Vec<Segment>> {
    let mut tabs = tabs(titles, current);
    if width >= WIDTH_FOR_NAME {
        tabs.insert(0, (Line::styled("gpuflags ", theme::TITLE), None));
    }
    let fitting = |room: u16| {
        let lengths = [Length::Long, Length::Medium, Length::Short].into_iter();
        let mut contexts = lengths.map(|length| context(state, length));
        contexts.find(|context| total_width(context) <= room)
    };
    let room = width.saturating_sub(total_width(&tabs));
    if let Some(context) = fitting(room.saturating_sub(1)) {
        let gap = " ".repeat((room - total_width(&context)).into());
        tabs.push((Line::from(gap), None));
        return vec![[tabs, context].concat()];
    }
    let context = fitting(width).unwrap_or_else(|| context(state, Length::Short));
    let mut lines = vec![tabs, Vec::new()];
    for segment in context {
        let last = lines.len() - 1;
        match total_width(&lines[last]) + total_width(std::slice::from_ref(&segment)) <= width {
            true => lines[last].push(segment),
            false => lines.push(vec![segment]),
        }
    }
    lines.truncate(1 + MOST_CONTEXT_LINES);
    lines
}

fn tabs(titles: &[&str], current: usize) -> Vec<Segment> {
    let tab = |(index, title)| {
        let style = if index == current {
            theme::CURRENT
        } else {
            theme::FAINT
        };
        (
            Line::styled(format!(" {title} "), style),
            Some(Button::Tab(index)),
        )
    };
    titles.iter().enumerate().map(tab).collect()
}

fn context(state: &State, length: Length) -> Vec<Segment> {
    let button = |text: String, key| (Line::styled(text, theme::STRONG), Some(Button::Key(key)));
    let compiler = |vendor| button(compiler_label(state, vendor), CHOOSE_COMPILER);
    let mut segments = match state.gpus[..] {
        [] => vec![button("no GPU".into(), CHOOSE_GPU)],
        [only] => vec![button(
            gpu_label(only, SEPARATOR, state, length),
            CHOOSE_GPU,
        )],
        _ => several_gpus(state, length),
    };
    let mut parts = match state.gpu {
        Some(gpu) => vec![
            compiler(gpu.vendor()),
            button(format_label(state, gpu), CHOOSE_FORMAT),
        ],
        None => Vendor::VARIANTS.iter().copied().map(compiler).collect(),
    };
    if let Some(file) = &state.profile_file {
        let name = ellipsize(&file.name, LONGEST_LABEL);
        let label = match length {
            Length::Long => format!("profile {name}"),
            Length::Medium | Length::Short => name,
        };
        parts.push(button(label, CHOOSE_PROFILE));
    }
    if let Some(file) = state.edited_file() {
        let label = format!(
            "[only {}]",
            ellipsize(&file_name(file.path()), LONGEST_LABEL)
        );
        parts.push((Line::styled(label, theme::SET), Some(Button::Key(FOR_FILE))));
    }
    for part in parts {
        segments.extend([(Line::styled(SEPARATOR, theme::FAINT), None), part]);
    }
    segments
}

fn format_label(state: &State, gpu: &Gpu) -> String {
    let format = state.format(gpu);
    match state.syntax(gpu) {
        Some(syntax) => format!("{format} as {syntax}"),
        None => format.to_string(),
    }
}

/// Those that are being edited are in brackets. A click on another goes to it.
fn several_gpus(state: &State, length: Length) -> Vec<Segment> {
    let edited = state.edited_gpus();
    let segment = |&gpu: &&'static Gpu| {
        let label = gpu_label(gpu, " ", state, length);
        match edited.contains(&gpu) {
            true => (
                Line::styled(format!("[{label}]"), theme::SET),
                Some(Button::Key(CHOOSE_GPU)),
            ),
            false => (Line::from(format!(" {label} ")), Some(Button::Gpu(gpu))),
        }
    };
    state.gpus.iter().map(segment).collect()
}

/// The short one is the product if the user called the GPU that, and otherwise its name.
fn gpu_label(gpu: &Gpu, separator: &str, state: &State, length: Length) -> String {
    let product = state.product(gpu);
    let short = product.and_then(|product| last_words(product, SHORT_PRODUCT));
    let parts = match (length, short) {
        (Length::Long, _) if state.gpus.len() == 1 => [Some(&*gpu.name), product],
        (Length::Long | Length::Medium, _) => [Some(&*gpu.name), short],
        (Length::Short, Some(_)) if state.was_named_by_product(gpu) => [short, None],
        (Length::Short, _) => [Some(&*gpu.name), None],
    };
    parts.into_iter().flatten().join(separator)
}

/// The last part of its path, with an ellipsis while it stands in for one that is being probed.
fn compiler_label(state: &State, vendor: Vendor) -> String {
    let name = state.compiler(vendor).name();
    let name = ellipsize(
        name.rsplit(['/', '\\']).next().unwrap_or(name),
        LONGEST_LABEL,
    );
    if state.loading.contains(&vendor) {
        format!("{name}…")
    } else {
        name
    }
}
