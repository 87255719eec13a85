//! Reads the share of the driver's samples in which each process held a device.

use std::collections::BTreeMap;

use nvml_wrapper::Device;
use nvml_wrapper::error::NvmlError;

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
            match device.process_utilization_stats(self.newest_stamp) {
                // This is how the driver says that no process has used the GPU.
                Err(NvmlError::NotFound) => Ok(Vec::new()),
                outcome => outcome,
            }
        });
        let last_asked_at = self.asked_at.replace(probe.now());
        let Some(mut samples) = answer else { return };

        samples.retain(|sample| {
            sample.timestamp > self.newest_stamp && sample.sm_util <= 100 && sample.pid != 0
        });
        samples.sort_by_key(|sample| sample.timestamp);
        match samples.last() {
            Some(newest) => self.newest_stamp = newest.timestamp,
            // A driver that names no process while the GPU is busy does not know, which is not 0.
            None if !is_idle(device) => return,
            None => {}
        }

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

fn is_idle(device: &Device) -> bool {
    device.utilization_rates().is_ok_and(|rates| rates.gpu == 0)
}
