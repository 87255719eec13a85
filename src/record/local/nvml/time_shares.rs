//! Reads the share of the driver's samples in which each process held a device.

use std::collections::BTreeMap;

use nvml_wrapper::Device;

use super::probe::Probe;
use crate::model::Ns;
use crate::record::labels::NvmlQuery;
use crate::record::local::messages::{LoopMessage, TimeShares};

#[derive(Default)]
pub struct TimeShareSampler {
    /// The driver's own stamp of the newest sample. Its clock is not known, and is not needed.
    newest_stamp: u64,
    asked_at: Option<Ns>,
}

impl TimeShareSampler {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        let answer = probe.ask(NvmlQuery::TimeShares, || {
            device.process_utilization_stats(self.newest_stamp)
        });
        let last_asked_at = self.asked_at.replace(probe.now());

        let mut samples = answer.unwrap_or_default();
        samples.retain(|sample| {
            sample.timestamp > self.newest_stamp && sample.sm_util <= 100 && sample.pid != 0
        });
        samples.sort_by_key(|sample| sample.timestamp);
        let Some(newest) = samples.last() else { return };
        self.newest_stamp = newest.timestamp;

        // The first answer is about the time before the recording.
        let Some(since) = last_asked_at else { return };

        // Of a process's samples, the newest counts.
        let mut percent_by_pid = BTreeMap::new();
        for sample in &samples {
            percent_by_pid.insert(sample.pid, f64::from(sample.sm_util));
        }

        let shares = TimeShares {
            since,
            percent_by_pid,
        };
        probe
            .sender
            .send(LoopMessage::TimeShares(probe.device, shares));
    }
}
