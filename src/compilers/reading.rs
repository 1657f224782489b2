//! What every reader of a compiler gives, whether it ran a program or read definition files.

use std::path::{Path, PathBuf};

use bitcode::{Decode, Encode};

use crate::catalog::{DriverMode, Release, Tool};

#[derive(Encode, Decode)]
pub struct Reading {
    pub release: Release,
    /// `None` for definition files.
    pub tool: Option<Tool>,
    pub mode: DriverMode,
    /// The path of the one that icpx runs.
    pub ocloc: Option<String>,
    /// The entries that could not be read, each with its line.
    pub problems: Vec<String>,
    /// The files whose change outdates it. The cache keeps their stamps instead.
    #[bitcode(skip)]
    pub files: Vec<PathBuf>,
}

impl Reading {
    pub(super) fn new(release: Release, tool: Option<Tool>, files: Vec<PathBuf>) -> Self {
        Self {
            release,
            tool,
            mode: DriverMode::Gnu,
            ocloc: None,
            problems: Vec::new(),
            files,
        }
    }

    pub(super) fn report(&mut self, file: &Path, line: usize, problem: &str) {
        self.problems
            .push(format!("{}:{line}: {problem}", file.display()));
    }
}
