//! Every binding, and the page that lists them.

use super::*;

/// Every component's shortcuts, under its heading in `docs/reference/keys.md`.
fn all_shortcuts() -> Vec<(&'static str, Vec<Shortcut>)> {
    let mut all = vec![
        ("Everywhere", Everywhere.shortcuts()),
        ("In every view", InEveryView.shortcuts()),
    ];
    let views = views::all();
    all.extend(views.iter().map(|view| (view.title(), view.shortcuts())));
    let state = State::new(Profile::default());
    let prompt = Prompt::new(questions::BlockSize(None), Some(""));
    let offer = OfferDialog::new(Offer {
        base: Selection::new(),
        base_attributes: Vec::new(),
        by: Figure::Vgprs,
        answer: None,
        alternatives: Vec::new(),
        is_confirmed: true,
    });
    all.extend([
        ("In every overlay", InEveryOverlay.shortcuts()),
        ("Pickers", gpu_pickers::gpus(&state, None, None).shortcuts()),
        ("Prompts", prompt.shortcuts()),
        ("The result of tuning", offer.shortcuts()),
        ("Pages", Page::new("", |_| Vec::new()).shortcuts()),
    ]);
    all
}

/// Those of the bindings, and backspace.
pub fn bound_keys() -> Vec<Key> {
    let shortcuts = all_shortcuts().into_iter().flat_map(|(_, all)| all);
    let keys = shortcuts.filter_map(|shortcut| shortcut.key);
    keys.chain([Key::Plain(KeyCode::Backspace)]).collect()
}

#[test]
fn the_documented_keys_are_the_bound_ones() {
    let row = |shortcut: Shortcut| match shortcut.key {
        Some(key) => {
            let keys = key.with_others().replace(", ", "`, `");
            format!("| `{keys}` | {} |\n", shortcut.help)
        }
        None => format!("| menu | {} |\n", shortcut.help),
    };
    let table = |(heading, shortcuts): (&str, Vec<Shortcut>)| {
        let rows = shortcuts.into_iter().map(row).join("");
        format!("## {heading}\n\n| Key | Action |\n|---|---|\n{rows}")
    };
    let marker = |(marker, meaning): &(&str, &str)| format!("| `{marker}` | {meaning} |\n");
    let markers = help::MARKERS.iter().map(marker).join("");
    let markers = format!("## Markers\n\n| Marker | Meaning |\n|---|---|\n{markers}");
    let tables = all_shortcuts()
        .into_iter()
        .map(table)
        .chain([markers])
        .join("\n");
    let page = format!(
        "# Keys\n\n\
         Printable keys search, except `?`, which opens a menu of every action. `^Y` means ctrl-y. GNU screen,\n\
         VS Code and Windows Terminal take some ctrl keys for themselves, so those also work with alt.\n\n{tables}"
    );
    support::assert_generated("docs/reference/keys.md", &page);
}
