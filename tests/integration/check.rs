//! `gpuflags check`, with no compiler installed.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use support::{User, column};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    input: String,
    compiler: Option<String>,
    gpu: Option<String>,
    worst: String,
    #[serde(default)]
    says: Vec<String>,
    gpus: Option<Vec<String>>,
    options: Option<Vec<String>>,
}

fn check(input: impl AsRef<[u8]>) -> Value {
    User::new()
        .run_with_input(
            "check --json - --compiler llvm-22 --compiler igc-2.40",
            input,
        )
        .json()
}

fn disagreement(case: &Case) -> Option<String> {
    let mut arguments = match case.compiler.as_deref() {
        None => "--compiler llvm-22 --compiler igc-2.40".to_owned(),
        Some("") => String::new(),
        Some(compiler) => format!("--compiler {compiler}"),
    };
    arguments.extend(case.gpu.iter().map(|gpu| format!(" --gpu '{gpu}'")));
    let output = User::new().run_with_input(&format!("check --json - {arguments}"), &case.input);
    let report = output.json();
    let severities = column(&report["findings"], "severity");
    let worst = ["error", "warning"]
        .into_iter()
        .find(|s| severities.contains(s))
        .unwrap_or("none");
    let findings = report["findings"].as_array().unwrap().iter();
    let said = findings
        .flat_map(|finding| ["message", "fix"].map(|field| finding[field].as_str()))
        .flatten()
        .join(" | ");
    let options = report["options"].as_array().unwrap().iter();
    let options = options
        .map(|o| format!("{}={}", o["name"], o["value"]).replace('"', ""))
        .sorted()
        .collect_vec();

    let agrees = worst == case.worst
        && output.code == Some((worst == "error").into())
        && case.says.iter().all(|phrase| said.contains(phrase))
        && case
            .gpus
            .as_ref()
            .is_none_or(|gpus| json!(gpus) == report["gpus"])
        && case
            .options
            .as_ref()
            .is_none_or(|expected| expected.iter().sorted().eq(&options));
    (!agrees).then(|| format!("{worst}, {}, {options:?}: {said}", report["gpus"]))
}

#[test]
fn lines_of_every_kind_get_the_right_findings() {
    assert_agrees(include_str!("../cases/lines.toml"));
}

#[test]
fn messages_and_gpus_to_run_on_get_the_right_findings() {
    assert_agrees(include_str!("../cases/answers.toml"));
}

fn assert_agrees(cases: &str) {
    let cases: BTreeMap<String, Case> = toml::from_str(cases).unwrap();
    let wrong = cases
        .iter()
        .filter_map(|(name, case)| Some(format!("{name}: {}", disagreement(case)?)));
    assert_eq!(
        wrong.format("\n").to_string(),
        "",
        "of {} cases",
        cases.len()
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "hipcc --offload-arch=gfx90a \\\n  -mllvm -amdgpu-early-ifcvt\n";
    let utf16 = [0xfeff]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect_vec();
    let expected = check(clean);
    assert_eq!(column(&expected["options"], "name"), ["amdgpu-early-ifcvt"]);
    for saved in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}\n\n{clean}\n").into_bytes(),
        utf16,
    ] {
        assert_eq!(check(saved), expected);
    }
}

#[test]
fn a_compilation_database_reports_each_finding_once_with_a_count() {
    let entry = |n| json!({"file": format!("k{n}.hip"), "command": format!("hipcc -DN={n} -mllvm -amdgpu-sroa=0 -c k{n}.hip")});
    let report = check(serde_json::to_string_pretty(&(0..7).map(entry).collect_vec()).unwrap());
    assert_eq!(column(&report["findings"], "argument"), ["-amdgpu-sroa=0"]);
    assert_eq!(
        (
            &report["findings"][0]["count"],
            &report["findings"][0]["line"]
        ),
        (&json!(7), &json!(4))
    );
}

#[test]
fn findings_point_at_their_place() {
    let user = User::new();
    user.write(
        "build.sh",
        "set -e\nhipcc --offload-arch=gfx942 -mllvm -amdgpu-enable-vopd=0 k.hip\n",
    );
    insta::assert_snapshot!(user.run("check build.sh --compiler llvm-22").ok());
    assert_eq!(user.run("check build.sh --deny-warnings").code, Some(1));
}

#[test]
fn arguments_after_two_dashes_are_the_line() {
    let report = User::new()
        .run("check --gpu mi300x --json -- -mllvm -amdgpu-enable-vopd=0")
        .json();
    assert_eq!(
        (column(&report["findings"], "severity"), &report["gpus"]),
        (vec!["warning"], &json!(["gfx942"]))
    );
}

#[test]
fn nothing_is_run_and_no_control_character_is_printed() {
    let user = User::new();
    let output = user.run_with_input(
        "check -",
        "hipcc $(touch ran) `touch ran` -mllvm '-amdgpu-\x1b]0;x\x07\u{9b}'",
    );
    assert_eq!(output.code, Some(1));
    assert!(
        !output
            .stdout
            .contains(|c: char| c.is_control() && c != '\n'),
        "{output:?}"
    );
    assert!(!user.home().join("ran").exists());
}

#[test]
fn input_past_a_limit_is_refused() {
    let user = User::new();
    for nest in ["[", "$<", "A=", "SHELL:", "-mllvm=", "-Xlinker="] {
        user.run_with_input("check -", nest.repeat(40) + "-x")
            .refused(&["32 levels"]);
    }
    user.run_with_input("check -", "[".repeat(32) + "gfx942")
        .ok();
    std::fs::File::create(user.home().join("huge"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    user.run("check huge").refused(&["256 MiB"]);
    user.run("check absent").refused(&["cannot read absent"]);
}

fn messages(report: &Value) -> String {
    column(&report["findings"], "message").join("\n")
}

#[test]
fn a_command_is_found_behind_whatever_a_log_puts_before_it() {
    let (first, second) = (
        "hipcc --offload-arch=gfx942 -mllvm \\",
        "  -amdgpu-gone -c k.hip",
    );
    let expected = messages(&check(format!("{first}\n{second}")));
    assert!(expected.contains("rejects -amdgpu-gone"));
    for prefix in [
        "#8 0.412 ",
        " => => # ",
        "2026-01-02T03:04:05.6789Z ",
        "build\tRun make\t2026-01-02T03:04:05.6789Z #12 3.4 ",
        "[2026-01-02T03:04:05.678Z] ",
        "\x1b[1;32m\x1b[K",
        "\0",
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let log =
                format!("{prefix}it's building (1{end}{prefix}{first}{end}{prefix}{second}{end}");
            assert_eq!(messages(&check(&log)), expected, "{log:?}");
        }
    }
    for prompt in [
        "$ ",
        "# ",
        "root@box:/src# ",
        "(rocm) [root@box src]# ",
        "bash-5.1# ",
        "/src # ",
        "##[command]",
        "+ ",
    ] {
        assert_eq!(
            messages(&check(format!("{prompt}{first}\n{second}"))),
            expected,
            "{prompt}"
        );
    }
}

#[test]
fn source_lines_in_diagnostics_are_no_nesting_and_no_flags() {
    let with_gutter =
        "k.hip:1:2: warning: unused\n    1 | f(gfx940, \"-mllvm -amdgpu-gone\", [] {\n      | ^\n";
    let without = "k.hip:1:2: warning: unused\nf(gfx940, [] {\n  ^~~\n";
    for warning in [with_gutter, without, "note: in f(a, [b\n"] {
        let report = check(warning.repeat(100) + "hipcc --offload-arch=gfx942 -c k.hip\n");
        assert_eq!(
            (&report["gpus"], &report["findings"]),
            (&json!(["gfx942"]), &json!([]))
        );
    }
}

#[test]
fn a_damaged_database_and_a_binary_are_refused() {
    let user = User::new();
    let start = r#"[{"directory": "b", "file": "k.hip", "#;
    user.run_with_input("check -", format!("{start}\"command\": \"hipcc"))
        .refused(&["damaged", "line 1"]);
    user.run_with_input("check -", format!("{start}\"arguments\": 3}}]"))
        .refused(&["entry 1"]);
    user.run_with_input("check -", "h\0i\0p\0c\0c\0")
        .refused(&["not text"]);
    let every_byte: Vec<u8> = (0..=255).collect();
    user.run_with_input("check -", every_byte)
        .refused(&["not text"]);
    // A log is still text with a stray NUL and a byte of Latin-1.
    let log = user.run_with_input("check --json -", b"caf\xe9\0\nhipcc --offload-arch=gfx942");
    assert_eq!(log.json()["gpus"][0], "gfx942");
}

#[cfg(unix)]
#[test]
fn response_files_are_followed_and_one_that_cannot_be_is_reported() {
    let user = User::new();
    user.write("build/outer.rsp", "--offload-arch=gfx942\r\n@inner.rsp\r\n");
    user.write("build/inner.rsp", "-mllvm '-amdgpu-nsa-threshold=4'");
    user.write("build/loop.rsp", "@../build/loop.rsp");
    user.write("build/twice.rsp", "@many0 ".repeat(10));
    for level in 0..9 {
        user.write(
            &format!("build/many{level}"),
            format!("@many{} ", level + 1).repeat(10),
        );
    }
    user.write("build/many9", "");
    let check = |name: &str| {
        let entry = json!({"directory": user.home().join("build"), "file": "k.hip", "command": format!("hipcc @{name} k.hip")});
        user.run_with_input("check - --json", json!([entry]).to_string())
            .json()
    };
    let report = check("outer.rsp");
    assert_eq!(
        (&report["gpus"], &report["options"][0]["value"]),
        (&json!(["gfx942"]), &json!(4))
    );
    for (name, reason) in [
        ("gone.rsp", "gone.rsp"),
        ("loop.rsp", "includes itself"),
        ("/dev/zero", "not a regular file"),
        ("twice.rsp", "4 MiB"),
    ] {
        assert!(messages(&check(name)).contains(reason), "{name}");
    }
}

#[test]
fn each_command_keeps_its_own_flags() {
    let first = "$CC --offload-arch=gfx942 -mllvm -amdgpu-early-ifcvt k.hip";
    let second = "$CC --offload-arch=gfx1100 -mllvm -amdgpu-enable-vopd=0 k.hip";
    for text in [
        format!("{first}\n{second}"),
        format!("build() {{\n  {first}\n  {second}\n}}"),
    ] {
        let report = check(text);
        let gpus = report["options"]
            .as_array()
            .unwrap()
            .iter()
            .map(|option| &option["gpus"]);
        assert_eq!(
            gpus.collect_vec(),
            [&json!(["gfx942"]), &json!(["gfx1100"])]
        );
        assert_eq!(report["findings"], json!([]));
    }
}

#[test]
fn a_finding_that_holds_for_several_gpus_is_made_once() {
    let report = check(
        "hipcc --offload-arch=gfx906,gfx908,gfx90a,gfx942 -mllvm -amdgpu-enable-vopd=0 k.hip",
    );
    assert_eq!(column(&report["findings"], "severity"), ["warning"]);
    assert!(
        messages(&report).contains("on gfx906, gfx908, gfx90a or gfx942"),
        "{report}"
    );
    assert_eq!(report["findings"][0]["count"], 1);
}

#[test]
fn input_that_would_take_too_much_memory_is_refused() {
    let user = User::new();
    let list = format!("hipcc --offload-arch={}", "gfx90a,".repeat(700_000));
    let entry = format!(r#"[{{"directory": "/", "file": "k.hip", "command": "{list}"}}]"#);
    for (name, text) in [
        ("line.sh", list.clone()),
        ("CMakeLists.txt", format!("set(FLAGS \"{list}\")")),
        ("compile_commands.json", entry),
    ] {
        user.write(name, text);
        user.run(&format!("check {name}"))
            .refused(&["limit of 4 MiB"]);
    }
    user.write(
        "many.sh",
        format!("hipcc --offload-arch={}", "gfx90a,".repeat(100_001)),
    );
    user.run("check many.sh")
        .refused(&["limit of 100000 flags"]);
}

#[test]
fn a_bracket_that_never_closes_does_not_make_a_long_log_one_command() {
    let line = format!("{}\n", "x".repeat(999));
    let log = format!(
        "building [\n{}hipcc --offload-arch=gfx942 -c k.hip\n",
        line.repeat(5000)
    );
    assert_eq!(check(log)["gpus"][0], "gfx942");
}
