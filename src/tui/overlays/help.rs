//! The help page: what the marks on the screen mean, and the keys that work now.

use super::page::Page;
use super::pages;
use crate::describe::Sheet;
use crate::tui::bindings::Shortcut;

pub const MARKERS: &[(&str, &str)] = &[
    ("[   ] [ 64]", "The option is unset, or has this value"),
    ("[ ✓ ]", "It has the value that the row shows"),
    ("[ ≠ ]", "It differs between the GPUs that you edit"),
    (
        "(on) (?)",
        "The compiler's default, and one that it does not report",
    ),
    ("!", "The option may produce wrong code"),
    ("≈", "It changes numerical results"),
    (
        "not in, not for",
        "The compiler lacks it, or it does nothing on this GPU",
    ),
    (
        "→",
        "A GPU, feature, attribute or problem that Enter leads to",
    ),
    (
        "[gfx942]",
        "In the header: the GPUs that you edit, of those chosen",
    ),
    (
        "llvm-23…",
        "Your compiler is being probed, and this release stands in",
    ),
    ("● +", "A chosen GPU or kernel, and a marked GPU"),
    (
        "✓ · ?",
        "In the matrix: the GPU has it, lacks it, or that is unknown",
    ),
    (
        "✗ !",
        "Before a value or a finding: an error, and a warning",
    ),
    ("↑ ↓", "Before a figure: your values raised or lowered it"),
    (
        "▼ ▲ ◆",
        "In the code: spills, reloads, and uses of an array in scratch",
    ),
    (
        "↻ ■ █",
        "In the code: loop depth, live registers, and those beyond the limit",
    ),
    (
        "*",
        "After a figure: it is partial, and the kernel's details say why",
    ),
];

pub fn page(shortcuts: &[Shortcut]) -> Page {
    let mut markers = Sheet::new("Markers");
    for (marker, meaning) in MARKERS {
        markers.row(marker, meaning);
    }
    let mut keys = Sheet::new("Keys");
    keys.paragraphs.push(
        "Type to search, or paste a flag line or an error message. ^ means ctrl. Where your \
         terminal takes a ctrl key for itself, use the alt key that is named beside it."
            .into(),
    );
    for shortcut in shortcuts {
        let label = shortcut.key.map_or("menu".into(), |key| key.with_others());
        keys.row(label, shortcut.help);
    }
    pages::sheets("Help", vec![markers, keys])
}
