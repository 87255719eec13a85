//! Hardware counters from `--gpu-metrics-devices`.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::import::Cause;
use crate::model::{CounterInfo, CounterKind, WarningKind};

pub const SAMPLES: &str = "GPU_METRICS";

struct Metric {
    counter: usize,
    gpu: usize,
    is_clock: bool,
}

impl Reader<'_> {
    pub(super) fn read_metrics(&mut self) -> Result<(), Cause> {
        let (db, mut metrics) = (self.db, FxHashMap::default());
        db.scan("TARGET_INFO_GPU_METRICS", ["typeId", "metricId", "metricName"], |[type_id, metric_id, name]| {
            let gpu = self.devices.with_id((type_id.int().unwrap_or(0) & 0xFF) as u32, self.builder);
            let info = describe(gpu, &name.text().unwrap_or_default());
            let is_clock = info.kind == CounterKind::Clock;
            metrics.insert(
                (type_id.int(), metric_id.int()),
                Metric { counter: self.builder.add_counter(info), gpu, is_clock },
            );
        })?;
        db.scan(SAMPLES, ["timestamp", "typeId", "metricId", "value"], |[time, type_id, metric_id, value]| {
            let Some((metric, time)) = metrics.get(&(type_id.int(), metric_id.int())).zip(time.int()) else {
                return self
                    .builder
                    .warn(WarningKind::Malformed, || "Metric samples without a name or a time are left out".into());
            };
            let value = if metric.is_clock {
                value.number().and_then(|hertz| self.megahertz(hertz, metric.gpu))
            } else {
                value.number()
            };
            self.builder.add_sample(metric.counter, time, value);
        })?;
        if metrics.is_empty() {
            self.builder.source.warnings.add_many(WarningKind::NotDrawn, db.estimated_rows("GENERIC_EVENTS"), || {
                "Its generic events are not read. If they are GPU metrics, export the report again with a current nsys".into()
            });
        }
        Ok(())
    }

    /// Clocks are stored in hertz as signed 32-bit numbers, which wrap above 2,147 MHz.
    fn megahertz(&mut self, hertz: f64, gpu: usize) -> Option<f64> {
        let unwrapped = hertz + 2_f64.powi(32);
        if hertz >= 0.0 {
            Some(hertz / 1e6)
        } else if self.devices.rated_hertz(gpu).is_some_and(|rated| unwrapped <= 1.3 * rated) {
            self.builder
                .warn(WarningKind::RepairedValue, || "Clock samples that overflowed 32 bits are restored".into());
            Some(unwrapped / 1e6)
        } else {
            self.builder
                .warn(WarningKind::MissingValue, || "Clock samples with an impossible value are left as gaps".into());
            None
        }
    }
}

/// Newer names end in a unit, as `SMs Active [Throughput %]`. Without one, all but clocks are percent of peak.
fn describe(gpu: usize, metric: &str) -> CounterInfo {
    let (name, unit) = metric.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [")).unwrap_or((metric, "%"));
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
    CounterInfo { gpu, process: None, kind, name: name.to_owned(), unit: unit.to_owned() }
}
