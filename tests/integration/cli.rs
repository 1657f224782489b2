//! The subcommands that read the catalog, and the conventions that all of them share.

use serde_json::{Value, json};
use support::{User, binary, column};

fn ask(arguments: &str) -> Value {
    User::new().run(&format!("--json {arguments}")).json()
}

#[test]
fn list_gives_each_option_its_fixed_fields() {
    let all = ask("list");
    let find = |id: &str| {
        all.as_array()
            .unwrap()
            .iter()
            .find(|option| option["id"] == id)
            .unwrap()
    };
    let fields = |id| json!(["set", "name", "type", "default"].map(|field| &find(id)[field]));
    assert_eq!(
        fields("amdgpu/amdgpu-long-branch-factor"),
        json!(["amdgpu", "amdgpu-long-branch-factor", "float", 1])
    );
    assert_eq!(
        fields("amdgpu/amdgpu-enable-vopd"),
        json!(["amdgpu", "amdgpu-enable-vopd", "switch", null])
    );
    assert_eq!(
        fields("igc-api/cl-std"),
        json!(["igc-api", "cl-std", "string", null])
    );
    assert_eq!(
        find("amdgpu/amdgpu-enable-aa")["aliases"],
        json!(["enable-amdgpu-aa"])
    );
    assert_eq!(find("visa/spillCleanup")["variable"]["given"], false);
}

#[test]
fn list_narrows_by_set_compiler_and_gpu() {
    let has = |arguments, name| column(&ask(&format!("list {arguments}")), "name").contains(&name);
    assert!(has("--set visa", "nolvn") && !has("--set visa", "amdgpu-sroa"));
    assert!(has("--compiler llvm-16", "amdgpu-sroa") && !has("--compiler llvm-22", "amdgpu-sroa"));
    assert!(
        has("--gpu gfx1100", "amdgpu-enable-vopd") && !has("--gpu gfx942", "amdgpu-enable-vopd")
    );
    assert_eq!(
        ask("show amdgpu-nsa-threshold --compiler llvm-19")["default"],
        3
    );
}

#[test]
fn show_takes_an_option_gpu_or_feature_by_any_name() {
    for (typed, kind, name) in [
        (
            "-disable-promote-alloca-to-lds",
            "option",
            "amdgpu-promote-alloca-to-lds",
        ),
        ("vISA_LocalRA", "option", "nolocalra"),
        ("IGC_ShaderDumpEnable", "option", "ShaderDumpEnable"),
        ("RX 7900 XTX", "gpu", "gfx1100"),
        ("gfx90a:xnack+", "gpu", "gfx90a"),
        ("MFMA", "feature", "mfma"),
        ("mai-insts", "feature", "mai-insts"),
    ] {
        let shown = ask(&format!("show {typed}"));
        assert_eq!(
            (&shown["kind"], &shown["name"]),
            (&json!(kind), &json!(name))
        );
    }
    assert_eq!(ask("show TotalGRFNum")["id"], "visa/TotalGRFNum");
    assert_eq!(ask("show gfx940")["successor"], "gfx942");
    User::new()
        .run("show amdgpu-enable-vopdd")
        .refused(&["did you mean amdgpu-enable-vopd"]);
    User::new()
        .run("show ABORTONSPILL")
        .refused(&["abortOnSpill", "abortonspill"]);
    insta::assert_snapshot!(
        User::new()
            .run("show amdgpu-promote-alloca-to-vector --compiler llvm-22")
            .ok()
    );
}

#[test]
fn gpus_filters_by_feature_and_says_where_that_is_unknown() {
    assert_eq!(
        column(&ask("gpus --feature xf32"), "name"),
        ["gfx940", "gfx941", "gfx942"]
    );
    assert_eq!(
        column(&ask("gpus --feature mai-insts --feature xf32"), "name"),
        ["gfx942"]
    );
    let with_xmx = ask("gpus --feature xmx --feature fp64");
    let with_xmx = column(&with_xmx, "name");
    assert!(
        with_xmx.contains(&"pvc") && !with_xmx.contains(&"acm-g10") && !with_xmx.contains(&"mtl-h")
    );
    User::new()
        .run("gpus --feature mai-insts")
        .says(&["unknown for", "gfx1310"])
        .ok();
    User::new()
        .run("gpus --feature wmmma")
        .refused(&["did you mean wmma"]);
    assert_eq!(ask("show gfx1310")["capabilities"]["wmma"], Value::Null);
}

#[test]
fn compare_shows_only_what_differs() {
    let differences = &ask("compare mi250x mi300x")["differences"];
    assert!(
        differences
            .as_array()
            .unwrap()
            .contains(&json!({"feature": "xf32", "values": [false, true]}))
    );
    assert!(!column(differences, "feature").contains(&"mfma"));
}

#[test]
fn a_malformed_or_impossible_target_id_gets_its_fault_and_fix() {
    for (id, reasons) in [
        ("gfx90a:xnack", ["needs one + or -", "gfx90a:xnack+"]),
        ("gfx90a:xnak+", ["no target setting", "gfx90a:xnack+"]),
        ("gfx90a+xnack", ["no target ID", "gfx90a:xnack+"]),
        ("gfx90a:xnack+:xnack-", ["twice", "keep one"]),
        (
            "gfx1100:xnack+",
            ["gfx1100 has no xnack", "leave xnack out"],
        ),
        ("gfx1250:xnack-", ["always on", "leave xnack out"]),
        (
            "gfx1250:sramecc-",
            ["llvm-22 cannot switch sramecc", "leave sramecc out"],
        ),
        ("pvc:xnack+", ["takes no settings", "write pvc"]),
    ] {
        User::new()
            .run(&format!("export --compiler llvm-22 --gpu {id}"))
            .refused(&reasons);
    }
    let line = User::new().run("export --flags-only --gpu GFX90A:xnack-:sramecc+");
    assert_eq!(line.ok(), "--offload-arch=gfx90a:sramecc+:xnack-");
}

#[test]
fn the_local_gpu_is_found_in_sysfs() {
    let node = |n: u32| format!("devices/virtual/kfd/kfd/topology/nodes/{n}/properties");
    let user = User::new();
    assert_eq!(user.run("export").code, Some(2));
    for (card, vendor, device) in [
        ("renderD128", "0x8086", "0xe20b"),
        ("renderD129", "0x10de", "0x56a0"),
    ] {
        user.write(
            &format!("class/drm/{card}/device/vendor"),
            format!("{vendor}\n"),
        );
        user.write(
            &format!("class/drm/{card}/device/device"),
            format!("{device}\n"),
        );
    }
    assert_eq!(user.run("export --flags-only").ok(), "-device bmg-g21");
    user.write(&node(0), "simd_count 0\ngfx_target_version 0\n");
    user.write(&node(1), "simd_count 4\ngfx_target_version 100306\n");
    user.write(&node(2), "simd_count 416\ngfx_target_version 90010\n");
    assert_eq!(
        user.run("export --flags-only")
            .says(&["found on this machine"])
            .ok(),
        "--offload-arch=gfx90a"
    );
}

#[test]
fn a_discrete_gpu_is_preferred_and_an_override_is_mentioned() {
    let user = User::new();
    let node = "devices/virtual/kfd/kfd/topology/nodes/1/properties";
    user.write(node, "simd_count 24\ngfx_target_version 100305\n");
    let mut export = user.command(support::binary());
    export
        .env("HSA_OVERRIDE_GFX_VERSION", "10.3.0")
        .arg("export");
    support::finish(&mut export, b"").says(&["for gfx1035", "build with --gpu gfx1030"]);

    user.write("class/drm/card1/device/vendor", "0x8086\n");
    user.write("class/drm/card1/device/device", "0xe20b\n");
    assert_eq!(user.run("export --flags-only").ok(), "-device bmg-g21");
}

#[test]
fn show_says_what_a_gpu_has_in_place_of_a_builtin() {
    let user = User::new();
    let sheet = user.run("show __builtin_amdgcn_sdot4 --gpu gfx1100");
    assert!(
        sheet
            .ok()
            .contains("gfx1100 lacks it. It has __builtin_amdgcn_sudot4")
    );
    let builtin = user.run("show sdot4 --json").json();
    assert_eq!(builtin["signature"], "int (int, int, int, bool)");
    assert_eq!(builtin["needs"], "dot1-insts");
    let hits = user.run("search --json --limit 1 waves_per_eu").json();
    assert_eq!(hits[0]["kind"], "attribute");
    let hits = user.run("search --json --limit 1 llvm.amdgcn.sdot4").json();
    assert_eq!(hits[0]["kind"], "intrinsic");
}

#[test]
fn search_explains_a_message_and_show_knows_its_problem() {
    let user = User::new();
    let hits = user
        .run("search --json \"clang-14: error: invalid target ID 'gfx1102'\"")
        .json();
    assert_eq!(hits[0]["kind"], "problem");
    assert_eq!(hits[0]["cause"], "llvm-14 does not know gfx1102");
    let problem = user.run("show --json invalid-target-id").json();
    assert_eq!(problem["name"], hits[0]["name"]);
    assert_eq!(problem["messages"][0], "invalid target ID TARGET");
}

#[test]
fn a_pci_id_names_a_gpu_and_an_nvidia_name_is_not_covered() {
    let user = User::new();
    assert_eq!(
        user.run("export --flags-only --gpu 8086:e20b").ok(),
        "-device bmg-g21"
    );
    for line in ["show H100", "search H100", "export --gpu 'RTX 4090'"] {
        user.run(line).refused(&["not covered"]);
    }
}

#[cfg(unix)]
#[test]
fn search_takes_a_pasted_flag_and_runs_no_compiler() {
    let user = User::new();
    user.install("llc", "touch \"$HOME/ran\"");
    let hits = user
        .run("search -mllvm --amdgpu-unroll-threshold-local=600 --json")
        .json();
    assert_eq!(
        (&hits[0]["kind"], &hits[0]["name"]),
        (&json!("option"), &json!("amdgpu-unroll-threshold-local"))
    );
    ["list", "gpus"]
        .iter()
        .for_each(|listing| assert!(!user.run(listing).ok().is_empty()));
    assert!(!user.home().join("ran").exists());
}

#[test]
fn exit_codes_tell_no_match_from_wrong_usage() {
    for (arguments, code) in [
        ("search qqqzzz", 1),
        ("list --set nope", 2),
        ("list --goal nope", 2),
        ("list --goal spills --gpu gfx942,gfx90a", 2),
        ("export --nope", 2),
        ("compare gfx942", 2),
        ("nope", 2),
    ] {
        let output = User::new().run(arguments);
        assert_eq!(
            (output.code, output.stdout.as_str()),
            (Some(code), ""),
            "{arguments}"
        );
    }
}

#[test]
fn a_closed_pipe_leaves_the_exit_code_as_it_was() {
    let check = "check --compiler llvm-22 --gpu gfx942";
    for (arguments, code) in [
        ("list".to_owned(), 0),
        ("man".to_owned(), 0),
        ("completions zsh".to_owned(), 0),
        ("search qqqzzz --json".to_owned(), 1),
        (format!("{check} -- -mllvm -amdgpu-early-inline-all"), 0),
        (format!("{check} -- -mllvm -amdgpu-nope"), 1),
        (format!("{check} --json -- -mllvm -amdgpu-nope"), 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let user = User::new();
        let mut command = user.command(binary());
        let output = command.args(arguments.split(' ')).stdout(writer).output();
        let output = output.unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert!(!stderr.contains("error"), "{arguments}: {stderr}");
    }
}

#[cfg(unix)]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    User::new()
        .shell(&format!("'{}' list >/dev/full", binary()))
        .refused(&["cannot write the output"]);
}

#[cfg(unix)]
#[test]
fn bash_completes_names_and_paths_with_or_without_an_equals_sign() {
    let user = User::new();
    user.install("my-llc", "");
    std::os::unix::fs::symlink(binary(), user.home().join("bin/gpuflags")).unwrap();
    user.write("rc", r#"eval "$(gpuflags completions bash)"; PS1=ready:"#);
    let mut terminal = user.in_terminal("/bin/bash", &["--rcfile", "rc", "-i"], (100, 30));
    terminal.see("ready:");
    for (typed, added) in [
        ("set amdgpu-enable-vo", "pd"),
        ("export --gpu gfx95", "0"),
        ("export --gpu=gfx95", "0"),
        ("--gpu=gfx942 --format=llc exp", "ort"),
        ("export --compiler=llvm-ma", "in"),
        ("export --compiler bin/my", "-llc"),
        ("export --compiler=./bin/my", "-llc"),
    ] {
        // Ctrl-U clears the line.
        terminal.press(&format!("\x15gpuflags {typed}\t"));
        terminal.see(&format!("ready:gpuflags {typed}{added}"));
    }
}

#[test]
fn the_man_page_covers_the_subcommands() {
    let page = User::new().run("man");
    assert!(
        [".TH gpuflags", "GPUFLAGS SWEEP", r"\-\-deny\-warnings"]
            .iter()
            .all(|part| page.ok().contains(part))
    );
}

#[cfg(unix)]
#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    let user = User::new();
    // The first signal would end the probe with 129, were it heeded.
    user.install(
        "llc",
        "kill -HUP $PPID; sleep 1; kill -TERM $PPID; sleep 600",
    );
    for (launcher, code) in [("", 129), ("/usr/bin/nohup", 143)] {
        let reset = "/usr/bin/env --default-signal";
        let line = format!(
            "{reset} {launcher} '{}' list --compiler llc; exit $?",
            binary()
        );
        assert_eq!(user.shell(&line).code, Some(code), "{launcher}");
    }
}

#[cfg(unix)]
#[test]
fn a_tmux_without_the_w_flag_still_gets_the_text_and_passes_it_on() {
    let user = User::new();
    user.install(
        "tmux",
        r#"[ "$*" = "load-buffer -" ] && cat >"$HOME/buffer""#,
    );
    let copy = "TMUX=set $0 export --gpu gfx90a --flags-only --copy";
    let mut terminal = user.script_in_terminal(copy);
    assert_eq!(terminal.see("copied to tmux").finish(), 0);
    assert_eq!(user.read("buffer"), "--offload-arch=gfx90a");
    let transcript = String::from_utf8_lossy(&terminal.transcript);
    assert!(transcript.contains("\x1bPtmux;\x1b\x1b]52;c;LS1vZmZsb2FkLWFyY2g9Z2Z4OTBh"));

    user.install("tmux", "exit 1");
    user.script_in_terminal(copy).see("tmux did not answer");
}

#[test]
fn list_and_search_show_flags_as_they_are_typed() {
    let user = User::new();
    for arguments in ["list --set clang", "search optimization level"] {
        let rows = user.run(arguments).ok().to_owned();
        let mut rows = rows.lines().map(|row| row.split_whitespace().take(2));
        assert!(rows.any(|cells| cells.eq(["clang/O", "-O"])), "{arguments}");
    }
}

#[test]
fn a_goal_lists_settings_that_export_takes() {
    let user = User::new();
    let setup = "--gpu gfx942 --compiler llvm-22";
    let rows = user
        .run(&format!("list --goal 'Fewer Spills' {setup}"))
        .ok()
        .to_owned();
    for row in rows.lines() {
        let cells: Vec<_> = row.split_whitespace().skip(1).collect();
        let line = user
            .run(&format!("export {setup} {}", cells[0]))
            .ok()
            .to_owned();
        assert!(line.contains(cells[1]), "{row}: {line}");
    }
    let listed = ask(&format!("list --goal spills {setup}"));
    assert_eq!(
        column(&listed, "goal"),
        vec!["spills"; rows.lines().count()]
    );
    assert_eq!(listed[0]["id"], "clang/gpu-max-threads-per-block");
    assert_eq!(listed[0]["value"], 256);
    assert!(listed[0]["when"].is_string() && listed[0]["for_developers"] == false);
    let has_icpx_flags = |format| {
        let listed = ask(&format!("list --goal size --gpu pvc --format {format}"));
        column(&listed, "set").contains(&"icpx")
    };
    assert!(has_icpx_flags("sycl") && !has_icpx_flags("ocloc"));
    assert_eq!(ask("show amdgpu-dce-in-ra")["for_developers"], true);
}

#[cfg(unix)]
#[test]
fn list_and_search_show_summaries_and_fit_the_terminal() {
    let user = User::new();
    let summary = ask("show amdgpu-enable-vopd")["summary"].clone();
    let start = &summary.as_str().unwrap()[..25];
    assert_eq!(ask("search amdgpu-enable-vopd")[0]["summary"], summary);
    for arguments in ["list --set amdgpu", "search vopd"] {
        assert!(user.run(arguments).ok().contains(summary.as_str().unwrap()));
        for columns in [80, 140] {
            let words = shlex::split(arguments).unwrap();
            let mut terminal = user.in_terminal(binary(), &words, (columns, 30));
            terminal.finish();
            let text = String::from_utf8_lossy(&terminal.transcript);
            let widest = text.lines().map(|line| line.chars().count()).max();
            assert!(widest.unwrap() <= columns.into(), "{text}");
            assert!(text.contains(start), "{text}");
        }
    }
}

#[test]
fn compare_names_the_products_that_were_typed() {
    let compared = User::new().run("compare MI300X MI300A");
    assert!(compared.ok().contains("Instinct MI300X  Instinct MI300A"));
    assert!(compared.ok().ends_with("they are one GPU, gfx942."));
}

#[test]
fn show_gives_the_only_spelling_that_an_old_release_has() {
    let shown = User::new().run("show igc-api/exp-register-file-size --compiler igc-1.0.12504");
    assert!(
        shown.ok().contains("256: -ze-opt-large-register-file"),
        "{shown:?}"
    );
}
