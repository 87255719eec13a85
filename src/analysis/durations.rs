//! Percentiles, histograms and extremes of the durations of events.

use serde::{Deserialize, Serialize};

use crate::model::{EventRef, Ns};

/// With fewer executions on either side, no slowdown or change is claimed.
pub const FEWEST_EXECUTIONS: u64 = 30;

const BIN_COUNT: usize = 36;

/// How many durations fall in each of the [`Bins`].
pub type Histogram = [u32; BIN_COUNT];

/// One event and its duration. The greatest of several is the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimedEvent {
    pub duration: Ns,
    pub event: EventRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    pub count: u64,
    pub median: Ns,
    pub p99: Ns,
}

impl Distribution {
    /// Reorders the durations. Absent if there are none.
    pub fn of(durations: &mut [Ns]) -> Option<Self> {
        Some(Self {
            count: durations.len() as u64,
            median: percentile(durations, 50)?,
            p99: percentile(durations, 99)?,
        })
    }

    /// The ratio of the medians, if both sides have enough executions.
    pub fn ratio_to(self, base: Self) -> Option<f64> {
        if self.count.min(base.count) < FEWEST_EXECUTIONS || base.median <= 0 {
            return None;
        }
        Some(self.median as f64 / base.median as f64)
    }

    /// The total time if every execution took the median.
    pub fn typical_total(self) -> Ns {
        self.median.saturating_mul(self.count as Ns)
    }
}

/// The percentile by nearest rank, so that it is a duration that occurred. Reorders the durations.
pub fn percentile(durations: &mut [Ns], percent: usize) -> Option<Ns> {
    if durations.is_empty() {
        return None;
    }

    let rank = (durations.len() * percent).div_ceil(100).max(1) - 1;
    let (_, duration, _) = durations.select_nth_unstable(rank);
    Some(*duration)
}

/// The bins of a histogram. They are of equal ratio, since durations span orders of magnitude.
#[derive(Clone, Copy, Debug)]
pub struct Bins {
    pub shortest: Ns,
    pub longest: Ns,
    log_start: f64,
    log_width: f64,
}

impl Bins {
    /// Bins that reach from the shortest to the longest of `one` and all the `others`.
    pub fn covering<'a>(one: Ns, others: impl IntoIterator<Item = &'a Ns>) -> Self {
        let mut shortest = one;
        let mut longest = one;
        for &duration in others {
            shortest = shortest.min(duration);
            longest = longest.max(duration);
        }

        Self {
            shortest,
            longest,
            log_start: logarithm(shortest),
            log_width: logarithm(longest) - logarithm(shortest),
        }
    }

    pub fn bin_of(&self, duration: Ns) -> usize {
        let fraction = (logarithm(duration) - self.log_start) / self.log_width;
        let bin = (fraction * BIN_COUNT as f64) as usize;
        bin.min(BIN_COUNT - 1)
    }

    pub fn histogram(&self, durations: &[Ns]) -> Histogram {
        let mut counts = [0; BIN_COUNT];
        for &duration in durations {
            counts[self.bin_of(duration)] += 1;
        }
        counts
    }
}

/// One is added so that a duration of zero has a logarithm.
fn logarithm(duration: Ns) -> f64 {
    (duration as f64 + 1.0).ln()
}
