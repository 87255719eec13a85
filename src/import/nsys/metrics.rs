//! Adds the hardware counters of `--gpu-metrics-devices` to the source.

use super::capture::Capture;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{CounterId, CounterInfo, CounterKind, Ns, SourceGpuId};

/// The bits of a metric's type id that are its GPU's id.
const GPU_ID_MASK: i64 = 0xFF;
/// How far above its rated clock a GPU may run.
const MOST_BOOST: f64 = 1.3;
const HERTZ_PER_MEGAHERTZ: f64 = 1e6;

/// One metric of one GPU, to which samples can be added.
#[derive(Clone, Copy)]
pub struct GpuMetric {
    counter: CounterId,
    gpu: SourceGpuId,
    is_clock: bool,
}

impl Capture<'_> {
    pub fn add_metric(&mut self, type_id: i64, name: &str) -> GpuMetric {
        let gpu_id = (type_id & GPU_ID_MASK) as u32;
        let gpu = self.gpus.with_id(gpu_id, self.builder);
        let info = describe_metric(gpu, name);

        GpuMetric {
            is_clock: info.kind == CounterKind::Clock,
            counter: self.builder.add_counter(info),
            gpu,
        }
    }

    #[inline]
    pub fn add_metric_sample(&mut self, metric: GpuMetric, time: Ns, value: Option<f64>) {
        let value = match value {
            Some(hertz) if metric.is_clock => self.megahertz(hertz, metric.gpu),
            other => other,
        };
        self.builder.add_sample(metric.counter, time, value);
    }

    /// An export has clocks in hertz as signed 32-bit numbers, which wrap above 2,147 MHz. A
    /// report's do not wrap, but both can hold a value that is far above what the GPU can do.
    fn megahertz(&mut self, stored: f64, gpu: SourceGpuId) -> Option<f64> {
        let has_wrapped = stored < 0.0;
        let hertz = if has_wrapped {
            stored + 2_f64.powi(32)
        } else {
            stored
        };

        let is_possible = match self.gpus.rated_hertz(gpu) {
            Some(rated) => hertz <= f64::max(MOST_BOOST * rated, i32::MAX.into()),
            None => !has_wrapped,
        };
        if !is_possible {
            self.builder.warn(ProfilerWarning::ImpossibleClockSample);
            return None;
        }

        if has_wrapped {
            self.builder.warn(ProfilerWarning::OverflowedClockSample);
        }
        Some(hertz / HERTZ_PER_MEGAHERTZ)
    }
}

fn describe_metric(gpu: SourceGpuId, full_name: &str) -> CounterInfo {
    // Newer names end in a unit, as in `SMs Active [Throughput %]`. Without one, all metrics but
    // clocks are in percent of their peak.
    let (name, stated_unit) = full_name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .unwrap_or((full_name, "%"));

    let kind = kind_of_metric(name);
    let unit = if kind == CounterKind::Clock {
        "MHz"
    } else if stated_unit.ends_with('%') {
        "%"
    } else {
        stated_unit
    };

    CounterInfo {
        gpu,
        process: None,
        kind,
        name: name.to_owned(),
        unit: unit.to_owned(),
    }
}

fn kind_of_metric(name: &str) -> CounterKind {
    match name {
        "SM Active" | "SMs Active" => CounterKind::SmActive,
        _ if name.contains("Clock Frequency") => CounterKind::Clock,
        _ if name.starts_with("NVLink") => CounterKind::Nvlink,
        _ if name.starts_with("PCIe") => CounterKind::Pcie,
        _ => CounterKind::Other,
    }
}
