//! The words of clang-cl and icx. An invocation always holds the usual spellings, so these are
//! translated on the way in and out.

use super::argument::Word;
use super::command::Invocation;
use super::spelling;
use crate::catalog::{DriverMode, Set, Tool};
use crate::diagnostic::rules::IgnoredByCl;

/// Hands the rest of its word to the usual driver, after all other arguments.
const PASS: &str = "clang:";

/// How icx starts the flags whose usual spelling it ignores.
const ICX_SPELLINGS: [(&str, &str); 5] = [
    ("-fiopenmp", "Qiopenmp"),
    ("-fopenmp-targets=", "Qopenmp-targets:"),
    ("-fopenmp-target-buffers=", "Qopenmp-target-buffers:"),
    ("-qopenmp", "Qopenmp"),
    ("-fp-model=", "fp:"),
];

/// How the flags start that icx also takes with a slash.
const ICX_STARTS: [&str; 4] = ["fsycl", "fno-sycl", "Xs", "ftarget-compile"];

/// These drivers ignore such a carrier, and read its payload as an argument of its own.
fn is_ignored_carrier(word: &str) -> bool {
    word.starts_with("-Xarch_") || word.starts_with("-Xoffload-linker")
}

/// What these drivers take as it is, beside some of the catalog's flags.
fn is_taken(word: &str) -> bool {
    const STARTS: [&str; 7] = [
        "--offload-arch=",
        "--hip-link",
        "-mllvm",
        "-fsycl-targets=",
        "-Xsycl-target-backend",
        "-Xopenmp-target-backend",
        "-D",
    ];
    ["-fsycl", "-Xclang"].contains(&word) || STARTS.iter().any(|start| word.starts_with(start))
}

/// Words that must stay together, as these drivers take them. Every flag of the catalog is passed,
/// since which they take changes with the release, and since the flags then keep their order.
pub(super) fn written(group: Vec<String>) -> Vec<String> {
    if group.first().is_none_or(|first| is_taken(first)) {
        return group;
    }
    match icx_spelling(&group[0]) {
        Some(own) => vec![own],
        None => group.iter().map(|word| passed(word)).collect(),
    }
}

pub fn passed(word: &str) -> String {
    format!("/{PASS}{word}")
}

fn icx_spelling(word: &str) -> Option<String> {
    let mut spellings = ICX_SPELLINGS.iter();
    spellings.find_map(|(usual, own)| Some(format!("/{own}{}", rest_after(word, usual)?)))
}

fn usual_spelling(word: &str) -> Option<String> {
    let name = word.strip_prefix(['/', '-'])?;
    let mut spellings = ICX_SPELLINGS.iter();
    let usual =
        spellings.find_map(|(usual, own)| Some(format!("{usual}{}", rest_after(name, own)?)))?;
    // `/fp:` also has values that are MSVC's alone.
    let is_foreign = |found: spelling::Match| {
        let mut choices = found.option.facts.kind.choices().iter();
        !choices.any(|choice| Some(choice.as_str()) == found.value)
    };
    (!spelling::find(&usual, Set::Icpx).is_some_and(is_foreign)).then_some(usual)
}

/// The value after `start`, if that takes one, and otherwise nothing if `word` is just that.
fn rest_after<'a>(word: &'a str, start: &str) -> Option<&'a str> {
    match start.strip_suffix(['=', ':']) {
        Some(name) => word.strip_prefix(name)?.strip_prefix(['=', ':']),
        None => (word == start).then_some(""),
    }
}

/// Settles the mode of `invocation`, and gives its `words` in the usual spellings. What is known to
/// be ignored is reported and left out.
pub(super) fn read(
    invocation: &mut Invocation,
    words: Vec<Word>,
    is_for_windows: bool,
) -> Vec<Word> {
    invocation.mode = mode(invocation, &words, is_for_windows);
    let is_cl = invocation.mode == DriverMode::Cl;
    if !is_cl && invocation.tool.is_some() {
        return words;
    }
    let is_icx = invocation.tool != Some(Tool::Clang);
    let (mut own, mut last) = (Vec::new(), Vec::new());
    let mut words = words.into_iter();
    for word in words.by_ref() {
        let text = word.text.as_str();
        let name = text.strip_prefix(['/', '-']).unwrap_or_default();
        let instead = icx_spelling(text).filter(|_| is_icx);
        if let Some(inner) = name.strip_prefix(PASS) {
            last.push(word.part(inner));
        } else if let Some(usual) = usual_spelling(text).filter(|_| is_icx) {
            own.push(word.part(usual));
        } else if !is_cl {
            own.push(word);
        } else if name == "link" {
            break;
        } else if let Some(instead) = &instead {
            invocation.syntax_error(
                &word,
                IgnoredByCl::Spelling {
                    word: text,
                    instead,
                },
            );
        } else if is_ignored_carrier(text) {
            invocation.syntax_error(&word, IgnoredByCl::Carrier { word: text });
        } else if name == "c" || (is_icx && ICX_STARTS.iter().any(|start| name.starts_with(start)))
        {
            own.push(word.part(format!("-{name}")));
        } else if !["O1", "O2", "Os", "Og", "Ofast"].contains(&name) {
            // Those levels are MSVC's, which mean other things than clang's.
            own.push(word);
        }
    }
    if let Some(lost) = words.find(|word| {
        word.text.starts_with('-') && !word.text.starts_with("-D") && is_taken(&word.text)
    }) {
        invocation.syntax_error(&lost, IgnoredByCl::AfterLink { word: &lost.text });
    }
    invocation.passed.clone_from(&last);
    [own, last].concat()
}

fn mode(invocation: &Invocation, words: &[Word], is_for_windows: bool) -> DriverMode {
    let (Some(Tool::Clang | Tool::Icpx), [program, ..]) =
        (invocation.tool, &invocation.program[..])
    else {
        return DriverMode::Gnu;
    };
    let mut texts = words.iter().map(|word| word.text.as_str());
    if let Some(named) = texts
        .clone()
        .rev()
        .find_map(|text| text.strip_prefix("--driver-mode="))
    {
        return if named == "cl" {
            DriverMode::Cl
        } else {
            DriverMode::Gnu
        };
    }
    // icx is a C compiler on Linux, and takes MSVC's arguments on Windows.
    let is_msvcs = |text: &str| {
        let starts = [
            "/Q",
            "-Qiopenmp",
            "/fsycl",
            "/clang:",
            "/fp:",
            "/EH",
            "/Fo",
            "/Fe",
            "/std:",
        ];
        starts.iter().any(|start| text.starts_with(start))
            || ["/c", "/O2", "/nologo"].contains(&text)
    };
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_cl = match name {
        "icx.exe" => true,
        "icx" => is_for_windows || program.contains('\\') || texts.any(is_msvcs),
        _ => name.contains("-cl") && !name.contains("-clang"),
    };
    if is_cl {
        DriverMode::Cl
    } else {
        DriverMode::Gnu
    }
}
