//! The user's own command, as the base that the settings are put on top of.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::recorded_link::{RecordedLink, is_link_input};
use super::step::value_start;
use super::{Build, edits, ocloc, sycl};
use crate::catalog::{DriverMode, Tool};
use crate::check::input::parse_arguments;
use crate::compilers::installed_clang;
use crate::compilers::run::ask;
use crate::diagnostic::Fault;
use crate::export::Toolchain;
use crate::invocation::igc::icpx::generates_code_in_compile;
use crate::invocation::{Argument, Invocation, Parser, Payload, Role, Step, Word};
use crate::platform::files::{RealPath, has_folder};
use crate::platform::response_files::FilesNear;
use crate::selection::parse_target;

/// The commands have the program of the `Build`, and no targets, inputs or outputs. All else is as
/// the user wrote it, for the driver to make sense of.
pub struct Base {
    pub compile: Invocation,
    pub recorded_link: Option<RecordedLink>,
    /// The command is a build's, and the link that gives IGC its options is not known.
    pub lacks_link: bool,
    pub directory: PathBuf,
    /// As the command spells it, which decides where its headers are looked for.
    pub source: String,
}

impl Base {
    pub fn new(build: &Build, toolchain: Toolchain) -> Result<Self> {
        let (file, program) = (&build.file, program(build, toolchain)?);
        let own = file.command(Some(build.gpu));
        if own.is_some_and(|own| own.compile.mode == DriverMode::Cl) {
            let fault = Fault::new(
                "a command with MSVC's arguments, as for clang-cl and icx, cannot be measured",
            );
            bail!(
                fault.fix(
                    "give its -I and -D after --, or give the built file to `gpuflags kernels`"
                )
            );
        }
        let directory = own.and_then(|own| own.compile.directory.clone());
        let directory = std::path::absolute(Path::new(".").join(directory.unwrap_or_default()))?;
        let extra = extra_command(build, &program, &directory)?;
        let parts = || own.map(|own| &own.compile).into_iter().chain([&extra]);

        let real_source = file.path.real_path()?;
        let is_source = |argument: &Argument| names_file(argument, &directory, &real_source);
        let source = match parts()
            .flat_map(|part| &part.arguments)
            .find(|one| is_source(one))
        {
            Some(argument) => argument.word.text.clone(),
            None => {
                let path = std::path::absolute(&file.path)?;
                path.to_str()
                    .context("the kernel's path is not UTF-8")?
                    .to_owned()
            }
        };
        let command_of = |part: Option<&Invocation>| -> Result<Invocation> {
            let mut added = kept_arguments(&extra, build)?;
            added.retain(|argument| !is_source(argument));
            if toolchain == Toolchain::Ocloc {
                ocloc::move_into_options(&mut added);
            }
            let mut command = program.clone();
            command.arguments = kept_arguments(part.unwrap_or(&program), build)?;
            command.arguments.retain(|argument| !is_source(argument));
            command.arguments.extend(added);
            edits::apply(&mut command, Invocation::default(), &build.without);
            if let Some(word) = edits::shell_syntax_in(&command, &source) {
                let message = format!("hipcc might hand `{word}` to a shell");
                bail!(Fault::new(message).fix("name the clang behind it with --compiler"));
            }
            Ok(command)
        };

        let compile = command_of(own.map(|own| &own.compile))?;
        let ends_early = parts().any(|part| part.step == Some(Step::Compile));
        let needs_link = toolchain != Toolchain::Sycl || !generates_code_in_compile(&compile);
        let mut recorded_link = own.and_then(|own| own.link.clone()).filter(|_| needs_link);
        if let Some(RecordedLink { command: link, .. }) = &mut recorded_link {
            *link = Invocation {
                directory: link.directory.clone(),
                ..command_of(Some(link))?
            };
            if sycl::keeps_options_of(&compile) {
                let for_igc = compile.arguments.iter().filter(|one| sycl::is_for_igc(one));
                link.arguments.splice(..0, for_igc.cloned());
            }
        }
        Ok(Self {
            lacks_link: ends_early && needs_link && recorded_link.is_none(),
            compile,
            recorded_link,
            directory,
            source,
        })
    }
}

/// The arguments after `--`, as a command of `program` that runs in `directory`.
fn extra_command(build: &Build, program: &Invocation, directory: &Path) -> Result<Invocation> {
    let words = build
        .file
        .extra()
        .iter()
        .map(|word| Word::from(as_seen_from(directory, word)));
    let (mut command, files) = (program.clone(), FilesNear(&build.file.path));
    parse_arguments(
        &mut Parser::default(),
        &mut command,
        words.collect(),
        &files,
    )?;
    Ok(command)
}

fn names_file(argument: &Argument, directory: &Path, real_path: &Path) -> bool {
    let text = &argument.word.text;
    let is_bare = argument.carriers.is_empty() && !text.starts_with('-');
    (is_bare || argument.role == Role::Input)
        && directory
            .join(text)
            .real_path()
            .is_ok_and(|path| path == real_path)
}

/// Without targets, inputs and outputs, and what is only for one of the build's other GPUs.
fn kept_arguments(command: &Invocation, build: &Build) -> Result<Vec<Argument>> {
    let mut errors = command.syntax_errors.iter();
    if let Some((_, unread)) = errors.find(|(word, _)| word.text.starts_with('@')) {
        bail!("{unread}");
    }
    let directory = command.directory.as_deref().unwrap_or(Path::new(""));
    let is_ours_to_give = |argument: &Argument| {
        let payloads = argument
            .carriers
            .iter()
            .map(|carrier| carrier.payload)
            .collect_vec();
        let text = argument.word.text.as_str();
        let is_file = matches!(payloads[..], [Payload::Input | Payload::Output]);
        let is_target =
            |payload: &Payload| matches!(payload, Payload::Targets(_) | Payload::ForeignArguments);
        let is_request = match build.compiler.program.tool {
            Tool::Ocloc => ocloc::is_request(argument),
            Tool::Llc => {
                text.trim_start_matches('-').starts_with("filetype")
                    || ["obj", "asm"].contains(&text)
            }
            _ => is_link_input(argument, directory) || text == "-fsycl-device-only",
        };
        is_file || is_request || payloads.iter().any(is_target)
    };
    let before_inputs = command
        .arguments
        .iter()
        .take_while(|argument| argument.word.text != "--");
    let kept =
        before_inputs.filter(|argument| !is_ours_to_give(argument) && reaches(argument, build));
    let mut kept: Vec<Argument> = kept.cloned().collect();
    // The settings must join the user's option strings, since older ocloc reads only one of each.
    for carrier in kept.iter_mut().flat_map(|argument| &mut argument.carriers) {
        carrier.index = 0;
    }
    Ok(kept)
}

/// An argument that the user adds to a database's command means paths from the current folder.
fn as_seen_from(directory: &Path, word: &str) -> String {
    let start = match word.get(..2) {
        Some("-I" | "-L") => 2,
        Some("-D" | "-U") => return word.to_owned(),
        _ => value_start(word),
    };
    let (flag, path) = word.split_at(start);
    match Path::new(path).real_path() {
        Ok(real) if directory.join(path).real_path().ok().as_ref() != Some(&real) => {
            format!("{flag}{}", real.display())
        }
        _ => word.to_owned(),
    }
}

fn program(build: &Build, toolchain: Toolchain) -> Result<Invocation> {
    let program = build.compiler.program;
    // hipcc would add its HIP options to any other language.
    if (program.tool, toolchain) == (Tool::Hipcc, Toolchain::Clang) {
        let banner = ask(Path::new(&program.command), &["--version"])?.both_streams();
        let clang = installed_clang(&banner)?.display().to_string();
        return Ok(Invocation::new(Tool::Clang, clang));
    }
    // A compile runs in the build's folder, where a relative path would lead nowhere.
    let command = match has_folder(&program.command) {
        true => std::path::absolute(&program.command)?.display().to_string(),
        false => program.command.clone(),
    };
    let mut invocation = Invocation::new(program.tool, command);
    if program.mode == DriverMode::Cl {
        invocation.push_words(["--driver-mode=g++"]);
    }
    Ok(invocation)
}

/// Whether it is not only for one of the build's other GPUs.
fn reaches(argument: &Argument, build: &Build) -> bool {
    let mut restrictions = argument
        .carriers
        .iter()
        .filter_map(|carrier| carrier.only_for.as_deref());
    restrictions.all(|wanted| {
        let is_ours = |name| {
            parse_target(name, &[*build.compiler]).is_ok_and(|target| target.gpu == build.gpu)
        };
        ["device", "host"].contains(&wanted)
            || wanted.starts_with("amdgcn")
            || wanted.split(',').any(is_ours)
    })
}
