//! Tests of the known problems, and of finding their messages.

use itertools::{Itertools, chain};

use super::*;

fn only_message(text: &str) -> ErrorMessage {
    catalog()
        .messages_in(text)
        .into_iter()
        .exactly_one()
        .unwrap()
}

fn names_in(template: &str) -> impl Iterator<Item = &str> {
    template_parts(template).1.map(|(name, _)| name)
}

#[test]
fn problems_link_to_what_exists_and_use_only_what_they_capture() {
    assert!(catalog().problems.iter().map(|one| &one.name).all_unique());
    for problem in &catalog().problems {
        let Problem { name, vendor, .. } = problem;
        for id in problem.options() {
            assert_eq!(catalog().option(id).map(Opt::vendor), Some(*vendor), "{id}");
        }
        for feature in &problem.features {
            assert!(catalog().feature(*vendor, feature).is_some(), "{feature}");
        }
        let fixes = problem.fixes.iter().map(|fix| &fix.text);
        let templates = chain!([&*problem.cause], &problem.recheck, fixes);
        for used in templates.flat_map(|template| names_in(template)) {
            let is_captured = |pattern: &String| names_in(pattern).contains(used);
            assert!(
                used == "gpu" || problem.messages.iter().all(is_captured),
                "{name}: {used}"
            );
        }
    }
}

#[test]
fn each_problem_is_provoked_from_a_compiler_or_cites_its_source() {
    let cases: toml::Table =
        toml::from_str(include_str!("../../tests/cases/messages.toml")).unwrap();
    for Problem {
        name,
        messages,
        stage,
        sources,
        ..
    } in &catalog().problems
    {
        let is_report = |source: &String| source.starts_with("https://");
        let is_backed = match stage {
            _ if messages.is_empty() => sources.iter().any(is_report),
            Stage::Run => !sources.iter().all(is_report),
            Stage::Build => cases.contains_key(name),
        };
        assert!(is_backed, "{name}");
    }
}

#[test]
fn no_pattern_is_hidden_by_an_earlier_one() {
    for problem in &catalog().problems {
        let value = format!("{}x", problem.starts.first().map_or("", String::as_str));
        for pattern in &problem.messages {
            let line = fill(pattern, |_| Some(&value)) + "\nv_add_f32 v0, v1, v2";
            assert_eq!(only_message(&line).problem.name, problem.name, "{line}");
        }
    }
}

#[test]
fn a_capture_has_neither_its_quotes_nor_the_full_stop() {
    for (line, subject) in [
        (
            "Unknown command line argument '-amdgpu-x=1'.  Try: 'llc --help'",
            "-amdgpu-x=1",
        ),
        ("UNKNOWN COMMAND LINE ARGUMENT -amdgpu-x=1.", "-amdgpu-x=1"),
        ("Could not determine device target: 12.55.8.", "12.55.8"),
        (
            "g++: error: unrecognized command-line option ‘-mllvm’; did you mean",
            "-mllvm",
        ),
        (
            "argument unused during compilation: '-Xs -device pvc' [-Wunused]",
            "-Xs -device pvc",
        ),
        (
            "warning: kernel k  compiled SIMD8 allocated 128 regs and spilled around 9",
            "k",
        ),
    ] {
        assert_eq!(only_message(line).subject, subject);
    }
}

#[test]
fn another_tools_flag_is_no_message_of_ours() {
    for line in [
        "g++: error: unrecognized command-line option '-Wno-such'",
        "clang: warning: argument unused during compilation: '-pthread'",
        "error: use of undeclared identifier 'count'",
        "<inline asm>:1:6: error: invalid operand for instruction\n  movq %eax, %rbx",
        "/usr/bin/ld: unrecognized option '--x'",
    ] {
        assert!(catalog().messages_in(line).is_empty(), "{line}");
    }
}

#[test]
fn a_line_says_its_own_level() {
    let unused = "argument unused during compilation: '--offload-arch=gfx90a'";
    assert_eq!(only_message(unused).level, Level::Warning);
    assert_eq!(
        only_message(&format!("error: {unused}")).level,
        Level::Error
    );
    let in_a_log = format!("error: command failed: clang: warning: {unused}");
    assert_eq!(only_message(&in_a_log).level, Level::Warning);
}

#[test]
fn a_message_that_is_cut_anywhere_causes_no_panic() {
    for pattern in catalog().problems.iter().flat_map(|one| &one.messages) {
        let line = format!("é{}", fill(pattern, |_| Some("‘é’")));
        for (end, _) in line.char_indices().step_by(7) {
            for message in catalog().messages_in(&line[..end]) {
                assert!(line[..end].get(message.span).is_some());
            }
        }
    }
}

#[test]
fn a_path_or_a_program_shows_its_release() {
    for (path, release) in [
        ("clang-14:", Some("llvm-14")),
        ("/usr/lib/llvm-19/bin/clang++", Some("llvm-19")),
        ("/opt/rocm-6.4.1/lib/llvm/bin/clang-19", Some("rocm-6.4.1")),
        ("/opt/rocm/core-10.0/bin/hipcc", Some("rocm-10.0")),
        (r"C:\AMD\ROCm\6.2\bin\clang++.exe", Some("rocm-6.2")),
        ("/opt/rocm/llvm/bin/clang-19", None),
        ("gcc-14", None),
        ("/src/llvm-project/build/bin/clang", None),
    ] {
        let found = ReleaseId::in_path(path).map(|id| id.to_string());
        assert_eq!(found.as_deref(), release, "{path}");
    }
}
