//! The clipboard, completions and key bindings, with real displays, tmux and shells.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Suite;
use support::terminal::{ESCAPE, Terminal};
use support::{User, binary};

const LINE: &str = "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a";
/// What a terminal gets when `LINE` is copied to it.
const LINE_IN_BASE64: &str = "bGxjIC1tdHJpcGxlPWFtZGdjbi1hbWQtYW1kaHNhIC1tY3B1PWdmeDkwYQ==";
const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

pub fn register(suite: &mut Suite) {
    suite.each("desktop::clipboard", &["Xvfb"], &["xclip"], x11);
    suite.each("desktop::clipboard", &["sway"], &["wl-paste"], wayland);
    suite.each("desktop::clipboard", &["tmux", "tmux-3.1"], &[], tmux);
    suite.each("desktop::completion", &SHELLS, &[], completion);
    suite.each("desktop::key_binding", &SHELLS, &[], key_binding);
}

fn copy() -> String {
    format!(
        "'{}' export --gpu gfx90a --compiler llvm-22 --format llc --copy",
        binary()
    )
}

/// A display server, which is stopped when this is dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let id = rustix::process::Pid::from_child(&self.0);
        _ = rustix::process::kill_process(id, rustix::process::Signal::TERM);
        _ = self.0.wait();
    }
}

/// The time limit is only so that a broken test ends.
#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn x11(xvfb: &str) {
    let mut command = Command::new(xvfb);
    command
        .args(["-displayfd", "1", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = Server(command.spawn().unwrap());
    let mut output = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let display = format!("DISPLAY=:{}", output.next().unwrap().unwrap());
    check_helper(server, &display, "xclip -o -selection clipboard");
}

fn wayland(sway: &str) {
    const NOBODY: u32 = 65534;
    let runtime = tempfile::tempdir().unwrap();
    fs::set_permissions(&runtime, Permissions::from_mode(0o777)).unwrap();
    let config = runtime.path().join("config");
    fs::write(&config, "xwayland disable\nswaybg_command -\n").unwrap();
    let mut command = Command::new(sway);
    command
        .arg("--config")
        .arg(config)
        .env("XDG_RUNTIME_DIR", runtime.path())
        .envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")])
        .stderr(Stdio::null());
    // sway refuses to run as root.
    if rustix::process::getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    let server = Server(command.spawn().unwrap());
    let socket = runtime.path().join("wayland-1");
    eventually("sway listens", || socket.exists());
    let display = format!("WAYLAND_DISPLAY={}", socket.display());
    check_helper(server, &display, "wl-paste --no-newline");
}

/// The text outlives us, and the helper that holds it outlives neither its use nor its display.
fn check_helper(server: Server, display: &str, paste: &str) {
    let user = User::with_compilers();
    let on_display = |line: &str| user.shell(&format!("export {display}; {line}"));
    // This returns once the server answers, which may take longer than a copy waits.
    on_display(paste);
    for _ in 0..2 {
        // `$(...)` would wait for a helper that kept the pipe, under either number.
        let copied = on_display(&format!("_=$({} 9>&1)", copy()));
        copied.says(&["copied to the clipboard"]).ok();
        eventually("it is pasted", || on_display(paste).stdout == LINE);
        eventually("one helper is left", || processes_of(&user).len() == 1);
    }
    drop(server);
    eventually("the helper ends", || processes_of(&user).is_empty());
}

/// The running `gpuflags` processes of this test's user.
fn processes_of(user: &User) -> Vec<PathBuf> {
    let home = format!("HOME={}\0", user.home().display());
    let is_users = |process: &PathBuf| {
        fs::read_link(process.join("exe")).is_ok_and(|program| program == Path::new(binary()))
            && fs::read_to_string(process.join("environ")).is_ok_and(|text| text.contains(&home))
    };
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .map(|entry| entry.path())
        .filter(is_users)
        .collect()
}

/// With its default settings, both tmux's buffer and the terminal outside get the text.
fn tmux(tmux: &str) {
    let user = User::with_compilers();
    user.install(
        "tmux",
        &format!("exec {:?} \"$@\"", which::which(tmux).unwrap()),
    );
    let pane = format!(
        "echo ready; read -r _; {}; tmux save-buffer pasted; read -r _",
        copy()
    );
    user.write("pane", pane);
    let mut terminal =
        user.script_in_terminal("PATH=$HOME/bin:$PATH; tmux -S socket new-session 'sh pane'");
    terminal.see("ready").press("\r").see("copied to tmux");
    terminal.until("OSC 52", |terminal| {
        String::from_utf8_lossy(&terminal.transcript).contains(LINE_IN_BASE64)
    });
    terminal.press("\r").finish();
    assert_eq!(user.read("pasted"), LINE);
}

/// `shell` at its prompt, having read `startup`, with `gpuflags` on its `PATH`.
fn at_prompt(user: &User, shell: &str, startup: &str) -> Terminal {
    let (file, preamble) = match shell {
        "bash" => (".bashrc", "PS1=ready:"),
        "zsh" => (".zshrc", "PS1=ready:; autoload compinit; compinit -u"),
        _ => (
            ".config/fish/config.fish",
            "function fish_prompt; printf ready:; end; set fish_autosuggestion_enabled 0",
        ),
    };
    user.write(file, format!("{preamble}\n{startup}\n"));
    // Without this folder, fish starts a long job that reads every man page.
    user.write(".local/share/fish/generated_completions/none", "");
    let folder = Path::new(binary()).parent().unwrap().display();
    let mut terminal = user.script_in_terminal(&format!("PATH='{folder}':$PATH exec {shell} -i"));
    terminal.see("ready:");
    terminal
}

const MANUAL: &str = include_str!("../../docs/guide/shell.md");

fn completion(shell: &str) {
    let user = User::with_compilers();
    user.install("my-llc", "");
    let command = format!("gpuflags completions {shell}");
    let setup = MANUAL.split('`').find(|code| code.contains(&command));
    let mut terminal = at_prompt(&user, shell, &setup.unwrap().replace("\\|", "|"));
    for (typed, added) in [
        ("set amdgpu-enable-vo", "pd"),
        ("show --gpu gfx95", "0"),
        ("show --gpu=gfx95", "0"),
        ("show --compiler bin/my", "-llc"),
        ("show --compiler=./bin/my", "-llc"),
    ] {
        // Ctrl-U clears the line.
        terminal.press(&format!("\x15gpuflags {typed}\t"));
        terminal.see(&format!("ready:gpuflags {typed}{added}"));
    }
}

/// The binding is taken from the manual, so that what is tested is what a user copies.
fn key_binding(shell: &str) {
    let (_, rest) = MANUAL.split_once(&format!("```{shell}\n")).unwrap();
    let (binding, _) = rest.split_once("```").unwrap();
    let user = User::with_compilers();
    user.write(
        ".config/gpuflags/profile.toml",
        "[releases]\namd = 'llvm-22'\n[gpus.gfx90a]\nO = 3\n",
    );
    let mut terminal = at_prompt(&user, shell, binding);
    terminal.press("echo \x07").see("Options").press(ESCAPE);
    terminal.see("ready:echo --offload-arch=gfx90a -O3");
    // The shell has its terminal back, and runs the line.
    terminal.press(" >inserted; exit\r").finish();
    assert_eq!(user.read("inserted"), "--offload-arch=gfx90a -O3\n");
}
