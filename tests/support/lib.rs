//! Runs the real binary as a user with an empty home would.

pub mod binaries;
#[cfg(unix)]
pub mod stand_ins;
#[cfg(unix)]
pub mod terminal;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// The `gpuflags` that Cargo built with this test or benchmark, which runs from `deps/` beside it.
pub fn binary() -> &'static str {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        let test = std::env::current_exe().unwrap();
        // Cargo says where it is only since version 1.94.
        let beside = test.parent().unwrap().with_file_name("gpuflags");
        let beside = beside.with_extension(std::env::consts::EXE_EXTENSION);
        std::env::var_os("CARGO_BIN_EXE_gpuflags").map_or(beside, PathBuf::from)
    });
    PATH.to_str().unwrap()
}

/// A home and working folder of its own, on a machine with no GPU, desktop or tmux.
pub struct User {
    home: TempDir,
    path: std::ffi::OsString,
}

#[derive(Debug)]
pub struct Output {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Default for User {
    fn default() -> Self {
        Self::new()
    }
}

impl User {
    /// With no compiler installed.
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self {
            path: home.path().join("bin").into(),
            home,
        }
    }

    /// With this machine's `PATH`.
    pub fn with_compilers() -> Self {
        Self {
            path: std::env::var_os("PATH").unwrap(),
            ..Self::new()
        }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn environment(&self) -> [(&'static str, &OsStr); 5] {
        let home = self.home().as_os_str();
        [
            ("HOME", home),
            ("PATH", &self.path),
            ("GPUFLAGS_SYSFS", home),
            ("ROCM_PATH", home),
            ("ONEAPI_ROOT", home),
        ]
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.environment())
            .current_dir(self.home());
        // There `HOME` moves nothing, and no program starts without the system's own variables.
        if cfg!(windows) {
            let folders = [
                ("CONFIG", ".config"),
                ("DATA", ".local/share"),
                ("CACHE", ".cache"),
            ];
            command.envs(
                folders.map(|(kind, name)| (format!("XDG_{kind}_HOME"), self.home().join(name))),
            );
            let system = ["SystemRoot", "TMP"].map(|name| (name, std::env::var_os(name).unwrap()));
            // The expected lines are for sh, as in Git Bash.
            command.envs(system).env("MSYSTEM", "MINGW64");
        }
        command
    }

    /// `gpuflags` with these arguments, split as a shell would.
    pub fn run(&self, arguments: &str) -> Output {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        // The backslashes of a path on Windows are no escapes.
        let home = self.home().to_str().unwrap();
        let arguments = arguments.replace(home, &home.replace('\\', "/"));
        finish(
            self.command(binary())
                .args(shlex::split(&arguments).unwrap()),
            input.as_ref(),
        )
    }

    /// A line for a real `sh`, in the home folder.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Output {
        finish(self.command("/bin/sh").args(["-c", line]), b"")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(native(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// A shell script that stands in for a program, on the `PATH` of `User::new`.
    #[cfg(unix)]
    pub fn install(&self, name: &str, script: &str) -> PathBuf {
        let text = self.write(
            &format!("scripts/{name}"),
            format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"),
        );
        let path = self.home().join("bin").join(name);
        // Another process writes it: a file that a forking test thread holds open cannot be run.
        let install = format!(
            "PATH=/usr/bin:/bin; mkdir -p bin && install '{}' bin",
            text.display()
        );
        self.shell(&install).ok();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.home().join(name)).unwrap()
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap().into()
    })
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Output {
    /// Its standard output, trimmed, given that it succeeded.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout.trim_end()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Exit code 1, nothing on standard output, and each of `reasons` on standard error.
    #[track_caller]
    pub fn refused(&self, reasons: &[&str]) {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (Some(1), ""),
            "{self:#?}"
        );
        self.says(reasons);
    }

    #[track_caller]
    pub fn prints(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.ok().contains(phrase), "no `{phrase}` in {self:#?}");
        }
    }

    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in {self:#?}");
        }
        self
    }
}

/// Text with the characters that shells act on.
pub fn awkward_value(random: &mut fastrand::Rng) -> String {
    // Half of the values lack what IGC's strings cannot carry, so that most formats get to quote some.
    let harmless = "ab7$`!#&|;<>(){}[]*?~^%@:/+-.é日’";
    let alphabet = [harmless, &format!("{harmless}'\"\\ ,='\"\\ \t\n")][random.usize(..2)]
        .chars()
        .collect::<Vec<_>>();
    let middle: String = (0..random.usize(1..8))
        .map(|_| alphabet[random.usize(..alphabet.len())])
        .collect();
    // A value is trimmed when it is typed.
    if middle.trim() == middle {
        middle
    } else {
        format!("x{middle}x")
    }
}

/// With this platform's separator in place of each slash.
pub fn native(text: &str) -> String {
    text.replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// Fails unless the file at `path` in the repository holds `text`. `INSTA_UPDATE=always` writes it.
#[track_caller]
pub fn assert_generated(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path);
    let text =
        format!("<!-- Generated. `INSTA_UPDATE=always cargo test` writes it again. -->\n\n{text}");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&file, &text).unwrap();
    }
    let is_current = std::fs::read_to_string(file).is_ok_and(|old| old.lines().eq(text.lines()));
    assert!(
        is_current,
        "{path} is stale; run `INSTA_UPDATE=always cargo test`"
    );
}

pub fn kernel(name: &str) -> String {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    format!("{}/kernels/{name}", tests.display())
}

/// One string field of each object in a JSON array.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

/// Debian 12's rocRAND, where `tools/install-compilers` unpacks it.
pub fn rocrand() -> PathBuf {
    let usual = || {
        std::env::home_dir()
            .unwrap()
            .join(".local/share/gpuflags-tools")
    };
    let tools = std::env::var_os("GPUFLAGS_TOOLS").map_or_else(usual, PathBuf::from);
    tools.join("rocrand/usr/lib/x86_64-linux-gnu/librocrand.so.1")
}
