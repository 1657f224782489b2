//! Times `gpuflags kernels` beside LLVM's tools: `cargo bench --bench kernels [-- PATH...]`.
//!
//! A path is a library, a folder of code objects named `*.co`, or a wheel, which has no peer.
//!
//! It needs `llvm-objdump-22`, `llvm-readelf-22` and GNU `time`. `docs/developers/measurements.md` has the method.

use std::path::Path;
use std::time::{Duration, Instant};

use support::{User, binary};

const ROUNDS: usize = 5;
const FOLDER_PEER: &str = "find lib.so/ -name '*.co' -print0 | xargs -0 llvm-readelf-22 --notes";
const PEER: &str = "llvm-objdump-22 --offloading lib.so && llvm-readelf-22 --notes lib.so*amdhsa*";

fn main() {
    let arguments = std::env::args().skip(1);
    let mut libraries: Vec<_> = arguments.filter(|word| !word.starts_with("--")).collect();
    if libraries.is_empty() {
        libraries.push(support::rocrand().display().to_string());
    }
    for library in libraries {
        measure(Path::new(&library));
    }
}

fn measure(library: &Path) {
    let user = User::with_compilers();
    let whole_path = dunce::canonicalize(library).expect("the library");
    std::os::unix::fs::symlink(&whole_path, user.home().join("lib.so")).unwrap();
    let (table, json) = (
        format!("'{}' kernels lib.so", binary()),
        format!("'{}' kernels lib.so --json", binary()),
    );

    if library.extension().is_some_and(|own| own == "whl") {
        let (seconds, peak) = (
            time(&user, &json).as_secs_f64(),
            peak_megabytes(&user, &json),
        );
        return println!(
            "{}: {seconds:.1} s, peak memory {peak} MB",
            library.display()
        );
    }
    let peer = if library.is_dir() { FOLDER_PEER } else { PEER };

    // They take turns, so that noise falls on all alike.
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        for (line, times) in [peer, &table, &json].into_iter().zip(&mut times) {
            times.push(time(&user, line));
        }
        user.shell("rm -f lib.so?*").ok();
    }
    let [peer, of_table, of_json] = times.map(median);
    println!("{}: LLVM's tools take {peer:.3} s", library.display());
    for (what, line, seconds) in [("table", &table, of_table), ("JSON", &json, of_json)] {
        let (ratio, peak) = (seconds / peer, peak_megabytes(&user, line));
        println!("  {what}: {seconds:.3} s, ratio {ratio:.2}, peak memory {peak} MB");
    }
}

fn time(user: &User, line: &str) -> Duration {
    let start = Instant::now();
    user.shell(&format!("({line}) >/dev/null")).ok();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

fn peak_megabytes(user: &User, line: &str) -> u64 {
    user.shell(&format!("env time -f %M -o peak {line} >/dev/null"))
        .ok();
    user.read("peak").trim().parse::<u64>().unwrap() * 1024 / 1_000_000
}
