//! Runs llc, which has no driver to ask, on copies of the files that its command names.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::step::{Step, value_start};
use super::task::{InputFile, Product, Task};
use super::{Job, Runner};
use crate::platform::files::has_folder;

pub fn run(runner: &Runner, job: &Job, more: &[&str]) -> Result<Product> {
    let (mut words, mut inputs) = (job.arguments.clone(), Vec::new());
    let mut originals = Vec::new();
    for word in words.iter_mut().skip(1) {
        let start = value_start(word);
        let (value, path) = (&word[start..], runner.directory().join(&word[start..]));
        let name = Path::new(value)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        if path.is_file() {
            inputs.push(InputFile::new(&name, &fs::read(&path)?));
            originals.push(path.display().to_string());
        }
        // Whether it is read or written, a path now leads into the temporary folder.
        if has_folder(value) {
            let inside = if path.is_dir() {
                ".".into()
            } else {
                format!("./{name}")
            };
            word.replace_range(start.., &inside);
        }
    }
    let step = Step(words)
        .with(["-o", "kernel.s"])
        .with(more.iter().copied());
    Ok(Product {
        dependencies: originals,
        ..runner.executor.run(&Task::on_copies(step, inputs))?
    })
}
