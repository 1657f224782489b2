//! `check` as a gate in CI: it never passes what it has not read.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use itertools::Itertools;
use support::{User, column};

const CHECK: &str = "check --compiler llvm-22 --compiler igc-2.40";
const WRONG: &str = "hipcc -mllvm -amdgpu-gone k.hip";

#[cfg(unix)]
#[test]
fn a_folder_gives_what_its_files_give_one_by_one() {
    let user = User::new();
    let files = [
        (".bazelrc", "build:rocm --copt=--offload-arch=gfx924"),
        ("CMakeLists.txt", "set(GPU_TARGETS gfx9999)"),
        ("Makefile", WRONG),
        ("ci/run", "export HSA_OVERRIDE_GFX_VERSION=gfx1030"),
        ("ci/x.log", "HIP error: invalid device function"),
        ("make.inc", "HIPFLAGS = --amdgpu-target=gfx924"),
    ];
    for (name, text) in files {
        user.write(&format!("p/{name}"), text);
    }
    user.write("elsewhere/flags.mk", WRONG);
    for (target, link) in [
        ("../elsewhere", "p/z"),
        ("Makefile", "p/again"),
        (".", "p/loop"),
        ("gone", "p/gone"),
    ] {
        symlink(target, user.home().join(link)).unwrap();
    }
    user.write("p/data.bin", [0, 1, 2, 3].repeat(500));
    user.write(".config/git/ignore", "Makefile\n");
    user.write(".gitignore", "make.inc\n");

    let each = files.iter().map(|(name, _)| format!("p/{name}")).join(" ");
    let apart = user
        .run(&format!("{CHECK} --json {each} p/z/flags.mk"))
        .json();
    assert_eq!(column(&apart["findings"], "file").len(), files.len() + 1);
    assert_eq!(user.run(&format!("{CHECK} --json p")).json(), apart);
}

#[test]
fn prose_source_and_tests_in_a_folder_get_only_notes() {
    let user = User::new();
    user.write("p/.gitignore", "out/\n");
    user.write("p/CMakeLists.txt", "set(GPU_TARGETS gfx942)");
    for name in ["README.md", "k.cpp", "out/Makefile", "test_flags.py"] {
        user.write(
            &format!("p/{name}"),
            format!("{WRONG}\nerror: invalid device function"),
        );
    }
    let prose = format!("def f():\n    \"\"\"Not `{WRONG}`.\"\"\"\n    log('gfx1250: no')\n");
    user.write("p/setup.py", prose + "    is_new = arch() == 'gfx9996'\n");
    let output = user.run(&format!("{CHECK} p --json --deny-warnings"));
    let files = ["p/README.md", "p/k.cpp", "p/test_flags.py"].map(support::native);
    assert_eq!(column(&output.json()["findings"], "file"), files);
    output.ok();
    assert_eq!(user.run(&format!("{CHECK} p/README.md")).code, Some(1));
}

#[test]
fn a_file_that_cannot_be_read_fails_and_hides_no_other() {
    let user = User::new();
    user.write(
        "p/Makefile",
        "hipcc --offload-arch=gfx942 -mllvm -amdgpu-enable-vopd=0",
    );
    user.write("p/compile_commands.json", r#"[{"directory": "/x", "fi"#);
    let output = user.run(&format!("{CHECK} p"));
    assert_eq!(
        output.says(&["compile_commands.json", "damaged"]).code,
        Some(1)
    );
    assert!(
        output
            .stdout
            .trim_end()
            .ends_with("1 warning, 1 file not read"),
        "{output:?}"
    );
}

#[test]
fn nothing_to_check_is_said_and_fails_the_strict_gate() {
    let (user, log) = (User::new(), "make: Nothing to be done for 'all'.");
    user.run_with_input(&format!("{CHECK} -"), log)
        .prints(&["nothing to check"]);
    let strict = user.run_with_input(&format!("{CHECK} - --deny-warnings --json"), log);
    assert_eq!(
        (strict.code, &strict.json()["nothing_to_check"]),
        (Some(1), &true.into())
    );
}

#[test]
fn each_error_that_is_not_recognised_gets_a_note() {
    let user = User::new();
    let command = "hipcc --offload-arch=gfx942 -c k.hip";
    let after =
        "hipcc: error: amdgcn-link command failed with exit code 1\nmake: *** [k.o] Error 1";
    let notes = |log: &str| {
        let output = user.run_with_input(
            &format!("{CHECK} - --json --deny-warnings"),
            format!("{command}\n{log}"),
        );
        let report = output.json();
        let rules = column(&report["findings"], "rule");
        let count = rules
            .iter()
            .filter(|rule| **rule == "unknown-message")
            .count();
        assert_eq!(output.code, Some((!rules.is_empty()).into()), "{log}");
        count
    };
    for error in [
        "k.hip:3:1: error: the widget is bent",
        "LLVM ERROR: the widget is bent",
        "widgets.BentError: it is",
        "CMake Error at CMakeLists.txt:3 (message):\n  The widget is bent",
        "#7 12.3 k.hip(3): error C2065: the widget is bent",
        "./run.sh: line 3: widget: command not found",
        "Segmentation fault",
        "Widget Error [W]: 0x78",
        "k.cpp:3:1: Fehler: das Teil ist krumm",
    ] {
        assert_eq!(notes(&format!("{error}\n{after}")), 1, "{error}");
    }
    assert_eq!(notes(after), 2);
    assert_eq!(
        notes(&format!("error: invalid target ID 'gfx94'\n{after}")),
        0
    );
    assert_eq!(
        notes("g++ -Werror -c error.cpp\n0 errors\n   12 | error: return 1;"),
        0
    );

    let log = "error: the scheduler found no strategy for this occupancy";
    user.run_with_input(&format!("{CHECK} -"), log)
        .prints(&["1 error message not recognised", "amdgpu-sched"]);
}

#[test]
fn a_configuration_file_gives_the_findings_of_its_flags() {
    let user = User::new();
    user.write("my.cfg", "# Ours.\n-mllvm -amdgpu-bogus\n");
    let rules = |flags: &str| {
        let report = user
            .run(&format!(
                "{CHECK} --json -- clang++ -x hip {flags} -c k.hip"
            ))
            .json();
        column(&report["findings"], "rule").join(" ")
    };
    for flags in ["--config=./my.cfg", "--config ./my.cfg"] {
        assert_eq!(rules(flags), rules("-mllvm -amdgpu-bogus"));
    }
    assert_eq!(rules("--config=./gone.cfg"), "unread-input");
}
