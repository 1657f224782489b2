//! Whether a compile uses ROCm's headers and device libraries: only if needed, and present.

use anyhow::Result;
use itertools::Itertools;

use super::input::Input;
use super::runner::Runner;
use crate::export::words;
use crate::figures::amd_assembly;
use crate::selection::Selection;

/// The flags that leave out those parts of ROCm that this kernel must or can do without.
pub fn opt_outs(runner: &Runner) -> Result<Vec<String>> {
    // For OpenCL C, -nogpuinc would take clang's own declarations away.
    let all = match runner.input {
        Input::Hip => words(["-nogpulib", "-nogpuinc"]),
        _ => words(["-nogpulib"]),
    };
    let plain = runner.job(&Selection::new())?.arguments;
    let with = |more: &[String]| runner.attempt(&[&plain, more].concat());

    // For each part that it cannot find, the driver names the flag that does without.
    let plan = with(&words(["-###"]))?.stderr;
    let missing = all
        .iter()
        .filter(|flag| plan.contains(&format!("'{flag}'")));
    let missing = missing.cloned().collect_vec();
    if missing == all {
        return Ok(all);
    }
    let bare = with(&all)?;
    let is_self_contained =
        bare.status.success() && amd_assembly::undefined_symbols(&bare.stdout).is_empty();
    Ok(if is_self_contained { all } else { missing })
}
