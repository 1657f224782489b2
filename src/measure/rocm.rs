//! Whether a compile uses ROCm's headers and device libraries: only if needed, and present.

use anyhow::Result;
use itertools::Itertools;

use super::runner::Runner;
use crate::figures::amd_assembly;
use crate::invocation::Language;
use crate::selection::Selection;

/// The flags that leave out those parts of ROCm that this kernel must or can do without.
pub fn opt_outs(runner: &Runner) -> Result<Vec<&'static str>> {
    // For OpenCL C, -nogpuinc would take clang's own declarations away.
    let all: &[&str] = match runner.language {
        Language::Hip => &["-nogpulib", "-nogpuinc"],
        _ => &["-nogpulib"],
    };
    let plain = runner.job(&Selection::new())?;
    let with = |more: &[&str]| runner.attempt(&plain.with(more));

    // For each part that it cannot find, the driver names the flag that does without.
    let plan = with(&["-###"])?.stderr;
    let missing = all
        .iter()
        .copied()
        .filter(|flag| plan.contains(&format!("'{flag}'")))
        .collect_vec();
    if missing == all {
        return Ok(missing);
    }
    let bare = with(all)?;
    let is_self_contained =
        bare.status.success() && amd_assembly::undefined_symbols(&bare.stdout).is_empty();
    Ok(if is_self_contained {
        all.to_vec()
    } else {
        missing
    })
}
