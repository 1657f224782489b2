//! Triton, hipRTC and lists, with no compiler. `tests/compilers/` shows that these texts take effect.

use support::{Output, User};

fn export(arguments: &str) -> Output {
    User::new().run(&format!("export {arguments}"))
}

#[test]
fn triton_gets_keywords_whichever_compiler_is_named() {
    let settings = "--gpu gfx942 waves_per_eu=02 amdgpu-sched-strategy=max-ilp";
    for choice in [
        "--format triton",
        "--format triton --syntax python",
        "--format triton --compiler rocm-6.2",
        "--compiler triton-3.8",
        "--compiler triton-3.9.0",
    ] {
        assert_eq!(
            export(&format!("{choice} {settings}")).ok(),
            r#"waves_per_eu=2, llvm_fn_attrs="amdgpu-sched-strategy=max-ilp""#
        );
    }
}

#[test]
fn neither_half_of_a_triton_export_is_lost_in_silence() {
    let start = "--format triton --gpu gfx942 kpack=2 amdgpu-use-amdgpu-trackers disable-lsr";
    let variable = "DISABLE_LLVM_OPT=amdgpu-use-amdgpu-trackers,disable-lsr";
    let both = export(start);
    assert_eq!(
        both.ok(),
        format!("# In the environment: {variable}\nkpack=2")
    );
    assert!(both.stderr.contains("before Python starts"));
    let alone = export(&format!("{start} --syntax sh"));
    assert_eq!(alone.ok(), variable);
    assert!(alone.stderr.contains("add kpack=2 to the launch"));
}

#[test]
fn what_triton_would_ignore_or_fail_on_is_refused() {
    for (arguments, reason) in [
        ("gfx942 unroll-count=4", "no known route for unroll-count"),
        ("gfx942 O=2", "no known route for O"),
        ("gfx942 amdgpu-dpp-combine=off", "no known route"),
        ("gfx942 disable-lsr=off", "no way to set"),
        ("gfx942 amdgpu-sched-strategy=a,b", "commas"),
        ("gfx942 num_warps=3", "num_warps"),
        ("gfx942 num_warps=32", "more than a workgroup"),
        ("gfx942 num_ctas=2", "clusters"),
        ("gfx942 schedule_hint=attention", "triton-3.4 to triton-3.7"),
        ("gfx942:xnack+", "xnack"),
        ("gfx1030", "triton-3.4 to triton-3.8"),
        ("gfx942 --syntax c", "use sh, powershell, cmd or python"),
        (
            "gfx942 --compiler triton-3.7 amdgpu-sched-strategy=max-ilp",
            "it is in triton-3.8",
        ),
    ] {
        export(&format!("--format triton --gpu {arguments}")).refused(&[reason]);
    }
    export("--compiler llvm-22 --gpu gfx942 kpack=2").refused(&["use the triton format"]);
    export("--compiler triton-3.9 --gpu gfx942 --format hip").refused(&["use the triton format"]);
}

#[test]
fn hiprtc_gets_a_list_or_its_variable() {
    let start = "--format hiprtc --compiler rocm-7.2 --gpu gfx942 unroll-count=4";
    for (syntax, text) in [
        (
            "",
            r#"{"--offload-arch=gfx942", "-mllvm", "-unroll-count=4"}"#,
        ),
        (
            "--syntax python",
            "['--offload-arch=gfx942', '-mllvm', '-unroll-count=4']",
        ),
        (
            "--syntax sh",
            "HIPRTC_COMPILE_OPTIONS_APPEND='-mllvm -unroll-count=4'",
        ),
    ] {
        assert_eq!(export(&format!("{start} {syntax}")).ok(), text);
    }
    for (more, reason) in [
        ("--gpu gfx90a", "one GPU at a time"),
        ("fgpu-rdc", "linking or bundling"),
        ("--syntax sh xnack", "part of the target"),
    ] {
        export(&format!("{start} {more}")).refused(&[reason]);
    }
}

#[test]
fn only_a_rocm_release_vouches_for_hiprtcs_llvm() {
    let with = |compiler: &str, gpu: &str| {
        let setting = "amdgpu-sched-strategy=max-ilp";
        export(&format!(
            "--format hiprtc --compiler {compiler} --gpu {gpu} {setting}"
        ))
    };
    with("rocm-7.2", "gfx942").ok();
    with("rocm-6.3", "gfx942").refused(&["ROCm 6.4.1"]);
    with("llvm-22", "gfx942").refused(&["rocm-6.4.0"]);
    // Every ROCm that knows this GPU has the option.
    with("llvm-22", "gfx1250").ok();
}

#[test]
fn a_list_has_the_arguments_of_the_shell_line() {
    for arguments in [
        "--compiler llvm-22 --gpu gfx90a,gfx942 unroll-count=4 fgpu-rdc --link",
        "--compiler igc-2.40 --gpu pvc --format sycl cl-mad-enable fp-model=precise",
    ] {
        let line = export(&format!("{arguments} --flags-only"));
        let list = export(&format!("{arguments} --syntax c"));
        let json = format!("[{}]", list.ok().trim_matches(['{', '}']));
        let words: Vec<String> = serde_json::from_str(&json).unwrap();
        assert_eq!(Some(words), shlex::split(line.ok()));
    }
    for format in ["env", "cmake"] {
        let arguments = format!("--compiler llvm-22 --gpu gfx942 --format {format}");
        export(&format!("{arguments} --syntax python")).refused(&["has no python syntax"]);
    }
}

#[test]
fn a_search_for_a_front_end_leads_to_an_export_that_works() {
    let user = User::new();
    for (query, format) in [
        ("triton", "triton"),
        ("PyTorch", "hip"),
        ("flags for a pytorch extension", "hip"),
        ("hiprtc", "hiprtc"),
        ("cupy", "hiprtc"),
    ] {
        let hit = &user.run(&format!("search {query} --json")).json()[0];
        assert_eq!(hit["format"], format, "{query}");
        let syntax = hit["syntax"]
            .as_str()
            .map(|name| format!("--syntax {name}"));
        let syntax = syntax.unwrap_or_default();
        export(&format!("--gpu gfx942 --format {format} {syntax}")).ok();
    }
    let hits = user.run("search triton waves_per_eu --json").json();
    assert_eq!(hits[0]["id"], "triton/waves_per_eu");
    let shown = |more| user.run(&format!("show waves_per_eu {more}")).stdout;
    assert!(shown("").starts_with("amdgpu_waves_per_eu"));
    assert!(shown("--format triton").starts_with("triton/waves_per_eu"));
    assert!(user.run("show pytorch").ok().contains("--syntax python"));
}
