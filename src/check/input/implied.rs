//! What clang's driver takes from elsewhere than the flags of its command: a configuration file,
//! and the GPU in a triple.

use itertools::Itertools;

use super::response::{self, ResponseFiles};
use crate::catalog::{Gpu, catalog};
use crate::diagnostic::Fault;
use crate::invocation::{Argument, Invocation, Parser, Role, TargetRole, Word};

pub fn add_to(invocation: &mut Invocation, files: &dyn ResponseFiles) -> Result<(), Fault> {
    if invocation.is_clang_driver() {
        add_configuration(invocation, files)?;
    }
    let triples = values_of(
        invocation,
        &["--target", "-target", "-mtriple", "--mtriple"],
    );
    let mut named = triples
        .iter()
        .filter_map(|triple| Some(triple.part(&gpu_in(&triple.text)?.name)));
    if let Some(word) = named.next_back() {
        let target = Argument::new(Role::Target(TargetRole::Cpu), word);
        invocation.arguments.push(target);
    }
    Ok(())
}

/// Its flags come before the command's own. One with no folder is looked for beside the compiler.
fn add_configuration(invocation: &mut Invocation, files: &dyn ResponseFiles) -> Result<(), Fault> {
    let paths = values_of(invocation, &["--config"]);
    if paths.is_empty() {
        return Ok(());
    }
    let as_response_file = |path: &Word| path.part(format!("@{}", path.text));
    let words = response::expand(
        paths.iter().map(as_response_file).collect(),
        invocation,
        files,
    );
    let own = std::mem::take(&mut invocation.arguments);
    let (mode, passed) = (invocation.mode, std::mem::take(&mut invocation.passed));
    Parser::default().command(invocation, words)?;
    (invocation.mode, invocation.passed) = (mode, passed);
    invocation.arguments.extend(own);
    Ok(())
}

/// What follows each of `flags`, after `=` or as the next word.
fn values_of(invocation: &Invocation, flags: &[&str]) -> Vec<Word> {
    let bare = invocation
        .arguments
        .iter()
        .filter(|one| one.carriers.is_empty());
    let words = bare.map(|argument| Some(&argument.word)).chain([None]);
    let value = |(word, next): (Option<&Word>, Option<&Word>)| {
        let word = word?;
        match word.text.split_once('=') {
            Some((flag, value)) if flags.contains(&flag) => Some(word.part(value)),
            None if flags.contains(&&*word.text) => next.cloned(),
            _ => None,
        }
    };
    words.tuple_windows().filter_map(value).collect()
}

/// From LLVM 23 on, `amdgpu9.42-amd-amdhsa` is for gfx942, and `amdgpu9.4` for gfx9-4-generic.
fn gpu_in(triple: &str) -> Option<&'static Gpu> {
    let version = triple.strip_prefix("amdgpu")?.split('-').next()?;
    let generic = format!("gfx{}-generic", version.replace('.', "-"));
    let own = format!("gfx{}", version.replace('.', ""));
    catalog().gpu(&generic).or_else(|| catalog().gpu(&own))
}
