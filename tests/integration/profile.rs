//! Nothing that a user saved is lost.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use support::{User, binary};

/// A profile of format 1 as a person might leave it. Every later release must open it whole.
const FORMAT_1: &str = include_str!("../cases/profile-format-1.toml");

fn with_profile(contents: impl AsRef<[u8]>) -> User {
    let user = User::new();
    user.write("p.toml", contents);
    user
}

fn flags(user: &User, gpu: &str) -> String {
    user.run(&format!("export --profile p.toml --flags-only --gpu {gpu}"))
        .ok()
        .to_owned()
}

#[test]
fn format_1_opens_whole_however_it_was_saved() {
    for saved in [
        FORMAT_1.to_owned(),
        FORMAT_1.replace('\n', "\r\n"),
        format!("\u{feff}\n{FORMAT_1}"),
    ] {
        let user = with_profile(saved);
        assert_eq!(
            flags(&user, "gfx942"),
            "--offload-arch=gfx942:xnack- -mllvm -amdgpu-early-inline-all -mllvm -amdgpu-max-memory-clause=8 \
             -mllvm -disable-promote-alloca-to-lds -mllvm -amdgpu-sched-strategy=max-ilp"
        );
        assert_eq!(
            flags(&user, "b580"),
            "-device bmg-g21 -options -ze-opt-large-register-file"
        );
        user.run("export --profile p.toml --gpu gfx942")
            .says(&["llvm-22 (pinned by the profile)"]);
    }
}

#[test]
fn a_save_keeps_comments_and_entries_that_it_does_not_know() {
    let user = with_profile(FORMAT_1);
    user.run("set --profile p.toml --gpu gfx942 amdgpu-max-memory-clause=4")
        .ok();
    assert_eq!(user.read("p.toml"), FORMAT_1.replace("= 8 #", "= 4 #"));

    user.run("set --profile p.toml --gpu gfx942 amdgpu-promote-alloca-to-lds=on")
        .ok();
    user.run("unset --profile p.toml --gpu gfx942 xnack").ok();
    assert!(
        flags(&user, "gfx942").contains("gfx942 -mllvm")
            && flags(&user, "gfx942").contains("lds=false")
    );
    let saved = user.read("p.toml");
    for line in FORMAT_1
        .lines()
        .filter(|line| line.starts_with('#') || line.contains("future"))
    {
        assert!(saved.contains(line), "{line} is not in:\n{saved}");
    }
}

#[test]
fn a_comment_outlives_the_last_entry_of_its_table() {
    let user = with_profile("format = 1\n[gpus.gfx942]\n# Why.\nO = 3\n");
    user.run("unset --profile p.toml --gpu gfx942 O").ok();
    assert_eq!(user.read("p.toml"), "format = 1\n[gpus.gfx942]\n# Why.\n");
}

#[test]
fn an_unknown_option_is_refused_by_export_and_can_be_unset() {
    let user = with_profile(FORMAT_1);
    user.run("export --profile p.toml --gpu gfx1100")
        .refused(&["amdgpu-from-the-future"]);
    user.run("unset --profile p.toml --gpu gfx1100 amdgpu-from-the-future")
        .ok();
    assert_eq!(flags(&user, "gfx1100"), "--offload-arch=gfx1100");
}

#[test]
fn a_damaged_newer_or_foreign_file_is_named_and_left_alone() {
    for (contents, reasons) in [
        (
            &b"format = 1\n\n[gpus.gfx942\n"[..],
            ["p.toml, line 3", "mend"],
        ),
        (b"# mine\nformat = 2\n", ["p.toml, line 2", "newer"]),
        (
            b"format = 1\n[gpus.gfx942]\nO = [3]\n",
            ["p.toml, line 3", "a boolean, a number or a string"],
        ),
        (b"format = 1\n# caf\xe9\n", ["p.toml, line 2", "UTF-8"]),
        (
            b"[package]\nname = 'x'\n",
            ["p.toml", "not a gpuflags profile"],
        ),
        (
            b"format = 1\n[releases]\namd = './evil'\n",
            ["p.toml, line 3", "never a program"],
        ),
    ] {
        let user = with_profile(contents);
        user.run("set --profile p.toml --gpu gfx942 --compiler llvm-22 O=3")
            .refused(&reasons);
        user.run("export --profile p.toml --gpu gfx942")
            .refused(&reasons);
        assert_eq!(fs::read(user.home().join("p.toml")).unwrap(), contents);
    }
}

#[test]
fn a_replacement_character_is_text_like_any_other() {
    let user = with_profile("format = 1\n# caf\u{fffd}\n");
    user.run("set --profile p.toml --gpu gfx942 --compiler llvm-22 O=3")
        .ok();
    assert!(user.read("p.toml").contains("# caf\u{fffd}\n"));
}

#[test]
fn a_refused_value_saves_nothing() {
    let user = User::new();
    user.run("set --profile p.toml --gpu gfx942 O=3 amdgpu-max-memory-clause=-1")
        .refused(&["whole number"]);
    user.run("export --profile p.toml --gpu gfx942")
        .refused(&["does not exist"]);
}

#[test]
fn eight_parallel_saves_lose_nothing() {
    let user = User::new();
    let gpus = [
        "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100",
    ];
    std::thread::scope(|scope| {
        for gpu in gpus {
            let user = &user;
            scope.spawn(move || {
                user.run(&format!("set --profile p.toml --gpu {gpu} O=2"))
                    .ok()
                    .len()
            });
        }
    });
    gpus.iter().for_each(|gpu| {
        assert_eq!(
            flags(&user, gpu),
            format!("--offload-arch={gpu} -Xarch_device -O2")
        )
    });
}

/// A limit on file size stops a write part-way: by killing the process or, with the signal
/// ignored, by failing as a full disk does.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_during_a_save_leaves_the_old_profile_whole() {
    let long = format!("{FORMAT_1}{}", "# padding\n".repeat(500));
    for (trap, expected) in [("", 153), ("trap '' XFSZ;", 1)] {
        let user = with_profile(&long);
        let set = format!("'{}' set --profile p.toml --gpu gfx90a O=1", binary());
        assert_eq!(
            user.shell(&format!("{trap} ulimit -f 2; {set}; exit $?"))
                .code,
            Some(expected)
        );
        assert_eq!(user.read("p.toml"), long);
        let files = fs::read_dir(user.home()).unwrap();
        assert_eq!(files.count(), 1, "a temporary file is left");
        user.shell(&set).ok();
    }
}

#[cfg(unix)]
#[test]
fn a_profile_that_is_a_link_stays_one() {
    let user = with_profile(FORMAT_1);
    symlink("p.toml", user.home().join("link.toml")).unwrap();
    user.run("set --profile link.toml --gpu gfx90a O=1").ok();
    assert_eq!(
        flags(&user, "gfx90a"),
        "--offload-arch=gfx90a -Xarch_device -O1"
    );
}

#[cfg(unix)]
#[test]
fn a_link_to_a_missing_file_stays_one_and_the_file_is_made() {
    let user = User::new();
    symlink("second.toml", user.home().join("p.toml")).unwrap();
    symlink("dotfiles/real.toml", user.home().join("second.toml")).unwrap();
    user.run("set --profile p.toml --gpu gfx90a O=1").ok();
    assert!(user.home().join("p.toml").is_symlink());
    assert_eq!(
        flags(&user, "gfx90a"),
        "--offload-arch=gfx90a -Xarch_device -O1"
    );
    let real = fs::symlink_metadata(user.home().join("dotfiles/real.toml")).unwrap();
    assert_eq!(real.permissions().mode() & 0o111, 0);

    symlink("loop.toml", user.home().join("loop.toml")).unwrap();
    user.run("set --profile loop.toml --gpu gfx90a --compiler llvm-22 O=1")
        .refused(&["loop.toml", "form a loop"]);
}

#[cfg(unix)]
#[test]
fn a_read_only_profile_is_left_alone() {
    let user = with_profile(FORMAT_1);
    fs::set_permissions(user.home().join("p.toml"), Permissions::from_mode(0o444)).unwrap();
    user.run("set --profile p.toml --gpu gfx90a O=1")
        .refused(&["cannot save p.toml", "read-only"]);
    assert_eq!(user.read("p.toml"), FORMAT_1);
}

#[test]
fn a_wait_for_the_lock_is_announced_and_then_the_save_goes_on() {
    let user = User::new();
    #[cfg(unix)]
    let lock = File::open(user.home()).and_then(|folder| folder.lock().map(|()| folder));
    #[cfg(windows)]
    let lock = File::create(user.home().join(".gpuflags-lock"));
    let arguments = "set --profile p.toml --gpu gfx90a --compiler llvm-22 O=1";
    let mut command = user.command(binary());
    command.args(arguments.split(' ')).stderr(Stdio::piped());
    let mut set = command.spawn().unwrap();
    let mut messages = BufReader::new(set.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().contains("waiting for"));
    assert!(!user.home().join("p.toml").exists());
    drop(lock.unwrap());
    assert!(set.wait().unwrap().success());
    assert_eq!(
        flags(&user, "gfx90a"),
        "--offload-arch=gfx90a -Xarch_device -O1"
    );
}

#[test]
fn settings_that_cannot_be_read_block_only_what_needs_them() {
    let settings = ".local/share/gpuflags/settings.json";
    let user = with_profile("[gpus.gfx90a]\nO = 1\n");
    user.write(settings, "\n");
    assert!(!user.run("compilers").stderr.contains("settings.json"));

    user.write(settings, "{\"gpu\": ");
    for arguments in [
        "compilers",
        "export --profile p.toml",
        "export --gpu gfx942",
    ] {
        let output = user.run(arguments);
        output.says(&["warning: cannot read", "settings.json"]).ok();
    }
    user.run("compilers remove mine")
        .refused(&["settings.json"]);
    user.run("list --compiler mine").refused(&["settings.json"]);
    assert_eq!(user.read(settings), "{\"gpu\": ");
}

#[test]
fn a_table_may_be_named_by_a_target_id() {
    let user = with_profile("format = 1\n[gpus.\"gfx90a:xnack+\"]\nO = 3\n[gpus.gfx942]\nO = 3\n");
    assert_eq!(
        user.run("export --profile p.toml --flags-only").ok(),
        "--offload-arch=gfx90a:xnack+ --offload-arch=gfx942 -O3"
    );
    user.run("set --profile p.toml --gpu mi250x xnack=off O=2")
        .ok();
    assert_eq!(
        flags(&user, "gfx90a"),
        "--offload-arch=gfx90a:xnack- -Xarch_device -O2"
    );
    user.run("unset --profile p.toml --gpu gfx90a xnack").ok();
    assert_eq!(
        flags(&user, "gfx90a"),
        "--offload-arch=gfx90a -Xarch_device -O2"
    );
}

#[test]
fn a_gpu_that_would_be_lost_stops_a_build_and_is_named_with_its_line() {
    for (tables, reasons) in [
        ("[gpus.gfx924]\nO = 3", ["line 4", "did you mean gfx942"]),
        ("[gpus.\"gfx942:xnak+\"]", ["line 4", "write gfx942:xnack+"]),
        ("[gpu.gfx942]\nO = 3", ["line 4", "write [gpus.gfx942]"]),
        ("[GPUs.gfx924]\nO = 3", ["line 4", "write [gpus.gfx924]"]),
        ("[targets.MI300X]", ["line 4", "write [gpus.MI300X]"]),
        ("[gfx942]\nO = 3", ["line 4", "write [gpus.gfx942]"]),
        (
            "[gpus.gfx942]\nO = 3\n[gpus.MI300X]\nO = 2",
            ["line 7", "O for gfx942 is `2` here, but `3` on line 5"],
        ),
        (
            "[gpus.gfx942]\nO = 3\n\"clang/O\" = 2",
            ["line 6", "but `3` on line 5"],
        ),
        (
            "[gpus.\"gfx942:xnack+\"]\n[gpus.\"gfx942:xnack-\"]",
            ["line 5", "is `off` here, but `on` on line 4"],
        ),
    ] {
        let user = with_profile(format!("format = 1\n[gpus.gfx90a]\nO = 1\n{tables}\n"));
        user.run("export --profile p.toml").refused(&reasons);
        // The other GPU's flags are still right, so for it this is a warning.
        let other = user.run("export --profile p.toml --gpu gfx90a --flags-only");
        assert_eq!(
            other.says(&reasons).ok(),
            "--offload-arch=gfx90a -Xarch_device -O1"
        );
        if !tables.contains("gfx924") {
            user.run("export --profile p.toml --gpu gfx942")
                .refused(&reasons);
        }
    }
}

#[test]
fn two_names_for_one_gpu_are_merged_and_set_settles_a_conflict() {
    let user = with_profile(
        "[gpus.gfx942]\nO = 3\nxnack = 1\n[gpus.MI300X]\nO = 2\nxnack = true\nffast-math = true\n",
    );
    let set = user.run("set --profile p.toml --gpu gfx942 --compiler llvm-22 O=1");
    assert_eq!((set.code, set.stderr.as_str()), (Some(0), ""));
    assert_eq!(
        flags(&user, "gfx942"),
        "--offload-arch=gfx942:xnack+ -Xarch_device -O1 -Xarch_device -ffast-math"
    );
}

#[test]
fn a_key_that_is_ignored_is_reported() {
    with_profile("format = 1\nO = 3\n[release]\namd = 'llvm-19'\n[gpus.gfx942]\n")
        .run("export --profile p.toml")
        .says(&["line 2: `O`", "line 3: `release`"])
        .ok();
}

#[test]
fn a_heading_stays_at_the_top_of_a_new_profile() {
    let user = with_profile("# Flags of the solver.");
    user.run("set --profile p.toml --gpu gfx942 O=3").ok();
    assert_eq!(
        user.read("p.toml"),
        "# Flags of the solver.\nformat = 1\n\n[gpus.gfx942]\n\"clang/O\" = 3\n"
    );
}
