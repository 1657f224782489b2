//! Finds the command that links an object. A compilation database has none, but CMake and Ninja
//! keep it in the build's folder.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use itertools::Itertools;

use super::reads;
use crate::catalog::Tool;
use crate::check::input::MAX_BYTES;
use crate::check::input::database::{self, CompileCommand};
use crate::compilers::run::{Cancel, PROBE_LIMIT, run};
use crate::invocation::{Argument, Invocation, Role};
use crate::platform::files::{Stamp, read_text};
use crate::platform::os;
use crate::platform::response_files::FilesNear;

const NINJA_FILE: &str = "build.ninja";
/// CMake lists the folder of each target here.
const CMAKE_TARGETS: &str = "CMakeFiles/TargetDirectories.txt";

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedLink {
    /// Without its objects and libraries.
    pub command: Invocation,
    /// Those that come before our object, and those after it. The order decides which copy of a
    /// template is taken. Where the object is in an archive, the members stand in for that.
    pub other_inputs: [Vec<String>; 2],
    /// One of those that is not built, or is older than a file that it was compiled from.
    pub out_of_date: Option<String>,
}

/// A command of the build, and the folder that it runs in.
struct Recorded {
    directory: PathBuf,
    words: Vec<String>,
}

impl RecordedLink {
    /// The links by a GPU compiler that take `object`, or an archive of it. Of those with the same
    /// options, it is only the first.
    pub fn all_of(object: &Path, directory: &Path) -> Vec<Self> {
        let commands = directory
            .ancestors()
            .find_map(recorded_in)
            .unwrap_or_default();
        let object = normal(object);
        let archivers = commands.iter().filter(|command| command.is_archiver());
        let archives = archivers.filter(|command| command.files().contains(&object));
        // An archiver names its archive first. An object is its own only member.
        let holders = archives.map(|command| command.files().collect_vec());
        let holders = [vec![object.clone(); 2]]
            .into_iter()
            .chain(holders)
            .collect_vec();
        let links = commands.iter().filter_map(Recorded::as_link).collect_vec();
        let pairs = holders.iter().cartesian_product(&links);
        let found =
            pairs.filter_map(|(files, link)| Self::taking(link, &files[0], &files[1..], &object));
        let options = |link: &Self| {
            let arguments = link.command.arguments.iter();
            arguments
                .filter(|one| one.is_flag_or_target())
                .cloned()
                .collect_vec()
        };
        let mut distinct = found.unique_by(options).collect_vec();
        for link in &mut distinct {
            let files = link.other_inputs.iter().flatten();
            let files = files.filter(|input| !input.starts_with("-l")).collect_vec();
            link.out_of_date = first_out_of_date(&files, directory).cloned();
        }
        distinct
    }

    /// `link` if it takes `holder`, which has these `members`.
    fn taking(
        link: &Invocation,
        holder: &Path,
        members: &[PathBuf],
        object: &Path,
    ) -> Option<Self> {
        let directory = link.directory.as_deref()?;
        let mut command = link.clone();
        let inputs = command
            .arguments
            .extract_if(.., |argument| is_link_input(argument, directory));
        let inputs = inputs.map(|argument| match argument.word.text {
            library if library.starts_with("-l") => PathBuf::from(library),
            file => normal(&directory.join(file)),
        });
        let mut inputs = inputs.unique().collect_vec();
        let at = inputs.iter().position(|input| input == holder)?;
        inputs.splice(at..=at, members.iter().cloned());
        let (before, after) = inputs.split_at(inputs.iter().position(|input| input == object)?);
        let texts = |paths: &[PathBuf]| {
            paths
                .iter()
                .map(|path| path.display().to_string())
                .collect()
        };
        Some(Self {
            command,
            other_inputs: [texts(before), texts(&after[1..])],
            out_of_date: None,
        })
    }

    pub fn has_other_files(&self) -> bool {
        self.other_inputs
            .iter()
            .flatten()
            .any(|input| !input.starts_with("-l"))
    }
}

/// The first of `files` that is not built, or is older than a source or header that it was built from.
fn first_out_of_date<'a>(files: &[&'a String], directory: &Path) -> Option<&'a String> {
    let ninja_root = directory
        .ancestors()
        .find(|root| root.join(NINJA_FILE).is_file());
    let of_ninja = ninja_root
        .and_then(|root| ninja_sources(root, files))
        .unwrap_or_default();
    let is_up_to_date = |file: &Path| {
        // For Make, the compiler leaves a rule beside the object.
        let rule = read_text(&file.with_added_extension("d"), MAX_BYTES).unwrap_or_default();
        let listed = reads::prerequisites(&rule).into_iter().map(PathBuf::from);
        let recorded = of_ninja.get(file).into_iter().flatten().cloned();
        let sources = listed.filter(|path| path.is_absolute()).chain(recorded);
        let newest = sources
            .filter_map(|path| Stamp::of(&path))
            .map(|stamp| stamp.modified)
            .max();
        Stamp::of(file).is_some_and(|built| newest <= Some(built.modified))
    };
    files
        .iter()
        .copied()
        .find(|file| !is_up_to_date(Path::new(file)))
}

/// What the compiler read for each of these objects. With `-n`, Ninja does not tidy its logs.
fn ninja_sources(root: &Path, files: &[&String]) -> Option<HashMap<PathBuf, Vec<PathBuf>>> {
    let objects = files
        .iter()
        .filter_map(|file| Path::new(file).strip_prefix(root).ok());
    let objects = objects.filter(|path| path.extension().is_some_and(|ending| ending == "o"));
    let mut ninja = Command::new("ninja");
    ninja
        .arg("-n")
        .arg("-C")
        .arg(root)
        .args(["-t", "deps"])
        .args(objects);
    let printed = run(&mut ninja, PROBE_LIMIT, &Cancel::default())
        .ok()?
        .stdout;
    let record = |text: &str| {
        let (object, rest) = text.trim_start().split_once(": #deps")?;
        let sources = rest
            .lines()
            .skip(1)
            .map(|line| root.join(line.trim_start()));
        Some((normal(&root.join(object)), sources.collect()))
    };
    Some(printed.split("\n\n").filter_map(record).collect())
}

/// For the command of a driver that runs in `directory`.
pub fn is_link_input(argument: &Argument, directory: &Path) -> bool {
    let text = &argument.word.text;
    // The value of a `-D` or an `-I` can end as a library does.
    let is_file = || {
        (argument.role == Role::Input || is_built_file(text))
            && !text.contains('=')
            && !directory.join(text).is_dir()
    };
    argument.carriers.is_empty() && (text.starts_with("-l") || is_file())
}

fn is_built_file(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let mut endings = name.split('.').skip(1);
    !word.starts_with('-') && endings.any(|ending| ["o", "obj", "a", "so", "lib"].contains(&ending))
}

impl Recorded {
    /// Each command of a line for the shell.
    fn of_line(line: &str, directory: &Path) -> Vec<Self> {
        let words = os::split_command(line).unwrap_or_default();
        let recorded = |words: &[String]| Self {
            directory: directory.to_owned(),
            words: words.to_vec(),
        };
        words.split(|word| word == "&&").map(recorded).collect()
    }

    fn is_archiver(&self) -> bool {
        let program = self
            .words
            .first()
            .and_then(|word| Path::new(word).file_name());
        program.is_some_and(|name| name.to_string_lossy().split('-').contains(&"ar"))
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.words.iter().skip(1).filter(|word| is_built_file(word));
        names.map(|name| normal(&self.directory.join(name)))
    }

    fn as_link(&self) -> Option<Invocation> {
        if self.words.iter().any(|word| word == "-c") {
            return None;
        }
        let mut entry = CompileCommand::of_words(&self.words)?;
        entry.directory.clone_from(&self.directory);
        let link = entry.invocation(&FilesNear(&self.directory)).ok()?;
        (link.is_clang_driver() || link.tool == Some(Tool::Icpx)).then_some(link)
    }
}

/// `None` unless `root` is the top of a build's folder.
fn recorded_in(root: &Path) -> Option<Vec<Recorded>> {
    if root.join(NINJA_FILE).is_file() {
        return Some(of_ninja(root).unwrap_or_default());
    }
    let targets = read_text(&root.join(CMAKE_TARGETS), MAX_BYTES).ok()?;
    let of_target = |folder: &str| {
        // It is `CMakeFiles/NAME.dir` below the folder that the link runs in.
        let directory = Path::new(folder).ancestors().nth(2)?;
        let script = read_text(&Path::new(folder).join("link.txt"), MAX_BYTES).ok()?;
        let commands = script
            .lines()
            .flat_map(|line| Recorded::of_line(line, directory));
        Some(commands.collect_vec())
    };
    Some(targets.lines().filter_map(of_target).flatten().collect())
}

/// This tool of Ninja's only prints. It builds nothing, and does not run CMake again.
fn of_ninja(root: &Path) -> Option<Vec<Recorded>> {
    let mut ninja = Command::new("ninja");
    ninja.arg("-C").arg(root).args(["-t", "compdb", "-x"]);
    let printed = run(&mut ninja, PROBE_LIMIT, &Cancel::default())
        .ok()?
        .stdout;
    let entries = database::entries(&printed).ok()?.flatten();
    let commands = entries.flat_map(|entry| Recorded::of_line(entry.line(), root));
    Some(commands.collect())
}

/// Without `.` and `..`. The file may not have been built yet, so the system cannot be asked.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
