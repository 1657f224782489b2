use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::action::{Action, Effect, Report};
use super::keymap::{self, BINDINGS, Key, Place};
use super::view::{self, Colour};
use super::{KernelPane, State, update};
use crate::catalog::catalog;
use crate::export::Style;
use crate::profile::Profile;

fn explorer(gpu: &str) -> State {
    let mut state = State::new(Profile::default());
    state.gpu = catalog().gpu(gpu);
    state.use_compiler(catalog().release("llvm-22").unwrap());
    state.use_compiler(catalog().release("igc-2.40").unwrap());
    state.search();
    state
}

fn event(key: Key) -> Option<Event> {
    match key {
        Key::Plain(code) => Some(Event::Key(code.into())),
        Key::Control(letter) => Some(Event::Key(KeyEvent::new(
            KeyCode::Char(letter),
            KeyModifiers::CONTROL,
        ))),
        Key::None => None,
    }
}

impl State {
    /// Each of `keys` is a key's label, such as `enter` or `^T`, or else text to type.
    fn press(&mut self, keys: &[&str]) -> Option<Effect> {
        let events = keys.iter().flat_map(|text| {
            match BINDINGS.iter().find(|binding| binding.key.label() == *text) {
                Some(binding) => Vec::from_iter(event(binding.key)),
                None => text
                    .chars()
                    .map(|c| Event::Key(KeyCode::Char(c).into()))
                    .collect(),
            }
        });
        events.fold(None, |_, event| self.feed(event))
    }

    fn feed(&mut self, event: Event) -> Option<Effect> {
        keymap::action(event, self).and_then(|action| update(self, action))
    }

    fn screen(&self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal
            .draw(|frame| view::draw(frame, self, Colour::Palette))
            .unwrap();
        let rows = terminal
            .backend()
            .buffer()
            .content
            .chunks(usize::from(self.size.0).max(1));
        rows.map(|row| {
            row.iter()
                .map(|cell| cell.symbol())
                .join("")
                .trim_end()
                .to_owned()
        })
        .join("\n")
    }

    fn flags(&self) -> String {
        self.export().unwrap().text(Style::FlagsOnly).unwrap()
    }
}

#[test]
fn screens() {
    let (narrow, wide) = ((80, 24), (120, 28));
    for (name, gpu, size, keys) in [
        ("first_start", "", narrow, &[][..]),
        ("options", "gfx942", wide, &["promote alloca", "enter"]),
        (
            "dimmed_and_left_out",
            "gfx942",
            wide,
            &[
                "stress-vgpr",
                "enter",
                "64",
                "enter",
                "esc",
                "vopd",
                "enter",
                "esc",
                "^R",
            ],
        ),
        (
            "bad_value",
            "gfx942",
            narrow,
            &["max-memory-clause", "enter", "-1", "enter"],
        ),
        (
            "intel",
            "bmg-g21",
            wide,
            &[
                "exp-register-file-size",
                "enter",
                "256",
                "enter",
                "esc",
                "spillCleanup",
                "enter",
            ],
        ),
        (
            "link_flags",
            "gfx90a",
            narrow,
            &["skip-cache", "enter", "esc", "fgpu-rdc", "enter"],
        ),
        ("gpu_picker", "", narrow, &["^T", "7900"]),
        ("gpus", "gfx1100", wide, &["tab", "rdna 3"]),
        (
            "matrix",
            "gfx942",
            wide,
            &["tab", "tab", "instinct", "right"],
        ),
        ("comparison", "gfx942", narrow, &["tab", "^A", "^A", "^V"]),
        ("menu", "gfx942", narrow, &["?"]),
    ] {
        let mut state = State {
            size,
            ..explorer(gpu)
        };
        state.press(keys);
        insta::assert_snapshot!(name, state.screen());
    }
}

#[test]
fn an_empty_view_points_to_the_next_one_with_matches() {
    let mut state = State {
        size: (80, 24),
        ..explorer("gfx942")
    };
    state.press(&["tab", "wmma"]);
    assert!(
        state
            .screen()
            .contains("Nothing here, but tab shows 4 features.")
    );
}

#[test]
fn enter_toggles_away_from_the_default_and_back_to_unset() {
    let mut state = explorer("gfx942");
    assert!(matches!(
        state.press(&["amdgpu-dpp-combine", "enter"]),
        Some(Effect::Save(_))
    ));
    assert_eq!(
        state.flags(),
        "--offload-arch=gfx942 -mllvm -amdgpu-dpp-combine=false"
    );
    state.press(&["enter"]);
    assert_eq!(state.flags(), "--offload-arch=gfx942");
    state.press(&["^E", "on", "enter"]);
    assert_eq!(
        state.flags(),
        "--offload-arch=gfx942 -mllvm -amdgpu-dpp-combine"
    );
}

#[test]
fn a_switch_with_no_default_goes_through_both_values_where_the_gpu_allows() {
    let mut state = explorer("gfx90a");
    state.press(&["xnack"]);
    let steps = [(); 3].map(|()| {
        (state.press(&["enter"]), state.flags())
            .1
            .replace("--offload-arch=", "")
    });
    assert_eq!(steps, ["gfx90a:xnack+", "gfx90a:xnack-", "gfx90a"]);
    assert_eq!(state.press(&["^T", "gfx1100", "enter", "enter"]), None);
    assert!(state.screen().contains("gfx1100 has no xnack"));
}

#[test]
fn enums_and_lists_are_picked_from_their_values() {
    let mut state = explorer("gfx950");
    state.use_compiler(catalog().release("llvm-main").unwrap());
    state.press(&["sched-strategy", "enter", "max-ilp", "enter", "esc"]);
    state.press(&[
        "anti-hints-rules",
        "enter",
        "down",
        "enter",
        "down",
        "enter",
        "esc",
    ]);
    let expected =
        "-amdgpu-anti-hints-rules=mfma-waw,mfma-war -mllvm -amdgpu-sched-strategy=max-ilp";
    assert!(state.flags().ends_with(expected), "{}", state.flags());
}

#[test]
fn each_gpu_keeps_its_own_values_until_they_are_copied() {
    let mut state = explorer("gfx90a");
    state.press(&[
        "xnack",
        "enter",
        "esc",
        "early-ifcvt",
        "enter",
        "^T",
        "gfx1100",
        "enter",
    ]);
    assert_eq!(state.flags(), "--offload-arch=gfx1100");
    state.press(&["^T", "gfx90a", "enter", "^N", "gfx1100", "enter"]);
    assert!(
        state
            .screen()
            .contains("copied 1 value to gfx1100; it cannot have xnack")
    );
    state.press(&["^T", "gfx1100", "enter"]);
    assert_eq!(
        state.flags(),
        "--offload-arch=gfx1100 -mllvm -amdgpu-early-ifcvt"
    );
    state.press(&["^X", "^X"]);
    assert_eq!(state.flags(), "--offload-arch=gfx90a:xnack+");
}

#[test]
fn escape_closes_then_clears_then_quits() {
    let mut state = explorer("gfx942");
    state.press(&["spill", "?"]);
    assert_eq!(
        [(); 3].map(|()| state.press(&["esc"])),
        [None, None, Some(Effect::Quit)]
    );
}

#[test]
fn switching_compiler_says_what_becomes_of_the_values() {
    let mut state = State {
        size: (200, 30),
        ..explorer("gfx1100")
    };
    state.feed(Event::Paste(
        "-mllvm -amdgpu-use-amdgpu-trackers -mllvm -amdgpu-nsa-threshold=4".into(),
    ));
    update(
        &mut state,
        Action::Report(Report::Switched(catalog().release("llvm-19").unwrap())),
    );
    assert!(state.screen().contains(
        "llvm-19: left out amdgpu-use-amdgpu-trackers; new default for amdgpu-nsa-threshold"
    ));
}

#[test]
fn a_pasted_name_is_searched_for_and_a_line_for_two_gpus_is_one_undo() {
    let mut state = explorer("pvc");
    state.feed(Event::Paste("-nolvn".into()));
    assert_eq!(
        (state.query.value(), state.selection().len()),
        ("-nolvn", 0)
    );
    state.feed(Event::Paste(
        "--offload-arch=gfx90a,gfx942 -Xarch_gfx942 -O1 -mllvm -amdgpu-early-ifcvt".into(),
    ));
    let counts =
        |state: &State| ["gfx90a", "gfx942"].map(|gpu| state.profile.selections[gpu].len());
    assert_eq!(counts(&state), [1, 2]);
    state.press(&["^X"]);
    assert_eq!(
        (counts(&state), state.flags()),
        ([0, 0], "-device pvc".into())
    );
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
    for start in ["", "gfx942", "pvc", "cayman"] {
        let mut state = explorer(start);
        state.kernel = (start == "pvc").then(|| KernelPane::new("k.cl".into(), Vec::new()));
        for _ in 0..500 {
            let event = match random.u8(..20) {
                0 => Some(Event::Resize(random.u16(..4), random.u16(..4))),
                1 => Some(Event::Resize(random.u16(1..150), random.u16(1..45))),
                2 => Some(Event::Paste(pastes[random.usize(..pastes.len())].into())),
                3..6 => Some(Event::Key(
                    KeyCode::Char(
                        random
                            .choice("aegr14-=: é日".chars().collect_vec())
                            .unwrap(),
                    )
                    .into(),
                )),
                6 => Some(Event::Key(KeyCode::Backspace.into())),
                7..10 => Some(Event::Key(KeyCode::Enter.into())),
                _ => event(BINDINGS[random.usize(..BINDINGS.len())].key),
            };
            event.map(|event| state.feed(event));
            assert!(
                !state
                    .screen()
                    .contains(|c: char| c.is_control() && c != '\n')
            );
        }
    }
}

#[test]
fn the_documented_keys_are_the_bound_ones() {
    let rows = BINDINGS.iter().map(|binding| {
        let key = Some(binding.key.label())
            .filter(|label| !label.is_empty())
            .map_or("menu".into(), |label| format!("`{label}`"));
        let place = match binding.place {
            Place::Always | Place::AnyView => "",
            Place::Options => "Options",
            Place::Hardware => "GPUs, Features",
            Place::Tables => "Features, pages",
            Place::Kernel => "Options, with `--kernel`",
        };
        format!("| {key} | {} | {place} |\n", binding.help)
    });
    let table: String = rows.collect();
    assert!(
        include_str!("../../docs/keys.md").contains(&table),
        "docs/keys.md must hold:\n{table}"
    );
}
