//! Hardware counters from `--gpu-metrics-devices`.

use super::capture::Capture;
use crate::model::{CounterId, SourceGpuId};
use crate::model::{CounterInfo, CounterKind, Ns, WarningKind};

/// How far above its rated clock a GPU may run.
const MOST_BOOST: f64 = 1.3;

#[derive(Clone, Copy)]
pub struct Metric {
    counter: CounterId,
    gpu: SourceGpuId,
    is_clock: bool,
}

impl Capture<'_> {
    /// The low byte of `type_id` is the GPU's id.
    pub fn add_metric(&mut self, type_id: i64, name: &str) -> Metric {
        let gpu = self.devices.with_id((type_id & 0xFF) as u32, self.builder);
        let info = describe(gpu, name);
        let is_clock = info.kind == CounterKind::Clock;
        Metric {
            counter: self.builder.add_counter(info),
            gpu,
            is_clock,
        }
    }

    #[inline]
    pub fn add_metric_sample(&mut self, metric: Metric, time: Ns, value: Option<f64>) {
        let value = match value {
            Some(hertz) if metric.is_clock => self.megahertz(hertz, metric.gpu),
            other => other,
        };
        self.builder.add_sample(metric.counter, time, value);
    }

    /// An export has clocks in hertz as signed 32-bit numbers, which wrap above 2,147 MHz. A report's do not wrap,
    /// but both can hold a value that is far above what the GPU can do.
    fn megahertz(&mut self, stored: f64, gpu: SourceGpuId) -> Option<f64> {
        let has_wrapped = stored < 0.0;
        let hertz = if has_wrapped {
            stored + 2_f64.powi(32)
        } else {
            stored
        };

        let is_possible = match self.devices.rated_hertz(gpu) {
            Some(rated) => hertz <= f64::max(MOST_BOOST * rated, i32::MAX.into()),
            None => !has_wrapped,
        };
        if !is_possible {
            self.builder.warn_in_words(WarningKind::MissingValue, || {
                "Clock samples with an impossible value are left as gaps".into()
            });
            return None;
        }

        if has_wrapped {
            self.builder.warn_in_words(WarningKind::RepairedValue, || {
                "Clock samples that overflowed 32 bits are restored".into()
            });
        }
        Some(hertz / 1e6)
    }
}

/// Newer names end in a unit, as `SMs Active [Throughput %]`. Without one, all but clocks are percent of peak.
fn describe(gpu: SourceGpuId, metric: &str) -> CounterInfo {
    let (name, unit) = metric
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .unwrap_or((metric, "%"));
    let kind = match name {
        "SM Active" | "SMs Active" => CounterKind::SmActive,
        _ if name.contains("Clock Frequency") => CounterKind::Clock,
        _ if name.starts_with("NVLink") => CounterKind::Nvlink,
        _ if name.starts_with("PCIe") => CounterKind::Pcie,
        _ => CounterKind::Other,
    };
    let unit = if kind == CounterKind::Clock {
        "MHz"
    } else if unit.ends_with('%') {
        "%"
    } else {
        unit
    };
    CounterInfo {
        gpu,
        process: None,
        kind,
        name: name.to_owned(),
        unit: unit.to_owned(),
    }
}
