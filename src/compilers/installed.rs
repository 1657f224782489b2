//! Finds the compilers on this machine, without running any.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::rocm;
use crate::catalog::{Tool, Version};
use crate::platform::files::{RealPath, children};
use crate::platform::os;

/// In order of preference.
const NAMES: [(&str, Tool); 6] = [
    ("hipcc", Tool::Hipcc),
    ("amdclang", Tool::Clang),
    ("clang", Tool::Clang),
    ("llc", Tool::Llc),
    ("ocloc", Tool::Ocloc),
    ("icpx", Tool::Icpx),
];

pub struct Installed {
    /// What `--compiler` takes: the bare name for a program on `PATH`, else its path.
    pub command: String,
    pub tool: Tool,
    /// With every link followed.
    real_path: PathBuf,
    /// Its place in `NAMES`.
    rank: usize,
    /// The one in its name. `Main`, which sorts last, for a name without.
    version: Version,
}

impl Installed {
    /// `None` unless `path` is a program with a name such as `clang` or `clang-19`.
    fn at(path: &Path) -> Option<Self> {
        let file_name = name_on_path(path)?;
        let (name, suffix) = file_name.split_once('-').unwrap_or((file_name, "main"));
        let rank = NAMES.iter().position(|(known, _)| *known == name)?;
        let version = suffix.parse().ok()?;
        which::which(path).ok()?;
        Some(Self {
            command: path.to_str()?.to_owned(),
            tool: NAMES[rank].1,
            real_path: path.real_path().ok()?,
            rank,
            version,
        })
    }

    fn on_path(path: &Path) -> Option<Self> {
        Some(Self {
            command: name_on_path(path)?.to_owned(),
            ..Self::at(path)?
        })
    }
}

/// What a shell runs the program by.
fn name_on_path(path: &Path) -> Option<&str> {
    path.file_name()?
        .to_str()?
        .strip_suffix(env::consts::EXE_SUFFIX)
}

/// Best first: ROCm's programs before a distribution's; then by tool; then the name without a
/// version, and then the newest.
pub fn installed() -> Vec<Installed> {
    let rocm_roots = rocm::roots();
    let on_path = path_folders().into_iter().flat_map(|f| children(&f));
    let on_path = on_path.filter_map(|path| Installed::on_path(&path));
    let elsewhere = vendor_folders(&rocm_roots).flat_map(|folder| children(&folder));
    let elsewhere = elsewhere.filter_map(|path| Installed::at(&path));

    let real_roots = rocm_roots.iter().flat_map(|root| root.real_path());
    let real_roots = real_roots.collect_vec();
    let is_rocm = |path: &Path| {
        real_roots.iter().any(|root| path.starts_with(root))
            || rocm::version_by_layout(path).is_some()
    };
    on_path
        // A name on `PATH` runs the first program that has it.
        .unique_by(|found| found.command.clone())
        .chain(elsewhere)
        .sorted_by_cached_key(|f| (!is_rocm(&f.real_path), f.rank, Reverse(f.version.clone())))
        .unique_by(|found| found.real_path.clone())
        .collect()
}

fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path);
    folders.filter(|folder| folder.is_absolute()).collect()
}

fn vendor_folders(rocm_roots: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let in_rocm = |root: &PathBuf| ["bin", "llvm/bin", "lib/llvm/bin"].map(|f| root.join(f));
    let chosen = env::var_os("ONEAPI_ROOT").map(PathBuf::from);
    let of_user = env::home_dir().map(|home| home.join("intel/oneapi"));
    let oneapi_roots = [chosen, of_user, os::usual_oneapi()].into_iter().flatten();
    let components = oneapi_roots.flat_map(|root| children(&root));
    let in_component = |component: PathBuf| ["bin", "latest/bin"].map(|f| component.join(f));
    let rocm = rocm_roots.iter().flat_map(in_rocm);
    let all = rocm.chain(components.flat_map(in_component));
    // This gives every separator the platform's form.
    all.map(|folder| folder.components().collect())
}
