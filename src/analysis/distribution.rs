//! Percentiles and histograms of durations.

use crate::model::Ns;

pub const BINS: usize = 36;
/// With fewer runs on either side, no slowdown or change is claimed.
pub const FEWEST_RUNS: u64 = 30;

/// By nearest rank, so that it is a duration that occurred.
pub fn percentile(durations: &mut [Ns], percent: usize) -> Option<Ns> {
    let rank = (durations.len() * percent).div_ceil(100).max(1) - 1;
    (!durations.is_empty()).then(|| *durations.select_nth_unstable(rank).1)
}

/// Gives the bin of a duration. Bins are of equal ratio, since durations spread over orders of magnitude.
pub fn binning((shortest, longest): (Ns, Ns)) -> impl Fn(Ns) -> usize {
    let log = |duration: Ns| (duration as f64 + 1.0).ln();
    let (first, width) = (log(shortest), log(longest) - log(shortest));
    move |duration| (((log(duration) - first) / width * BINS as f64) as usize).min(BINS - 1)
}

pub fn histogram(durations: &[Ns], extent: (Ns, Ns)) -> [u32; BINS] {
    let (mut bins, bin_of) = ([0; BINS], binning(extent));
    durations
        .iter()
        .for_each(|&duration| bins[bin_of(duration)] += 1);
    bins
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    pub count: u64,
    pub median: Ns,
    pub p99: Ns,
}

impl Distribution {
    pub fn of(durations: &mut [Ns]) -> Option<Self> {
        Some(Self {
            count: durations.len() as u64,
            median: percentile(durations, 50)?,
            p99: percentile(durations, 99)?,
        })
    }

    /// The ratio of the medians, if both have enough runs.
    pub fn ratio_to(self, base: Self) -> Option<f64> {
        (self.count.min(base.count) >= FEWEST_RUNS && base.median > 0)
            .then(|| self.median as f64 / base.median as f64)
    }
}

pub fn is_at_least(part: Ns, percent: Ns, whole: Ns) -> bool {
    whole > 0 && i128::from(part) * 100 >= i128::from(percent) * i128::from(whole)
}
