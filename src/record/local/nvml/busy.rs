//! The driver's time busy: from its sample buffer where that is fresh, and from the rates call otherwise.

use nvml_wrapper::Device;
use nvml_wrapper::enum_wrappers::device::Sampling;
use nvml_wrapper::enums::device::SampleValue;

use super::probe::{Probe, lasting_reason};
use crate::model::{CounterKind, MILLISECOND, Ns};
use crate::record::local::report::Series;

pub const TIME_BUSY: Series = Series::new(CounterKind::GpuUtil, "GPU-Util", "%");
/// The driver's longest period is a second.
const STALE_AFTER: Ns = 1_200 * MILLISECOND;

#[derive(Default)]
pub struct TimeBusy {
    /// The driver's own stamp of the newest sample, in microseconds.
    cursor: u64,
    /// When the newest sample from the buffer was taken.
    buffered_at: Option<Ns>,
    /// The time of the last value from either source.
    latest: Ns,
    has_no_buffer: bool,
}

impl TimeBusy {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        if !self.has_no_buffer {
            self.read_buffer(probe, device);
        }
        if self
            .buffered_at
            .is_none_or(|time| probe.now() - time > STALE_AFTER)
        {
            probe.gauge(TIME_BUSY, || {
                device.utilization_rates().map(|rates| rates.gpu.into())
            });
            self.latest = if probe.is_off(TIME_BUSY.name) {
                self.latest
            } else {
                probe.now()
            };
        }
    }

    fn read_buffer(&mut self, probe: &mut Probe, device: &Device) {
        let mut samples = match device.samples(Sampling::GpuUtilization, self.cursor) {
            Ok(samples) => samples,
            // The rates call reports whatever is wrong.
            Err(error) => return self.has_no_buffer = lasting_reason(&error).is_some(),
        };
        samples.retain(|sample| sample.timestamp > self.cursor);
        samples.sort_by_key(|sample| sample.timestamp);
        let Some(newest) = samples.last() else { return };
        self.cursor = newest.timestamp;
        let nanoseconds = |stamp: u64| Ns::try_from(stamp).unwrap_or(Ns::MAX).saturating_mul(1_000);
        let Some(offset) = probe
            .reporter
            .epoch
            .offset_for(nanoseconds(newest.timestamp))
        else {
            return;
        };
        self.buffered_at = Some(nanoseconds(newest.timestamp) + offset);
        for sample in samples {
            let time = nanoseconds(sample.timestamp) + offset;
            if let SampleValue::U32(percent @ ..=100) = sample.value
                && time > self.latest
            {
                self.latest = time;
                probe.put(TIME_BUSY, time, percent.into());
            }
        }
    }
}
