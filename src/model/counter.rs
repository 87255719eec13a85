//! A sampled series, indexed so that the extremes of any run of samples cost a few dozen steps.

use super::{SourceGpuId, SourceProcessId};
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
    pub gpu: SourceGpuId,
    /// An index into its processes, for a series of one process.
    pub process: Option<SourceProcessId>,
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

/// As they arrive. A value that is not finite is a query that failed.
#[derive(Clone, Default)]
pub(super) struct Samples {
    times: Vec<Ns>,
    values: Vec<f64>,
}

impl Samples {
    #[inline]
    pub fn push(&mut self, time: Ns, value: f64) {
        self.times.push(time);
        self.values.push(value);
    }

    pub fn forget_before(&mut self, time: Ns) {
        let mut times = self.times.iter();
        self.values
            .retain(|_| times.next().is_some_and(|&taken| taken >= time));
        self.times.retain(|&taken| taken >= time);
    }

    fn sort(&mut self) {
        if !self.times.is_sorted() {
            let mut pairs: Vec<_> = self.times.drain(..).zip(self.values.drain(..)).collect();
            pairs.sort_by_key(|&(time, _)| time);
            (self.times, self.values) = pairs.into_iter().unzip();
        }
    }
}

const FAN_OUT: usize = 8;
/// A pause of this many usual periods is a gap.
const GAP_PERIODS: Ns = 3;
/// Samples that are checked for gaps together.
const RUN: usize = 32;

impl Counter {
    /// A sample without a value ends the one before it.
    pub(super) fn new(info: CounterInfo, mut samples: Samples) -> Self {
        samples.sort();
        let (Samples { times, mut values }, mut holds) = (samples, Intervals::default());
        for first in (0..times.len()).step_by(RUN) {
            // The usual step is no shorter than the shortest nearby, which settles nearly every sample without sorting.
            let surely_no_gap = steps_near(&times, first..first + RUN)
                .min()
                .unwrap_or(0)
                .saturating_mul(GAP_PERIODS);
            for index in
                (first..times.len().min(first + RUN)).filter(|&index| values[index].is_finite())
            {
                let next = times
                    .get(index + 1)
                    .copied()
                    .filter(|next| next - times[index] <= surely_no_gap);
                holds.push(Span::new(
                    times[index],
                    next.unwrap_or_else(|| times[index] + hold(&times, index)),
                ));
            }
        }
        values.retain(|value| value.is_finite());
        Self::indexed(info, holds, values)
    }

    /// From values whose holds are already known. One that reaches into the next is cut there.
    pub fn with_holds(info: CounterInfo, mut samples: Vec<(Span, f64)>) -> Self {
        samples.sort_by_key(|(hold, _)| hold.start);
        let mut holds = Intervals::default();
        for (index, (hold, _)) in samples.iter().enumerate() {
            let next = samples
                .get(index + 1)
                .map_or(Ns::MAX, |(next, _)| next.start);
            holds.push(Span::new(hold.start, hold.end.clamp(hold.start, next)));
        }
        Self::indexed(
            info,
            holds,
            samples.into_iter().map(|(_, value)| value).collect(),
        )
    }

    fn indexed(info: CounterInfo, holds: Intervals, values: Vec<f64>) -> Self {
        let mut levels: Vec<Vec<_>> = vec![
            values
                .chunks(FAN_OUT)
                .map(|run| extremes(run.iter().map(|&v| (v, v))))
                .collect(),
        ];
        while let Some(top) = levels.last().filter(|top| top.len() > FAN_OUT) {
            levels.push(
                top.chunks(FAN_OUT)
                    .map(|run| extremes(run.iter().copied()))
                    .collect(),
            );
        }
        Self {
            info,
            holds,
            values,
            levels,
        }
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
            let rims = if is_last {
                [start..end, 0..0]
            } else {
                [start..inner_start * FAN_OUT, inner_end * FAN_OUT..end]
            };
            found = rims
                .into_iter()
                .flatten()
                .map(|index| entry(level, index))
                .chain(found)
                .reduce(widen);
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

/// Those that follow some samples, and four more on each side.
fn steps_near(times: &[Ns], samples: Range<usize>) -> impl Iterator<Item = Ns> {
    times[samples.start.saturating_sub(4)..times.len().min(samples.end + 5)]
        .windows(2)
        .map(|pair| pair[1] - pair[0])
}

/// The usual step is the median of those nearby, since a log can change its rate. Repeated stamps do not count.
fn hold(times: &[Ns], index: usize) -> Ns {
    let mut nearby: Vec<_> = steps_near(times, index..index + 1)
        .filter(|&step| step > 0)
        .collect();
    nearby.sort_unstable();
    let usual = nearby
        .get(nearby.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or(0);
    let step = times.get(index + 1).map(|next| next - times[index]);
    step.filter(|&step| step <= usual.saturating_mul(GAP_PERIODS))
        .unwrap_or(usual)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn counter(samples: Vec<(Ns, f64)>) -> Counter {
        let (times, values) = samples.into_iter().unzip();
        Counter::new(
            CounterInfo {
                gpu: SourceGpuId::FIRST,
                process: None,
                kind: CounterKind::Other,
                name: String::new(),
                unit: String::new(),
            },
            Samples { times, values },
        )
    }

    #[test]
    fn holes_and_missing_values_are_gaps() {
        let counter = counter(
            [0, 10, 20, 30, 500, 510, 520]
                .map(|t| (t, if t == 10 { f64::NAN } else { t as f64 }))
                .to_vec(),
        );
        let at = [5, 15, 25, 39, 40, 499, 500, 529, 530].map(|time| {
            counter
                .holds
                .nearest(time, 0)
                .map(|index| counter.values[index])
        });
        assert_eq!(
            at,
            [
                Some(0.0),
                None,
                Some(20.0),
                Some(30.0),
                None,
                None,
                Some(500.0),
                Some(520.0),
                None
            ]
        );
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn holds_match_those_found_one_by_one(steps in prop::collection::vec(prop_oneof![30 => 10..14_i64, 1 => 0..90_i64], 1..200)) {
            let times: Vec<_> = steps.iter().scan(0, |now, step| Some(std::mem::replace(now, *now + step))).collect();
            let counter = counter(times.iter().rev().map(|&time| (time, 1.0)).collect());
            let expected = times.iter().enumerate().map(|(index, &time)| Span::new(time, time + hold(&times, index)));
            prop_assert_eq!(counter.holds.iter().collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }

        #[test]
        fn extremes_match_a_scan(values in prop::collection::vec(-1e3..1e3_f64, 1..900), a in 0..900_usize, b in 0..900_usize) {
            let counter = counter(values.iter().enumerate().map(|(t, &v)| (t as Ns, v)).collect());
            let range = a.min(b).min(values.len())..a.max(b).min(values.len());
            prop_assert_eq!(counter.extremes(range.clone()), values[range].iter().map(|&v| (v, v)).reduce(widen));
        }
    }
}
