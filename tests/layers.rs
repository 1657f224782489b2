//! The tree keeps the layout that `docs/architecture.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_)
            if path.extension().is_some_and(|extension| extension != "rs")
                || path.ends_with("tests.rs") =>
        {
            Vec::new()
        }
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn imports_run_one_way_and_the_core_does_no_io() {
    let table = include_str!("../docs/architecture.md")
        .split("\n\n")
        .find(|part| part.starts_with("| Module"))
        .unwrap();
    let cells = table
        .lines()
        .skip(2)
        .map(|row| row.split('|').nth(1).unwrap());
    let modules: Vec<&str> = cells
        .flat_map(|cell| cell.split(','))
        .map(|name| name.trim().trim_matches('`'))
        .collect();
    let line = modules.iter().position(|name| *name == "──").unwrap();
    let import = Regex::new(r"crate::(\w+)").unwrap();
    let io = Regex::new(r"std::(fs|io|env|process|thread)\b").unwrap();

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(
        fs::read_dir(&root).unwrap().count(),
        modules.len(),
        "src/ holds these and main.rs"
    );
    for (rank, module) in modules.iter().enumerate().filter(|(rank, _)| *rank != line) {
        for file in sources(&root.join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            for imported in import.captures_iter(&text) {
                assert!(
                    modules[..=rank].contains(&&imported[1]),
                    "{} imports {}",
                    file.display(),
                    &imported[1]
                );
            }
            assert!(
                rank > line || !io.is_match(&text),
                "{} does I/O",
                file.display()
            );
        }
    }
}
