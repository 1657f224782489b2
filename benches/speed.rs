//! Measures the release binary beside its yardsticks, in one run: `cargo bench`.
//!
//! It needs Linux, and `fzf` and `llc-22` on `PATH`. `docs/developers/measurements.md` has the method.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant};

use itertools::Itertools;
use support::terminal::Terminal;
use support::{User, binaries, binary};

const SCREEN: (u16, u16) = (140, 40);
const QUERIES: [&str; 8] = [
    "spill",
    "unrol treshold",
    "shared memory",
    "amdgpu-enable-vopd",
    "7900 xtx",
    "a",
    "builtin mfma f32",
    "matrix 12",
];
/// As many as a large real library has for one GPU.
const KERNELS: u64 = 7200;
/// The last thing that the explorer writes in a frame is where the cursor goes, after showing it.
const FRAME_END: &[u8] = b"\x1b[?25h";

fn main() {
    let [fzf, llc] =
        ["fzf", "llc-22"].map(|name| which::which(name).expect(name).display().to_string());
    let user = User::with_compilers();
    user.write(
        "rows",
        [user.run("list").ok(), user.run("gpus").ok()].join("\n"),
    );
    // The first probe is not what is being measured.
    user.run("export --gpu gfx942 --compiler llc-22").ok();

    start_to_exit(&user, &fzf, &llc);
    first_frame(&user, &fzf);
    user.write("library.hsaco", library());
    for compiler in ["llvm-22", "llc-22"] {
        interaction(&user, compiler);
    }
    scaling(&user);
    compilation_database(&user);
    distinct_commands(&user);
}

/// The median of each, in milliseconds. They take turns, so that noise falls on all alike.
fn medians<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> [f64; N] {
    let times = (0..rounds)
        .map(|_| contenders.each_mut().map(|run| run()))
        .collect_vec();
    std::array::from_fn(|index| percentile(times.iter().map(|round| round[index]), 50))
}

fn percentile(times: impl Iterator<Item = Duration>, percent: usize) -> f64 {
    let sorted = times.sorted().collect_vec();
    sorted[(sorted.len() - 1) * percent / 100].as_secs_f64() * 1e3
}

fn time(user: &User, program: &str, arguments: &[&str]) -> Duration {
    let mut command = user.command(program);
    let rows = File::open(user.home().join("rows")).unwrap();
    command
        .args(arguments)
        .stdin(rows)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    assert!(
        command.status().unwrap().success(),
        "{program} {arguments:?}"
    );
    start.elapsed()
}

fn start_to_exit(user: &User, fzf: &str, llc: &str) {
    let grep = format!("'{llc}' --help-hidden | grep spill");
    let [ours, of_fzf, of_llc] = medians(
        300,
        [
            &mut || time(user, binary(), &["search", "spill"]),
            &mut || time(user, fzf, &["--filter", "spill"]),
            &mut || time(user, "/bin/sh", &["-c", &grep]),
        ],
    );
    println!("search spill: {ours:.2} ms");
    println!("  fzf --filter: {of_fzf:.2} ms, ratio {:.2}", ours / of_fzf);
    println!(
        "  llc --help-hidden | grep: {of_llc:.2} ms, ratio {:.2}",
        ours / of_llc
    );
}

fn first_frame(user: &User, fzf: &str) {
    let until_a_row_shows = |line: String| {
        let start = Instant::now();
        let mut terminal = user.in_terminal("/bin/sh", &["-c", &line], SCREEN);
        let elapsed = (terminal.see("amdgpu-"), start.elapsed()).1;
        terminal.press("\x03").finish();
        elapsed
    };
    let [ours, of_fzf] = medians(
        60,
        [
            &mut || until_a_row_shows(format!("exec '{}' --gpu gfx942", binary())),
            &mut || until_a_row_shows(format!("exec '{fzf}' <rows")),
        ],
    );
    println!("first frame: {ours:.1} ms; fzf: {of_fzf:.1} ms");
}

fn library() -> Vec<u8> {
    let kernel = |n: u64| {
        let name = format!(
            "_ZL13matrix_kernelILi{}ELi{}EEvPKcS1_Pfiiii",
            n / 64,
            n % 64
        );
        binaries::amd_kernel(&name, 8 + n % 120, n.is_multiple_of(50).into())
    };
    binaries::code_object(binaries::GFX90A, &(0..KERNELS).map(kernel).collect_vec())
}

/// Types in each view, with a large binary loaded and its worst kernel picked.
fn interaction(user: &User, compiler: &str) {
    let line =
        format!("--gpu gfx90a --compiler {compiler} --compiler igc-2.40 --kernel library.hsaco");
    let mut terminal = user.in_terminal(binary(), &line.split(' ').collect_vec(), SCREEN);
    terminal.see(&format!("{compiler} · "));
    terminal
        .see(&format!("{KERNELS}/{KERNELS}"))
        .press("\r")
        .see("as built in");
    println!("key to frame with {compiler}:");
    for view in ["Options", "GPUs", "Features", "Values", "Kernels"] {
        let times = typing_times(&mut terminal);
        let [median, tail] = [50, 99].map(|percent| percentile(times.iter().copied(), percent));
        println!("  {view}: median {median:.2} ms, 99th percentile {tail:.2} ms");
        key_to_frame(&mut terminal, "\t");
    }

    let process = format!("/proc/{}", terminal.child.process_id().unwrap());
    let before = nanoseconds_on_cpu(&process);
    std::thread::sleep(Duration::from_secs(3));
    let status = fs::read_to_string(format!("{process}/status")).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap()
        .trim();
    println!(
        "  idle for 3 s: {} ns of CPU; peak memory {peak}",
        nanoseconds_on_cpu(&process) - before
    );
}

/// Types each query, moves down and deletes the query, several times over.
fn typing_times(terminal: &mut Terminal) -> Vec<Duration> {
    const ROUNDS: usize = 10;
    let keys = QUERIES.iter().flat_map(|query| {
        let letters = query.chars().map(String::from);
        letters
            .chain(["\x1b[B".into()])
            .chain(query.chars().map(|_| "\x7f".into()))
    });
    let rounds = std::iter::repeat_n(keys, ROUNDS).flatten();
    rounds.map(|key| key_to_frame(terminal, &key)).collect()
}

fn key_to_frame(terminal: &mut Terminal, key: &str) -> Duration {
    terminal.transcript.clear();
    let start = Instant::now();
    terminal.press(key).until("a frame", |terminal| {
        memchr::memmem::find(&terminal.transcript, FRAME_END).is_some()
    });
    start.elapsed()
}

fn nanoseconds_on_cpu(process: &str) -> u64 {
    std::thread::sleep(Duration::from_millis(100));
    let threads = fs::read_dir(format!("{process}/task")).unwrap();
    let statistics =
        threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
    statistics
        .map(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

/// The extra rows come from made-up definition files, as a user's own would.
fn scaling(user: &User) {
    let shipped = user.read("rows").lines().count();
    for (file, total) in [("few.td", 2 * shipped), ("many.td", 20 * shipped)] {
        let entry = |n| {
            format!(
                "defm : BoolField<\"amdgpu-knob-{n}\", \"true\", \"Knob {n} may spill, in {} ways\">;\n",
                n % 97
            )
        };
        user.write(file, (shipped..total).map(entry).join(""));
    }
    let search = |file| time(user, binary(), &["search", "spill", "--compiler", file]);
    let [few, many] = medians(
        30,
        [&mut || search("./few.td"), &mut || search("./many.td")],
    );
    println!(
        "search in {} rows: {few:.1} ms; in ten times as many: {many:.1} ms, ratio {:.1}",
        2 * shipped,
        many / few
    );
}

fn compilation_database(user: &User) {
    let entry = |n: usize| {
        let includes = (0..12)
            .map(|k| format!("-I/project/library{k}/include -DWITH_PART_{k}=1"))
            .join(" ");
        let command = format!(
            "/opt/rocm/llvm/bin/clang++ {includes} -DUNIT=\\\"{n}\\\" -O3 -std=c++20 -Wall -fPIC -x hip --offload-arch=gfx90a \
             --offload-arch=gfx942 -mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-enable-vopd=0 -o obj/k{n}.o -c src/k{n}.hip"
        );
        serde_json::json!({"directory": "/project/build", "command": command, "file": format!("src/k{n}.hip")})
    };
    let text = serde_json::to_string_pretty(&(0..61_000).map(entry).collect_vec()).unwrap();
    user.write("compile_commands.json", &text);
    let [check] = medians(
        5,
        [&mut || {
            time(
                user,
                binary(),
                &["check", "compile_commands.json", "--compiler", "llvm-22"],
            )
        }],
    );
    println!(
        "check of a {} MB compilation database: {check:.0} ms",
        text.len() / 1_000_000
    );
}

/// No two are alike, so each is judged in full.
fn distinct_commands(user: &User) {
    const COMMANDS: usize = 20_000;
    let command = |n| format!("hipcc --offload-arch=gfx942 -mllvm -unroll-count={n} -c k.hip\n");
    user.write("build.sh", (1..=COMMANDS).map(command).join(""));
    let arguments = ["check", "build.sh", "--compiler", "llvm-22"];
    let [check] = medians(5, [&mut || time(user, binary(), &arguments)]);
    println!("check of {COMMANDS} different commands: {check:.0} ms");
}
