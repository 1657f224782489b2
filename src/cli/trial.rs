//! `gpuflags try`, and what `sweep` shares with it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap_complete::ArgValueCandidates;
use itertools::Itertools;
use serde_json::json;

use super::output::{print, print_json, print_table, tell, tell_findings};
use super::{Context, Outcome, WrongUsage, shell};
use crate::catalog::{Compiler, Gpu};
use crate::compilers::run::Cancel;
use crate::figures::{Change, Figure, KernelChanges, STATIC_FIGURES, Trial};
use crate::measure::{Build, USUAL_LIMIT};
use crate::selection::{Selection, Target};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArguments,
    /// Also show how the assembly differs
    #[arg(long)]
    diff: bool,
}

#[derive(clap::Args)]
pub struct BuildArguments {
    /// OpenCL C (.cl), HIP (.hip, .cu, .cpp), LLVM IR (.ll, .bc) or SPIR-V (.spv)
    pub kernel: PathBuf,
    /// Use these rather than the saved values; a bare name turns a switch on
    #[arg(value_name = "NAME[=VALUE]", add = ArgValueCandidates::new(shell::option_names))]
    settings: Vec<String>,
    /// More arguments for the compiler, such as -cl-std=CL2.0 or -I include
    #[arg(last = true, value_name = "ARGUMENTS")]
    extra: Vec<String>,
    /// Stop a compile that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL_LIMIT.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl BuildArguments {
    pub fn resolve(self, context: &Context) -> Result<(Build, Selection)> {
        let (targets, compiler) = context.selected(&self.settings)?;
        let Ok(target) = targets.into_iter().exactly_one() else {
            bail!(WrongUsage(
                "a kernel is compiled for one GPU at a time; name one with --gpu"
            ));
        };
        Ok((self.build(context, target.gpu, compiler)?, target.selection))
    }

    /// One build for each GPU.
    pub fn resolve_each(self, context: &Context) -> Result<Vec<(Build, Target)>> {
        let (targets, compiler) = context.selected(&self.settings)?;
        let with_build = |target: Target| Ok((self.build(context, target.gpu, compiler)?, target));
        targets.into_iter().map(with_build).collect()
    }

    pub fn has_compile_arguments(&self) -> bool {
        !self.settings.is_empty() || !self.extra.is_empty()
    }

    fn build(
        &self,
        context: &Context,
        gpu: &'static Gpu,
        compiler: &'static Compiler,
    ) -> Result<Build> {
        let is_named = context.compilers.contains(&compiler);
        let find = if is_named { Build::new } else { Build::nearest };
        let build = find(&self.kernel, gpu, compiler)?;
        if build.compiler != compiler {
            let (program, kernel) = (build.compiler, self.kernel.display());
            tell(format_args!(
                "note: compiling {kernel} with {program}, in place of {compiler}"
            ));
        }
        Ok(Build {
            extra: self.extra.clone(),
            limit: Duration::from_secs(self.timeout),
            ..build
        })
    }
}

pub fn run(context: &Context, Arguments { build, diff }: Arguments) -> Result<Outcome> {
    let is_saved = build.settings.is_empty();
    let (build, selection) = build.resolve(context)?;
    // A setting such as xnack=false is on trial; the same in a target ID says what the GPU is.
    let baseline = match is_saved {
        true => Build::baseline(&selection),
        false => context
            .named_targets()?
            .into_iter()
            .flat_map(|target| target.selection)
            .collect(),
    };
    let trial = build.compare(&baseline, &selection, &Cancel::default())?;
    tell_findings(&trial.selected.findings);
    if baseline == selection {
        tell("note: nothing is set beyond the target, so both compiles are the same");
    }
    if context.shared.json {
        print_json(&json!({
            "gpu": build.gpu.name,
            "compiler": build.compiler.name(),
            "identical": trial.is_identical(),
            "kernels": kernels_json(&build, &trial.rows()),
            "arguments": { "baseline": trial.baseline.arguments, "selected": trial.selected.arguments },
            "findings": trial.selected.findings,
            "diff": diff.then(|| trial.diff()),
        }))?;
    } else {
        print_figures(&trial)?;
        if diff && !trial.is_identical() {
            print(format_args!("\n{}", trial.diff().trim_end()))?;
        }
    }
    tell(STATIC_FIGURES);
    Ok(Outcome::Success)
}

fn print_figures(trial: &Trial) -> Result<()> {
    for KernelChanges { name, changes } in trial.rows() {
        let heading = vec![name, "baseline".into(), "selected".into(), "change".into()];
        let rows = changes.iter().map(|change| {
            let difference = change.difference().filter(|difference| *difference != 0);
            vec![
                format!("  {}", change.figure),
                format!("{:>8}", number(change.before)),
                format!("{:>8}", number(change.after)),
                difference.map_or(String::new(), |difference| format!("{difference:>+6}")),
            ]
        });
        print_table(&[heading].into_iter().chain(rows).collect_vec())?;
        print("")?;
    }
    print(match trial.baseline.kernels == trial.selected.kernels {
        _ if trial.is_identical() => "The code is identical.",
        true => "The code differs, though the figures do not.",
        false => "The code differs.",
    })
}

pub fn number(figure: Option<u64>) -> String {
    figure.map_or("unknown".into(), |number| number.to_string())
}

/// Every figure of the vendor for each kernel, with null for an unknown one.
pub fn kernels_json(build: &Build, kernels: &[KernelChanges]) -> serde_json::Value {
    let kernels = kernels.iter().map(|KernelChanges { name, changes }| {
        let side = |pick: fn(&Change) -> Option<u64>| {
            let of = |figure| {
                changes
                    .iter()
                    .find(|change| change.figure == figure)
                    .and_then(pick)
            };
            let figures = Figure::of(build.gpu.vendor()).map(|figure| (figure, of(figure)));
            figures.collect::<BTreeMap<_, _>>()
        };
        json!({ "name": name, "baseline": side(|c| c.before), "selected": side(|c| c.after) })
    });
    kernels.collect()
}
