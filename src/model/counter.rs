//! A sampled series, indexed so that the extremes of any run of samples cost a few dozen steps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Intervals, Ns, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
/// What a counter measures, whatever its tool calls it.
pub enum CounterKind {
    /// The driver's share of time with any kernel running.
    GpuUtil,
    /// The share of cycles in which an SM had work, averaged over the SMs.
    SmActive,
    /// Electrical power drawn.
    Power,
    /// Device memory in use.
    MemoryUsed,
    /// The share of time in which device memory was read or written.
    MemoryUtil,
    /// A temperature.
    Temperature,
    /// A clock frequency.
    Clock,
    /// PCIe traffic.
    Pcie,
    /// NVLink traffic.
    Nvlink,
    /// Anything else. A later release may give such a counter a kind of its own.
    Other,
    /// 100 while the clocks are held down, and 0 otherwise.
    Throttle,
    /// The share of the driver's samples in which one process held the GPU. It is no share of the SMs.
    TimeShare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CounterInfo {
    /// An index into the source's GPUs.
    pub gpu: usize,
    /// An index into its processes, for a series of one process.
    pub process: Option<usize>,
    pub kind: CounterKind,
    pub name: String,
    pub unit: String,
}

#[derive(Clone, Debug)]
pub struct Counter {
    pub info: CounterInfo,
    /// How long each value is shown: until the next sample, or for one usual period before a gap.
    pub holds: Intervals,
    pub values: Vec<f64>,
    /// Each level has the minimum and maximum of every `FAN_OUT` entries of the level below.
    levels: Vec<Vec<(f64, f64)>>,
}

/// A value that is not finite is a query that failed.
pub(super) type Sample = (Ns, f64);

const FAN_OUT: usize = 8;
/// A pause of this many usual periods is a gap.
const GAP_PERIODS: Ns = 3;

impl Counter {
    /// A sample without a value ends the one before it.
    pub(super) fn new(info: CounterInfo, mut samples: Vec<Sample>) -> Self {
        samples.sort_by_key(|sample| sample.0);
        let steps: Vec<Ns> = samples.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
        let (mut holds, mut values) = (Intervals::default(), Vec::with_capacity(samples.len()));
        for (index, &(time, value)) in samples.iter().enumerate().filter(|(_, sample)| sample.1.is_finite()) {
            holds.push(Span::new(time, time + hold(&steps, index)));
            values.push(value);
        }
        Self::indexed(info, holds, values)
    }

    /// From values whose holds are already known. One that reaches into the next is cut there.
    pub fn with_holds(info: CounterInfo, mut samples: Vec<(Span, f64)>) -> Self {
        samples.sort_by_key(|(hold, _)| hold.start);
        let mut holds = Intervals::default();
        for (index, (hold, _)) in samples.iter().enumerate() {
            let next = samples.get(index + 1).map_or(Ns::MAX, |(next, _)| next.start);
            holds.push(Span::new(hold.start, hold.end.clamp(hold.start, next)));
        }
        Self::indexed(info, holds, samples.into_iter().map(|(_, value)| value).collect())
    }

    fn indexed(info: CounterInfo, holds: Intervals, values: Vec<f64>) -> Self {
        let mut levels: Vec<Vec<_>> =
            vec![values.chunks(FAN_OUT).map(|run| extremes(run.iter().map(|&v| (v, v)))).collect()];
        while let Some(top) = levels.last().filter(|top| top.len() > FAN_OUT) {
            levels.push(top.chunks(FAN_OUT).map(|run| extremes(run.iter().copied())).collect());
        }
        Self { info, holds, values, levels }
    }

    /// The minimum and maximum of some samples.
    pub fn extremes(&self, samples: Range<usize>) -> Option<(f64, f64)> {
        let entry = |level: usize, index: usize| match level {
            0 => (self.values[index], self.values[index]),
            _ => self.levels[level - 1][index],
        };
        let (Range { mut start, mut end }, mut found) = (samples, None);
        for level in 0..=self.levels.len() {
            let (inner_start, inner_end) = (start.div_ceil(FAN_OUT), end / FAN_OUT);
            let is_last = level == self.levels.len() || inner_start >= inner_end;
            let rims =
                if is_last { [start..end, 0..0] } else { [start..inner_start * FAN_OUT, inner_end * FAN_OUT..end] };
            found = rims.into_iter().flatten().map(|index| entry(level, index)).chain(found).reduce(widen);
            if is_last {
                break;
            }
            (start, end) = (inner_start, inner_end);
        }
        found
    }
}

fn widen(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn extremes(entries: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    entries.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The usual step is the median of those nearby, since a log can change its rate. Repeated stamps do not count.
fn hold(steps: &[Ns], index: usize) -> Ns {
    let (step, nearby) = (steps.get(index).copied(), &steps[index.saturating_sub(4)..steps.len().min(index + 5)]);
    let step_within = |usual: Ns| step.filter(|&step| step <= usual.saturating_mul(GAP_PERIODS));
    // The shortest is quicker to find, and nearly always settles it.
    step_within(nearby.iter().copied().min().unwrap_or(0)).unwrap_or_else(|| {
        let mut sorted: Vec<_> = nearby.iter().copied().filter(|&step| step > 0).collect();
        sorted.sort_unstable();
        let usual = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(0);
        step_within(usual).unwrap_or(usual)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn counter(samples: Vec<Sample>) -> Counter {
        Counter::new(
            CounterInfo { gpu: 0, process: None, kind: CounterKind::Other, name: String::new(), unit: String::new() },
            samples,
        )
    }

    #[test]
    fn holes_and_missing_values_are_gaps() {
        let counter =
            counter([0, 10, 20, 30, 500, 510, 520].map(|t| (t, if t == 10 { f64::NAN } else { t as f64 })).to_vec());
        let at = [5, 15, 25, 39, 40, 499, 500, 529, 530]
            .map(|time| counter.holds.nearest(time, 0).map(|index| counter.values[index]));
        assert_eq!(at, [Some(0.0), None, Some(20.0), Some(30.0), None, None, Some(500.0), Some(520.0), None]);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn extremes_match_a_scan(values in prop::collection::vec(-1e3..1e3_f64, 1..900), a in 0..900_usize, b in 0..900_usize) {
            let counter = counter(values.iter().enumerate().map(|(t, &v)| (t as Ns, v)).collect());
            let range = a.min(b).min(values.len())..a.max(b).min(values.len());
            prop_assert_eq!(counter.extremes(range.clone()), values[range].iter().map(|&v| (v, v)).reduce(widen));
        }
    }
}
