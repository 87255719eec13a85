//! Positions in the lists of a plan and of its history.

use crate::model::define_id;

define_id! {
    /// One of the plan's jobs, which has the position of its process in the scenario.
    JobId(usize)
}

define_id! {
    /// The GPU, or one of its MIG instances.
    DeviceId(usize)
}

define_id! {
    /// One of the whole GPU's SMs. It is one byte, since a history holds millions of these.
    SmId(u8)
}

define_id! {
    /// One of a job's streams, by the number that the scenario gives it.
    StreamId(u8)
}

define_id! {
    /// One of the kernels that a program describes, and may launch many times.
    LaunchId(usize)
}

define_id! {
    /// One of the kernels that were launched in a history.
    KernelId(usize)
}

define_id! {
    /// One of a history's steps.
    StepId(usize)
}

define_id! {
    /// One of a history's waves.
    WaveId(usize)
}

define_id! {
    /// The CPU side of one of the jobs on a device.
    HostId(usize)
}

/// Neighbouring SMs. It is no `Range<SmId>`, since the end of the largest GPU is beyond every id.
#[derive(Clone, Copy)]
pub struct SmRange {
    pub start: usize,
    pub count: usize,
}

impl SmRange {
    pub fn end(self) -> usize {
        self.start + self.count
    }

    pub fn iter(self) -> impl Iterator<Item = SmId> {
        (self.start..self.end()).map(SmId::new)
    }
}
