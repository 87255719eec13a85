//! Turns each process's share into the SMs that it may use.

use super::{Device, Job, Plan, Program, gpu_keys};
use crate::model::sms_under_cap;
use crate::simulate::gpus::MIG_SIZES;
use crate::simulate::{Fault, Mode, Place, Process};

impl Plan {
    pub(super) fn add_job(
        &mut self,
        process: &Process,
        program: Program,
        place: &Place,
    ) -> Result<(), Fault> {
        let (mode, share, all) = (
            self.scenario.mode,
            self.scenario.share_of(process),
            0..self.sm_count as usize,
        );
        place.require(
            "share",
            share > 0.0 && share <= 100.0,
            "a percentage above 0 and up to 100",
        )?;
        let is_client = mode.has_server() && !process.missed_daemon;
        let mut job = Job {
            program,
            device: 0,
            most_sms: all.len(),
            sms: all.clone(),
            is_client,
            cap: None,
        };
        match mode {
            Mode::Mig => {
                let instance = self.next_instance(share, place)?;
                (job.device, job.sms) = (self.devices.len(), instance.sms.clone());
                self.devices.push(instance);
            }
            Mode::Partitions if is_client => job.sms = self.next_partition(share, place)?,
            Mode::MpsCaps if is_client => {
                (job.cap, job.most_sms) =
                    (Some(share), sms_under_cap(self.sm_count, share) as usize)
            }
            _ => {}
        }
        if self.devices.is_empty() {
            self.devices.push(Device {
                sms: all,
                bandwidth: self.gpu.bandwidth,
                mig_slices: None,
            });
        }
        self.jobs.push(job);
        Ok(())
    }

    /// Whole chunks, rounded down, but at least one.
    fn next_partition(&self, share: f64, place: &Place) -> Result<std::ops::Range<usize>, Fault> {
        let chunk = self
            .gpu
            .chunk
            .ok_or_else(|| self.lacks("static partitions", gpu_keys(|gpu| gpu.chunk.is_some())))?;
        let size =
            (((f64::from(self.sm_count) * share / 100.0) as u32 / chunk).max(1) * chunk) as usize;
        let taken = self
            .jobs
            .iter()
            .filter(|job| job.is_client)
            .map(|job| job.sms.end)
            .max()
            .unwrap_or(0);
        let left = self.sm_count as usize - taken;
        if size > left {
            let cause = format!(
                "a partition of {size} SMs does not fit in the {left} that are left. Partitions are exclusive, so lower the shares"
            );
            return Err(place.fault("share", cause));
        }
        Ok(taken..taken + size)
    }

    /// The largest size within the share, but at least the smallest.
    fn next_instance(&self, share: f64, place: &Place) -> Result<Device, Fault> {
        let sms = self
            .gpu
            .mig_sms
            .ok_or_else(|| self.lacks("MIG", gpu_keys(|gpu| gpu.mig_sms.is_some())))?;
        // A seventh may be written as 14 %.
        let size = MIG_SIZES
            .iter()
            .rposition(|&(slices, _)| f64::from(slices) <= (share + 1.0) * 0.07)
            .unwrap_or(0);
        let ((slices, memory), taken) = (
            MIG_SIZES[size],
            self.devices.last().map_or(0, |device| device.sms.end),
        );
        let earlier = self.devices.iter().filter_map(|device| {
            MIG_SIZES
                .iter()
                .find(|size| Some(size.0) == device.mig_slices)
        });
        let (all_slices, all_memory) = earlier.fold((slices, memory), |sum, size| {
            (sum.0 + size.0, sum.1 + size.1)
        });
        if all_slices > 7 || all_memory > 8 {
            let cause = format!(
                "a MIG instance of {slices}g does not fit beside the others in 7 slices of compute and 8 of memory. Lower the shares, or use fewer processes"
            );
            return Err(place.fault("share", cause));
        }
        let bandwidth = self.gpu.bandwidth * f64::from(memory) / 8.0;
        Ok(Device {
            sms: taken..taken + sms[size] as usize,
            bandwidth,
            mig_slices: Some(slices),
        })
    }

    fn lacks(&self, feature: &str, others: String) -> Fault {
        Place::default().fault(
            "mode",
            format!(
                "the {} has no {feature}. Use another mode, or one of {others}",
                self.gpu.name
            ),
        )
    }
}
