//! Looks up files in a build's `compile_commands.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use crate::check::input::MAX_BYTES;
use crate::check::input::database::{self, CompileCommand, FILE_NAME};
use crate::diagnostic::Fault;
use crate::invocation::{Carrier, Invocation, Language, Role};
use crate::platform::files::{self, RealPath};
use crate::platform::response_files::FilesNear;
use crate::selection::{Target, parse_target};

/// A file that a compilation database compiles for a GPU.
pub struct BuiltFile {
    pub path: PathBuf,
    /// What the build compiles it to.
    pub object: Option<PathBuf>,
    pub targets: Vec<Target>,
}

/// The file's whole path, and its commands. `path` may be just the end of that, such as `wkv.cu`.
pub(super) fn commands_in_database(
    path: &Path,
    database: &Path,
) -> Result<(PathBuf, Vec<Invocation>)> {
    let real_path = path.real_path().ok();
    let is_wanted = |entry: &CompileCommand| match &real_path {
        Some(real) => {
            // A link can have another name than the file that it leads to.
            [real.as_path(), path]
                .iter()
                .any(|own| entry.file.file_name() == own.file_name())
                && real_path == entry.path().real_path().ok()
        }
        None => entry.path().ends_with(path),
    };
    let entries = read_entries(database, is_wanted)?;
    let (name, database_name) = (path.display(), database.display());
    let whole_path = match &entries
        .iter()
        .map(CompileCommand::path)
        .unique()
        .collect_vec()[..]
    {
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
    let parse = |entry: CompileCommand| entry.invocation(&FilesNear(database));
    Ok((whole_path, entries.into_iter().map(parse).try_collect()?))
}

/// One for each command of a GPU compiler.
pub fn built_files(database: &Path) -> Result<Vec<BuiltFile>> {
    let built = |entry: CompileCommand| {
        let path = entry.path();
        let command = entry.invocation(&FilesNear(database)).ok()?;
        if command
            .language
            .is_none_or(|language| language == Language::Openmp)
        {
            command.targets().next()?;
        }
        let object = object_of(&command);
        let targets = targets_of(&command).collect();
        Some(BuiltFile {
            path,
            object,
            targets,
        })
    };
    let entries = read_entries(database, |_| true)?;
    Ok(entries.into_iter().filter_map(built).collect())
}

/// What `command` compiles to, if it says.
pub(super) fn object_of(command: &Invocation) -> Option<PathBuf> {
    let output = command.arguments.iter().rfind(|argument| {
        let is_named = |carrier: &Carrier| ["-o", "-output"].contains(&carrier.name.as_str());
        argument.role == Role::Output && argument.carriers.iter().any(is_named)
    })?;
    Some(command.directory.as_ref()?.join(&output.word.text))
}

/// The targets that `command` names. Those that we do not know are left to `check`.
pub(super) fn targets_of(command: &Invocation) -> impl Iterator<Item = Target> {
    let names = command.targets();
    names.filter_map(|name| parse_target(&name.word.text, &[]).ok())
}

/// The file that `database` means, which may be its folder.
pub fn database_file(database: &Path) -> PathBuf {
    match database.is_dir() {
        true => database.join(FILE_NAME),
        false => database.to_owned(),
    }
}

fn read_entries(
    database: &Path,
    is_wanted: impl Fn(&CompileCommand) -> bool,
) -> Result<Vec<CompileCommand>> {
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
    let real_path = path.real_path().ok()?;
    let mut folders = real_path.ancestors().skip(1).flat_map(|folder| {
        let children = folder.read_dir().into_iter().flatten().flatten();
        let builds = children.map(|child| child.path()).filter(is_build_folder);
        [folder.to_owned()].into_iter().chain(builds.sorted())
    });
    folders.find(|folder| {
        folder.join(FILE_NAME).is_file() && commands_in_database(path, folder).is_ok()
    })
}
