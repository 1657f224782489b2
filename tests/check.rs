//! `gpuflags check`, with no compiler installed.

mod support;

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
    let compilers = case
        .compiler
        .as_deref()
        .unwrap_or("llvm-22 --compiler igc-2.40");
    let output = User::new().run_with_input(
        &format!("check --json - --compiler {compilers}"),
        &case.input,
    );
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
    let cases: BTreeMap<String, Case> = toml::from_str(include_str!("cases/lines.toml")).unwrap();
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
