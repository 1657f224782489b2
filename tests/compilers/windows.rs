//! The shells and drivers of Windows: a real PowerShell, Wine's cmd, and the plans of clang-cl and icx.

use itertools::Itertools;
use serde_json::{Value, json};
use support::{User, awkward_value, column};

use crate::{Suite, samples};

const COMPILER_FOR_WINDOWS: &str = "x86_64-w64-mingw32-gcc";
/// Prints its arguments and then its variables as JSON would, so that no code page can change them.
const SHOW: &str = r#"#include <stdio.h>
void show(wchar_t **list) {
  printf("[\"\"");
  for (; *list; list++) {
    printf(",\"");
    for (wchar_t *unit = *list; *unit; unit++) printf("\\u%04x", *unit);
    printf("\"");
  }
  printf("]");
}
int wmain(int count, wchar_t **arguments, wchar_t **variables) {
  printf("["), show(arguments + 1), printf(","), show(variables), printf("]\n");
  return 0;
}"#;
const SHOW_IN_PYTHON: &str = "import json, os, sys
print(json.dumps([[''] + sys.argv[1:], [name + '=' + value for name, value in os.environ.items()]]))";

pub fn register(suite: &mut Suite) {
    suite.each("windows::powershell", &["pwsh"], &[], powershell);
    suite.each(
        "windows::powershell_splits",
        &["pwsh"],
        &[],
        powershell_splits,
    );
    suite.each("windows::cmd", &["wine-test"], &[COMPILER_FOR_WINDOWS], cmd);
    let drivers = ["clang-cl-19", "clang-cl-22", "icx-cl"];
    suite.each("windows::export", &drivers, &[], export_takes_effect);
    suite.each("windows::check", &drivers, &[], check_knows_what_is_ignored);
}

/// The JSON of exports with seeded values. Each line ends with a command named `hipcc`, `ocloc` or `icpx`.
fn exports(user: &User, syntax: &str) -> Vec<Value> {
    let intel = "--compiler igc-2.40 --gpu bmg-g21 cl-std=CL2.0 nocompaction";
    let starts = [
        (
            "--compiler llvm-22 --gpu gfx90a:xnack+ --format hip",
            "filter-print-funcs",
        ),
        (
            "--compiler llvm-22 --gpu gfx90a --format env",
            "filter-print-funcs",
        ),
        (&format!("{intel} --format ocloc"), "igc-api/D"),
        (&format!("{intel} --format sycl"), "PrintAfter"),
        (&format!("{intel} --format sycl-fallback"), "igc-api/D"),
        (&format!("{intel} --format env"), "PrintAfter"),
    ];
    let (mut random, mut exports) = (fastrand::Rng::with_seed(8), Vec::new());
    for (start, option) in starts {
        let before = exports.len();
        for value in (0..40)
            .map(|_| awkward_value(&mut random))
            .chain(["0.5".into()])
        {
            let setting = shlex::try_quote(&format!("{option}={value}"))
                .unwrap()
                .into_owned();
            let export = user.run(&format!(
                "export --json --syntax {syntax} {start} {setting}"
            ));
            match export.code {
                Some(0) => exports.push(export.json()),
                _ => export.refused(&["error: "]),
            }
        }
        assert!(exports.len() > before, "{start} refused every value");
    }
    assert!(exports.len() > 80, "{}", exports.len());
    exports
}

/// `then` stands between a variable and the command that is to see it.
fn script(exports: &[Value], then: &str) -> String {
    let line = |export: &Value| match export["program"] == json!([]) {
        true => format!("{}{then}hipcc last", export["command"].as_str().unwrap()),
        false => format!("{} last", export["command"].as_str().unwrap()),
    };
    exports.iter().map(line).join("\n")
}

fn assert_received(exports: &[Value], printed: &str) {
    assert_eq!(printed.lines().count(), exports.len(), "{printed}");
    for (export, line) in exports.iter().zip(printed.lines()) {
        let [arguments, variables]: [Vec<Value>; 2] = serde_json::from_str(line).unwrap();
        let [program, own] = ["program", "arguments"].map(|part| export[part].as_array().unwrap());
        let expected = program
            .iter()
            .skip(1)
            .chain(own)
            .cloned()
            .chain([json!("last")]);
        assert_eq!(
            arguments[1..],
            expected.collect_vec(),
            "{}",
            export["command"]
        );
        for (name, value) in export["environment"].as_object().unwrap() {
            let assignment = json!(format!("{name}={}", value.as_str().unwrap()));
            assert!(variables.contains(&assignment), "{}", export["command"]);
        }
    }
}

/// With programs that print what they get, and a way to run a script.
fn in_powershell(pwsh: &str) -> (User, impl Fn(&User, &str) -> String) {
    let (user, pwsh) = (User::new(), which::which(pwsh).unwrap());
    for program in ["hipcc", "ocloc", "icpx"] {
        user.install(
            program,
            &format!("exec python3 -S -c \"{SHOW_IN_PYTHON}\" \"$@\""),
        );
    }
    let run = move |user: &User, script: &str| {
        user.write("run.ps1", script);
        let line = format!(
            "PATH=$PATH:/usr/bin:/bin POWERSHELL_TELEMETRY_OPTOUT=1 {} -NoProfile -File run.ps1",
            pwsh.display()
        );
        user.shell(&line).ok().to_owned()
    };
    (user, run)
}

/// `Legacy` stands in for Windows PowerShell 5.1.
fn powershell(pwsh: &'static str) {
    let (user, run) = in_powershell(pwsh);
    let exports = exports(&user, "powershell");
    let lines = script(&exports, "; ");
    for mode in ["Standard", "Legacy"] {
        let script = format!("$PSNativeCommandArgumentPassing = '{mode}'\n{lines}");
        assert_received(&exports, &run(&user, &script));
    }
}

fn powershell_splits(pwsh: &'static str) {
    let (user, run) = in_powershell(pwsh);
    let flags = "-cl-std=CL2.0 -mllvm=-x=0.5 -fsycl-targets=intel_gpu_pvc,spir64 --offload-arch=gfx90a,gfx942 \
        --x=1.2 -DA=C:\\x.y -I.\\x -mcpu=gfx90a:xnack+ -O3 -Wl,-x -DGPU_TARGETS=gfx90a;gfx942 /clang:-x=0.5";
    let attempt = |flag| {
        format!(
            "try {{ Invoke-Expression 'hipcc {flag}' | Out-String -NoNewline }} catch {{ '[[], []]' }}"
        )
    };
    let printed = run(&user, &flags.split(' ').map(attempt).join("\n"));
    for (flag, line) in flags.split(' ').zip_eq(printed.lines()) {
        let is_whole = serde_json::from_str::<Value>(line).unwrap()[0] == json!(["", flag]);
        user.write("build.ps1", format!("hipcc {flag}"));
        let report = user.run("check --json --compiler llvm-22 build.ps1").json();
        let is_reported = column(&report["findings"], "rule").contains(&"split-by-shell");
        assert_ne!(is_whole, is_reported, "{flag}");
    }
}

/// Each line is run from a batch file.
fn cmd(wine: &'static str) {
    let user = User::with_compilers();
    user.write("show.c", SHOW);
    let copies = "cp hipcc.exe ocloc.exe && cp hipcc.exe icpx.exe";
    user.shell(&format!(
        "{COMPILER_FOR_WINDOWS} -municode show.c -o hipcc.exe && {copies}"
    ))
    .ok();
    let mut exports = exports(&user, "cmd");
    // A batch file is read in the console's code page.
    exports.retain(|export| export["command"].as_str().unwrap().is_ascii());
    let lines = script(&exports, "\n").replace('\n', "\r\n");
    user.write("run.bat", format!("@echo off\r\n{lines}\r\n"));
    assert_received(&exports, user.shell(&format!("{wine} cmd /c run.bat")).ok());
}

/// One of these drivers, and the usual driver that it is held against.
struct Driver {
    user: User,
    usual: String,
    /// The arguments of `gpuflags` for its GPU and its set of flags.
    gpu: &'static str,
    set: &'static str,
}

impl Driver {
    fn new(name: &'static str) -> Self {
        let user = User::with_compilers();
        user.write("k.cpp", "");
        let (usual, gpu, set) = match name {
            "icx-cl" => ("icpx".into(), "pvc", "icpx"),
            _ => (name.replace("-cl", ""), "gfx90a", "clang"),
        };
        Self {
            user,
            usual,
            gpu,
            set,
        }
    }

    fn settings(&self) -> Vec<String> {
        let Self { usual, set, .. } = self;
        let options = self
            .user
            .run(&format!("list --json --compiler {usual} --set {set}"))
            .json();
        let first = |option| samples::settings(option).into_iter().take(2);
        options.as_array().unwrap().iter().flat_map(first).collect()
    }

    /// Without what differs from one run or command line to the next.
    fn plan(&self, line: &str) -> String {
        let source = match self.set {
            "clang" if line.contains("-cl") => "/clang:-nogpulib /clang:-nogpuinc -xhip k.cpp",
            "clang" => "-nogpulib -nogpuinc -xhip k.cpp",
            _ => "k.cpp",
        };
        let printed = self.user.shell(&format!("{line} -### {source}")).stderr;
        let unique = regex::Regex::new(r#"/tmp/[^" ,]*|-cuid=\w+|unique-prefix=\w+|"-(dwarf-debug-flags|record-command-line)" "[^"]*""#).unwrap();
        let lines = printed
            .lines()
            .filter(|line| line.starts_with(" \"") || line.contains("ignored"));
        lines.map(|line| unique.replace_all(line, "")).join("\n")
    }
}

/// Each flag adds to the plan all that it adds to the usual driver's plan for Windows.
fn export_takes_effect(name: &'static str) {
    let driver = Driver::new(name);
    let plans = |settings: &str| {
        let export = |compiler: &str| {
            let arguments = format!(
                "export --gpu {} --compiler {compiler} {settings}",
                driver.gpu
            );
            Some(driver.user.run(&arguments)).filter(|export| export.code == Some(0))
        };
        let usual = format!(
            "{} --target=x86_64-pc-windows-msvc",
            export(&driver.usual)?.ok()
        );
        let own = export(name).unwrap().ok().to_owned();
        let report = driver
            .user
            .run_with_input(&format!("check --json --compiler {name} -"), &own);
        assert!(!report.stdout.contains("ignored-by-cl"), "{own}");
        Some([own, usual].map(|line| driver.plan(&line)))
    };
    // The two modes name files, choose a C runtime and write assembly in their own ways.
    let differs = regex::Regex::new(r#"-input=|-defaultlib:|-D_MT|^"-mllvm"$"#).unwrap();
    let words = |plan: &str| {
        let alike = plan
            .split([' ', '\n'])
            .filter(|word| !differs.is_match(word));
        alike.map(str::to_owned).counts()
    };
    let [own_start, usual_start] = plans("").unwrap().map(|plan| words(&plan));
    let more = match driver.set {
        "clang" => ["amdgpu-early-ifcvt", "unroll-count=4"],
        _ => [
            "nocompaction cl-mad-enable",
            "--format openmp fopenmp-target-buffers=4GB",
        ],
    };
    let (mut lost, mut effects) = (Vec::new(), 0);
    for settings in driver.settings().iter().map(String::as_str).chain(more) {
        let Some([own, usual]) = plans(settings) else {
            continue;
        };
        assert!(!own.contains("unknown argument"), "{settings}: {own}");
        let (own, usual) = (words(&own), words(&usual));
        let is_new = |word: &&String| !usual_start.contains_key(*word) && word.starts_with("\"-");
        let is_gone = |word: &&String| !usual.contains_key(*word) && own_start.contains_key(*word);
        let added = usual.keys().filter(is_new).map(|word| (word, true));
        for (word, is_wanted) in
            added.chain(usual_start.keys().filter(is_gone).map(|word| (word, false)))
        {
            effects += 1;
            if own.contains_key(word) != is_wanted {
                lost.push(format!("{settings}: {word}"));
            }
        }
    }
    assert!(lost.is_empty() && effects > 20, "{effects}: {lost:#?}");
}

/// Given the usual driver's line, `check` objects exactly where this driver says that it ignores a word.
fn check_knows_what_is_ignored(name: &'static str) {
    let driver = Driver::new(name);
    let mut verdicts = Vec::new();
    for settings in driver.settings() {
        let format = if settings.contains("openmp") {
            "--format openmp"
        } else {
            ""
        };
        let arguments = format!(
            "export --flags-only --gpu {} --compiler {} {format} {settings}",
            driver.gpu, driver.usual
        );
        let flags = driver.user.run(&arguments).stdout;
        for flags in [flags.trim(), &flags.trim().replace("-Xarch_device ", "")]
            .into_iter()
            .unique()
        {
            let line = format!("{name} {flags}");
            let report = driver
                .user
                .run_with_input(&format!("check --json --compiler {name} -"), &line);
            let is_reported = report.stdout.contains("ignored-by-cl");
            // MSVC's levels of optimisation are taken, and any other is only called unused.
            if !settings.starts_with("clang/O=") {
                assert_eq!(
                    is_reported,
                    driver.plan(&line).contains("unknown argument ignored"),
                    "{line}"
                );
                verdicts.push(is_reported);
            }
        }
    }
    assert!(!verdicts.into_iter().all_equal());
}
