//! The rules: their examples, `show RULE`, and ignoring one.

use serde_json::Value;
use support::binaries::{
    GFX11_GENERIC, GFX90A_XNACK_OFF, amd_kernel, code_object, triton_metadata,
};
use support::{Output, User, binary, column};

const IDLE_AND_UNKNOWN: &str =
    "hipcc --offload-arch=gfx942 -mllvm -amdgpu-enable-vopd=0 -mllvm -amdgpu-gone";

/// A user with the files that the examples are given.
fn user_with_files() -> User {
    let user = User::new();
    user.write("CMakeLists.txt", "set(GPU_TARGETS gfx942");
    user.write("build.sh", "cmake -DGPU_TARGETS=gfx90a;gfx942");
    user.write("Options.cpp", r#"cl::opt<bool> Mine("amdgpu-mine");"#);
    let builds = [
        ("other.json", GFX11_GENERIC, 0),
        ("before.json", GFX90A_XNACK_OFF, 0),
        ("now.json", GFX90A_XNACK_OFF, 9),
    ];
    for (name, gpu, spills) in builds {
        user.write("app", code_object(gpu, &[amd_kernel("k", 64, spills)]));
        user.write(name, user.run("kernels app --json").ok());
    }
    let code = code_object(GFX90A_XNACK_OFF, &[amd_kernel("k", 64, 0)]);
    user.write("cut.so", &code[..100]);
    user.write("cache/k.hsaco", code);
    user.write(
        "cache/k.json",
        triton_metadata("k", 1 << 17, serde_json::json!({})),
    );
    user
}

/// What `show --json` says of each rule. A unit test holds the page to the list of rules.
fn rules(user: &User) -> Vec<Value> {
    let rows = include_str!("../../docs/reference/rules.md").lines();
    let names = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let show = |name| {
        let shown = user.run(&format!("show {name} --json")).json();
        // An option or a GPU of the same name would be shown in its place.
        assert!(shown["kind"] == "rule" && shown["name"] == name, "{shown}");
        shown
    };
    names.map(show).collect()
}

#[cfg(unix)]
fn run_example(user: &User, command: &str, flag: &str) -> Output {
    let (subcommand, rest) = command["gpuflags ".len()..].split_once(' ').unwrap();
    user.shell(&format!("'{}' {subcommand} {flag} {rest}", binary()))
}

#[cfg(unix)]
#[test]
fn each_example_reports_its_rule_with_its_severity() {
    let user = user_with_files();
    let (mut tried, mut failures) = (0, Vec::new());
    for rule in rules(&user) {
        let fields = [
            &rule["name"],
            &rule["severity"],
            &rule["example"]["command"],
        ];
        let [name, severity, command] = fields.map(|field| field.as_str().unwrap());
        // `try` needs a real compiler.
        if command.starts_with("gpuflags try") {
            continue;
        }
        tried += 1;
        let text = run_example(&user, command, "");
        let (start, end) = (format!("{severity}: "), format!(" [{name}]"));
        let mut lines = text.stdout.lines().chain(text.stderr.lines());
        if !lines.any(|line| line.starts_with(&start) && line.ends_with(&end)) {
            failures.push(format!("{name}:\n{}{}", text.stdout, text.stderr));
            continue;
        }
        // An export with an error prints no JSON.
        if text.code == Some(0) || !command.starts_with("gpuflags export") {
            let json = run_example(&user, command, "--json").json();
            assert!(
                column(&json["findings"], "rule").contains(&name),
                "{name}: {json}"
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(tried > 60, "{tried}");
}

#[test]
fn show_explains_a_rule() {
    let user = User::new();
    insta::assert_snapshot!(user.run("show idle-option").ok());
    user.run("show idle-optoin")
        .refused(&["did you mean idle-option"]);
}

#[test]
fn a_rule_is_ignored_by_a_flag_or_a_comment() {
    let user = User::new();
    let left = |flags: &str, text: &str| {
        let command = format!("check --compiler llvm-22 --json {flags} -");
        let report = user.run_with_input(&command, text).json();
        let rules = column(&report["findings"], "rule").join(" ");
        (rules, report["ignored"].as_u64().unwrap())
    };
    for (flags, comment, rules, ignored) in [
        ("", "", "idle-option unknown-option", 0),
        ("--ignore idle-option", "", "unknown-option", 1),
        ("--ignore idle-option,unknown-option", "", "", 2),
        ("--ignore idle-option --ignore amdgpu-gone", "", "", 2),
        // It is no mistake to name what this input lacks.
        (
            "--ignore wrong-step,gfx90a,amdgpu-early-ifcvt",
            "",
            "idle-option unknown-option",
            0,
        ),
        (
            "",
            "# gpuflags: ignore unknown-option (a fork has it)",
            "idle-option",
            1,
        ),
        ("", "# gpuflags: ignore idle-option, amdgpu-gone", "", 2),
        ("", "# gpuflags: ignore", "", 2),
    ] {
        let text = format!("{comment}\n{IDLE_AND_UNKNOWN}");
        assert_eq!(
            left(flags, &text),
            (rules.into(), ignored),
            "{flags}{comment}"
        );
    }
    // A comment is only for its own line, though another has the same command.
    let twice = format!("{IDLE_AND_UNKNOWN} # gpuflags: ignore idle-option\n{IDLE_AND_UNKNOWN}");
    assert_eq!(left("", &twice), ("unknown-option idle-option".into(), 1));
}

#[test]
fn an_unknown_name_to_ignore_is_refused_with_the_nearest() {
    let check = |name| User::new().run(&format!("check --ignore {name} -- {IDLE_AND_UNKNOWN}"));
    check("idle-optoin").refused(&["`idle-optoin`", "did you mean idle-option?"]);
    check("idle").refused(&["did you mean idle-option?"]);
    check("amdgpu-erly-ifcvt").refused(&["did you mean amdgpu-early-ifcvt?"]);
    check("zzz").refused(&["no rule, flag or GPU is named `zzz`"]);
}

#[test]
fn a_finding_that_holds_for_several_gpus_names_them_all() {
    let line = "hipcc --offload-arch=gfx90a,gfx942 -mllvm -amdgpu-enable-vopd=0";
    let text =
        format!("if(hip_VERSION VERSION_GREATER 6.2)\nadd_custom_command(COMMAND {line})\nendif()");
    let report = User::new()
        .run_with_input("check --compiler llvm-22 --json -", text)
        .json();
    let [message, fix] = ["message", "fix"].map(|field| column(&report["findings"], field));
    assert_eq!(
        message,
        [
            "amdgpu-enable-vopd does nothing on gfx90a or gfx942: VOPD exists from gfx11 on \
          (the build uses it only with some versions of the compiler)"
        ]
    );
    assert_eq!(fix, ["leave it out for gfx90a or gfx942"]);
}
