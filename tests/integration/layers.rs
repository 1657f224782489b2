//! The tree keeps the layout that `docs/developers/architecture.md` describes: a module uses only those above
//! it in the table, nothing above the line does I/O, and only `platform` does what differs
//! between platforms. The explorer and the subcommands compile only through the workbench, and the
//! explorer's state knows nothing of how it is drawn. This reads the source as text, so it catches slips and not disguises.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;

const LINE: &str = "──";
const IO: &str = concat!(
    r"\bstd::(\{[^;]*)?\b(env|fs|net|process|thread)\b|\b[Ss]td(in|out|err)\(|\b(e?print(ln)?|dbg)!",
    r"|\.(real_path|exists|is_dir|is_file|is_symlink|read_dir|read_link|try_exists)\(\)",
);
const OF_ONE_PLATFORM: &str = r"\bstd::os\b|\b(close_fds|rustix|signal_hook|ctrlc|process_wrap)::|\bcfg!?\([^)]*(unix|windows|target_os)";

/// What `source`, which is the text of `file` under `src/`, must not use.
fn violations<'a>(layers: &[&str], file: &str, source: &'a str) -> Vec<&'a str> {
    let module = file.split(['/', '.']).next().unwrap();
    let rank = layers.iter().position(|layer| *layer == module);
    let below = &layers[rank.unwrap_or_else(|| panic!("{module} is not in the table")) + 1..];
    // `crate::{`, `crate::*` and a `super` that reaches the root would hide which module is meant.
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    let mut forbidden = vec![format!(r"\bcrate::[{{*]|\b(super::){{{depth}}}")];
    forbidden.extend(below.iter().map(|layer| format!(r"\bcrate::{layer}\b")));
    if below.contains(&LINE) {
        forbidden.push(IO.into());
    }
    if ["tui", "cli"].contains(&module) {
        forbidden.push(r"\bcrate::(measure|tune)\b".into());
    }
    if file.starts_with("tui/state/") {
        forbidden.push(r"\b(overlays|views|panes|app)::".into());
    }
    // A key that is written into a hint would not follow its binding.
    if module == "tui" {
        forbidden.push(r"\^[A-Z]\b".into());
    }
    if module != "platform" {
        forbidden.push(OF_ONE_PLATFORM.into());
    }
    let comment_or_forbidden = Regex::new(&format!("//.*|{}", forbidden.join("|"))).unwrap();
    let without_tests = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let found = comment_or_forbidden.find_iter(without_tests);
    let found = found.map(|found| found.as_str());
    found.filter(|text| !text.starts_with("//")).collect()
}

fn documented_layers() -> Vec<&'static str> {
    let rows = include_str!("../../docs/developers/architecture.md")
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .take_while(|line| line.starts_with('|'))
        .skip(2);
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split(','))
        .map(|name| name.trim().trim_matches('`'))
        .collect()
}

#[test]
fn imports_run_one_way_and_the_core_does_no_io() {
    let layers = documented_layers();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in ignore::Walk::new(&root) {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&root).unwrap().iter();
        let file = &*file.map(|part| part.display()).join("/");
        let is_test = file.ends_with("tests.rs") || file.contains("/tests/");
        if file.ends_with(".rs") && !is_test && !["lib.rs", "main.rs"].contains(&file) {
            let source = fs::read_to_string(&path).unwrap();
            let used = violations(&layers, file, &source);
            found.extend(used.iter().map(|what| format!("src/{file} uses {what}")));
        }
    }
    assert!(found.is_empty(), "{found:#?}");

    let is_module =
        |name: &str| root.join(name).exists() || root.join(format!("{name}.rs")).exists();
    let other_rows = layers.into_iter().filter(|layer| !is_module(layer));
    assert_eq!(other_rows.collect_vec(), [LINE]);
}

#[test]
fn each_rule_can_be_broken() {
    let layers = ["text", "catalog", "check", LINE, "cli"];
    for (source, expected) in [
        ("use crate::text; use crate::check::A;", "crate::check"),
        ("use crate::{text, check};", "crate::{"),
        ("use super::a; use super::super::cli;", "super::super::"),
        ("use std::{fmt, process};", "std::{fmt, process"),
        ("// Not std::env.\nstd::fs::read(path)", "std::fs"),
        ("eprintln!()", "eprintln!"),
        ("path.exists()", ".exists()"),
        ("use std::os::unix;", "std::os"),
    ] {
        assert_eq!(violations(&layers, "catalog/gpu.rs", source), [expected]);
    }
    let source = r#"use crate::tune; overlays::open("^X undoes it")"#;
    let found = violations(&["tune", "tui"], "tui/state/values.rs", source);
    assert_eq!(found, ["crate::tune", "overlays::", "^X"]);
}
