//! The manual's links, and its list of variables. `tests/compilers/manual.rs` runs its examples.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::Regex;

fn files_in(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let walk = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let paths = walk.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    wanted
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// As a code host makes them from the headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#'));
    headings.map(|heading| {
        let words = heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    })
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let pages = ["README.md", "CHANGELOG.md", "docs"].map(|place| files_in(place, "md"));
    let mut broken = Vec::new();
    for (path, text) in pages.iter().flatten() {
        for found in link.captures_iter(text) {
            let target = match &found[1] {
                "" => path.clone(),
                other => path.parent().unwrap().join(other),
            };
            let has_anchor = |wanted: regex::Match| {
                anchors(&fs::read_to_string(&target).unwrap()).any(|own| own == wanted.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_anchor) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    for (path, _) in &pages[2] {
        let name = path.file_name().unwrap().display();
        assert!(pages[0][0].1.contains(&format!("/{name})")), "{name}");
    }
}

#[test]
fn every_variable_that_is_read_is_listed() {
    let reading = r#"(?:\bvar|var_os|is_set|listed_in)\("([^"_][^"]*)"|(?:VARIABLE|OVERRIDE): &str = "(\w+)"|"(XDG_\w+_HOME)""#;
    let reading = Regex::new(reading).unwrap();
    let sources = files_in("src", "rs");
    let code = sources
        .iter()
        .filter(|(path, _)| !path.ends_with("tests.rs"));
    let names = code.flat_map(|(_, text)| {
        reading
            .captures_iter(text)
            .map(|found| found.extract::<1>().1[0])
    });
    let (names, page) = (
        names.collect_vec(),
        include_str!("../../docs/reference/environment.md"),
    );
    let mut missing = names
        .iter()
        .filter(|name| !page.contains(&format!("`{name}`")));
    assert_eq!(missing.join(" "), "");
    assert!(names.len() > 15);
}
