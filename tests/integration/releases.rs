//! Shipped releases and their advice, and installed compilers as mock programs stand for them.

use serde_json::{Value, json};
use support::{User, column};

/// An llc or clang that lists one option, and takes `amdgpu-secret` without listing it.
fn mock(kind: &str, option: &str) -> String {
    mock_with_banner(&format!("{kind} version 19.1.0"), option)
}

/// It notes each run in the file `runs`.
fn mock_with_banner(banner: &str, option: &str) -> String {
    format!(
        r#"echo "$1" >> "$HOME/runs"
        case "$*" in
          --version) echo '{banner}' ;;
          *mcpu=help*|*supported-cpus*) printf 'Available CPUs for this target:\n\n  gfx90a - One\n\n' ;;
          *help-list-hidden*) echo '  --{option}=<uint> - Made up' ;;
          *print-all-options*) echo '  --{option} = 5 (default: 5)' ;;
          *zz@*) for word; do case $word in
            -amdgpu-secret=*) echo "llc: for the --amdgpu-secret option: 'zz@' value invalid for uint argument!" ;;
            *) echo "Unknown command line argument '$word'." ;;
          esac; done >&2 ;;
        esac"#
    )
}

#[cfg(unix)]
#[test]
fn a_probe_is_kept_until_the_program_changes() {
    let user = User::new();
    let export = |option: &str| user.run(&format!("export --gpu gfx90a {option}=7"));
    user.install("llc", &mock("LLVM", "amdgpu-first"));
    assert_eq!(
        export("amdgpu-first").says(&["using llc"]).ok(),
        "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -amdgpu-first=7"
    );
    let runs = user.read("runs");
    export("amdgpu-first").ok();
    // A script may be a wrapper, so it is asked again what it is, and nothing else.
    assert_eq!(user.read("runs"), runs + "--version\n");

    user.install("llc", &mock("LLVM", "amdgpu-the-second"));
    export("amdgpu-the-second").ok();
    export("amdgpu-first").refused(&["amdgpu-first"]);
}

#[cfg(unix)]
#[test]
fn a_probe_is_dropped_when_the_compiler_behind_a_wrapper_changes() {
    let user = User::new();
    let export = |option: &str| user.run(&format!("export --gpu gfx90a {option}=7"));
    user.install("llc", r#"exec "$HOME/bin/behind" "$@""#);
    user.install(
        "behind",
        &mock_with_banner("LLVM version 19.1.0", "amdgpu-old"),
    );
    export("amdgpu-old").ok();
    user.install(
        "behind",
        &mock_with_banner("LLVM version 20.1.0", "amdgpu-new"),
    );
    export("amdgpu-new").ok();
    export("amdgpu-old").refused(&["amdgpu-old"]);
}

#[cfg(unix)]
#[test]
fn a_crash_in_a_probe_is_reported_with_its_status_and_message() {
    for question in ["--version", "*mcpu=help*", "*help-list-hidden*", "*zz@*"] {
        let user = User::new();
        let crash =
            format!("case \"$*\" in {question}) echo 'out of cheese' >&2; kill -SEGV $$;; esac");
        user.install("llc", &format!("{crash}\n{}", mock("LLVM", "amdgpu-any")));
        let report = ["cannot probe", "SIGSEGV", "out of cheese"];
        user.run("compilers add llc").refused(&report);
        let unnamed = user.run("export --gpu gfx90a --format llc");
        unnamed.says(&report).says(&["using llvm-"]).ok();
    }
}

#[cfg(unix)]
#[test]
fn a_program_is_asked_about_an_option_that_nobody_lists() {
    let user = User::new();
    user.install("llc", &mock("LLVM", "amdgpu-any"));
    user.run("set --gpu gfx90a amdgpu-secret=3").ok();
    for settings in ["", "amdgpu-secret=3"] {
        let line = user.run(&format!("export --gpu gfx90a {settings}"));
        assert!(line.ok().ends_with(" -amdgpu-secret=3"), "{line:?}");
    }
    user.run("export --gpu gfx90a amdgpu-secret=many")
        .refused(&["whole number"]);
    user.run("export --gpu gfx90a amdgpu-unheard-of=3")
        .refused(&["no option is named"]);
}

/// Installs a mock clang at `path` under the home folder.
#[cfg(unix)]
fn install_at(user: &User, path: &str, banner: &str) {
    user.install("moved", &mock_with_banner(banner, "amdgpu-any"));
    let line = format!("PATH=/usr/bin:/bin; install -D bin/moved {path} && rm bin/moved");
    user.shell(&line).ok();
}

#[cfg(unix)]
#[test]
fn rocm_is_recognised_by_its_banner_or_its_layout() {
    let tagged = |tag| format!("AMD clang version 19.0.0git (https://example.org roc-{tag} 25 ab)");
    let untagged = || "AMD clang version 22.0.0git (https://example.org ab)".to_owned();
    for (path, banner, release) in [
        ("a/clang", tagged("6.4.0"), "rocm-6.4.0"),
        ("a/clang", tagged("6.4.2"), "rocm-6.4"),
        ("a/clang", tagged("6.1.2").replace("19", "17"), "rocm-6.2"),
        ("a/clang", tagged("7.14.0").replace("19", "23"), "rocm-10.0"),
        ("a/clang", tagged("7.11.0").replace("19", "22"), "rocm-7.2"),
        ("a/clang", untagged(), "rocm-7.2"),
        ("rocm-7.1.0/lib/llvm/bin/clang", untagged(), "rocm-7.1"),
        ("rocm/core-10.0/llvm/bin/clang", untagged(), "rocm-10.0"),
        ("recorded/lib/llvm/bin/clang", untagged(), "rocm-7.0"),
        (
            "rocm-7.1.0/bin/clang",
            "Debian clang version 19.1.7".into(),
            "llvm-19",
        ),
        (
            "a/clang",
            "AMD clang version 17.0.6 (CLANG: AOCC_5.0.0)".into(),
            "llvm-17",
        ),
    ] {
        let user = User::new();
        user.write("recorded/.info/version", "7.0.2-56\n");
        install_at(&user, path, &banner);
        let added = user.run(&format!("compilers add --json {path}")).json();
        assert_eq!(added["nearest_release"], release, "{path}: {banner}");
    }
}

#[cfg(unix)]
#[test]
fn rocm_is_preferred_to_a_clang_on_the_path() {
    let user = User::new();
    user.install("clang", &mock("Debian clang", "amdgpu-any"));
    let banner = "AMD clang version 19.0.0git (https://example.org roc-6.4.2 25 ab)";
    install_at(&user, "rocm/lib/llvm/bin/clang", banner);
    let mut command = user.command(support::binary());
    command.env("ROCM_PATH", user.home().join("rocm"));
    support::finish(command.args(["export", "--gpu", "gfx90a"]), b"")
        .says(&["rocm/lib/llvm/bin/clang of ROCm 6.4.2"])
        .ok();
}

#[cfg(unix)]
#[test]
fn hipcc_is_probed_through_the_clang_of_its_own_version() {
    let user = User::new();
    user.install("clang", &mock("clang", "amdgpu-of-another"));
    user.install("clang-19", &mock("clang", "amdgpu-its-own"));
    user.install(
        "hipcc",
        r#"printf 'HIP version: 5.2\nclang version 19.1.0\nInstalledDir: %s/bin\n' "$HOME""#,
    );
    let line = user.run("export --compiler hipcc --gpu gfx90a amdgpu-its-own=7");
    assert_eq!(
        line.ok(),
        "hipcc --offload-arch=gfx90a -mllvm -amdgpu-its-own=7"
    );
}

#[test]
fn a_misspelt_release_is_not_taken_for_a_gpu_in_either_place() {
    for releases in ["llvm-99 llvm-19", "llvm-19 llvm-99"] {
        User::new()
            .run(&format!("compare {releases}"))
            .refused(&["llvm-99", "llvm-23"]);
    }
}

#[test]
fn releases_are_compared() {
    let user = User::new();
    for (releases, change) in [
        ("llvm-16 llvm-19", "removed amdgpu/amdgpu-sroa"),
        ("llvm-19 llvm-22", "added amdgpu/amdgpu-sched-strategy"),
        (
            "llvm-19 llvm-22",
            "default amdgpu/amdgpu-nsa-threshold: 3 -> 2",
        ),
        ("llvm-19 llvm-22", "GPU added gfx950"),
        (
            "llvm-23 llvm-main",
            "renamed amdgpu/amdgpu-enable-aa: enable-amdgpu-aa -> amdgpu-enable-aa",
        ),
        (
            "llvm-22 llvm-22",
            "llvm-22 and llvm-22 have the same options and GPUs",
        ),
    ] {
        let table = user.run(&format!("compare {releases}"));
        assert!(
            table
                .ok()
                .lines()
                .any(|row| row.split_whitespace().eq(change.split(' '))),
            "no `{change}` in {}",
            table.ok()
        );
    }
    user.run("compare llvm-22 igc-2.40")
        .refused(&["different vendors"]);
}

#[test]
fn a_release_is_named_in_any_case_or_spacing() {
    let user = User::new();
    let name = |typed: &str| {
        user.run(&format!("compare --json '{typed}' llvm-22"))
            .json()["from"]
            .clone()
    };
    for typed in [
        "rocm-6.4",
        "ROCm 6.4",
        "rocm6.4",
        " ROCM  6.4 ",
        "rocm_6.4",
        "ROCm v6.4",
    ] {
        assert_eq!(name(typed), "rocm-6.4", "{typed}");
    }
    assert_eq!(name("LLVM 19"), "llvm-19");
    user.write(
        "pinned.toml",
        "format = 1\n[releases]\namd = \"ROCm 6.4\"\n",
    );
    user.run("export --profile pinned.toml --gpu gfx942")
        .says(&["using rocm-6.4 (pinned"]);
    user.run("list --compiler rocm-6.9")
        .refused(&["did you mean rocm-6.4?"]);
    user.run("export --gpu gfx942").says(&["using llvm-23"]);
}

#[test]
fn a_full_version_gives_the_facts_of_that_patch() {
    let user = User::new();
    let export = |release: &str, setting: &str| {
        user.run(&format!(
            "export --gpu gfx942 --compiler {release} {setting}"
        ))
    };
    let (old, new) = (
        "amdgpu-enable-max-ilp-scheduling-strategy",
        "amdgpu-sched-strategy=max-ilp",
    );
    export("rocm-6.4.0", old).ok();
    export("rocm-6.4.0", new).refused(&["needs ROCm 6.4.1 or later"]);
    for release in ["rocm-6.4.1", "rocm-6.4.4", "rocm-6.4"] {
        assert!(!export(release, new).stderr.contains("not read"));
        export(release, old).refused(&[release, "was removed", new]);
    }
    export("rocm-7.0", "amdgpu-vector-idiom-enable=false").ok();
    for release in ["rocm-7.0.0", "rocm-7.0.1", "rocm-7.1"] {
        export(release, "amdgpu-vector-idiom-enable=false").refused(&[release]);
    }
    export("rocm-6.2.4", "")
        .says(&["rocm-6.2.4 itself was not read", "ROCm 6.2.0"])
        .ok();
}

#[test]
fn advice_names_releases_of_the_users_own_series() {
    let user = User::new();
    for (release, arguments, advice) in [
        (
            "rocm-6.3",
            "amdgpu-use-amdgpu-trackers",
            "which is newer; it needs ROCm 6.4 or later",
        ),
        ("rocm-6.3", "--gpu gfx950", "it needs ROCm 6.4 or later"),
        (
            "rocm-6.4",
            "amdgpu-vector-idiom-enable",
            "needs ROCm 7.0.2, and is only in rocm-7.0",
        ),
        (
            "rocm-7.2",
            "amdgpu-coerce-illegal-types",
            "removed; it is in rocm-6.2 to rocm-7.1",
        ),
        (
            "rocm-6.4",
            "amdgpu-sroa",
            "removed; no ROCm release has it, only upstream's llvm-14",
        ),
        (
            "rocm-10.0",
            "--gpu gfx1154",
            "no ROCm release has it, only upstream's llvm-23",
        ),
        (
            "rocm-6.4",
            "fatomic-remote-memory",
            "going by the upstream LLVM",
        ),
        (
            "rocm-6.4",
            "amdgpu-sched-strategy=max-memory-clause",
            "use ROCm 7.0 or later",
        ),
        (
            "llvm-19",
            "amdgpu-use-amdgpu-trackers",
            "it is in llvm-20 to llvm-main [unavailable-option]\n",
        ),
        (
            "llvm-22",
            "amdgpu-coerce-illegal-types",
            "exists only in ROCm's fork",
        ),
        (
            "llvm-22",
            "parallel-jobs=8",
            "fork of LLVM; use offload-jobs instead",
        ),
        ("llvm-19", "parallel-jobs=8", "fork of LLVM; it is in rocm-"),
    ] {
        let gpu = if arguments.contains("--gpu") {
            ""
        } else {
            "--gpu gfx942"
        };
        user.run(&format!(
            "export --format hip --compiler {release} {gpu} {arguments}"
        ))
        .says(&[advice]);
    }
}

#[test]
fn what_a_fork_takes_from_upstream_is_marked() {
    let user = User::new();
    let show = |name: &str| {
        let sheet = user.run(&format!("show --compiler rocm-6.4 {name}"));
        sheet.ok().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert!(show("fgpu-rdc").contains("assumed from upstream for rocm-6.2 to rocm-10.0"));
    assert!(!show("amdgpu-coerce-illegal-types").contains("assumed"));
}

#[test]
fn a_risk_is_reported_only_for_the_risky_value() {
    let user = User::new();
    for (option, safe) in [
        ("foffload-uniform-block", "false"),
        ("fatomic-remote-memory", "true"),
        ("ffp-contract", "off"),
        ("gpu-max-threads-per-block", "1024"),
    ] {
        let export = |value: &str| {
            user.run(&format!(
                "export --compiler llvm-22 --gpu gfx942 --format hip {option}={value}"
            ))
        };
        assert_eq!(
            (export(safe).code, export(safe).stderr),
            (Some(0), String::new())
        );
    }
    user.run("export --compiler llvm-22 --gpu gfx942 --format hip foffload-uniform-block")
        .says(&["may produce wrong code"]);
    let sheet = user.run("show --compiler llvm-22 foffload-uniform-block");
    assert!(sheet.ok().contains("may produce wrong code; off is safe"));
}

#[test]
fn wave64_on_rdna_is_warned_of_where_the_hip_headers_refuse_it() {
    let user = User::new();
    let warns = |release: &str, gpu: &str| {
        let line = format!("export --compiler {release} --gpu {gpu} --format hip mwavefrontsize64");
        user.run(&line).stderr.contains("hip_runtime.h")
    };
    assert!(warns("rocm-6.4", "gfx1010"));
    assert!(!warns("rocm-6.4", "gfx942") && !warns("rocm-7.2", "gfx1010"));
}

#[test]
fn a_name_that_two_sets_share_means_the_one_that_the_compiler_has() {
    for (release, id) in [
        ("igc-2.40", "igc-internal/has-buffer-offset-arg"),
        ("igc-1.0.12504", "igc-api/has-buffer-offset-arg"),
    ] {
        let set = format!("set --json --gpu pvc --compiler {release} has-buffer-offset-arg");
        assert_eq!(
            User::new().run(&set).json()["gpus"]["pvc"],
            json!({id: true})
        );
    }
}

#[test]
fn comparing_compilers_leads_with_the_saved_flags() {
    let user = User::new();
    let saved = "amdgpu-coerce-illegal-types amdgpu-early-inline-all";
    user.run(&format!("set --compiler rocm-6.4 --gpu gfx942 {saved}"))
        .ok();
    user.run("set --compiler rocm-7.2 --gpu gfx950 amdgpu-mfma-vgpr-form")
        .ok();
    user.run("set --gpu gfx90a amdgpu-promote-alloca-to-vector=false")
        .ok();
    let outcomes = |arguments: &str| -> Value {
        let comparison = user.run(&format!("compare --json {arguments}")).json();
        column(&comparison["saved"], "outcome").into()
    };
    for (arguments, expected) in [
        (
            "rocm-6.4 rocm-7.2 --gpu gfx942",
            json!(["rejected", "unchanged"]),
        ),
        (
            "llvm-19 llvm-22 --gpu gfx942",
            json!(["still_rejected", "unchanged"]),
        ),
        ("rocm-6.3 rocm-7.2 --gpu gfx950", json!(["now_accepted"])),
        ("llvm-22 llvm-23 --gpu gfx950", json!(["new_default"])),
        ("llvm-23 llvm-main --gpu gfx90a", json!(["respelled"])),
        ("igc-2.24 igc-2.40", json!([])),
    ] {
        assert_eq!(outcomes(arguments), expected, "{arguments}");
    }
    let text = user.run("compare rocm-6.4 rocm-7.2");
    let first = text.ok().lines().nth(1).unwrap();
    assert!(
        first.starts_with("rejected") && first.contains("which was removed"),
        "{text:?}"
    );
}

#[test]
fn a_target_feature_is_exported_and_checked_in_every_amd_format() {
    let user = User::new();
    let through_clang = "-Xclang -target-feature -Xclang -packed-fp32-ops";
    for (format, text) in [
        ("clang", through_clang),
        ("hip", through_clang),
        ("openmp", through_clang),
        ("cmake", through_clang),
        ("env", through_clang),
        ("llc", "-mattr=-packed-fp32-ops"),
        ("rustc", "-Ctarget-feature=-packed-fp32-ops"),
    ] {
        let export = format!("export --gpu gfx942 --format {format} packed-fp32-ops=false");
        let line = user.run(&export);
        assert!(line.ok().contains(text), "{line:?}");
        let report = user.run_with_input("check --json -", line.ok());
        assert!(report.ok().contains("clang/packed-fp32-ops"), "{report:?}");
    }
    user.run("export --gpu gfx1100 packed-fp32-ops")
        .refused(&["gfx1100 lacks"]);
    user.run("export --gpu gfx1100 --compiler llvm-16 real-true16")
        .refused(&["it is in llvm-18"]);
    user.run("set --gpu gfx942 packed-fp32-ops=false").ok();
    user.run("export --gpu gfx942,gfx90a --format hip")
        .refused(&["whole command"]);
}

#[cfg(unix)]
#[test]
fn another_back_ends_option_is_known_but_not_offered() {
    for (option, is_offered) in [
        ("mfix4300", false),
        ("x86-made-up", false),
        ("made-up", true),
    ] {
        let user = User::new();
        user.install("llc-19", &mock("LLVM", option));
        let listed = user.run("list --json --compiler llc-19").json();
        assert_eq!(column(&listed, "name").contains(&option), is_offered);
        user.run(&format!("set --compiler llc-19 --gpu gfx90a {option}=7"))
            .ok();
        let line = user.run("export --compiler llc-19 --gpu gfx90a");
        assert!(line.ok().contains(&format!("-{option}=7")));
    }
}

#[test]
fn show_tells_a_known_target_from_a_supported_product() {
    let user = User::new();
    let sheet = user.run("show gfx803");
    assert!(sheet.ok().contains("the compilers of llvm-14"));
    assert!(sheet.ok().contains("not among the supported GPUs"));
    let support = &user.run("show --json MI300X").json()["rocm_support"][0];
    assert_eq!(support["release"], "rocm-6.2.4");
    assert_eq!(
        support["products"],
        json!(["Instinct MI300X", "Instinct MI300A"])
    );
}

#[test]
fn cover_takes_both_vendors_and_fails_for_a_gpu_with_no_target() {
    let user = User::new();
    let both = user.run("gpus --json --cover rdna3,MI300X,B580").json();
    assert_eq!(
        both["targets"],
        json!(["gfx11-generic", "gfx942", "bmg-g21"])
    );

    let partial = user.run("gpus --cover rdna2,MI355X --compiler llvm-19");
    assert_eq!(partial.code, Some(1));
    assert!(partial.stderr.contains("no target for gfx950"));
    for phrase in [
        "gfx10-3-generic",
        "-mcode-object-version=6",
        "does not know gfx950",
    ] {
        assert!(partial.stdout.contains(phrase), "{}", partial.stdout);
    }
    user.run("gpus --cover rdna9").refused(&["no GPU is named"]);
}
