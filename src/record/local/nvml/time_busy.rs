//! Samples the driver's time busy, which `nvidia-smi` calls GPU-Util.
//!
//! The driver keeps a buffer of these values with the time of each, which is best. Where there is
//! no buffer, or it is stale, the present value is asked for instead.

use nvml_wrapper::Device;
use nvml_wrapper::enum_wrappers::device::Sampling;
use nvml_wrapper::enums::device::SampleValue;

use super::probe::{Probe, lasting_reason};
use crate::model::{MILLISECOND, Ns};
use crate::record::labels::NvmlQuery;
use crate::record::local::series::TIME_BUSY;

/// The driver's longest period is a second.
const BUFFER_STALE_AFTER: Ns = 1_200 * MILLISECOND;

#[derive(Default)]
pub struct TimeBusySampler {
    /// The driver's own stamp of the newest sample in its buffer, in microseconds.
    newest_stamp: u64,
    /// The same moment on the recording's clock.
    newest_buffered_at: Option<Ns>,
    /// The time of the last value from either source, which keeps the series in order.
    sampled_until: Ns,
    has_no_buffer: bool,
}

impl TimeBusySampler {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        if !self.has_no_buffer {
            self.read_buffer(probe, device);
        }

        let is_buffer_stale = self
            .newest_buffered_at
            .is_none_or(|time| probe.now() - time > BUFFER_STALE_AFTER);
        if is_buffer_stale {
            self.read_present_value(probe, device);
        }
    }

    fn read_present_value(&mut self, probe: &mut Probe, device: &Device) {
        probe.sample_gauge(TIME_BUSY, || Ok(device.utilization_rates()?.gpu.into()));

        if !probe.is_off(NvmlQuery::Series(TIME_BUSY.name)) {
            self.sampled_until = probe.now();
        }
    }

    fn read_buffer(&mut self, probe: &mut Probe, device: &Device) {
        let mut samples = match device.samples(Sampling::GpuUtilization, self.newest_stamp) {
            Ok(samples) => samples,
            Err(error) => {
                // Asking for the present value warns of whatever is wrong.
                self.has_no_buffer = lasting_reason(&error).is_some();
                return;
            }
        };

        samples.retain(|sample| sample.timestamp > self.newest_stamp);
        samples.sort_by_key(|sample| sample.timestamp);
        let Some(newest) = samples.last() else { return };
        self.newest_stamp = newest.timestamp;

        let newest_time = nanoseconds(newest.timestamp);
        let Some(offset) = probe.sender.clock.offset_for(newest_time) else {
            return;
        };
        self.newest_buffered_at = Some(newest_time + offset);

        for sample in samples {
            let time = nanoseconds(sample.timestamp) + offset;
            if let SampleValue::U32(percent @ ..=100) = sample.value
                && time > self.sampled_until
            {
                self.sampled_until = time;
                probe.add_sample(TIME_BUSY, time, percent.into());
            }
        }
    }
}

fn nanoseconds(microseconds: u64) -> Ns {
    let microseconds = Ns::try_from(microseconds).unwrap_or(Ns::MAX);
    microseconds.saturating_mul(1_000)
}
