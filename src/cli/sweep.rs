//! `gpuflags sweep`

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use serde_json::json;

use super::list::one_of;
use super::output::{print, print_json, print_table, tell, tell_findings};
use super::trial::{BuildArguments, kernels_json, number};
use super::{Context, Outcome, WrongUsage};
use crate::catalog::{Risk, Set};
use crate::compilers::run::Cancel;
use crate::figures::{Figure, KernelChanges, STATIC_FIGURES};
use crate::measure::Build;
use crate::tune::{Attempt, Candidates, Sweep, sweep};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArguments,
    /// Rank by this figure [default: vgprs for AMD, spill_bytes for Intel]
    #[arg(long, value_name = "FIGURE", ignore_case = true)]
    by: Option<Figure>,
    /// Try these kinds of option as well as those for tuning
    #[arg(long, value_name = "RISK", value_delimiter = ',')]
    include: Vec<Risky>,
    /// Try only the options of this set
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = one_of::<Set>())]
    set: Vec<Set>,
    /// Try only the options with this name, where * stands for anything
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Risky {
    Numerics,
    WrongCode,
    Diagnostic,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let Arguments {
        build,
        by,
        include,
        set,
        only,
    } = arguments;
    let (build, base) = build.resolve(context)?;
    let by = by.unwrap_or(Figure::usual(build.gpu.vendor()));
    ensure!(
        by.vendor() == build.gpu.vendor(),
        WrongUsage("--by names the other vendor's figure")
    );
    let mut wanted = Candidates {
        sets: set,
        names: only,
        ..Candidates::default()
    };
    wanted.risks.extend(include.iter().map(|risky| match risky {
        Risky::Numerics => Risk::Numerics,
        Risky::WrongCode => Risk::WrongCode,
        Risky::Diagnostic => Risk::Diagnostic,
    }));

    if Build::baseline(&base) != base {
        let names = base.keys().map(|id| &id.name).join(", ");
        tell(format_args!("note: each option is tried on top of {names}"));
    }

    // indicatif draws nothing unless standard error is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let found = sweep(&build, &base, &wanted, &Cancel::default(), |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    let mut found = found?;
    found.rank(by);
    ensure!(
        found.changed.len() + found.unchanged.len() + found.failed.len() > 0,
        "no option is left to try; widen --set or --only, or add --include"
    );

    tell_findings(&found.baseline.findings);
    if context.shared.json {
        print_json(&to_json(&build, &found, by))?;
    } else {
        print_report(&found, by)?;
    }
    tell(STATIC_FIGURES);
    Ok(Outcome::Success)
}

fn print_report(
    Sweep {
        changed,
        unchanged,
        failed,
        ..
    }: &Sweep,
    by: Figure,
) -> Result<()> {
    let tried = changed.len() + unchanged.len() + failed.len();
    let ranking = if changed.is_empty() {
        ".".into()
    } else {
        format!("; best first by {by}:")
    };
    print(format_args!(
        "{} of {tried} settings change the code{ranking}",
        changed.len()
    ))?;
    let rows = changed.iter().flat_map(|attempt| {
        let settings = [setting(attempt)]
            .into_iter()
            .chain(std::iter::repeat(String::new()));
        settings
            .zip(effects(&attempt.outcome, by))
            .map(|(setting, effect)| vec![setting, effect])
    });
    print_table(&rows.collect_vec())?;

    if !failed.is_empty() {
        print(format_args!("\n{} failed:", failed.len()))?;
    }
    let reason = |attempt: &Attempt<String>| attempt.outcome.lines().take(2).join(": ");
    print_table(
        &failed
            .iter()
            .map(|attempt| vec![setting(attempt), reason(attempt)])
            .collect_vec(),
    )
}

/// As `try`, `set` and `export` take it.
fn setting<T>(attempt: &Attempt<T>) -> String {
    format!("  {}={}", attempt.option.id(), attempt.value)
}

/// A line for each kernel whose figures changed, which starts with `by`.
fn effects(kernels: &[KernelChanges], by: Figure) -> Vec<String> {
    let lines = kernels
        .iter()
        .filter_map(|KernelChanges { name, changes }| {
            let changed = changes
                .iter()
                .filter(|change| change.before != change.after);
            let changed = changed.sorted_by_key(|change| change.figure != by);
            let text = changed
                .map(|c| format!("{} {} → {}", c.figure, number(c.before), number(c.after)))
                .join(", ");
            (!text.is_empty()).then(|| {
                if kernels.len() > 1 {
                    format!("{name}: {text}")
                } else {
                    text
                }
            })
        });
    lines.pad_using(1, |_| "same figures".into()).collect()
}

fn to_json(build: &Build, found: &Sweep, by: Figure) -> serde_json::Value {
    fn entry<T>(
        attempt: &Attempt<T>,
        more: Option<(&str, serde_json::Value)>,
    ) -> serde_json::Value {
        let Attempt {
            option,
            value,
            arguments,
            ..
        } = attempt;
        let mut entry = json!({
            "id": option.id(),
            "name": option.name(),
            "value": value.to_json(option),
            "risk": option.risk(),
            "arguments": arguments,
        });
        more.into_iter().for_each(|(key, value)| entry[key] = value);
        entry
    }
    let changed = found
        .changed
        .iter()
        .map(|a| entry(a, Some(("kernels", kernels_json(build, &a.outcome)))));
    let failed = found
        .failed
        .iter()
        .map(|a| entry(a, Some(("error", json!(a.outcome)))));
    json!({
        "gpu": build.gpu.name,
        "compiler": build.compiler.name(),
        "by": by,
        "changed": changed.collect_vec(),
        "unchanged": found.unchanged.iter().map(|a| entry(a, None)).collect_vec(),
        "failed": failed.collect_vec(),
    })
}
