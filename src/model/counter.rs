//! A sampled series, such as a GPU's utilization or its power.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ids::{SourceGpuId, SourceProcessId};
use super::intervals::Intervals;
use super::min_max_tree::MinMaxTree;
use super::plain_bytes;
use super::samples::Samples;
use super::time::{Ns, Span};

/// Counters of memory are in mebibytes.
pub const BYTES_IN_MEBIBYTE: f64 = 1_048_576.0;

/// What a counter measures, whatever its tool calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
    /// The share of the driver's samples in which one process held the GPU. It is no share of the
    /// SMs.
    TimeShare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CounterInfo {
    pub gpu: SourceGpuId,
    /// Absent for a series of the whole GPU.
    pub process: Option<SourceProcessId>,
    pub kind: CounterKind,
    pub name: String,
    pub unit: String,
}

impl CounterInfo {
    /// Why the clocks are held down, for a series of one such reason.
    ///
    /// Files keep the reason only in the series' name, after a colon.
    pub fn throttle_reason(&self) -> Option<&str> {
        if self.kind != CounterKind::Throttle {
            return None;
        }

        let (_, reason) = self.name.split_once(": ")?;
        Some(reason)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counter {
    pub info: CounterInfo,
    /// How long each value is shown: until the next sample, or for one usual period before a gap.
    pub holds: Intervals,
    /// One for each hold. All are finite.
    #[serde(with = "plain_bytes")]
    pub values: Vec<f64>,
    extremes: MinMaxTree,
}

impl Counter {
    pub(super) fn new(info: CounterInfo, samples: Samples) -> Self {
        let (holds, values) = samples.into_holds_and_values();
        Self::indexed(info, holds, values)
    }

    /// From the time and the value of each sample, in any order.
    pub fn from_samples(info: CounterInfo, taken: impl IntoIterator<Item = (Ns, f64)>) -> Self {
        let mut samples = Samples::default();
        for (time, value) in taken {
            samples.push(time, value);
        }
        Self::new(info, samples)
    }

    /// From values whose holds are already known. A hold that reaches into the next is cut there.
    pub fn with_holds(info: CounterInfo, mut samples: Vec<(Span, f64)>) -> Self {
        samples.sort_by_key(|(hold, _)| hold.start);

        let mut holds = Intervals::default();
        for (position, (hold, _)) in samples.iter().enumerate() {
            let next_start = match samples.get(position + 1) {
                Some((next, _)) => next.start,
                None => Ns::MAX,
            };
            let end = hold.end.clamp(hold.start, next_start);
            holds.push(Span::new(hold.start, end));
        }

        let values = samples.into_iter().map(|(_, value)| value).collect();
        Self::indexed(info, holds, values)
    }

    fn indexed(info: CounterInfo, holds: Intervals, values: Vec<f64>) -> Self {
        Self {
            extremes: MinMaxTree::new(&values),
            info,
            holds,
            values,
        }
    }

    /// Each value with its hold, in the order of time.
    pub fn held_values(&self) -> impl Iterator<Item = (Span, f64)> + '_ {
        self.holds.iter().zip(self.values.iter().copied())
    }

    /// The minimum and the maximum of some samples, unless the range is empty.
    pub fn extremes(&self, samples: Range<usize>) -> Option<(f64, f64)> {
        let found = self.extremes.query(&self.values, samples)?;
        Some((found.min, found.max))
    }
}
