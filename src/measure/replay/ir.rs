//! Cuts some kernels out of LLVM IR as text. `llvm-extract` does that too, but few installs have it.

use std::collections::{HashMap, HashSet};

/// `module` without the functions that neither `kernels` nor any global variable can reach.
pub fn with_only(module: &str, kernels: &[&str]) -> String {
    let pieces = pieces(module);
    let functions: HashMap<&str, &str> = pieces
        .iter()
        .filter_map(|piece| Some((defined_by(piece)?, *piece)))
        .collect();
    let outside_functions = pieces.iter().filter(|piece| defined_by(piece).is_none());
    let mut pending: Vec<&str> = outside_functions.flat_map(|piece| symbols(piece)).collect();
    pending.extend(kernels);

    let mut reached = HashSet::new();
    while let Some(symbol) = pending.pop() {
        if reached.insert(symbol) {
            pending.extend(
                functions
                    .get(symbol)
                    .into_iter()
                    .flat_map(|text| symbols(text)),
            );
        }
    }
    let is_kept = |piece: &&str| defined_by(piece).is_none_or(|name| reached.contains(name));
    pieces.iter().copied().filter(is_kept).collect()
}

/// Each function's definition, and each line outside those.
fn pieces(mut rest: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let end = if rest.starts_with("define ") {
            "\n}\n"
        } else {
            "\n"
        };
        let length = rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (piece, after) = rest.split_at(length);
        pieces.push(piece);
        rest = after;
    }
    pieces
}

fn defined_by(piece: &str) -> Option<&str> {
    symbols(piece.strip_prefix("define ")?).next()
}

/// The names after each `@`, without their quotes.
fn symbols(text: &str) -> impl Iterator<Item = &str> {
    text.split('@')
        .skip(1)
        .filter_map(|rest| match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest
                .split(|c: char| !c.is_ascii_alphanumeric() && !"_.$-".contains(c))
                .next(),
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_keeps_what_it_calls_and_what_globals_name() {
        let function = |name: &str, body: &str| format!("define void @{name}() {{\n  {body}\n}}\n");
        let parts = [
            ("@table = constant ptr @in_table\n".to_owned(), true),
            (function("wanted", "call void @\"first $\"()"), true),
            (function("wanted_too", "call void @other()"), false),
            (function("\"first $\"", "call void @second.1()"), true),
            (function("second.1", "call void @second.1()"), true),
            (function("other", "ret void"), false),
            (function("in_table", "ret void"), true),
            ("declare void @outside()\n".to_owned(), true),
        ];
        let module: String = parts.iter().map(|(text, _)| text.as_str()).collect();
        let kept = parts.iter().filter(|(_, is_kept)| *is_kept);
        let kept: String = kept.map(|(text, _)| text.as_str()).collect();
        assert_eq!(with_only(&module, &["wanted"]), kept);
    }
}
