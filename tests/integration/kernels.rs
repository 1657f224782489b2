//! `kernels` on built binaries, and `occupancy`. `tests/compilers` has real compilers' output.

use std::fs::File;
use std::io::{Seek, Write};

use serde_json::{Value, json};
use support::binaries::*;
use support::{User, binary, column};

const SMALL: &str = "_ZN3lib3accILi8EEEvPf";
const LARGE: &str = "_ZN3lib3accILi160EEEvPf";

fn library(kernels: &[Value]) -> Vec<u8> {
    let [cdna, rdna] = [GFX90A_XNACK_OFF, GFX11_GENERIC].map(|gpu| code_object(gpu, kernels));
    host(".hip_fatbin", &bundle(&[&cdna, &rdna]))
}

fn usual_kernels() -> Vec<Value> {
    vec![
        amd_kernel(SMALL, 20, 0),
        amd_kernel("caller", 102, 0),
        amd_kernel(LARGE, 64, 35),
    ]
}

fn user_with_library() -> User {
    let user = User::new();
    user.write("lib.so", library(&usual_kernels()));
    user
}

#[test]
fn kernels_are_listed_worst_first_with_a_summary() {
    insta::assert_snapshot!(user_with_library().run("kernels lib.so").ok());
}

#[test]
fn one_kernel_is_shown_in_full() {
    let shown = user_with_library().run("kernels lib.so --gpu MI250X --name CALLER");
    insta::assert_snapshot!(shown.ok());
}

#[test]
fn json_has_one_entry_for_each_kernel_of_each_code_object() {
    let found = user_with_library()
        .run("kernels lib.so --json --name 'acc<160>'")
        .json();
    assert_eq!(found["targets"], json!(["gfx90a:xnack-", "gfx11-generic"]));
    assert_eq!(column(&found["kernels"], "name"), [LARGE, LARGE]);
    let kernel = &found["kernels"][0];
    assert_eq!(kernel["demangled"], "void lib::acc<160>(float*)");
    let figures = ["vgprs", "vgpr_spills", "scratch_bytes", "occupancy"].map(|name| &kernel[name]);
    assert_eq!(figures, [64, 35, 140, 8]);
}

#[test]
fn by_picks_the_figure_to_sort_by() {
    let user = user_with_library();
    let found = user
        .run("kernels lib.so --gpu gfx1100 --by vgprs --json")
        .json();
    assert_eq!(column(&found["kernels"], "name"), ["caller", LARGE, SMALL]);
    assert_eq!(user.run("kernels lib.so --by grfs").code, Some(2));
    user.run("kernels lib.so --name absent")
        .refused(&["no kernel's name contains `absent`"]);
}

#[test]
fn a_gpu_that_cannot_load_it_is_a_failure() {
    let user = user_with_library();
    for gpu in ["gfx942", "gfx90a:xnack+", "pvc", "gfx1201"] {
        user.run(&format!("kernels lib.so --gpu {gpu}"))
            .refused(&[&format!("no code that {gpu} can load"), "gfx11-generic"]);
    }
    assert_eq!(
        user.run("kernels lib.so --gpu gfx1100,gfx942").code,
        Some(1)
    );
    user.run("kernels lib.so --gpu '7900 XTX'").ok();
}

#[test]
fn a_baseline_fails_only_on_what_got_worse() {
    let user = user_with_library();
    user.write(
        "old.json",
        format!("\u{feff}{}", user.run("kernels lib.so --json").ok()),
    );
    let compare = |index: usize, kernel: Value| {
        let mut kernels = usual_kernels();
        kernels[index] = kernel;
        user.write("new.so", library(&kernels));
        user.run("kernels new.so --gpu gfx90a:xnack- --baseline old.json")
    };
    assert!(
        compare(0, amd_kernel(SMALL, 60, 0))
            .ok()
            .contains("0 worse, 0 better")
    );
    assert!(
        compare(2, amd_kernel(LARGE, 64, 1))
            .ok()
            .contains("0 worse, 1 better")
    );
    assert!(
        compare(0, amd_kernel("fresh", 250, 0))
            .ok()
            .contains("1 new, 1 gone")
    );
    for (kernel, line) in [
        (
            amd_kernel(SMALL, 20, 2),
            "acc<8> on gfx90a:xnack-: VGPR spills 0 → 2",
        ),
        (amd_kernel(SMALL, 65, 0), "occupancy 8 → 7"),
        (amd_kernel("fresh", 20, 3), "new, with 3 VGPR spills"),
    ] {
        let worse = compare(0, kernel);
        assert!(
            worse.code == Some(1) && worse.stdout.contains(line),
            "{worse:?}"
        );
    }
}

#[test]
fn a_baseline_shows_the_gains_beside_the_costs() {
    let user = user_with_library();
    user.write("old.json", user.run("kernels lib.so --json").ok());
    let mut kernels = usual_kernels();
    kernels[2] = amd_kernel(LARGE, 65, 2);
    user.write("new.so", library(&kernels));
    let command = "kernels new.so --gpu gfx90a:xnack- --baseline old.json";
    let shown = user.run(command);
    assert_eq!(
        shown.stdout.trim_end(),
        "acc<160> on gfx90a:xnack-: occupancy 8 → 7; better in VGPR spills 35 → 2, scratch bytes 140 → 8\n\
         3 kernels compared: 1 worse, 1 better (1 both), 0 new, 0 gone"
    );
    assert_eq!(shown.code, Some(1));
    let found = &user.run(&format!("{command} --json")).json()["baseline"];
    assert_eq!(
        column(&found["worse"][0]["changes"], "figure"),
        ["occupancy"]
    );
    assert_eq!(
        column(&found["worse"][0]["gains"], "figure"),
        ["vgpr_spills", "scratch_bytes"]
    );
    assert_eq!(found["better"], 1);
}

/// Its occupancy and scratch depend on the granules of LDS and on the descriptors.
fn library_with_lds(bytes: u64, scratch: usize) -> Vec<u8> {
    let with_lds = |name, bytes: u64| {
        let mut kernel = amd_kernel(name, 8, 0);
        kernel[".group_segment_fixed_size"] = json!(bytes);
        described(kernel, [8, 0, 20], 0)
    };
    let kernels = [
        with_lds("rounded", 32768),
        with_lds("exact", bytes),
        described(amd_kernel("understated", 8, 0), [8, 0, 104], scratch),
    ];
    code_object(GFX950, &kernels)
}

#[test]
fn a_baseline_of_the_first_format_still_compares_rightly() {
    let user = User::new();
    // What the release before `format` printed for `library_with_lds(32000, 64)`.
    user.write("old.json", include_str!("baselines/format-1.json"));
    let compare = |library| {
        user.write("lib.co", library);
        user.run("kernels lib.co --baseline old.json")
    };
    assert_eq!(
        compare(library_with_lds(32000, 64)).ok(),
        "3 kernels compared: 0 worse, 0 better, 0 new, 0 gone"
    );
    user.write("new.json", user.run("kernels lib.co --json").ok());
    let worse = compare(library_with_lds(32001, 64));
    assert!(
        worse
            .says(&["1 kernel got worse"])
            .stdout
            .contains("exact on gfx950: occupancy 5 → 4")
    );
    user.write("lib.co", library_with_lds(32000, 128));
    let worse = user.run("kernels lib.co --baseline new.json");
    assert!(
        worse
            .says(&["1 kernel got worse"])
            .stdout
            .contains("scratch bytes 64 → 128")
    );
}

#[cfg(unix)]
#[test]
fn an_override_changes_the_code_that_is_loaded() {
    let user = User::new();
    let [rdna2, rdna3] = [GFX1030, GFX1100].map(|gpu| code_object(gpu, &usual_kernels()));
    user.write("lib.so", bundle(&[&rdna2, &rdna3]));
    let with = |version: &str, gpu: &str| {
        let command = format!(
            "'{}' kernels lib.so --name caller --json --gpu {gpu}",
            binary()
        );
        user.shell(&format!("HSA_OVERRIDE_GFX_VERSION={version} {command}"))
    };
    assert_eq!(with("", "gfx1031").code, Some(1));
    let loaded = with("10.3.0", "gfx1031");
    assert_eq!(column(&loaded.json()["kernels"], "target"), ["gfx1030"]);
    assert_eq!(
        loaded.says(&["HSA_OVERRIDE_GFX_VERSION=10.3.0"]).code,
        Some(0)
    );
    assert_eq!(
        with("11.0.1", "gfx1100")
            .says(&["no code that gfx1101 can load"])
            .code,
        Some(1)
    );
    with("10.3.0", "gfx1100").says(&["another generation"]);
}

#[test]
fn a_baseline_that_cannot_be_compared_is_a_failure() {
    let user = user_with_library();
    user.write("intel.bin", zebin([12, 60, 7], 0));
    user.write("intel.json", user.run("kernels intel.bin --json").ok());
    let unrelated = user.run("kernels lib.so --baseline intel.json");
    assert_eq!(unrelated.says(&["nothing was compared"]).code, Some(1));
    user.write("other.json", "[1]");
    user.run("kernels lib.so --baseline other.json")
        .refused(&["is not the output of"]);
}

#[test]
fn a_figure_of_a_baseline_is_read_or_refused_but_never_skipped() {
    let user = user_with_library();
    let saved: Value = serde_json::from_str(user.run("kernels lib.so --json").ok()).unwrap();
    let compare = |spills: &str| {
        let mut baseline = saved.clone();
        for kernel in baseline["kernels"].as_array_mut().unwrap() {
            kernel["vgpr_spills"] = spills.parse().unwrap();
        }
        user.write("old.json", baseline.to_string());
        user.run("kernels lib.so --baseline old.json")
    };
    for spills in ["0", "0.0"] {
        assert_eq!(compare(spills).says(&["got worse"]).code, Some(1));
    }
    let unknown = compare("null");
    assert!(
        unknown
            .says(&["2 kernels got worse"])
            .stdout
            .contains("VGPR spills ? → 35")
    );
    for spills in ["\"0\"", "0.5", "-1"] {
        compare(spills).refused(&["old.json", "has no whole number for"]);
    }
}

#[test]
fn files_without_kernels_are_refused_with_the_reason() {
    let user = user_with_library();
    user.write("cut.so", &library(&usual_kernels())[..500]);
    user.write("rdc.o", host(".llvm.offloading", &offload_binary(BITCODE)));
    user.write("empty.so", "");
    user.run("kernels cut.so")
        .refused(&["cut.so", "cut short or damaged"]);
    user.run("kernels rdc.o")
        .refused(&["rdc.o holds only LLVM bitcode", "linked file"]);
    user.run("kernels empty.so")
        .refused(&["empty.so is no built binary"]);
    user.write("folder/notes", "");
    user.run("kernels folder")
        .refused(&["folder holds no code"]);
    assert_eq!(user.run("kernels lib.so -- -O2").code, Some(2));
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let user = User::new();
    user.write("odd.so", library(&[amd_kernel("a\x1b[2J\u{9b}\nb", 8, 0)]));
    for arguments in ["", "--json", "--gpu gfx1100"] {
        let shown = user.run(&format!("kernels odd.so {arguments}"));
        assert!(!shown.ok().contains(['\x1b', '\u{9b}']), "{shown:?}");
    }
}

#[test]
fn a_name_cannot_forge_a_row() {
    let user = User::new();
    let forged = "\nforged";
    let kernels = |spills| {
        [format!("a{forged}"), format!("_Z8b{forged}v")].map(|name| amd_kernel(&name, 8, spills))
    };
    let member = format!("64.1.{forged}");
    let files = |spills| {
        archive(&[
            ("a.o", &library(&kernels(spills))),
            (&member, &zebin([12, 60, 7], 8)),
        ])
    };
    user.write("old.a", files(0));
    user.write("new.a", files(1));
    user.write("old.json", user.run("kernels old.a --json").ok());
    user.write(
        "cut.a",
        archive(&[(&member, &zebin([12, 60, 7], 0)[..100])]),
    );
    for arguments in [
        "new.a",
        "new.a --gpu gfx1100 --name 'b\\nforged'",
        "new.a --gpu gfx1201",
        "new.a --baseline old.json",
        "cut.a",
    ] {
        let shown = user.run(&format!("kernels {arguments}"));
        let text = format!("{}{}", shown.stdout, shown.stderr);
        assert!(
            text.contains("\\nforged") && !text.contains(forged),
            "{shown:?}"
        );
    }
}

/// A few kilobytes that expand to four million kernels, or to hundreds of megabytes of names.
#[cfg(unix)]
#[test]
fn a_small_file_with_too_much_in_it_is_refused_in_200_megabytes() {
    let user = User::new();
    let entry = |symbol: &str| {
        [
            b"\x81\xa7.symbol\xd9",
            &[symbol.len() as u8][..],
            symbol.as_bytes(),
        ]
        .concat()
    };
    let with_entries = |count: u32, entries: Vec<u8>| {
        let start = [&b"\x81\xaeamdhsa.kernels\xdd"[..], &count.to_be_bytes()].concat();
        bare_code_object(GFX90A, &[start, entries].concat(), 0, "")
    };
    let object = |count: u32, symbol| with_entries(count, entry(symbol).repeat(count as usize));
    let doubling: String = (0..8).map(|n| format!("S_IS{n}_S{n}_E")).collect();
    let long_names = (0..40_000).flat_map(|n| entry(&format!("_Z6f{n:05}1pIiiE{doubling}")));
    for (objects, reason) in [
        (vec![object(4_000_000, "k")], "kernels"),
        (vec![object(50_000, "k"); 80], "kernels"),
        (vec![with_entries(40_000, long_names.collect())], "names"),
    ] {
        let objects = Vec::from_iter(objects.iter().map(Vec::as_slice));
        user.write("bomb", compressed(3, Method::Zstd, &bundle(&objects)));
        user.shell(&format!("ulimit -d 195000; '{}' kernels bomb", binary()))
            .refused(&["more than the limit", reason]);
    }
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_fits_and_shows_only_the_worst() {
    let user = User::new();
    let name = |n: u64| format!("{}{n}", "a_very_long_name_".repeat(8));
    let kernels: Vec<_> = (0..30)
        .map(|n| amd_kernel(&name(n), 200, 1000 + n))
        .collect();
    user.write("lib.so", library(&kernels));
    let mut terminal = user.in_terminal(support::binary(), &["kernels", "lib.so"], (80, 40));
    terminal.see("and 40 more").see("not run times");
    let screen = terminal.screen();
    assert!(
        (0..40).all(|row| !screen.row_wrapped(row)),
        "{}",
        screen.contents()
    );
    assert!(
        screen
            .contents()
            .lines()
            .nth(1)
            .unwrap()
            .ends_with("name_29")
    );
}

/// The file has the size and the number of kernels of a large real library. Most of it is holes,
/// which take no room on disk.
#[cfg(unix)]
#[test]
fn a_library_of_over_a_gigabyte_is_read_in_200_megabytes() {
    const CODE_OBJECT_SIZE: usize = 1 << 20;
    let user = User::new();
    let mut file = File::create(user.home().join("large.hipfb")).unwrap();
    for source in 0..100 {
        let name = |n| format!("_ZL13matrix_kernelILi{source}ELi{n}EEvPKcS1_PfS2_iiiiiiiiii");
        let kernels = Vec::from_iter((0..72).map(|n| amd_kernel(&name(n), 64, n % 2)));
        let code = padded(&code_object(GFX90A, &kernels), CODE_OBJECT_SIZE);
        for page in bundle(&[&code[..]; 10]).chunks(4096) {
            if page == [0; 4096] {
                file.seek_relative(4096).unwrap();
            } else {
                file.write_all(page).unwrap();
            }
        }
    }
    assert!(file.metadata().unwrap().len() > 1_000_000_000);
    let line = format!("ulimit -d 195000; '{}' kernels large.hipfb", binary());
    let run = user.shell(&line);
    let summary = Vec::from_iter(run.ok().lines().last().unwrap().split_whitespace());
    assert_eq!(summary[..3], ["gfx90a", "72000", "36000"]);
}

#[test]
fn occupancy_says_what_limits_it() {
    let user = User::new();
    let shown = user.run("occupancy --gpu gfx90a --vgprs 102");
    assert_eq!(
        shown.ok(),
        "4 of 8 waves per SIMD, limited by VGPRs; 6 fewer give 5 waves"
    );
    let found = user
        .run("occupancy --gpu gfx942 --vgprs 32 --lds 32768 --block 256 --json")
        .json();
    assert_eq!(
        (&found["occupancy"], &found["limited_by"]),
        (&json!(2), &json!("lds"))
    );
    assert_eq!(
        found["next_occupancy"],
        json!({"occupancy": 3, "fewer": {"lds": 11264}})
    );
}

#[test]
fn occupancy_refuses_what_the_gpu_cannot_run() {
    let user = User::new();
    user.run("occupancy --gpu gfx1100 --vgprs 257")
        .refused(&["at most 256 VGPRs"]);
    user.run("occupancy --gpu gfx942 --vgprs 8 --lds 65537")
        .refused(&["at most 65536"]);
    user.run("occupancy --gpu gfx942 --vgprs 8 --sgprs 129")
        .refused(&["at most 128 SGPRs"]);
    user.run("occupancy --gpu gfx942 --vgprs 8 --wave-size 32")
        .refused(&["no waves of 32"]);
    user.run("occupancy --gpu pvc --vgprs 8")
        .refused(&["occupancy of pvc is unknown"]);
    assert_eq!(
        user.run("occupancy --gpu gfx942 --vgprs 8 --block 0").code,
        Some(2)
    );
}

#[test]
fn gpus_with_different_register_files_differ() {
    let shown = User::new().run("compare gfx1100 gfx1102");
    let row = shown
        .ok()
        .lines()
        .find(|line| line.starts_with("vgpr-file"));
    assert!(
        row.is_some_and(|row| row.contains("1536") && row.contains("1024")),
        "{shown:?}"
    );
}
