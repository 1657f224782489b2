//! Orders the releases, fills in what each leaves to its base, and encodes them.

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use crate::catalog::{Facts, Release, ReleaseId, ReleaseSet, Shipped, Vendor};

#[derive(Deserialize)]
struct IcpxFlags {
    options: Vec<Facts>,
}

pub struct JoinedRelease {
    pub shipped: Shipped,
    /// With what it takes from its base marked as assumed.
    pub release: Release,
}

/// The releases in the catalog's order, and the bytes that their spans point into.
pub fn join() -> Result<(Vec<JoinedRelease>, Vec<u8>)> {
    let files = read_in_order()?;
    ensure!(
        files.len() <= ReleaseSet::CAPACITY,
        "{} releases do not fit a ReleaseSet; widen its integer",
        files.len()
    );
    let (mut joined, mut encoded) = (Vec::new(), Vec::new());
    for (index, (id, mut release)) in files.iter().cloned().enumerate() {
        if let Some(wanted) = &release.base {
            let base = files.iter().find(|(id, _)| id == wanted);
            let (_, base) =
                base.with_context(|| format!("{wanted}, the base of {id}, is missing"))?;
            release.complete_from(base);
        }
        let start = encoded.len();
        encoded.extend(bitcode::encode(&release));
        let shipped = Shipped {
            index,
            name: id.to_string(),
            vendor: release.vendor,
            patches: release.patches.clone(),
            upstream: release.base.clone().filter(|base| base.series != id.series),
            driver: release.driver.clone(),
            span: (start, encoded.len()),
            id,
        };
        joined.push(JoinedRelease { shipped, release });
    }
    Ok((joined, encoded))
}

fn read_in_order() -> Result<Vec<(ReleaseId, Release)>> {
    let mut files = Vec::new();
    let icpx: IcpxFlags = crate::read("data/generated/icpx-flags.json")?;
    for mut release in crate::read_all::<Release>("data/releases")? {
        // icpx is released apart from IGC, and can drive any of them.
        if release.vendor == Vendor::Intel {
            release.add(icpx.options.clone());
        }
        let id: ReleaseId = release.name.parse().map_err(Error::msg)?;
        files.push((id, release));
    }
    // `rocm-6.4` stands for its last patches, so it comes after `rocm-6.4.0`.
    files.sort_by_key(|(id, release)| {
        let version = release.patches.first().unwrap_or(&id.version);
        (id.series, version.clone())
    });
    Ok(files)
}
