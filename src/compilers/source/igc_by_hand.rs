//! Reads the options that early IGC releases match in code, ignoring their own tables.

use std::path::Path;

use anyhow::Result;

use super::igc_options::sort_spellings;
use super::tokens::{Call, tokenize};
use super::{Reading, read_text};
use crate::catalog::{Admission, BackEnd, Behaviour, Facts, Form, Kind, Meaning, Set, Spelling};
use crate::compilers::known_spellings;

/// `CodeGenContext.cpp` compares the end of each word, in the API and the internal string alike.
pub fn read_suffixes(file: &Path, reading: &mut Reading) -> Result<()> {
    let prefixes = ["-cl-intel", "-ze-opt", "-ze-intel", "-cl", "-ze"];
    for (line, suffix) in literals(&read_text(file)?, "equals") {
        let mut add = |set, admission| add(reading, file, set, &prefixes, &suffix, admission);
        let found =
            [add(Set::IgcApi, Admission::AsInternal), add(Set::IgcInternal, Admission::Taken)];
        if found == [None, None] {
            reading.report(
                file,
                line,
                &format!("`{suffix}` is parsed by hand, so its type is unknown"),
            );
        }
        reading.release.behaviours.get_or_insert_default().insert(Behaviour::InternalInApiString);
    }
    Ok(())
}

/// `CodeGenPublic.h` looks for a few more anywhere in the API string.
pub fn read_substrings(file: &Path, reading: &mut Reading) -> Result<()> {
    for (_, substring) in literals(&read_text(file)?, "strstr") {
        add(reading, file, Set::IgcApi, &["-cl", "-ze"], &substring, Admission::Taken);
    }
    Ok(())
}

fn literals(source: &str, function: &str) -> Vec<(usize, String)> {
    let calls = Call::all(&tokenize(source), |name| name == function);
    let literals =
        calls.iter().filter_map(|call| Some((call.line, call.arguments.last()?.text()?)));
    literals.filter(|(_, literal)| literal.starts_with('-')).collect()
}

/// Code gives no types, so only options that the catalog knows can be added.
fn add(
    reading: &mut Reading,
    file: &Path,
    set: Set,
    prefixes: &[&str],
    suffix: &str,
    opencl_c: Admission,
) -> Option<()> {
    let stem = suffix.trim_start_matches("-intel").trim_start_matches('-');
    let (option, meaning) = known_spellings(|known| known == set).remove(stem)?;
    let forms = match (&option.facts.kind, meaning) {
        (Kind::Flag, _) | (_, Meaning::Carries(_)) => &[("", Form::Flag)][..],
        _ => &[("", Form::Separate), ("=", Form::Joined)],
    };
    let spellings = prefixes.iter().flat_map(|prefix| {
        forms.iter().map(move |(end, form)| (format!("{prefix}{suffix}{end}"), *form))
    });
    let mut facts = Facts {
        default: option.facts.default.clone(),
        section: file.file_name().map(|name| name.to_string_lossy().into_owned()),
        back_ends: vec![BackEnd::Scalar],
        ..Facts::new(option.id().clone(), option.facts.kind.clone(), Vec::new())
    };
    for (text, form) in spellings {
        let spelling = Spelling::new(text, form, meaning.clone());
        facts.spellings.push(Spelling { opencl_c: opencl_c.clone(), ..spelling });
    }
    // Only the VC back end reads the table.
    let options = &mut reading.release.options;
    if let Some(index) = options.iter().position(|tabled| tabled.id == facts.id) {
        let tabled = options.remove(index);
        if tabled.back_ends.contains(&BackEnd::Vc) {
            facts.spellings.retain(|own| tabled.spellings.iter().any(|s| s.text == own.text));
            facts = if facts.spellings.is_empty() {
                tabled
            } else {
                Facts { back_ends: tabled.back_ends, ..facts }
            };
        }
    }
    sort_spellings(&mut facts);
    reading.release.add([facts]);
    Some(())
}
