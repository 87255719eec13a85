//! The counters that a monitor would have sampled during a simulation.

use super::identities::gpu_of;
use crate::model::{CounterInfo, CounterKind, Ns, SourceBuilder, Span};
use crate::simulate::history::History;
use crate::simulate::ids::DeviceId;
use crate::simulate::plan::SimulationPlan;

const FEWEST_SAMPLES: Ns = 40;

/// The mean shares, from 0 to 1, that were in use during one sample.
struct MeanLoad {
    span: Span,
    time_busy: f64,
    sms: f64,
    bandwidth: f64,
}

impl MeanLoad {
    /// The share of its most power that the GPU draws. This is only for the look of a trace, and
    /// nothing was fitted.
    fn share_of_power(&self) -> f64 {
        0.2 + 0.55 * self.sms + 0.25 * self.bandwidth
    }
}

pub fn add_counters(
    builder: &mut SourceBuilder,
    plan: &SimulationPlan,
    history: &History,
    device: DeviceId,
) {
    let samples = mean_loads(history, device);
    let mut add = |kind, name: &str, unit: &str, value_of: &dyn Fn(&MeanLoad) -> f64| {
        let counter = builder.add_counter(CounterInfo {
            gpu: gpu_of(device),
            process: None,
            kind,
            name: name.into(),
            unit: unit.into(),
        });
        for sample in &samples {
            builder.add_held_value(counter, sample.span, value_of(sample).round());
        }
    };

    let time_busy = |load: &MeanLoad| 100.0 * load.time_busy;
    let sms = |load: &MeanLoad| 100.0 * load.sms;
    let bandwidth = |load: &MeanLoad| 100.0 * load.bandwidth;
    add(CounterKind::GpuUtil, "GPU-Util", "%", &time_busy);
    add(CounterKind::SmActive, "SMs active", "%", &sms);
    add(CounterKind::Other, "Memory bandwidth", "%", &bandwidth);

    // A MIG instance has no power of its own.
    if plan.devices[device].mig_size.is_none() {
        let watts = |load: &MeanLoad| plan.gpu.watts * load.share_of_power();
        add(CounterKind::Power, "Power", "W", &watts);
    }
}

/// Cuts the history into samples whose length is a power of ten. The last may be shorter.
fn mean_loads(history: &History, device: DeviceId) -> Vec<MeanLoad> {
    let end = history.end();
    let interval = 10_i64.pow((end / FEWEST_SAMPLES).max(1).ilog10());

    let mut samples = Vec::new();
    let mut start = 0;
    while start < end {
        samples.push(MeanLoad {
            span: Span::new(start, end.min(start + interval)),
            time_busy: 0.0,
            sms: 0.0,
            bandwidth: 0.0,
        });
        start += interval;
    }

    for load in history.loads.iter().filter(|load| load.device == device) {
        let first = load.span.start / interval;
        let last = (load.span.end - 1) / interval;
        for position in first..=last {
            let sample = &mut samples[position as usize];
            let time_in_sample = load.span.clipped(sample.span).duration();
            let weight = time_in_sample as f64 / sample.span.duration() as f64;

            sample.time_busy += weight;
            sample.sms += weight * f64::from(load.share_of_sms);
            sample.bandwidth += weight * f64::from(load.share_of_bandwidth);
        }
    }
    samples
}
