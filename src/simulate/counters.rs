//! What a monitor would have sampled.

use super::history::History;
use super::plan::Plan;
use crate::model::{CounterInfo, CounterKind, Ns, SourceBuilder, Span};

const FEWEST_SAMPLES: Ns = 40;

pub fn add_counters(builder: &mut SourceBuilder, plan: &Plan, history: &History, end: Ns) {
    let interval = 10_i64.pow((end / FEWEST_SAMPLES).max(1).ilog10());
    let window = |sample: Ns| Span::new(sample * interval, end.min((sample + 1) * interval));
    for gpu in 0..plan.devices.len() {
        // The shares of time busy, of SMs and of bandwidth in each interval.
        let mut means = vec![[0.0; 3]; ((end - 1) / interval + 1) as usize];
        for load in history.loads.iter().filter(|load| load.device == gpu) {
            for sample in load.span.start / interval..=(load.span.end - 1) / interval {
                let weight = load.span.clipped(window(sample)).duration() as f64
                    / window(sample).duration() as f64;
                let values = [1.0, load.sms, load.bandwidth];
                means[sample as usize]
                    .iter_mut()
                    .zip(values)
                    .for_each(|(mean, value)| *mean += weight * f64::from(value));
            }
        }
        let mut add = |kind, name: &str, unit: &str, value: &dyn Fn([f64; 3]) -> f64| {
            let counter = builder.add_counter(CounterInfo {
                gpu: gpu.into(),
                process: None,
                kind,
                name: name.into(),
                unit: unit.into(),
            });
            for (sample, &mean) in (0..).zip(&means) {
                builder.add_held_value(counter, window(sample), value(mean).round());
            }
        };
        add(CounterKind::GpuUtil, "GPU-Util", "%", &|[busy, ..]| {
            100.0 * busy
        });
        add(CounterKind::SmActive, "SMs active", "%", &|[_, sms, _]| {
            100.0 * sms
        });
        add(CounterKind::Other, "Memory bandwidth", "%", &|[
            ..,
            bandwidth,
        ]| {
            100.0 * bandwidth
        });
        // Only for the look of a trace: nothing was fitted. A MIG instance has no power of its own.
        if plan.devices[gpu].mig_slices.is_none() {
            add(CounterKind::Power, "Power", "W", &|[_, sms, bandwidth]| {
                plan.gpu.watts * (0.2 + 0.55 * sms + 0.25 * bandwidth)
            });
        }
    }
}
