//! The Kernels view and the figures, with made-up results in place of a compiler's.

use super::{Explorer, NARROW, WIDE};
use crate::catalog::catalog;
use crate::export::Format;
use crate::figures::occupancy::{Capacity, Usage};
use crate::figures::{Binaries, Binary, Compiled, Figure, Kernel, Trial};
use crate::tui::state::{CompileSetup, Effect, Measurement, Message, Popup};
use crate::workbench::{Evidence, SourceCandidate};

fn kernel(name: &str, target: &str, vgprs: u64, spills: u64) -> Kernel {
    let capacity = Capacity::of(catalog().gpu(target).unwrap()).unwrap();
    let occupancy = capacity.occupancy(&Usage {
        vgprs,
        agprs: 0,
        sgprs: 20,
        lds_bytes: 0,
        block: 1..=256,
    });
    let figures = [
        (Figure::Vgprs, vgprs),
        (Figure::Sgprs, 20),
        (Figure::VgprSpills, spills),
        (Figure::ScratchBytes, 4 * spills),
        (Figure::Occupancy, occupancy.waves),
    ];
    Kernel {
        name: name.into(),
        demangled: name.into(),
        target: target.into(),
        figures: figures.into(),
        occupancy: Some(occupancy),
        max_block: Some(1024),
        ..Kernel::default()
    }
}

fn kernels(target: &str) -> Vec<Kernel> {
    vec![
        kernel("copy", target, 8, 0),
        kernel("attention", target, 128, 64),
        kernel("gemm", target, 200, 0),
    ]
}

impl Explorer {
    pub fn load_library(&mut self) {
        self.load([kernels("gfx90a"), kernels("gfx942")].concat());
    }

    fn load(&mut self, kernels: Vec<Kernel>) {
        let (path, targets) = (
            "libdemo.so".as_ref(),
            kernels.iter().map(|k| k.target.clone()),
        );
        let targets = itertools::Itertools::unique(targets).collect::<Vec<_>>();
        let built = Binaries::new(vec![Binary::of_source(path, &targets, kernels)], Vec::new());
        self.app.state.kernels.open_files(crate::workbench::Files {
            built: vec![path.into()],
            ..Default::default()
        });
        self.app.receive(Message::FilesRead(Ok(Box::new(built))));
    }

    /// The settings take `attention` to these figures.
    pub fn finish_compile(&mut self, vgprs: u64, spills: u64) {
        let compiled = |kernels| Compiled {
            kernels,
            ..Compiled::default()
        };
        let mut selected = kernels("gfx942");
        selected[1] = kernel("attention", "gfx942", vgprs, spills);
        let trial = Box::new(Trial {
            baseline: compiled(kernels("gfx942")),
            selected: compiled(selected),
        });
        let (compiler, format) = (catalog().release("llvm-22").unwrap(), Format::Clang);
        self.app.receive(Message::SetUp(CompileSetup {
            compiler,
            format,
            is_from_build: false,
            takes_block_limit: true,
            code_unit: Default::default(),
        }));
        let measurement = Measurement {
            trial,
            compiler,
            folder: "/project".into(),
        };
        self.app.receive(Message::Measured(Ok(measurement)));
    }

    pub fn with_source(size: (u16, u16)) -> Self {
        let mut explorer = Self::new("gfx942", size);
        explorer.app.state.kernels.open_source("k.cl".into());
        explorer.finish_compile(168, 0);
        explorer
    }

    #[track_caller]
    fn see_in_order(&mut self, first: &str, second: &str) {
        let screen = self.screen();
        let [first, second] = [first, second].map(|text| screen.find(text).unwrap());
        assert!(first < second, "{screen}");
    }
}

#[test]
fn screens() {
    let mut explorer = Explorer::new("gfx942", WIDE);
    explorer.load_library();
    explorer.press(&["shift-tab"]);
    insta::assert_snapshot!("library", explorer.screen());
    insta::assert_snapshot!("figures", Explorer::with_source(NARROW).screen());
}

#[test]
fn kernels_are_searched_and_sorted() {
    let mut explorer = Explorer::with_source(WIDE);
    explorer.press(&["shift-tab"]);
    explorer.see_in_order("attention", "gemm");
    explorer.press(&["^O", "VGPRs", "enter"]);
    explorer.see_in_order("gemm", "attention");
    explorer.press(&["COP"]);
    explorer.see("1/3");
    explorer.press(&["enter"]);
    explorer.see("copy · k.cl");
}

#[test]
fn a_library_without_code_for_the_gpu_says_so_and_a_pick_switches_gpu() {
    let mut explorer = Explorer::new("gfx1100", WIDE);
    explorer.load_library();
    explorer.press(&["shift-tab"]);
    explorer.see("there is no code that gfx1100 can load");
    explorer.press(&["enter"]);
    explorer.see("attention · as built in libdemo.so");
    assert_eq!(explorer.flags(), "--offload-arch=gfx90a");
}

#[test]
fn a_built_kernel_leads_to_its_source_and_is_measured_there() {
    let mut explorer = Explorer::new("gfx942", NARROW);
    explorer.app.state.kernels.options.database = Some("build".into());
    explorer.load_library();
    let effects = explorer.press(&["shift-tab", "enter"]);
    assert_eq!(effects, [Effect::ListSources]);
    let candidate = SourceCandidate {
        path: "src/attention.hip".into(),
        object: None,
        evidence: Some(Evidence::NamesKernel),
    };
    explorer
        .app
        .receive(Message::Listed(Popup::Sources(vec![candidate])));
    explorer.see("Which file has attention?");
    explorer.press(&["enter"]);
    let job = explorer.app.state.compile_request().unwrap();
    assert!(job.path.ends_with("attention.hip"));
    explorer.finish_compile(168, 0);
    explorer.see("VGPR spills 64 → 0");

    // The same file has this kernel, so there is nothing to ask.
    assert_eq!(explorer.press(&["shift-tab", "gemm", "enter"]), []);
    explorer.see("gemm · attention.hip");
}

#[test]
fn a_library_that_is_older_than_its_source_is_pointed_out() {
    let mut explorer = Explorer::new("gfx942", WIDE);
    explorer.app.state.kernels.open_source("k.hip".into());
    explorer.finish_compile(168, 0);
    explorer.load(vec![kernel("attention", "gfx942", 128, 70)]);
    explorer.press(&["shift-tab", "enter"]);
    explorer.see("libdemo.so has 70 VGPR spills, not 64");
}

#[test]
fn a_figure_that_the_settings_cure_keeps_its_column() {
    let mut explorer = Explorer::with_source(WIDE);
    explorer.press(&["shift-tab"]);
    explorer.see("↓0");
}

#[test]
fn a_figure_that_does_not_fit_its_line_moves_to_the_next() {
    let mut explorer = Explorer::with_source(NARROW);
    explorer.finish_compile(168, 1234);
    explorer.see("scratch bytes 256 → 4936");
}

#[test]
fn figures_are_marked_while_stale_and_dropped_with_their_gpu() {
    let mut explorer = Explorer::with_source(NARROW);
    explorer.app.state.mark_figures_stale();
    explorer.see("out of date");
    explorer.press(&["^T", "gfx1100", "enter"]);
    assert!(!explorer.screen().contains("64 → 0"));
}

#[test]
fn the_format_is_the_measured_one_unless_the_user_picks_another() {
    let mut explorer = Explorer::with_source(NARROW);
    let state = &mut explorer.app.state;
    let vendor = state.vendor().unwrap();
    state.remembered_formats.insert(vendor, Format::Cmake);
    explorer.see("-mcpu=gfx942");
    explorer.press(&["^F", "hip", "enter"]);
    explorer.see("The figures are for the clang format, but the command is for hip.");
}
