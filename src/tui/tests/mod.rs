mod code;
mod files;
mod front_ends;
mod goals;
mod gpus;
mod kernels;
mod keys;
mod mouse;
mod tasks;
mod typing;
mod values;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::app::global_keys::{Everywhere, InEveryOverlay, InEveryView};
use super::app::{App, Colour};
use super::bindings::{Shortcut, Shortcuts};
use super::keys::{ESCAPE, Key};
use super::overlays::offer::OfferDialog;
use super::overlays::page::Page;
use super::overlays::picker::Picker;
use super::overlays::prompt::Prompt;
use super::overlays::{Overlay, gpu_pickers, help, questions};
use super::state::{Effect, Offer};
use super::widgets::as_typing;
use super::{State, views};
use crate::catalog::catalog;
use crate::export::Style;
use crate::figures::Figure;
use crate::selection::Selection;
use crate::store::profile::Profile;
use crate::store::profile_files::{Owner, ProfileFile};
use keys::bound_keys;

const NARROW: (u16, u16) = (80, 24);
const WIDE: (u16, u16) = (120, 28);

/// The explorer with no terminal and no event loop.
struct Explorer {
    app: App,
    size: (u16, u16),
}

impl Explorer {
    fn new(gpu: &str, size: (u16, u16)) -> Self {
        let mut state = State::new(Profile::default());
        state.use_gpus(
            gpu.split(',')
                .filter_map(|name| catalog().gpu(name))
                .collect(),
        );
        state.profile_file = Some(ProfileFile {
            path: "profile.toml".into(),
            name: "default".into(),
            owner: Owner::User,
            existed: true,
        });
        state.use_compiler(catalog().release("llvm-22").unwrap());
        state.use_compiler(catalog().release("igc-2.40").unwrap());
        let app = App::new(state);
        Self { app, size }
    }

    /// Each of `keys` is a key's label, such as `enter` or `^T`, or else text to type. Returns the
    /// effects of the last.
    fn press(&mut self, keys: &[&str]) -> Vec<Effect> {
        static BOUND: LazyLock<Vec<Key>> = LazyLock::new(bound_keys);
        let (bound, mut effects) = (&*BOUND, Vec::new());
        for text in keys {
            match bound.iter().find(|key| key.to_string() == *text) {
                Some(&key) => self.app.handle(event(key)),
                None => text.chars().for_each(|c| self.app.handle(typed(c))),
            }
            effects = std::iter::from_fn(|| self.app.state.next_effect()).collect();
        }
        effects
    }

    fn paste(&mut self, text: &str) {
        self.app.handle(Event::Paste(text.into()));
    }

    fn screen(&mut self) -> String {
        let (width, height) = self.size;
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal
            .draw(|frame| self.app.draw(frame, Colour::Palette))
            .unwrap();
        let cells = &terminal.backend().buffer().content;
        cells
            .chunks(usize::from(width).max(1))
            .map(|row| row.iter().map(|cell| cell.symbol()).join(""))
            .map(|line| line.trim_end().to_owned())
            .join("\n")
    }

    #[track_caller]
    fn see(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "no `{text}` in:\n{screen}");
    }

    fn click(&mut self, text: &str) {
        self.use_mouse(MouseEventKind::Down(MouseButton::Left), text);
    }

    /// At the first place where `text` is on the screen.
    fn use_mouse(&mut self, kind: MouseEventKind, text: &str) {
        let screen = self.screen();
        let place = screen.lines().enumerate().find_map(|(row, line)| {
            let (before, _) = line.split_once(text)?;
            Some((before.chars().count(), row))
        });
        let (column, row) = place.unwrap_or_else(|| panic!("no `{text}` in:\n{screen}"));
        self.app.handle(mouse(kind, column as u16, row as u16));
    }

    fn flags(&self) -> String {
        let export = self.app.state.export().unwrap();
        export.text(Style::FlagsOnly).unwrap()
    }
}

fn event(key: Key) -> Event {
    Event::Key(match key {
        Key::Plain(code) => code.into(),
        Key::Shift(code) => KeyEvent::new(code, KeyModifiers::SHIFT),
        Key::Control(letter) => KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL),
    })
}

fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent {
        kind,
        column,
        row,
        modifiers: KeyModifiers::NONE,
    })
}

fn typed(character: char) -> Event {
    event(Key::Plain(KeyCode::Char(character)))
}

#[test]
fn screens() {
    // The keys are separated by `|`.
    for (name, gpu, size, keys) in [
        ("first_start", "", NARROW, ""),
        ("options", "gfx942", WIDE, "promote alloca|↓|enter"),
        (
            "dimmed_and_left_out",
            "gfx942",
            WIDE,
            "stress-vgpr|enter|64|enter|esc|vopd|enter|esc|^R",
        ),
        (
            "bad_value",
            "gfx942",
            NARROW,
            "max-memory-clause|enter|-1|enter",
        ),
        (
            "intel",
            "bmg-g21",
            WIDE,
            "exp-register-file-size|enter|256|enter|esc|spillCleanup|enter",
        ),
        (
            "link_flags",
            "gfx90a",
            NARROW,
            "skip-cache|enter|esc|fgpu-rdc|enter",
        ),
        ("gpu_picker", "", NARROW, "^T|7900"),
        ("gpus", "gfx1100", WIDE, "tab|rdna 3"),
        ("matrix", "gfx942", WIDE, "tab|tab|→"),
        ("comparison", "gfx942", NARROW, "tab|^A|↓|^A|^V"),
        ("menu", "gfx942", NARROW, "?"),
        ("help", "gfx942", NARROW, "F1"),
        ("enum", "gfx942", NARROW, "sched-strategy|enter"),
    ] {
        let mut explorer = Explorer::new(gpu, size);
        explorer.press(&keys.split('|').collect_vec());
        insta::assert_snapshot!(name, explorer.screen());
    }
}

#[test]
fn an_empty_view_points_to_the_next_one_with_matches() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.press(&["tab", "wmma"]);
    explorer.see("Nothing here, but tab shows 4 features.");
}

#[test]
fn tab_from_an_empty_view_skips_the_others_that_are_empty() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.press(&["shift-tab", "shift-tab", "ds_bpermute"]);
    explorer.see("Nothing here, but tab shows");
    explorer.press(&["tab"]);
    explorer.see("→   __builtin_amdgcn_ds_bpermute");
}

#[test]
fn a_menu_entry_that_needs_a_gpu_asks_for_one_and_then_runs() {
    let mut explorer = Explorer::new("", NARROW);
    explorer.press(&["?", "choose format", "enter", "gfx942", "enter"]);
    explorer.see("Choose a format");
}

#[test]
fn each_kind_of_icpx_build_is_in_the_format_picker() {
    for (format, targets) in [
        ("sycl", "-fsycl-targets=intel_gpu_pvc"),
        ("sycl-jit", "-fsycl-targets=spir64"),
        ("sycl-fallback", "-fsycl-targets=intel_gpu_pvc,spir64"),
        ("openmp", "-fopenmp-targets=spir64_gen"),
    ] {
        let mut explorer = Explorer::new("pvc", WIDE);
        explorer.press(&["^F", format, "enter"]);
        let screen = explorer.screen();
        assert!(
            screen.split_whitespace().any(|word| word == targets),
            "{screen}"
        );
    }
}

#[test]
fn escape_closes_then_clears_then_quits() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.press(&["spill", "?"]);
    assert_eq!(explorer.press(&["esc"]), []);
    assert_eq!(explorer.press(&["esc"]), []);
    assert_eq!(explorer.press(&["esc"]), [Effect::Quit]);
}

#[test]
fn a_pasted_message_is_explained_for_the_chosen_gpu_and_changes_nothing() {
    let mut explorer = Explorer::new("gfx1031", WIDE);
    explorer.paste("hipcc -mllvm -amdgpu-early-ifcvt a.hip\rHIP error: invalid device function");
    explorer.see("the GPU is gfx1031");
    explorer.see("HSA_OVERRIDE_GFX_VERSION=10.3.0");
    explorer.press(&["esc"]);
    explorer.paste("hipcc -mllvm -amdgpu-early-ifcvt a.hip\ra.hip:1:1: error: the widget is bent");
    explorer.see("this error is not recognised");
    assert_eq!(explorer.flags(), "--offload-arch=gfx1031");
}

#[test]
fn a_typed_symptom_brings_its_options_and_its_cause() {
    let mut explorer = Explorer::new("gfx942", WIDE);
    explorer.press(&["compiler runs out of memory"]);
    explorer.see("-amdgpu-early-inline-all");
    explorer.see("The compiler runs out of memory");
    explorer.press(&["esc", "hipErrorNoBinaryForGpu"]);
    explorer.see("The program has no code for this GPU");
}

#[test]
fn a_typed_attribute_shows_its_example() {
    let mut explorer = Explorer::new("gfx942", WIDE);
    explorer.press(&["amdgpu_num_sgpr"]);
    explorer.see("amdgpu_num_sgpr(32)");
}

#[test]
fn two_pasted_commands_keep_their_flags_apart() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    let lines = [
        "--offload-arch=gfx942 -mllvm -amdgpu-early-ifcvt",
        "--offload-arch=gfx1100 -mllvm -amdgpu-early-inline-all",
    ];
    explorer.paste(&format!("hipcc {}\nhipcc {}\n", lines[0], lines[1]));
    let state = &explorer.app.state;
    let names = |gpu| {
        state
            .profile
            .selection(gpu)
            .keys()
            .map(|id| &id.name)
            .join(" ")
    };
    let names = state.gpus.iter().map(|gpu| names(gpu)).collect_vec();
    assert_eq!(names, ["amdgpu-early-ifcvt", "amdgpu-early-inline-all"]);
}

#[test]
fn the_header_names_the_product_that_was_chosen() {
    let mut explorer = Explorer::new("", WIDE);
    explorer.press(&["^T", "RX 7600", "enter"]);
    explorer.see("gfx1102 · Radeon RX 7600 · llvm-22");
    explorer.press(&["tab", "MI300A", "enter"]);
    explorer.see("gfx942 · Instinct MI300A · llvm-22");
    explorer.press(&["tab", "^A", "gfx90a", "^V"]);
    explorer.see("known as");
    explorer.see("Instinct MI300A");
}

#[test]
fn a_narrow_header_shows_the_chosen_product_in_place_of_the_gpus_name() {
    let mut explorer = Explorer::new("", NARROW);
    explorer.press(&[
        "^T",
        "RX 7900 XTX",
        "enter",
        "?",
        "choose format",
        "enter",
        "openmp",
        "enter",
    ]);
    explorer.see(" RX 7900 XTX · llvm-22 · openmp");
}

#[test]
fn a_builtin_becomes_a_column_of_the_matrix() {
    let mut explorer = Explorer::new("", WIDE);
    explorer.press(&["tab", "tab", "__builtin_amdgcn_sudot4"]);
    explorer.see("builtin");
    explorer.see("gfx1250 has it in llvm-21 to llvm-23");
}

#[test]
fn the_matrix_starts_with_recent_gpus() {
    let mut explorer = Explorer::new("", WIDE);
    explorer.press(&["tab", "tab"]);
    explorer.see("gfx950");
    explorer.see("gfx1201");
    assert!(!explorer.screen().contains("r600"));
}

#[test]
fn typing_searches_only_when_the_hits_are_needed() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.screen();
    let unfiltered = explorer.app.state.hits.items.len();
    explorer.press(&["promote alloca"]);
    assert_eq!(explorer.app.state.hits.items.len(), unfiltered);
    explorer.screen();
    assert!(explorer.app.state.hits.items.len() < unfiltered);
}

#[test]
fn typing_in_a_picker_searches_only_when_the_rows_are_needed() {
    let (state, searches) = (State::new(Profile::default()), Rc::new(Cell::new(0)));
    let counter = searches.clone();
    let mut picker = Picker::with_source("", &state, move |_, _| {
        counter.update(|count| count + 1);
        Vec::new()
    });
    for edit in as_typing("a long paste") {
        picker.edit_text(&[edit]);
    }
    picker.refresh(&state);
    picker.refresh(&state);
    assert_eq!(searches.get(), 2);
}

#[test]
fn random_keys_at_any_size_never_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let pastes = [
        "-mllvm -amdgpu-sroa=0 -O3",
        "-device pvc -options -g",
        "\x1b[2J\u{9b}é日",
        "[[[[",
        "gfx942",
    ];
    let (keys, characters) = (bound_keys(), "aegr14-=: é日".chars().collect_vec());
    for gpu in ["", "gfx942", "pvc", "cayman,gfx1100,gfx90a,pvc"] {
        let mut explorer = Explorer::new(gpu, NARROW);
        match gpu {
            "gfx942" => explorer.load_library(),
            "pvc" => explorer.app.state.kernels.open_source("k.cl".into()),
            _ => {}
        }
        for _ in 0..500 {
            let app = &mut explorer.app;
            match random.u8(..20) {
                0 => explorer.size = (random.u16(..4), random.u16(..4)),
                1 => explorer.size = (random.u16(1..150), random.u16(1..45)),
                2 => explorer.paste(random.choice(pastes).unwrap()),
                3..6 => app.handle(typed(*random.choice(&characters).unwrap())),
                6..9 => {
                    let click = MouseEventKind::Down(MouseButton::Left);
                    let kind = random.choice([click, MouseEventKind::ScrollDown]).unwrap();
                    app.handle(mouse(kind, random.u16(..100), random.u16(..25)));
                }
                _ => app.handle(event(*random.choice(&keys).unwrap())),
            }
            let is_control = |c: char| c.is_control() && c != '\n';
            assert!(!explorer.screen().contains(is_control));
        }
    }
}

#[test]
fn no_view_shadows_a_key_or_a_menu_entry_that_every_view_has() {
    let shared = [InEveryView.shortcuts(), Everywhere.shortcuts()].concat();
    for view in views::all() {
        for (own, other) in view.shortcuts().iter().cartesian_product(&shared) {
            assert_ne!(own.help, other.help);
            // Escape leaves the code as it leaves a page, and not the program.
            let may_shadow = own.key.is_none() || (view.title(), own.key) == ("Code", Some(ESCAPE));
            assert!(may_shadow || own.key != other.key, "{}", own.help);
        }
    }
}

#[test]
fn the_keys_that_a_terminal_may_take_have_others() {
    let key = |letter, modifiers| Key::from(KeyEvent::new(KeyCode::Char(letter), modifiers));
    // GNU screen's, VS Code's and Windows Terminal's.
    for letter in "askefgv".chars() {
        assert_eq!(
            key(letter, KeyModifiers::ALT),
            key(letter, KeyModifiers::CONTROL)
        );
    }
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.press(&["?", "help", "enter"]);
    explorer.see("Markers");
    assert_eq!(key('n', KeyModifiers::CONTROL), Key::Plain(KeyCode::Down));
}
