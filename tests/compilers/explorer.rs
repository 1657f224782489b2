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
    suite.each(
        "explorer::timeout",
        &["clang-22"],
        &[],
        a_timeout_names_its_option,
    );
    suite.each(
        "explorer::folder",
        &["clang-22"],
        &[],
        the_file_is_watched_after_its_folder_is_made_again,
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
    terminal.see("the sweep was dropped").see("✗").see("error");
}

fn a_timeout_names_its_option(clang: &str) {
    let user = User::with_compilers();
    // The compiler waits for ever to read a header that is a pipe.
    user.shell("mkfifo endless.h").ok();
    user.write("k.cl", "#include \"endless.h\"");
    user.explore(&format!(
        "--gpu gfx90a --compiler {clang} --kernel k.cl --timeout 1"
    ))
    .see("within 1 s")
    .see("--timeout");
}

fn the_file_is_watched_after_its_folder_is_made_again(clang: &str) {
    let user = User::with_compilers();
    let create = |name: &str| {
        user.shell("mkdir src").ok();
        user.write(
            "src/k.cl",
            format!("kernel void {name}(global int *p) {{ *p = 1; }}"),
        );
    };
    create("first");
    let mut terminal = user.explore(&format!(
        "--gpu gfx90a --compiler {clang} --kernel src/k.cl"
    ));
    terminal.see("first · k.cl");
    user.shell("rm -r src").ok();
    terminal.see("✗");
    create("second");
    terminal.see("second · k.cl");
}
