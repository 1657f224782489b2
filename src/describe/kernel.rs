//! The sheet of a kernel.

use super::sheet::Sheet;
use crate::figures::{Figure, Kernel, Mix};
use crate::text::one_line;

/// Follows a figure that a caveat applies to.
pub const PARTIAL: char = '*';

pub fn kernel_sheet(kernel: &Kernel, mix: Option<Mix>) -> Sheet {
    let mut sheet = Sheet::new(&kernel.demangled);
    sheet.row("GPU", &kernel.target);
    if let Some(file) = &kernel.file {
        if let Some(options) = file.variant_text() {
            sheet.row("variant", options);
        }
        if file.short_name.is_some() {
            sheet.row("file", one_line(&file.path.to_string_lossy()));
        }
    }
    let figures = kernel.vendor().into_iter().flat_map(Figure::of);
    for figure in figures.filter(|figure| !kernel.is_moot(*figure)) {
        let mut value = kernel
            .figure(figure)
            .map_or("unknown".into(), |n| n.to_string());
        if kernel.is_partial(figure) {
            value.push(PARTIAL);
        }
        if let (Figure::Occupancy, Some(occupancy)) = (figure, &kernel.occupancy) {
            value += &format!(" of {} waves, limited by {occupancy}", occupancy.max_waves);
        }
        sheet.row(figure, value);
    }
    if let Some(most) = kernel.max_block {
        sheet.row("block size", format!("up to {most}"));
    }
    if let Some(mix) = mix {
        sheet.row("instruction mix", mix);
    }
    for caveat in &kernel.caveats {
        sheet.row(
            format!("{PARTIAL} {}", caveat.label()),
            caveat.explanation(),
        );
    }
    if kernel.name != kernel.demangled {
        sheet.folded_row("symbol", &kernel.name);
    }
    sheet
}
