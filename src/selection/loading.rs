//! Which code a GPU loads, going by target IDs.

use itertools::Itertools;

use crate::catalog::{Gpu, catalog};

/// Whether code for this target ID runs on `gpu`, given the right xnack and sramecc.
pub fn runs_on(code: &str, gpu: &Gpu) -> bool {
    let processor = code.split(':').next().and_then(|name| catalog().gpu(name));
    processor.is_some_and(|built_for| {
        let mut others = built_for.covers.iter().chain(&built_for.code_also_runs_on);
        built_for == gpu || others.contains(&gpu.name)
    })
}

/// The settings of a target ID, such as `xnack+`.
pub fn settings_of(id: &str) -> impl Iterator<Item = &str> {
    id.split(':').skip(1)
}

fn setting_name(setting: &str) -> &str {
    setting.trim_end_matches(['+', '-'])
}

/// Code that leaves a setting open runs either way, and a device that does may be in either mode.
pub fn settings_agree(code: &str, device: &str) -> bool {
    settings_of(code).all(|needed| {
        settings_of(device).all(|set| set == needed || setting_name(set) != setting_name(needed))
    })
}
