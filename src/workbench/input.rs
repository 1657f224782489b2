//! What the user points at: a source file, built files, or a whole build.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::bench::Workbench;
use super::build_listing::files_of_build;
use super::survey::{ASSEMBLY_EXTENSIONS, Location, has_extension, is_python_or_cached};
use crate::catalog::{Compiler, Gpu};
use crate::check::input::database::CompileCommand;
use crate::diagnostic::Fault;
use crate::export::CodeUnit;
use crate::figures::binary::kind::{self, FileKind};
use crate::measure::{KernelFile, USUAL_TIMEOUT, built_files, database_file, nearby_database};
use crate::selection::{Selection, Target};

pub const NO_TRITON: &str = "gpuflags does not run Triton or your Python";

pub enum Input {
    /// One alone, on which settings can be tried.
    Source(SourceFile),
    Files(Files),
}

/// Files whose kernels are listed together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files {
    /// Built binaries, folders and zip files, and whatever else is no source.
    pub built: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    /// The database, if `sources` are all that it compiles.
    pub whole_build: Option<PathBuf>,
}

/// What the user has said about every compile.
#[derive(Clone, Debug, PartialEq)]
pub struct BuildOptions {
    pub database: Option<PathBuf>,
    /// More arguments for the compiler, or the build's whole command.
    pub extra: Vec<String>,
    /// For each run of the compiler.
    pub timeout: Duration,
}

/// A source file with the commands that its build has for it.
pub struct SourceFile {
    pub(super) file: KernelFile,
    pub(super) timeout: Duration,
}

impl Input {
    /// With no `paths` it is every file of the database. The kernels are not read yet.
    pub fn of_paths(paths: &[PathBuf], options: &BuildOptions) -> Result<Self> {
        if let ([], Some(database)) = (paths, &options.database) {
            return Ok(Self::Files(Files {
                built: Vec::new(),
                sources: files_of_build(database)?,
                whole_build: Some(database.clone()),
            }));
        }
        if let [only] = paths
            && options.database.is_none()
            && let Err(error) = only.metadata()
        {
            anyhow::bail!("cannot read {}: {error}", only.display());
        }
        let paths = paths.iter().cloned();
        let (sources, built): (Vec<_>, Vec<_>) = paths.partition(|path| is_source(path, options));
        let real = |path: &PathBuf| Location::on_disk(path).identity().ok_or(path.clone());
        let sources = sources.into_iter().unique_by(real).collect_vec();
        if let ([only], []) = (&sources[..], &built[..]) {
            return SourceFile::open(only, options).map(Self::Source);
        }
        Ok(Self::Files(Files {
            built,
            sources,
            whole_build: None,
        }))
    }

    /// Whether the file starts as a built binary does.
    pub fn is_built(path: &Path) -> bool {
        let head = Location::on_disk(path).head();
        head.is_ok_and(|head| FileKind::of_built(&head).is_some())
    }

    /// The targets that the build's commands name: a source file's own, or else all of them.
    pub fn built_targets(&self, options: &BuildOptions) -> Result<Vec<Target>> {
        let database = match (self, &options.database) {
            (Self::Source(source), _) => return Ok(source.built_targets()),
            (Self::Files(_), None) => return Ok(Vec::new()),
            (Self::Files(_), Some(database)) => database,
        };
        let targets = built_files(database)?.into_iter().flat_map(|f| f.targets);
        Ok(targets.unique_by(Target::id).collect())
    }
}

/// A built binary is told by its first bytes, and source by its name or its build's command.
fn is_source(path: &Path, options: &BuildOptions) -> bool {
    let Ok(head) = Location::on_disk(path).head() else {
        // With a database, `path` may be only the end of a source file's path.
        return options.database.is_some() && !path.exists();
    };
    if FileKind::of_built(&head).is_some() || kind::is_pointer(&head) {
        return false;
    }
    // Python is refused as source, where the message says what to give instead.
    path.extension().is_some_and(|own| own == "py")
        || KernelFile::new(path, None, &[]).is_ok()
        || (!options.is_bare() && kind::is_text(&head) && !is_assembly(path))
}

fn is_assembly(path: &Path) -> bool {
    has_extension(path, &ASSEMBLY_EXTENSIONS)
}

impl Files {
    /// Such as `libfoo.so`, or `3 paths`.
    pub fn name(&self) -> String {
        let named = self.built.iter().chain(&self.sources);
        match (&self.whole_build, named.clone().exactly_one()) {
            (Some(_), _) => "the build".into(),
            (None, Ok(only)) => {
                let name = only.file_name().unwrap_or(only.as_os_str());
                name.display().to_string()
            }
            (None, Err(_)) => format!("{} paths", named.count()),
        }
    }

    /// That there is no kernel in its built files, and `why`.
    pub fn emptiness(&self, why: Fault) -> Fault {
        let name = match &self.built[..] {
            [only] => only.display().to_string(),
            _ => "what you named".into(),
        };
        Fault::new(format!("{name} {}", why.message)).maybe_fix(why.fix)
    }
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            database: None,
            extra: Vec::new(),
            timeout: USUAL_TIMEOUT,
        }
    }
}

impl BuildOptions {
    /// Whether nothing is known of how the user's build compiles.
    pub fn is_bare(&self) -> bool {
        self.database.is_none() && self.extra.is_empty()
    }

    /// Whether the build's own command is known, and not only some of its arguments.
    pub fn has_builds_command(&self) -> bool {
        self.database.is_some()
            || CompileCommand::of_words(&self.extra).is_some()
            || self.extra.iter().any(|word| word == "-c")
    }

    /// The folder of a database that has `source`, to suggest. It is never used unasked, because
    /// it names programs to run.
    pub fn unused_database(&self, source: &Path) -> Option<PathBuf> {
        if !self.is_bare() {
            return None;
        }
        nearby_database(source)
    }

    pub fn database_file(&self) -> Option<PathBuf> {
        self.database.as_deref().map(database_file)
    }
}

impl SourceFile {
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self> {
        ensure!(
            !is_python_or_cached(path),
            Fault::new(format!(
                "{NO_TRITON}, so it cannot compile {}",
                path.display()
            ))
            .fix(
                "run your program with the options of `gpuflags export --format triton`, and then \
                 compare its variants with `gpuflags kernels ~/.triton/cache`"
            )
        );
        Ok(Self {
            file: KernelFile::new(path, options.database.as_deref(), &options.extra)?,
            timeout: options.timeout,
        })
    }

    /// The whole path, where the user gave only its end.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The file once for each command that its build has for it.
    pub fn for_each_command(&self) -> Vec<Self> {
        let files = self.file.for_each_command().into_iter();
        files.map(|file| Self { file, ..*self }).collect()
    }

    pub fn built_targets(&self) -> Vec<Target> {
        self.file.targets()
    }

    /// The program that the build runs for `gpu`, if its command is known.
    pub fn built_with(&self, gpu: &Gpu) -> Result<Option<&'static Compiler>> {
        self.file.compiler(Some(gpu))
    }

    /// `selection` on top of the settings of the build's target ID for `gpu`, such as `xnack+`.
    pub fn target_with(&self, gpu: &'static Gpu, selection: Selection) -> Target {
        let mut all = self.file.target_settings(gpu);
        all.extend(selection);
        Target {
            gpu,
            selection: all,
        }
    }
}

impl Workbench {
    pub fn source(&self) -> &Path {
        &self.build.file.path
    }

    /// Whether the file is one of a build, whose command for it is known.
    pub fn has_builds_command(&self) -> bool {
        self.build.file.has_whole_command()
    }

    pub fn code_unit(&self) -> CodeUnit {
        match self.build.link_settings().is_empty() {
            true => CodeUnit::File,
            false => CodeUnit::WholeBuild,
        }
    }

    /// All that the build's command compiles the file for.
    pub fn built_targets(&self) -> Vec<Target> {
        [vec![self.target.clone()], self.build.other_targets()].concat()
    }
}
