//! Times a repeated question and a toggle in the explorer, beside a whole compile of the file:
//! `cargo bench --bench answers [-- FILE ARGUMENT...]`.
//!
//! The arguments are those of `gpuflags kernels`. `docs/developers/measurements.md` has the method.

use std::time::{Duration, Instant};

use itertools::Itertools;
use support::terminal::ESCAPE;
use support::{User, binary, kernel};

const ROUNDS: usize = 5;
/// The front end reads none of them.
const TOGGLES: [&str; ROUNDS] = [
    "misched-cluster=off",
    "amdgpu-sdwa-peephole=off",
    "amdgpu-dpp-combine=off",
    "amdgpu-load-store-vectorizer=off",
    "amdgpu-early-ifcvt=on",
];

fn main() {
    let arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let mut arguments = arguments.collect_vec();
    if arguments.is_empty() {
        arguments.push(kernel("hip-instances.hip"));
        let rest = "--compiler hipcc-debian --gpu gfx90a -- -DWITH_RUNTIME";
        arguments.extend(shlex::split(rest).unwrap());
    }
    let user = User::with_compilers();
    let ask = |megabytes: &str| {
        let mut command = user.command(binary());
        command
            .arg("kernels")
            .args(&arguments)
            .env("GPUFLAGS_CACHE_MB", megabytes);
        timed(|| assert!(command.output().unwrap().status.success()))
    };
    // A compiler is probed once, at its first use, and that is not what is being measured.
    ask("500");
    let (whole, again): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (ask("0"), ask("500"))).unzip();
    let whole = median(whole);
    let report = |what: &str, times| {
        let time = median(times).as_secs_f64();
        println!(
            "{what}: {time:.2} s, {:.2} of a whole compile",
            time / whole.as_secs_f64()
        );
    };
    println!("a whole compile: {:.2} s", whole.as_secs_f64());
    report("asking again", again);

    let for_explorer = [&["--kernel".to_owned()], &arguments[..]].concat();
    let mut terminal = user.in_terminal(binary(), &for_explorer, (140, 40));
    terminal.see("the code is identical");
    let toggles = TOGGLES.map(|toggle| {
        // A user takes this long to find the next option.
        std::thread::sleep(2 * whole);
        terminal.press(toggle).see(toggle);
        let start = Instant::now();
        let screened = timed(|| _ = terminal.press("\r").see("screened, confirming"));
        terminal.until("the whole compile", |now| {
            !now.screen().contents().contains("confirming")
        });
        let confirmed = start.elapsed();
        terminal.press(ESCAPE).see("or paste a flag line");
        (screened, confirmed)
    });
    let (screened, confirmed) = toggles.into_iter().unzip();
    report("a toggle's screened figures", screened);
    report("its confirmed figures", confirmed);
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
