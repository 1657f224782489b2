//! Sweeps the kernels of `assets/survey`, to learn which settings matter and to test `--quick`.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{in_repository, release_binary};

/// A compiler, the ending that gives the kernels their language, and GPUs of different generations.
const SURVEYED: [(&str, &str, &[&str]); 2] = [
    ("clang-22", "hip", &["gfx90a", "gfx942", "gfx1100"]),
    ("ocloc-current", "cl", &["acm-g10", "bmg-g21"]),
];
/// `--quick` is tested on other kernels, and on other GPUs too.
const HELD_OUT: [(&str, &str, &[&str]); 2] = [
    ("clang-22", "hip", &["gfx1201"]),
    ("ocloc-current", "cl", &["pvc"]),
];
/// The figures that people tune for, and how much each counts in the ranking.
const GOALS: [(&str, f64); 7] = [
    ("vgpr_spills", 3.0),
    ("occupancy", 2.0),
    ("vgprs", 1.0),
    ("code_bytes", 1.0),
    ("spill_bytes", 3.0),
    ("simd", 1.0),
    ("instructions", 1.0),
];
const BETTER_HIGHER: [&str; 3] = ["occupancy", "simd", "threads_per_eu"];

#[derive(Deserialize)]
struct Sweep {
    changed: Vec<Attempt>,
    unchanged: Vec<Attempt>,
}

#[derive(Deserialize)]
struct Attempt {
    id: String,
    value: serde_json::Value,
    risk: String,
    #[serde(default)]
    kernels: Vec<KernelChanges>,
}

#[derive(Deserialize)]
struct KernelChanges {
    name: String,
    identical: bool,
    baseline: BTreeMap<String, Option<i64>>,
    selected: BTreeMap<String, Option<i64>>,
}

/// One figure of one kernel on one GPU.
type Case = (&'static str, String, &'static str);
type Gains = HashMap<Case, f64>;

#[derive(Default, Serialize)]
struct Measured {
    id: String,
    value: String,
    tried: usize,
    changed: usize,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    better: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    worse: BTreeMap<String, usize>,
    #[serde(skip)]
    gains: Gains,
}

pub fn write() -> Result<()> {
    let mut lines = Vec::new();
    for surveyed in SURVEYED {
        for setting in ranked(measure("ranking", surveyed, &[])?) {
            lines.push(serde_json::to_string(&setting)?);
        }
    }
    let sources = SURVEYED.map(|(compiler, _, gpus)| format!("{compiler} for {}", gpus.join(", ")));
    let text = format!(
        "{{\n\"source\": \"cargo xtask effects: the kernels of assets/survey/ranking, with {}\",\n\"settings\": [\n{}\n]\n}}\n",
        sources.join(", and "),
        lines.join(",\n")
    );
    Ok(fs::write(
        in_repository("data/generated/effects.json"),
        text,
    )?)
}

pub fn print_quick_share() -> Result<()> {
    for surveyed in HELD_OUT {
        let full = best_gains(&measure("held-out", surveyed, &[])?);
        let quick = best_gains(&measure("held-out", surveyed, &["--quick"])?);
        for (figure, _) in GOALS {
            let cases = full.iter().filter(|((.., own), _)| *own == figure);
            let shares = cases
                .map(|(case, best)| quick.get(case).unwrap_or(&0.0) / best)
                .collect_vec();
            if !shares.is_empty() {
                let percent = 100.0 * shares.iter().sum::<f64>() / shares.len() as f64;
                println!(
                    "{} {figure}: {percent:.0}% of the best gain, in {} cases",
                    surveyed.0,
                    shares.len()
                );
            }
        }
    }
    Ok(())
}

/// Sweeps the kernels of `folder` as one file, which saves starting the compiler for each.
fn measure(
    folder: &str,
    (compiler, ending, gpus): (&str, &str, &[&'static str]),
    more: &[&str],
) -> Result<Vec<Measured>> {
    let paths: Vec<_> = in_repository("assets/survey")
        .join(folder)
        .read_dir()?
        .map_ok(|entry| entry.path())
        .try_collect()?;
    let kernels = paths.len();
    let paths = [in_repository("assets/survey/portable.h")]
        .into_iter()
        .chain(paths.into_iter().sorted());
    let source: Vec<_> = paths.map(fs::read_to_string).try_collect()?;
    // At a fixed place, so that a second run finds its compiles in the cache.
    let file = in_repository(&format!("target/{folder}.{ending}"));
    fs::write(&file, source.concat())?;

    let (program, mut settings) = (release_binary()?, BTreeMap::new());
    for gpu in gpus {
        eprintln!("sweeping {folder} for {gpu}");
        let mut command = Command::new(&program);
        command.args([
            "sweep",
            "--json",
            "--profile",
            "/dev/null",
            "--compiler",
            compiler,
            "--gpu",
            gpu,
        ]);
        let output = command
            .arg(&file)
            .args(more)
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "the sweep failed");
        let Sweep { changed, unchanged } = serde_json::from_slice(&output.stdout)?;
        for attempt in changed
            .into_iter()
            .chain(unchanged)
            .filter(|attempt| attempt.risk == "tuning")
        {
            let value = attempt
                .value
                .as_str()
                .map_or(attempt.value.to_string(), str::to_owned);
            let setting = settings.entry((attempt.id.clone(), value.clone()));
            let setting = setting.or_insert(Measured {
                id: attempt.id,
                value,
                ..Measured::default()
            });
            setting.tried += kernels;
            attempt
                .kernels
                .iter()
                .for_each(|kernel| setting.record(gpu, kernel));
        }
    }
    Ok(settings.into_values().collect())
}

impl Measured {
    fn record(&mut self, gpu: &'static str, kernel: &KernelChanges) {
        self.changed += usize::from(!kernel.identical);
        for figure in kernel.baseline.keys() {
            let counts = match kernel.gain(figure) {
                0 => continue,
                1.. => &mut self.better,
                _ => &mut self.worse,
            };
            *counts.entry(figure.clone()).or_default() += 1;
        }
        // A gain that is paid for with more use of memory is not worth looking for.
        let memory =
            ["scratch_bytes", "spill_bytes", "private_bytes"].map(|figure| kernel.gain(figure));
        for (figure, _) in GOALS {
            if kernel.gain(figure) > 0 && memory.iter().sum::<i64>() >= 0 {
                self.gains.insert(
                    (gpu, kernel.name.clone(), figure),
                    kernel.gain(figure) as f64,
                );
            }
        }
    }
}

impl KernelChanges {
    fn gain(&self, figure: &str) -> i64 {
        let [before, after] = [&self.baseline, &self.selected].map(|side| *side.get(figure)?);
        let rise = after
            .zip(before)
            .map_or(0, |(after, before)| after - before);
        if BETTER_HIGHER.contains(&figure) {
            rise
        } else {
            -rise
        }
    }
}

fn best_gains(settings: &[Measured]) -> Gains {
    let gains = settings.iter().flat_map(|setting| setting.gains.clone());
    gains
        .into_grouping_map()
        .reduce(|best, _, gain| best.max(gain))
}

/// Each next setting is the one that adds most to the gains of those before it, so that several ways
/// to do one thing do not crowd the top.
fn ranked(mut settings: Vec<Measured>) -> Vec<Measured> {
    let (best, weights) = (best_gains(&settings), HashMap::from(GOALS));
    let mut ranked: Vec<Measured> = Vec::new();
    let mut reached = Gains::new();
    while !settings.is_empty() {
        let worth = |setting: &Measured| {
            let share = |(case, gain): (&Case, &f64)| {
                let added = (gain - reached.get(case).unwrap_or(&0.0)).max(0.0);
                // What another setting already gains still counts a little, since kernels differ.
                (1e6 * weights[case.2] * (added + 0.05 * gain) / best[case]) as u64
            };
            (
                setting.gains.iter().map(share).sum::<u64>(),
                setting.changed,
            )
        };
        let place = settings
            .iter()
            .position_min_by_key(|setting| std::cmp::Reverse(worth(setting)));
        ranked.push(settings.remove(place.unwrap_or(0)));
        reached = best_gains(&ranked);
    }
    ranked
}
