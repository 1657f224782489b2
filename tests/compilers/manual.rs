//! Runs the examples of the README and the manual, each page in a folder of its own.
//!
//! | Block | What is done |
//! |---|---|
//! | `sh` | Each command must succeed |
//! | `console` | Each `$` command must print the lines below it, where `...` stands for any text |
//! | `LANGUAGE file=NAME` | It is saved under that name, for the commands after it |
//! | `bash`, `zsh`, `fish` | Nothing here: `desktop.rs` types these at a prompt |

use std::fs;
use std::path::Path;

use itertools::Itertools;
use support::terminal::ESCAPE;
use support::{User, binary};

use crate::Suite;

const PROGRAMS: [&str; 11] = [
    "clang-19",
    "clang-22",
    "llc-22",
    "ocloc",
    "icpx",
    "icx-cl",
    "clang-cl-22",
    "cmake",
    "make",
    "patch",
    "jq",
];
/// These build, install or test the project itself.
const NOT_RUN: [&str; 6] = ["cargo ", "tools/", ".ci/", "PATH=", "pip ", "uvx "];
const WALKTHROUGH: &str = include_str!("../../docs/guide/walkthrough.md");

pub fn register(suite: &mut Suite) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = ignore::Walk::new(root.join("docs")).map(|entry| entry.unwrap().into_path());
    for path in docs
        .filter(|path| path.is_file())
        .chain([root.join("README.md")])
    {
        let name = format!("manual::{}", path.file_stem().unwrap().display());
        let page = fs::read_to_string(&path).unwrap();
        if blocks(&page).next().is_some() {
            suite.add(name, PROGRAMS.into_iter(), move || run_page(&page));
        }
    }
}

/// Each with what follows its opening fence.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap())
}

/// The reader has a checkout, and where a page speaks of `build`, has built the walkthrough's project.
fn run_page(page: &str) {
    let user = User::with_compilers();
    let assets = format!("{}/assets", env!("CARGO_MANIFEST_DIR"));
    user.shell(&format!(
        "cp -r '{assets}' . && mkdir own && ln -s '{}' own",
        binary()
    ))
    .ok();
    let needs_build = page != WALKTHROUGH && blocks(page).any(|(_, text)| text.contains(" build"));
    let project = blocks(WALKTHROUGH).take(if needs_build { 2 } else { 0 });
    for (kind, text) in project.chain(blocks(page)) {
        let text = &text.replace("\\\n", " ");
        match (kind, kind.split_once(" file=")) {
            (_, Some((_, name))) => _ = user.write(name, text),
            ("sh", _) => text.lines().for_each(|line| run_line(&user, line)),
            ("console", _) => format!("\n{text}")
                .split("\n$ ")
                .skip(1)
                .for_each(|one| compare(&user, one)),
            ("bash" | "zsh" | "fish", _) => {}
            _ => panic!("a block of `{kind}` is not run:\n{text}"),
        }
    }
}

fn script(line: &str) -> String {
    format!("PATH=$HOME/own:$PATH; {line}")
}

fn run_line(user: &User, line: &str) {
    if NOT_RUN.iter().any(|start| line.starts_with(start)) {
        return;
    }
    if !line.starts_with("gpuflags --") {
        let output = user.shell(&script(line));
        return assert_eq!(
            output.code,
            Some(0),
            "{line}\n{}{}",
            output.stdout,
            output.stderr
        );
    }
    let mut explorer = user.script_in_terminal(&script(line));
    assert_eq!(explorer.see("Options").press(ESCAPE).finish(), 0, "{line}");
}

/// Spacing and line breaks do not count.
fn compare(user: &User, example: &str) {
    let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
    let printed = user
        .shell(&script(&format!("{{ {command}\n}} 2>&1")))
        .stdout;
    let squeezed = |text: &str| text.split_whitespace().join(" ");
    let pattern = shown
        .split("...")
        .map(|part| regex::escape(&squeezed(part)))
        .join(".*");
    let is_shown = regex::Regex::new(&format!("^{pattern}$"))
        .unwrap()
        .is_match(&squeezed(&printed));
    assert!(is_shown, "$ {command}\n{printed}");
}
