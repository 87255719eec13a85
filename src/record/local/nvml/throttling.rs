//! Samples whether a card's clocks are held down, with one series for each reason.

use nvml_wrapper::Device;
use nvml_wrapper::bitmasks::device::ThrottleReasons;

use super::probe::Probe;
use crate::model::CounterKind;
use crate::record::labels::NvmlQuery;
use crate::record::local::series::SampledSeries;

const THROTTLED: SampledSeries = throttle_series("Throttled");

/// Idleness and clock settings lower the clocks too, but are left out, as they hold nothing back.
const SERIES_BY_REASON: [(ThrottleReasons, SampledSeries); 6] = [
    (
        ThrottleReasons::SW_POWER_CAP,
        throttle_series("Throttled: power cap"),
    ),
    (
        ThrottleReasons::HW_SLOWDOWN,
        throttle_series("Throttled: hardware slowdown"),
    ),
    (
        ThrottleReasons::SYNC_BOOST,
        throttle_series("Throttled: sync boost"),
    ),
    (
        ThrottleReasons::SW_THERMAL_SLOWDOWN,
        throttle_series("Throttled: heat, by software"),
    ),
    (
        ThrottleReasons::HW_THERMAL_SLOWDOWN,
        throttle_series("Throttled: heat, by hardware"),
    ),
    (
        ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN,
        throttle_series("Throttled: power brake"),
    ),
];

const fn throttle_series(name: &'static str) -> SampledSeries {
    SampledSeries::new(CounterKind::Throttle, name, "%")
}

pub struct ThrottleSampler {
    /// A reason gets its series only when it first occurs.
    reasons_seen: ThrottleReasons,
}

impl Default for ThrottleSampler {
    fn default() -> Self {
        Self {
            reasons_seen: ThrottleReasons::empty(),
        }
    }
}

impl ThrottleSampler {
    pub fn sample(&mut self, probe: &mut Probe, card: &Device) {
        let answer = probe.ask(NvmlQuery::ThrottleReasons, || {
            card.current_throttle_reasons()
        });
        let Some(reasons) = answer else { return };
        self.reasons_seen |= reasons;

        let now = probe.now();
        let is_throttled = SERIES_BY_REASON
            .iter()
            .any(|(reason, _)| reasons.contains(*reason));
        probe.add_sample(THROTTLED, now, as_percent(is_throttled));

        for (reason, series) in SERIES_BY_REASON {
            if self.reasons_seen.contains(reason) {
                probe.add_sample(series, now, as_percent(reasons.contains(reason)));
            }
        }
    }
}

fn as_percent(is_on: bool) -> f64 {
    if is_on { 100.0 } else { 0.0 }
}
