//! `gpuflags export`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap_complete::ArgValueCandidates;
use serde::Serialize;

use super::context::{parse_settings, source_file};
use super::json::Object;
use super::output::{print, print_json, tell, tell_findings};
use super::{Context, Outcome, completion};
use crate::catalog::Compiler;
use crate::compilers::with_unlisted;
use crate::diagnostic::Finding;
use crate::export::{Export, Form, Format, export_build, export_file};
use crate::invocation::Invocation;
use crate::platform::clipboard;
use crate::selection::{Setting, Target};
use crate::store::profile::{Edit, Profile};

#[derive(clap::Args)]
pub struct Arguments {
    /// Settings to export instead of the saved ones, such as O=2; a name alone turns a switch on
    #[arg(value_name = "NAME[=VALUE]", add = ArgValueCandidates::new(completion::option_names))]
    settings: Vec<String>,
    /// Export for this source file, with its own values on top
    #[arg(long, value_name = "SOURCE")]
    file: Option<PathBuf>,
    /// Print the command that links device code
    #[arg(long)]
    link: bool,
    /// Also copy it to the clipboard
    #[arg(long)]
    copy: bool,
}

#[derive(Serialize)]
struct ExportJson<'a> {
    gpus: Vec<&'a str>,
    compiler: &'a str,
    format: Format,
    command: &'a str,
    program: Vec<String>,
    arguments: Vec<String>,
    link_arguments: Vec<String>,
    link_required: bool,
    environment: Object<String, String>,
    files: Vec<FileJson<'a>>,
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct FileJson<'a> {
    file: &'a str,
    arguments: Vec<String>,
}

pub fn run(
    context: &Context,
    Arguments {
        settings,
        file,
        link,
        copy,
    }: Arguments,
) -> Result<Outcome> {
    let (targets, compiler) = context.selected(&settings)?;
    let format = context
        .shared
        .format
        .unwrap_or(Format::usual(targets[0].gpu, compiler));
    let (syntax, style) = (context.shared.syntax, context.shared.style());
    let form = Form {
        format,
        syntax,
        style,
    };
    let export = with_files(
        context,
        &targets,
        compiler,
        form,
        &settings,
        file.as_deref(),
    )?
    .in_shell(context.shared.shell());
    tell_findings(&export.findings);
    let (Some(commands), Some(text), false) =
        (&export.commands, export.text(style), export.has_errors())
    else {
        return Ok(Outcome::Failure);
    };
    let text = if link { export.link_text(style)? } else { text };

    if context.shared.json {
        let compile = commands.compile.render();
        let link = commands.link.invocation().map(Invocation::render);
        let files = commands.files.iter().map(|file| FileJson {
            file: &file.name.path,
            arguments: file.options.render().arguments(),
        });
        print_json(&ExportJson {
            gpus: targets
                .iter()
                .map(|target| target.gpu.name.as_str())
                .collect(),
            compiler: format.compiler(compiler).name(),
            format,
            command: &text,
            arguments: compile.arguments(),
            program: compile.program,
            link_arguments: link.unwrap_or_default().arguments(),
            link_required: export.needs_link(),
            environment: compile.environment.into_iter().collect(),
            files: files.collect(),
            findings: &export.findings,
        })?;
    } else {
        print(&text)?;
    }
    if copy {
        tell(clipboard::copy(&text)?);
    }
    Ok(Outcome::Success)
}

/// `settings` take the place of all saved values, the files' too. `targets` have them already.
fn with_files(
    context: &Context,
    targets: &[Target],
    compiler: &'static Compiler,
    form: Form,
    settings: &[String],
    source: Option<&Path>,
) -> Result<Export> {
    let mut profile = match (settings, source) {
        ([], _) => context.profile()?,
        (_, Some(_)) => Profile::empty(&context.profile_path().unwrap_or_default()),
        (_, None) => Profile::default(),
    };
    let saved = profile
        .files
        .values()
        .flat_map(|gpus| gpus.values().flat_map(|one| one.keys()));
    let compiler = with_unlisted(compiler, saved.map(|id| id.name.as_str()));
    let Some(source) = source else {
        return Ok(export_build(
            targets,
            &profile.values_of_files(),
            compiler,
            form,
        ));
    };
    let (file, mut targets) = (source_file(source, &profile)?, targets.to_vec());
    for Setting { option, .. } in parse_settings(settings, compiler)?.0 {
        for Target { gpu, selection } in &mut targets {
            if let Some((option, value)) = selection.remove_entry(option.id()) {
                let (file, value) = (Some(file.clone()), Some(value));
                profile.apply(&Edit {
                    gpu,
                    file,
                    option,
                    value,
                });
            }
        }
    }
    Ok(export_file(
        &targets,
        &profile.values_of(&file),
        compiler,
        form,
    ))
}
