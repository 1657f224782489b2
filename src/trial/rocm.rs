//! Whether a compile uses ROCm's headers and device libraries: only if needed, and present.

use anyhow::Result;
use itertools::Itertools;

use super::amd;
use super::input::Input;
use super::rig::Rig;
use crate::export::words;
use crate::selection::Selection;

/// The flags that leave out those parts of ROCm that this kernel must or can do without.
pub fn opt_outs(rig: &Rig) -> Result<Vec<String>> {
    // For OpenCL C, -nogpuinc would take clang's own declarations away.
    let all = match rig.input {
        Input::Hip => words(["-nogpulib", "-nogpuinc"]),
        _ => words(["-nogpulib"]),
    };
    let plain = rig.job(&Selection::new())?.arguments;
    let with = |more: &[String]| rig.attempt(&[&plain, more].concat());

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
        bare.status.success() && amd::undefined_symbols(&bare.stdout).is_empty();
    Ok(if is_self_contained { all } else { missing })
}
