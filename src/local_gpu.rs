//! Finds this machine's GPU in sysfs, with no vendor tools.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::catalog::{Gpu, catalog};

const INTEL_PCI_VENDOR: u16 = 0x8086;

pub fn detect() -> Option<&'static Gpu> {
    let root = std::env::var_os("GPUFLAGS_SYSFS").unwrap_or("/sys".into());
    detect_under(Path::new(&root))
}

fn detect_under(sysfs: &Path) -> Option<&'static Gpu> {
    let nodes = entries(&sysfs.join("devices/virtual/kfd/kfd/topology/nodes"));
    // Beside a discrete card there is often a small integrated GPU, so take the one with most SIMDs.
    let amd = nodes
        .filter_map(|node| amd(&node))
        .min_by_key(|(_, simds)| std::cmp::Reverse(*simds));
    let intel = || entries(&sysfs.join("class/drm")).filter_map(|card| intel(&card.join("device")));
    amd.map(|(gpu, _)| gpu).or_else(|| intel().next_back())
}

/// The GPU of a KFD node, with its number of SIMDs. A CPU's node has version 0.
fn amd(node: &Path) -> Option<(&'static Gpu, u32)> {
    let properties = fs::read_to_string(node.join("properties")).ok()?;
    let property = |name: &str| {
        properties
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse::<u32>().ok())
    };
    // Two decimal digits each for the minor version and the stepping: 90010 is gfx90a.
    let version = property("gfx_target_version ")?;
    let name = format!(
        "gfx{}{:x}{:x}",
        version / 10_000,
        version / 100 % 100,
        version % 100
    );
    Some((catalog().gpu(&name)?, property("simd_count ").unwrap_or(0)))
}

fn intel(device: &Path) -> Option<&'static Gpu> {
    let id = |file: &str| {
        let text = fs::read_to_string(device.join(file)).ok()?;
        u16::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
    };
    let device = id("device").filter(|_| id("vendor") == Some(INTEL_PCI_VENDOR))?;
    catalog()
        .gpus
        .iter()
        .find(|gpu| gpu.pci_ids.contains(&device))
}

fn entries(folder: &Path) -> std::vec::IntoIter<PathBuf> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .sorted()
}
