//! Asks the assembler which instructions a GPU has, by giving it every name with no operands.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::clang::Clang;

const CANDIDATES: &str =
    r"\b(?:v|s|ds|lds|t?buffer|flat|global|scratch|image|tensor|cluster)_[a-z0-9_]+\b";

/// Suffixes that choose an encoding of an instruction, and name no other one.
const ENCODINGS: [&str; 4] = ["_e32", "_e64", "_dpp", "_sdwa"];

#[derive(PartialEq)]
enum Answer {
    Has,
    Lacks,
    NoInstruction,
}

/// Every instruction that this assembler knows for any GPU.
pub fn names(clang: &Clang) -> Result<BTreeSet<String>> {
    let mut candidates = clang.library_strings("libLLVM", CANDIDATES)?;
    candidates.retain(|name| !ENCODINGS.iter().any(|suffix| name.ends_with(suffix)));
    let answers = ask(clang, "gfx900", &candidates)?;
    let known = answers.into_iter();
    let known = known.filter(|(_, answer)| *answer != Answer::NoInstruction);
    Ok(known.map(|(name, _)| name.to_owned()).collect())
}

pub fn of_gpu<'a>(clang: &Clang, gpu: &str, names: &'a BTreeSet<String>) -> Result<Vec<&'a str>> {
    let answers = ask(clang, gpu, names)?.into_iter();
    let had = answers.filter(|(_, answer)| *answer == Answer::Has);
    Ok(had.map(|(name, _)| name).collect())
}

/// The assembler looks at the name before the operands, so an error about those means yes.
fn ask<'a>(
    clang: &Clang,
    gpu: &str,
    names: &'a BTreeSet<String>,
) -> Result<Vec<(&'a str, Answer)>> {
    // The last line is no instruction: its error shows that the assembler read to the end.
    let source = format!("{}\nthe_end\n", names.iter().join("\n"));
    let output = clang.run(gpu, "assembler", &source, &["-c", "-o", "/dev/null"])?;
    let errors = output.errors();
    ensure!(
        errors.contains_key(&names.len()),
        "{gpu}: {}",
        output.stderr
    );
    let answer = |(line, name): (usize, &'a String)| {
        let answer = match errors.get(&line).copied() {
            None => Answer::Has,
            Some(error) if error.contains("operands") => Answer::Has,
            Some(error) if error.starts_with("instruction requires wavesize") => Answer::Has,
            Some(error) if error.starts_with("instruction not supported") => Answer::Lacks,
            Some(error) if error.starts_with("invalid instruction") => Answer::NoInstruction,
            Some(error) => bail!("{gpu}: {name}: {error}"),
        };
        Ok((name.as_str(), answer))
    };
    names.iter().enumerate().map(answer).collect()
}
