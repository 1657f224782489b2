//! A source file, and what the user has told us about how its own build compiles it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::language::language_of;
use crate::catalog::{Compiler, Gpu, Tool, Vendor};
use crate::fault::Fault;
use crate::invocation::{Invocation, Language, Parser, Role, Word};
use crate::response_files::FilesNear;
use crate::selection::{Target, parse_target};
use crate::sources::MAX_BYTES;
use crate::sources::database::{self, Entry, FILE_NAME};
use crate::{compilers, files};

#[derive(Clone, Debug, PartialEq)]
pub struct KernelFile {
    pub path: PathBuf,
    /// The build's own commands for the file. A build may compile it more than once.
    commands: Vec<Invocation>,
    /// More arguments for every compile.
    extra: Vec<String>,
}

/// A file that a compilation database compiles for a GPU.
pub struct BuiltFile {
    pub path: PathBuf,
    /// What the build compiles it to.
    pub object: Option<PathBuf>,
}

impl KernelFile {
    /// `database` is `compile_commands.json` or its folder. `extra` may be a whole pasted command.
    pub fn new(path: &Path, database: Option<&Path>, extra: &[String]) -> Result<Self> {
        let (mut path, mut commands, mut extra) = (path.to_owned(), Vec::new(), extra.to_vec());
        if let Some(database) = database {
            (path, commands) = commands_in_database(&path, database)?;
        } else if let Some(entry) = Entry::of_words(&extra) {
            commands.push(entry.invocation(&FilesNear(&path))?);
            extra.clear();
        }
        let file = Self {
            path,
            commands,
            extra,
        };
        file.language(Vendor::Amd)?;
        Ok(file)
    }

    /// Whether the arguments are all that the real build passes, so that nothing may be added.
    pub fn has_whole_command(&self) -> bool {
        !self.commands.is_empty() || self.extra.iter().any(|word| word == "-c")
    }

    /// A `.cpp` file is HIP for one vendor and SYCL for the other, unless its command says which.
    pub fn language(&self, vendor: Vendor) -> Result<Language> {
        let stated = self.commands.iter().find_map(|command| command.language);
        language_of(&self.path, stated, vendor)
    }

    /// The targets that the build names. Those that we do not know are left to `check`.
    pub fn targets(&self) -> Vec<Target> {
        let mut of_extra = Invocation::default();
        let words = self.extra.iter().map(Word::from).collect();
        _ = Parser::default().command(&mut of_extra, words);
        let commands = self.commands.iter().chain([&of_extra]);
        commands
            .flat_map(targets_of)
            .unique_by(Target::id)
            .collect()
    }

    /// The program that the build runs, which must be a GPU compiler that we know.
    pub fn compiler(&self, gpu: Option<&Gpu>) -> Result<Option<&'static Compiler>> {
        let Some(command) = self.command(gpu) else {
            return Ok(None);
        };
        let (program, file) = (command.program.concat(), self.path.display());
        let fix = "name the compiler to use with --compiler";
        if command.tool.and_then(Tool::vendor).is_none() {
            let message = format!(
                "{file} is built with `{program}`, which is no GPU compiler that gpuflags runs"
            );
            bail!(Fault::new(message).fix(fix));
        }
        let place = match &command.directory {
            Some(directory) if program.contains('/') => directory.join(&program),
            _ => PathBuf::from(&program),
        };
        let place = place.to_string_lossy();
        if compilers::locate(&place).is_err() {
            let message = format!("{file} is built with `{program}`, which is not on this machine");
            bail!(Fault::new(message).fix(fix));
        }
        compilers::find(&place).map(Some)
    }

    /// The build's command for `gpu`, or else its first.
    pub(super) fn command(&self, gpu: Option<&Gpu>) -> Option<&Invocation> {
        let builds_it = |command: &&Invocation| targets_of(command).any(|t| Some(t.gpu) == gpu);
        self.commands
            .iter()
            .find(builds_it)
            .or(self.commands.first())
    }

    pub(super) fn extra(&self) -> &[String] {
        &self.extra
    }
}

fn targets_of(command: &Invocation) -> impl Iterator<Item = Target> {
    let names = command.targets();
    names.filter_map(|name| parse_target(&name.word.text, &[]).ok())
}

/// The file's whole path, and its commands. `path` may be just the end of that, such as `wkv.cu`.
fn commands_in_database(path: &Path, database: &Path) -> Result<(PathBuf, Vec<Invocation>)> {
    let real_path = path.canonicalize().ok();
    let is_wanted = |entry: &Entry| match &real_path {
        Some(real) => {
            entry.file.file_name() == real.file_name()
                && real_path == entry.path().canonicalize().ok()
        }
        None => entry.path().ends_with(path),
    };
    let entries = read_entries(database, is_wanted)?;
    let (name, database_name) = (path.display(), database.display());
    let whole_path = match &entries.iter().map(Entry::path).unique().collect_vec()[..] {
        [] => bail!(
            Fault::new(format!("{database_name} has no command for {name}"))
                .fix("name a file that the build compiles; for a header, one that includes it")
        ),
        _ if real_path.is_some() => path.to_owned(),
        [only] => only.clone(),
        several => bail!(
            Fault::new(format!(
                "{database_name} has {} files named {name}",
                several.len()
            ))
            .fix(format!(
                "give more of the path, as in {}",
                several[0].display()
            ))
        ),
    };
    let parse = |entry: Entry| entry.invocation(&FilesNear(database));
    Ok((whole_path, entries.into_iter().map(parse).try_collect()?))
}

/// Those that a GPU compiler builds, each once.
pub fn built_files(database: &Path) -> Result<Vec<BuiltFile>> {
    let built = |entry: Entry| {
        let (path, directory) = (entry.path(), entry.directory.clone());
        let command = entry.invocation(&FilesNear(database)).ok()?;
        if command
            .language
            .is_none_or(|language| language == Language::Openmp)
        {
            command.targets().next()?;
        }
        let object = command.arguments.iter().find(|argument| {
            argument.role == Role::Output && argument.carriers.iter().any(|c| c.name == "-o")
        });
        let object = object.map(|argument| directory.join(&argument.word.text));
        Some(BuiltFile { path, object })
    };
    let files = read_entries(database, |_| true)?
        .into_iter()
        .filter_map(built);
    Ok(files.unique_by(|file| file.path.clone()).collect())
}

/// The file that `database` means, which may be its folder.
pub fn database_file(database: &Path) -> PathBuf {
    match database.is_dir() {
        true => database.join(FILE_NAME),
        false => database.to_owned(),
    }
}

fn read_entries(database: &Path, is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
    let file = database_file(database);
    let text = files::read_text(&file, MAX_BYTES).map_err(|error| {
        Fault::new(format!("cannot read {}: {error}", file.display()))
            .fix("CMake writes it when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    })?;
    let entries = database::entries(&text).and_then(|all| all.filter_ok(is_wanted).try_collect());
    entries.with_context(|| file.display().to_string())
}

/// The folder of a database that has `path`, for suggesting `--db`. Nothing in it is run.
pub fn nearby_database(path: &Path) -> Option<PathBuf> {
    let is_build_folder = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.contains("build") || name == "out"
    };
    let real_path = path.canonicalize().ok()?;
    let mut folders = real_path.ancestors().skip(1).flat_map(|folder| {
        let children = folder.read_dir().into_iter().flatten().flatten();
        let builds = children.map(|child| child.path()).filter(is_build_folder);
        [folder.to_owned()].into_iter().chain(builds.sorted())
    });
    folders.find(|folder| {
        folder.join(FILE_NAME).is_file() && commands_in_database(path, folder).is_ok()
    })
}
