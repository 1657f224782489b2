//! `try` and `sweep` with a compiler that is missing or misbehaves. `tests/compilers` has real ones.

mod support;

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use support::{BINARY, User, column};

const HANG: &str = r#"touch litter; sleep 600 & echo "$! $PWD" >> "$HOME/hung"; wait"#;

/// With `k.cl`, and an ocloc that runs `quirks`, the arms of a `case` on its arguments. They may
/// change the `grfs` and `spill` of the dump that it then writes.
fn user_with_ocloc(quirks: &str) -> User {
    let user = User::new();
    user.write("k.cl", "kernel void k() {}");
    user.install(
        "ocloc",
        &format!(
            r#"grfs=128 spill=64
            dump() {{ printf '//.kernel k\n//.thread_config numGRF=%s, numAcc=4\n//.options_string "%s"\n//.instCount 2\n//.spill size %s\nmov r%s // %s\n(W) mov (16|M0) null<1>:ud 0x%s:ud\n' $grfs $$ $spill $grfs $$ $$ > $1.asm; }}
            case "$*" in
              query*) echo 26.27.1 > OCL_DRIVER_VERSION; exit;;
              *--help) echo '<device_type> can be: acm-g10'; exit;;
              --version|*.stderr*) exit;;
              {quirks}
            esac
            dump OCL_asm0_simd16_entry_0001"#
        ),
    );
    user
}

/// Waits until the process that `HANG` started is dead, and checks that its folder is gone.
fn assert_nothing_is_left(user: &User) {
    for (process, folder) in user
        .read("hung")
        .lines()
        .map(|line| line.split_once(' ').unwrap())
    {
        assert!(!std::path::Path::new(folder).exists(), "{folder} is left");
        let status = || std::fs::read_to_string(format!("/proc/{process}/stat"));
        wait_until(|| status().map_or(true, |status| status.contains(") Z ")));
    }
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let mut polls = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(20)));
    assert!(polls.any(|_| is_done()), "it never happened");
}

#[test]
fn with_no_compiler_it_says_what_to_install() {
    let user = User::new();
    user.write("k.cl", "");
    user.run("try k.cl --gpu gfx942")
        .refused(&["no compiler of OpenCL C", "install clang"]);
    user.run("sweep k.cl --gpu acm-g10")
        .refused(&["install ocloc"]);
    user.run("try k.cl --gpu gfx942 --compiler llvm-19")
        .refused(&["no program of llvm-19"]);
}

#[test]
fn bad_kernel_files_are_refused() {
    let user = user_with_ocloc("");
    for name in ["notes.txt", "folder.cl/inside", "k.hip", "k.ll", "k.spv"] {
        user.write(name, "");
    }
    user.run("try absent.cl --gpu acm-g10")
        .refused(&["cannot read absent.cl"]);
    user.run("try folder.cl --gpu acm-g10")
        .refused(&["folder.cl is not a file"]);
    user.run("try notes.txt --gpu acm-g10")
        .refused(&["cannot tell the language", ".cl"]);
    user.run("try k.hip --gpu acm-g10")
        .refused(&["no compiler takes HIP"]);
    user.run("try k.ll --gpu acm-g10").refused(&["llvm-as"]);
    user.run("sweep k.spv --gpu gfx942")
        .refused(&["no compiler takes SPIR-V"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let user = user_with_ocloc("");
    assert_eq!(
        user.run("sweep k.cl --gpu acm-g10 --vary TILE").code,
        Some(2)
    );
    assert_eq!(user.run("sweep k.cl --gpu acm-g10,pvc").code, Some(2));
    assert_eq!(
        user.run("sweep k.cl --gpu acm-g10 --by vgprs").code,
        Some(2)
    );
}

#[test]
fn a_refused_selection_is_not_compiled() {
    let user = user_with_ocloc(r#"*) touch "$HOME/compiled";;"#);
    user.run("try k.cl --gpu acm-g10 exp-register-file-size=160")
        .refused(&["160 registers"]);
    assert!(!user.home().join("compiled").exists());
}

#[test]
fn with_no_settings_the_saved_ones_are_tried() {
    let user = user_with_ocloc("*TotalGRFNum*) grfs=256 spill=0;;");
    user.run("set --gpu acm-g10 visa/TotalGRFNum=256").ok();
    let kernel = &user.run("try k.cl --gpu acm-g10 --json").json()["kernels"][0];
    let figures = |grfs, spill| json!({"grfs": grfs, "simd": 16, "spill_bytes": spill, "instructions": 2, "private_bytes": null, "slm_bytes": null, "threads_per_eu": null});
    assert_eq!(
        (&kernel["baseline"], &kernel["selected"]),
        (&figures(128, 64), &figures(256, 0))
    );

    let shown = user.run("try k.cl --gpu acm-g10 --diff");
    assert!(
        shown.ok().contains("+128") && shown.ok().contains("-mov r128\n+mov r256"),
        "{shown:?}"
    );
    assert_eq!(shown.stderr.matches("not run times").count(), 1);
}

#[test]
fn hashes_and_option_strings_are_no_difference() {
    let shown = user_with_ocloc("").run("try k.cl --gpu acm-g10 nocompaction");
    assert!(shown.ok().ends_with("The code is identical."), "{shown:?}");
}

#[test]
fn of_several_dumps_the_one_in_the_binary_counts() {
    let user = user_with_ocloc(
        "*) dump OCL_asm0_1_simd16_entry_0001; echo retry > OCL_asm0_1_simd16_entry_0001.dat
            spill=32; echo first > OCL_asm0_simd16_entry_0001.dat; echo ELF first > binary.bin;;",
    );
    let kernels = &user.run("try k.cl --gpu acm-g10 --json").json()["kernels"];
    assert_eq!(column(kernels, "name"), ["k"]);
    assert_eq!(kernels[0]["baseline"]["spill_bytes"], 32);
}

#[test]
fn a_compilers_complaint_is_shown_without_control_characters() {
    let user = user_with_ocloc(r"*) printf 'k.cl:1: error: \033[2Jno\n'; exit 3;;");
    user.run("try k.cl --gpu acm-g10")
        .refused(&["ocloc failed", "k.cl:1: error: \u{fffd}[2Jno"]);
    user_with_ocloc("*) exit;;")
        .run("sweep k.cl --gpu acm-g10")
        .refused(&["made no kernel"]);
}

#[test]
fn a_crash_or_a_hang_is_reported_against_its_option_and_the_sweep_goes_on() {
    let user = user_with_ocloc(&format!(
        "*-nocompaction*) kill -SEGV $$;; *-noschedule*) {HANG};; *'TotalGRFNum 256'*) grfs=256;;"
    ));
    let only = "visa/nocompaction,visa/noschedule,visa/TotalGRFNum,visa/nolocalra";
    let found = user.run(&format!(
        "sweep k.cl --gpu acm-g10 --timeout 3 --json --only {only}"
    ));
    assert!(
        !found.stderr.contains("left"),
        "a progress bar off a terminal: {found:?}"
    );
    let found = found.json();
    assert_eq!(
        column(&found["failed"], "name"),
        ["nocompaction", "noschedule"]
    );
    let errors = column(&found["failed"], "error");
    assert!(
        errors[0].contains("crashed") && errors[1].contains("within 3 s"),
        "{errors:?}"
    );
    assert_eq!(column(&found["changed"], "id"), ["visa/TotalGRFNum"]);
    assert!(column(&found["unchanged"], "name").contains(&"nolocalra"));
    assert_nothing_is_left(&user);
}

#[test]
fn a_sweep_ranks_by_the_chosen_figure() {
    let user = user_with_ocloc("*-nocompaction*) grfs=64;; *-noschedule*) spill=0;;");
    let ranked = |by: &str| {
        let sweep = format!("sweep k.cl --gpu acm-g10 --only nocompaction,noschedule --json {by}");
        column(&user.run(&sweep).json()["changed"], "name").join(" ")
    };
    assert_eq!(ranked(""), "noschedule nocompaction");
    assert_eq!(ranked("--by grfs"), "nocompaction noschedule");
}

#[test]
fn risky_options_are_swept_only_on_request() {
    let user = user_with_ocloc("");
    let sweep = "sweep k.cl --gpu acm-g10 --set igc-api --only '*fast-relaxed-math' --json";
    user.run(sweep).refused(&["--include"]);
    let found = user.run(&format!("{sweep} --include numerics")).json();
    assert_eq!(column(&found["unchanged"], "risk"), ["numerics"]);
}

#[test]
fn ctrl_c_leaves_no_process_or_file() {
    let user = user_with_ocloc(&format!("*VISAOptions*) {HANG};;"));
    let temporary = user.write("hung", "").with_file_name("tmp");
    std::fs::create_dir(&temporary).unwrap();
    let mut command = user.command(BINARY);
    command
        .args("sweep k.cl --gpu acm-g10 --set visa".split(' '))
        .env("TMPDIR", &temporary);
    let mut sweep = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| !user.read("hung").is_empty());

    kill_process(Pid::from_child(&sweep), Signal::INT).unwrap();
    assert_eq!(sweep.wait().unwrap().code(), Some(130));
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
    assert_nothing_is_left(&user);
}
