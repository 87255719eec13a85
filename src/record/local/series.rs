//! Sampled series and their values, with the series that more than one part of the recorder feeds.

use crate::model::{CounterKind, Ns};

pub const TIME_BUSY: SampledSeries = SampledSeries::new(CounterKind::GpuUtil, "GPU-Util", "%");
pub const MEMORY_USED: SampledSeries =
    SampledSeries::new(CounterKind::MemoryUsed, "Memory used", "MiB");

/// What a series measures. It becomes a counter for each GPU or process that has a value of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SampledSeries {
    pub kind: CounterKind,
    pub name: &'static str,
    pub unit: &'static str,
}

impl SampledSeries {
    pub const fn new(kind: CounterKind, name: &'static str, unit: &'static str) -> Self {
        Self { kind, name, unit }
    }

    pub fn sample(self, time: Ns, value: f64) -> SeriesSample {
        SeriesSample {
            series: self,
            time,
            value,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SeriesSample {
    pub series: SampledSeries,
    pub time: Ns,
    /// NaN starts a gap, as after a query that failed.
    pub value: f64,
}

pub fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / 1_048_576.0
}
