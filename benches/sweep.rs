//! Times a sweep of one kernel beside whole compiles: `cargo bench --bench sweep [-- FILE ARGUMENT...]`.
//!
//! The arguments are those of `gpuflags sweep`. `docs/developers/measurements.md` has the method.

use std::process::{Command, Stdio};
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;
use support::{binary, kernel};

/// Whole compiles are slow and all alike, so only one in this many is run.
const SAMPLING: usize = 8;

fn main() {
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect_vec();
    if arguments.is_empty() {
        let rest =
            "--compiler hipcc-debian --gpu gfx90a --name 'smooth<double, 64>' -- -DWITH_RUNTIME";
        arguments.push(kernel("hip-instances.hip"));
        arguments.extend(shlex::split(rest).unwrap());
    }
    let (cache, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let sweep = |more: &[&str]| {
        let mut command = Command::new(binary());
        command
            .args(["sweep", "--json", "--set", "amdgpu,llvm,visa,igc-keys"])
            .args(more)
            .args(&arguments);
        let start = Instant::now();
        let output = command
            .env("XDG_CACHE_HOME", cache.path())
            .stderr(Stdio::inherit())
            .output();
        let found: Value = serde_json::from_slice(&output.unwrap().stdout).expect("a sweep");
        (start.elapsed().as_secs_f64(), found)
    };
    // A compiler is probed once, at its first use, and that is not what is being measured.
    sweep(&["--only", "none", "--vary", "UNUSED=1"]);
    std::fs::remove_dir_all(cache.path().join("gpuflags/compiles")).unwrap();
    let ((first, found), (again, _)) = (sweep(&[]), sweep(&[]));

    let lists = ["changed", "unchanged", "failed"].map(|list| found[list].as_array().unwrap());
    let count: usize = lists.iter().map(|list| list.len()).sum();
    // Settings that change nothing take as long as the baseline, so the estimate errs low.
    let sample = lists[1].iter().take(count.div_ceil(SAMPLING)).collect_vec();
    let start = Instant::now();
    sample.par_iter().with_max_len(1).for_each(|attempt| {
        let words: Vec<String> = serde_json::from_value(attempt["arguments"].clone()).unwrap();
        // A sweep is not credited with leaving out the host's compile.
        let is_hip = words.iter().any(|word| word == "hip");
        let only_device = is_hip.then_some("--cuda-device-only");
        let output = Command::new(&words[0])
            .args(&words[1..])
            .args(only_device)
            .current_dir(&scratch)
            .output();
        assert!(output.unwrap().status.success());
    });
    let whole = start.elapsed().as_secs_f64() * count as f64 / sample.len() as f64;
    println!("{count} settings: whole compiles on all cores would take {whole:.0} s");
    println!(
        "  the sweep: {first:.1} s, {:.1} times faster",
        whole / first
    );
    println!("  the same sweep again: {again:.1} s");
}
