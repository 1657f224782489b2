//! The explorer with a real compiler behind it.

use crate::Suite;
use crate::support::terminal::ESCAPE;
use crate::support::{User, kernel};

pub fn register(suite: &mut Suite) {
    suite.each(
        "explorer::the_copied_line_compiles",
        &["clang-22", "ocloc"],
        &[],
        the_copied_line_compiles,
    );
    suite.each(
        "explorer::the_figures_follow",
        &["clang-22"],
        &[],
        the_figures_follow_toggles_and_the_file,
    );
}

fn the_copied_line_compiles(compiler: &str) {
    let (setup, option, files) = match compiler {
        "ocloc" => (
            "--gpu dg2",
            "nocompaction",
            format!("-file {}", kernel("intel-saxpy.cl")),
        ),
        _ => (
            "--gpu gfx90a --format clang",
            "early-ifcvt",
            format!("-nogpulib -S {}", kernel("amd-tiny.cl")),
        ),
    };
    let user = User::with_compilers();
    let mut terminal = user.script_in_terminal(&format!(
        r#"line=$("$0" {setup} --compiler {compiler}) && eval "$line {files}""#
    ));
    terminal
        .see(&format!("· {compiler} ·"))
        .press(option)
        .press("\r")
        .see("1 set");
    terminal.press(ESCAPE).see("search, or paste").press(ESCAPE);
    assert_eq!(terminal.finish(), 0, "{}", terminal.screen().contents());
    let is_output = |name: String| name.ends_with(".s") || name.ends_with(".bin");
    assert!(
        user.home()
            .read_dir()
            .unwrap()
            .any(|entry| is_output(entry.unwrap().file_name().display().to_string()))
    );
}

fn the_figures_follow_toggles_and_the_file(clang: &str) {
    let user = User::with_compilers();
    let source = std::fs::read_to_string(kernel("amd-stencil.cl")).unwrap();
    user.write("k.cl", &source);
    let mut terminal = user.explore(&format!("--gpu gfx90a --compiler {clang} --kernel k.cl"));
    terminal.see("the code is identical").see("not run times");
    terminal
        .press("amdgpu-promote-alloca-to-vector\r")
        .see("scratch bytes 0 → 68");
    terminal
        .press("\x16")
        .see("+++ selected")
        .press(ESCAPE)
        .see("1 set");

    user.write("k.cl", source.replace("void mix", "void renamed"));
    terminal.see("renamed");
    terminal
        .press(ESCAPE)
        .see("search, or paste")
        .press("\x01")
        .see("changes the kernel");
    user.write("k.cl", "not a kernel");
    terminal.see("✗").see("error");
}
