//! Finds the compilers on this machine, without running any.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::catalog::{Tool, version_key};

/// In order of preference.
const NAMES: [(&str, Tool); 5] = [
    ("hipcc", Tool::Hipcc),
    ("amdclang", Tool::Clang),
    ("clang", Tool::Clang),
    ("llc", Tool::Llc),
    ("ocloc", Tool::Ocloc),
];

pub struct Installed {
    /// What `--compiler` takes: the bare name for a program on `PATH`, else its path.
    pub command: String,
    pub tool: Tool,
}

/// Best first: by tool, then the name without a version, then the newest.
pub fn installed() -> Vec<Installed> {
    let on_path = env::var_os("PATH").map(|path| env::split_paths(&path).collect_vec());
    let on_path = on_path
        .unwrap_or_default()
        .into_iter()
        .filter(|folder| folder.is_absolute());
    let folders = on_path
        .map(|f| (f, true))
        .chain(vendor_folders().into_iter().map(|f| (f, false)));
    let found = folders.flat_map(|(folder, is_on_path)| {
        children(&folder).filter_map(move |path| {
            let file_name = path.file_name()?.to_str()?;
            let (name, version) = file_name.split_once('-').unwrap_or((file_name, ""));
            let rank = NAMES.iter().position(|(known, _)| *known == name)?;
            version
                .chars()
                .all(|c| c.is_ascii_digit() || c == '.')
                .then_some(())?;
            which::which(&path).ok()?;
            let command = if is_on_path {
                file_name
            } else {
                path.to_str()?
            }
            .to_owned();
            let installed = Installed {
                command,
                tool: NAMES[rank].1,
            };
            Some((
                (rank, Reverse(version_key(version))),
                path.canonicalize().ok()?,
                installed,
            ))
        })
    });
    let distinct = found
        .sorted_by(|a, b| a.0.cmp(&b.0))
        .unique_by(|(_, real, _)| real.clone());
    distinct
        .map(|(.., installed)| installed)
        .unique_by(|i| i.command.clone())
        .collect()
}

fn vendor_folders() -> Vec<PathBuf> {
    let roots = |variable, usual: &str| {
        env::var_os(variable)
            .map(PathBuf::from)
            .into_iter()
            .chain([usual.into()])
    };
    let versioned =
        children(Path::new("/opt")).filter(|path| path.to_string_lossy().contains("rocm-"));
    let rocm = roots("ROCM_PATH", "/opt/rocm").chain(versioned.sorted().rev());
    let rocm = rocm.flat_map(|root| ["bin", "llvm/bin"].map(|folder| root.join(folder)));
    let components = roots("ONEAPI_ROOT", "/opt/intel/oneapi").flat_map(|root| children(&root));
    rocm.chain(components.flat_map(|c| ["bin", "latest/bin"].map(|folder| c.join(folder))))
        .collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
