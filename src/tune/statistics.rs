//! What is needed to tell a gain from noise.

use serde::Serialize;

/// Student's t that chance passes once in a hundred times, by degrees of freedom from 1.
const CRITICAL_T: [f64; 16] = [
    31.82, 6.96, 4.54, 3.75, 3.36, 3.143, 3.00, 2.90, 2.82, 2.76, 2.72, 2.68, 2.65, 2.62, 2.60,
    2.58,
];
/// Added to the critical t during a search, whose many comparisons give chance many tries.
const MARGIN_FOR_MANY: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The standard deviation. `None` after a single run.
    pub deviation: Option<f64>,
    pub runs: usize,
}

/// The scatter of repeated runs, pooled over every command that was repeated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    squares: f64,
    freedom: usize,
}

impl Spread {
    pub fn of(samples: &[f64]) -> Self {
        Self {
            mean: mean(samples),
            deviation: Noise::of([samples]).deviation(),
            runs: samples.len(),
        }
    }
}

pub fn mean(samples: &[f64]) -> f64 {
    // Adding offsets keeps the mean of equal numbers equal to them, with no rounding.
    let first = samples.first().copied().unwrap_or(f64::NAN);
    first + samples.iter().map(|sample| sample - first).sum::<f64>() / samples.len() as f64
}

impl Noise {
    pub fn of<'a>(groups: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let mut noise = Self::default();
        for samples in groups.into_iter().filter(|samples| samples.len() > 1) {
            let mean = mean(samples);
            noise.squares += samples
                .iter()
                .map(|sample| (sample - mean).powi(2))
                .sum::<f64>();
            noise.freedom += samples.len() - 1;
        }
        noise
    }

    pub fn is_zero(self) -> bool {
        self.squares == 0.0
    }

    fn deviation(self) -> Option<f64> {
        (self.freedom > 0).then(|| (self.squares / self.freedom as f64).sqrt())
    }

    /// By how many standard errors the mean of `lower` is below that of `higher`.
    pub fn lead(self, lower: &[f64], higher: &[f64]) -> f64 {
        let difference = mean(higher) - mean(lower);
        let weight = (1.0 / lower.len() as f64 + 1.0 / higher.len() as f64).sqrt();
        match difference {
            0.0 => 0.0,
            _ => difference / (self.deviation().unwrap_or(0.0) * weight),
        }
    }

    /// A stricter test, for a search that makes many comparisons. Without repeats any lead will do.
    pub fn is_decisive(self, lower: &[f64], higher: &[f64]) -> bool {
        let critical = self.critical_lead().unwrap_or(0.0);
        self.lead(lower, higher) > critical + MARGIN_FOR_MANY
    }

    fn critical_lead(self) -> Option<f64> {
        CRITICAL_T.iter().take(self.freedom).next_back().copied()
    }

    /// Whether chance would give `lower` such a lead less than once in a hundred times.
    pub fn is_significant(self, lower: &[f64], higher: &[f64]) -> bool {
        self.critical_lead()
            .is_some_and(|critical| self.lead(lower, higher) > critical)
    }
}
