//! What a plan's devices and jobs are called in its source.
//!
//! The source's GPUs are in the order of the devices, and its processes in that of the jobs.

use crate::model::{SourceGpuId, SourceProcessId};
use crate::simulate::ids::{DeviceId, JobId};

pub const SERVER_PID: u32 = 1_000;

pub fn gpu_of(device: DeviceId) -> SourceGpuId {
    SourceGpuId::new(device.index())
}

pub fn process_of(job: JobId) -> SourceProcessId {
    SourceProcessId::new(job.index())
}

pub fn pid_of(job: JobId) -> u32 {
    SERVER_PID + 1 + job.index() as u32
}
