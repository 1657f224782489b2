//! The clipboard and completions, with the real X server, tmux and shells.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::Suite;
use crate::support::{BINARY, User};

const LINE: &str = "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a";

pub fn register(suite: &mut Suite) {
    suite.each(
        "desktop::the_text_outlives_us",
        &["Xvfb"],
        &["xclip"],
        the_text_outlives_us,
    );
    suite.each(
        "desktop::tmux_gets_the_text",
        &["tmux"],
        &[],
        tmux_gets_the_text,
    );
    suite.each(
        "desktop::names_are_completed",
        &["fish"],
        &[],
        fish_completes_names,
    );
    suite.each(
        "desktop::names_are_completed",
        &["zsh"],
        &[],
        zsh_completes_names,
    );
}

fn copy() -> String {
    format!("'{BINARY}' export --gpu gfx90a --compiler llvm-22 --format llc --copy")
}

fn the_text_outlives_us(xvfb: &str) {
    let mut server = Command::new(xvfb);
    server
        .args(["-displayfd", "1", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = server.spawn().unwrap();
    let display = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    // `$(...)` would wait for a helper that kept our standard output.
    let script = format!(
        "export DISPLAY=:{display}; _=$({}) && xclip -o -selection clipboard",
        copy()
    );
    let pasted = User::with_compilers().shell(&script);
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(pasted.says(&["copied to the clipboard"]).ok(), LINE);
}

fn tmux_gets_the_text(tmux: &str) {
    let (tmux, user) = (format!("{tmux} -S socket"), User::with_compilers());
    let pane = format!(
        "{}; {tmux} save-buffer pasted; {tmux} wait-for -S done; {tmux} kill-server",
        copy()
    );
    user.shell(&format!(
        "{tmux} new-session -d \"{pane}\" ';' wait-for done"
    ));
    assert_eq!(user.read("pasted"), LINE);
}

fn on_path() -> String {
    format!(
        "PATH='{}':$PATH",
        std::path::Path::new(BINARY).parent().unwrap().display()
    )
}

fn fish_completes_names(fish: &str) {
    let script = "gpuflags completions fish | source; complete -C 'gpuflags set amdgpu-enable-vo'";
    let output = User::with_compilers().shell(&format!("{} {fish} -c \"{script}\"", on_path()));
    assert_eq!(output.ok(), "amdgpu-enable-vopd");
}

fn zsh_completes_names(zsh: &str) {
    let user = User::with_compilers();
    user.write(
        ".zshrc",
        "autoload compinit; compinit -u; source <(gpuflags completions zsh); PS1=ready:",
    );
    let mut terminal = user.script_in_terminal(&format!("{} exec {zsh} -i", on_path()));
    terminal
        .see("ready:")
        .press("gpuflags show --gpu gfx95\t")
        .see("--gpu gfx950");
}
