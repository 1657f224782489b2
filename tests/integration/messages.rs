//! The cause that `check` gives for a message fits the rest of the log.

use serde_json::Value;
use support::User;

fn findings(arguments: &str, log: &str) -> Vec<Value> {
    let command = format!("check --json --compiler llvm-22 --compiler igc-2.40 {arguments} -");
    let report = User::new().run_with_input(&command, log).json();
    let all = report["findings"].as_array().unwrap().iter();
    all.filter(|finding| !finding["problem"].is_null())
        .cloned()
        .collect()
}

fn problems(log: &str) -> Vec<String> {
    let name = |finding: Value| finding["problem"].as_str().unwrap().to_owned();
    findings("", log).into_iter().map(name).collect()
}

/// The only message's cause and fix have all of `has`, and none of `lacks`.
#[track_caller]
fn assert_answer(arguments: &str, log: &str, has: &[&str], lacks: &[&str]) {
    let found = findings(arguments, log);
    let [finding] = &found[..] else {
        panic!("{found:#?}")
    };
    let answer = format!("{} {}", finding["message"], finding["fix"]);
    for phrase in has {
        assert!(answer.contains(phrase), "no `{phrase}` in {answer}");
    }
    for phrase in lacks {
        assert!(!answer.contains(phrase), "`{phrase}` in {answer}");
    }
}

#[test]
fn a_capture_chooses_the_cause() {
    let undefined = "lld: error: undefined hidden symbol:";
    assert_answer(
        "",
        &format!("{undefined} __ocml_exp_f32"),
        &["device library"],
        &["-fgpu-rdc"],
    );
    assert_answer(
        "",
        &format!("{undefined} helper(int)"),
        &["-fgpu-rdc"],
        &["device library"],
    );
}

#[test]
fn words_elsewhere_in_the_log_choose_the_cause() {
    let message = "HIP error: invalid device function";
    let from_python = format!("File \"/v/site-packages/torch/nn/linear.py\", line 9\n{message}");
    assert_answer(
        "--gpu gfx1151",
        &from_python,
        &["PyTorch package", "gfx1151"],
        &["GPU_TARGETS"],
    );
    assert_answer(
        "--gpu gfx1151",
        message,
        &["--offload-arch=gfx1151"],
        &["PyTorch"],
    );
}

#[test]
fn the_gpu_chooses_the_cause() {
    let hang = "HW Exception by GPU node-1 (Agent handle: 0x1) reason :GPU Hang";
    assert_answer("--gpu gfx1151", hang, &["cwsr_enable"], &["(1)"]);
    assert_answer("--gpu gfx942", hang, &["(1)"], &["cwsr_enable"]);
}

#[test]
fn without_evidence_the_likely_causes_are_numbered_with_how_to_tell() {
    let log = "RuntimeError: No HIP GPUs are available";
    let numbered = ["(1) the user", ", if rocminfo", "(1) join", "(3) install"];
    assert_answer("", log, &numbered, &["WSL"]);
    let on_wsl = format!("Linux-6.6-microsoft-standard-WSL2\n{log}");
    assert_answer("", &on_wsl, &["most likely this is WSL"], &["(1)"]);
}

#[test]
fn cuda_in_a_log_does_not_say_whose_gpu_it_is() {
    let log = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
    assert_answer("", log, &["not NVIDIA's"], &[]);
    assert_answer("--gpu gfx1100", log, &[], &["NVIDIA"]);
    assert_answer(
        "",
        &format!("{log}\nconsider passing AMD_SERIALIZE_KERNEL=3"),
        &[],
        &["NVIDIA"],
    );
    for nvidias in [
        "consider passing CUDA_LAUNCH_BLOCKING=1",
        "GPU 0: NVIDIA GeForce GTX 1060\nHIP runtime version: N/A",
        "sm_120 is not compatible with this chip",
    ] {
        assert_eq!(problems(&format!("{log}\n{nvidias}")), [""; 0], "{nvidias}");
    }
}

#[test]
fn the_same_words_are_each_vendors_own_problem() {
    let crash = "error: clang frontend command failed due to signal (use -v to see invocation)";
    assert_eq!(problems(crash), [""; 0]);
    assert_eq!(
        problems(&format!("{crash}\nTarget: amdgcn-amd-amdhsa")),
        ["llvm-crashed"]
    );
    assert_eq!(problems(&format!("icpx: {crash}")), ["icpx-crashed"]);
}

#[test]
fn a_failed_step_gives_way_to_the_error_that_says_why() {
    let step = "MIOpen(HIP): Error [Compile] a.cpp: HIPRTC_ERROR_COMPILATION (6)";
    assert_eq!(problems(step), ["run-time-compile-failed"]);
    let with_reason = format!("{step}\na.hpp:3:10: fatal error: 'type_traits' file not found");
    assert_eq!(problems(&with_reason), ["missing-cpp-library"]);
}

#[test]
fn a_paragraph_of_cmake_is_one_message_with_its_heading() {
    let log = "#8 0.4 CMake Warning at CMakeLists.txt:4 (find_package):\n\
               #8 0.4   Could not find a package configuration file\n\
               #8 0.4   provided by \"hipblas\" with any of the following names:";
    let found = findings("", log);
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(found[0]["problem"], "cmake-lacks-rocm-package");
    assert_eq!(found[0]["severity"], "warning");
}

#[test]
fn an_override_is_advised_only_where_there_may_be_code_for_it() {
    let advised = |gpu: &str, folder: &str, listed: &str| {
        let log = format!(
            "rocBLAS error: Cannot read {folder}TensileLibrary.dat: Illegal seek for GPU arch : {gpu}\n{listed}"
        );
        let printed = User::new()
            .run_with_input("check --compiler llvm-22 --json -", log)
            .stdout;
        let (_, rest) = printed.split_once("HSA_OVERRIDE_GFX_VERSION=")?;
        Some(rest.split(',').next()?.to_owned())
    };
    let list = " List of available TensileLibrary Files :\n\"/l/TensileLibrary_lazy_gfx1100.dat\"";
    assert_eq!(advised("gfx1103", "/l/", "").unwrap(), "11.0.2");
    assert_eq!(advised("gfx1103", "/l/", list).unwrap(), "11.0.0");
    assert_eq!(advised("gfx1201", "/l/", list), None);
    assert_eq!(advised("gfx906", "/l/", ""), None);
    assert_eq!(advised("gfx1103", r"C:\l\", ""), None);
}
