//! Samples SM activity and the like through GPM, NVML's GPU performance monitoring.
//!
//! GPM gives snapshots of its counters, and computes each metric as the mean between two of them.

use nvml_wrapper::enums::gpm::GpmMetricId;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::gpm::gpm_metrics_get;
use nvml_wrapper::{Device, GpmSample};

use super::device::OpenDevice;
use super::probe::Probe;
use super::raw;
use crate::model::{CounterKind, MILLISECOND, Ns};
use crate::record::labels::NvmlQuery;
use crate::record::local::series::SampledSeries;

const SERIES_BY_METRIC: [(GpmMetricId, SampledSeries); 4] = [
    (
        GpmMetricId::SmUtil,
        SampledSeries::new(CounterKind::SmActive, "SMs active", "%"),
    ),
    (
        GpmMetricId::SmOccupancy,
        SampledSeries::new(CounterKind::Other, "SM occupancy", "%"),
    ),
    (
        GpmMetricId::AnyTensorUtil,
        SampledSeries::new(CounterKind::Other, "Tensor cores active", "%"),
    ),
    (
        GpmMetricId::DramBwUtil,
        SampledSeries::new(CounterKind::Other, "DRAM bandwidth", "%"),
    ),
];

/// GPM needs its two snapshots over 100 ms apart.
const SHORTEST_PERIOD: Ns = 150 * MILLISECOND;

#[derive(Default)]
pub struct GpmSampler {
    latest: Option<GpmSnapshot>,
}

struct GpmSnapshot {
    time: Ns,
    counters: GpmSample<'static>,
}

impl GpmSampler {
    pub fn sample(&mut self, probe: &mut Probe, device: &OpenDevice) {
        if let Some(latest) = &self.latest
            && probe.now() - latest.time < SHORTEST_PERIOD
        {
            return;
        }

        let card = device.parent_card.as_ref().unwrap_or(&device.handle);
        let earlier = self.latest.take();
        let answer = probe.ask(NvmlQuery::Gpm, || {
            if earlier.is_none() && !card.gpm_support()? {
                return Err(NvmlError::NotSupported);
            }
            read_counters(card, device)
        });
        let Some(counters) = answer else { return };

        let later = GpmSnapshot {
            time: probe.now(),
            counters,
        };
        if let Some(earlier) = &earlier {
            add_means(probe, card, earlier, &later);
        }
        self.latest = Some(later);
    }
}

fn read_counters(
    card: &Device<'static>,
    device: &OpenDevice,
) -> Result<GpmSample<'static>, NvmlError> {
    if device.id.is_card() {
        card.gpm_sample()
    } else {
        card.gpm_mig_sample(raw::gpu_instance_id(&device.handle)?)
    }
}

fn add_means(
    probe: &mut Probe,
    card: &Device<'static>,
    earlier: &GpmSnapshot,
    later: &GpmSnapshot,
) {
    let ids = SERIES_BY_METRIC.map(|(id, _)| id);
    let answer = probe.ask(NvmlQuery::Gpm, || {
        gpm_metrics_get(card.nvml(), &earlier.counters, &later.counters, &ids)
    });
    let Some(outcomes) = answer else { return };

    // Each metric can fail alone.
    for (outcome, (_, series)) in outcomes.into_iter().zip(SERIES_BY_METRIC) {
        if let Some(metric) = probe.ask(NvmlQuery::Series(series.name), || outcome) {
            // The value is the mean since the earlier snapshot, and so is shown from then on.
            probe.add_sample(series, earlier.time, metric.value);
        }
    }
}
