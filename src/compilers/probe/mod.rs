//! Reads a release from a compiler program by asking it.

mod answer;
mod driver;
mod help;
mod icpx;
mod llvm;
mod ocloc;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::answer::{ask_unless_crashed, failure};
use self::llvm::LlvmProgram;
use super::reading::Reading;
use super::rocm;
use crate::catalog::{
    DriverMode, Facts, Release, ReleaseId, Series, Set, Tool, Vendor, Version, catalog,
};

#[cfg(feature = "xtask")]
pub use driver::described_flag;

/// What `program` says that it is.
pub fn banner(program: &Path) -> Result<String> {
    Ok(ask_unless_crashed(program, &["--version"])?.both_streams())
}

pub fn probe(program: &Path) -> Result<Reading> {
    let run = ask_unless_crashed(program, &["--version"])?;
    let banner = run.both_streams();
    if banner.contains(icpx::BANNER_MARK) {
        let mode = driver::mode(program, &banner)?;
        return Ok(Reading {
            mode,
            ..icpx::probe(program, &banner)?
        });
    }
    let version_line = |name: &str| {
        let mark = format!("{name} version ");
        banner.lines().find(|line| line.contains(&mark))
    };
    if let Some(line) = version_line("flang").or(version_line("flang-new")) {
        return flang(program, &banner, line);
    }
    match (version_line("clang"), version_line("LLVM")) {
        (Some(line), _) if banner.contains("HIP version") => {
            llvm(&installed_clang(&banner)?, Tool::Hipcc, &banner, line)
        }
        (Some(line), _) if driver::mode(program, &banner)? == DriverMode::Cl => {
            clang_cl(program, &banner, line)
        }
        (Some(line), _) => llvm(program, Tool::Clang, &banner, line),
        (None, Some(line)) => llvm(program, Tool::Llc, &banner, line),
        (None, None) => match ocloc::probe(program)? {
            Some(reading) => Ok(reading),
            None if run.status.success() => bail!("it is no llc, clang, hipcc, ocloc or icpx"),
            None => bail!(
                "it is no working llc, clang, hipcc, ocloc or icpx: {}",
                failure(&run)
            ),
        },
    }
}

/// Those of `names` that the LLVM behind `program` takes, although its help does not list them.
pub fn unlisted_options(
    program: &Path,
    tool: Tool,
    mode: DriverMode,
    names: &[&str],
) -> Result<Vec<Facts>> {
    let path = match tool {
        Tool::Hipcc | Tool::Flang => &installed_clang(&banner(program)?)?,
        _ if mode == DriverMode::Cl => &installed_clang(&banner(program)?)?,
        _ => program,
    };
    LlvmProgram { path, tool }.unlisted(names)
}

/// The clang that is behind hipcc, flang or clang-cl, from what their `--version` prints.
pub fn installed_clang(banner: &str) -> Result<PathBuf> {
    let mut lines = banner.lines();
    let folder = lines.find_map(|line| line.strip_prefix("InstalledDir: "));
    let folder = folder.context("it does not say where its clang is")?;
    let folder = Path::new(folder.trim());
    // Debian's hipcc drives a numbered clang, and the plain name beside it is another release.
    let major = Version::after("clang version ", banner).and_then(|v| v.numbers().first().copied());
    let numbered = major.map(|major| folder.join(format!("clang-{major}{EXE_SUFFIX}")));
    Ok(numbered
        .filter(|clang| clang.exists())
        .unwrap_or(folder.join(format!("clang{EXE_SUFFIX}"))))
}

/// The clang beside it takes the flags that it passes on.
fn clang_cl(program: &Path, banner: &str, version_line: &str) -> Result<Reading> {
    ensure!(
        driver::compiles_hip(program)?,
        "this clang-cl ignores --offload-arch; use the clang++ beside it"
    );
    Ok(Reading {
        mode: DriverMode::Cl,
        ..llvm(&installed_clang(banner)?, Tool::Clang, banner, version_line)?
    })
}

/// The clang beside flang generates its device code, so that is asked for all but the driver's flags.
fn flang(program: &Path, banner: &str, version_line: &str) -> Result<Reading> {
    let clang = installed_clang(banner)?;
    let mut reading = llvm(&clang, Tool::Flang, banner, version_line)
        .with_context(|| format!("it needs {} to link device code", clang.display()))?;
    driver::probe_flang(program, &mut reading.release)?;
    Ok(reading)
}

fn llvm(path: &Path, tool: Tool, banner: &str, version_line: &str) -> Result<Reading> {
    // What follows in brackets is the builder's own business: a revision or an address.
    let title = version_line.split(" (").next().unwrap_or(version_line);
    let version = Version::after(" version ", title).context("its version has no number")?;
    let fork = rocm::release(path, banner, &version);
    let upstream = ReleaseId {
        series: Series::Llvm,
        version,
    };
    let base = match &fork {
        Some(fork) => catalog().nearest_fork(fork, &upstream),
        None => catalog().nearest_release(&upstream),
    };
    let titles = [title.trim().to_owned()].into_iter();
    let mut release = Release {
        read_from: titles.chain(fork.as_ref().map(ReleaseId::title)).collect(),
        base: Some(base.id.clone()),
        exhaustive: [Set::Amdgpu, Set::Llvm].into(),
        ..Release::empty(Vendor::Amd)
    };
    let program = LlvmProgram { path, tool };
    let (processors, options) = rayon::join(|| program.processors(), || program.options());
    release.processors = processors?;
    release.add(options?);
    release.add(program.features()?);
    if tool != Tool::Llc {
        driver::probe(&program, &mut release)?;
    }
    Ok(Reading::new(release, Some(tool), vec![path.to_owned()]))
}
