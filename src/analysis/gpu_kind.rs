//! What kind of GPU the work ran on, which decides what can be advised.

use crate::harmonize::{Gpu, Timeline};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GpuKind {
    WholeGpu,
    MigInstance,
    /// It has no MPS, and NVIDIA's tools cannot trace it.
    Amd,
}

impl GpuKind {
    pub fn of(timeline: &Timeline, gpu: &Gpu) -> Self {
        let mut sources = gpu.members.iter().map(|it| timeline.source(it.source));

        if gpu.info.is_amd() || sources.any(|source| source.is_from_amd()) {
            Self::Amd
        } else if gpu.info.instance.is_some() || gpu.info.mig_profile().is_some() {
            Self::MigInstance
        } else {
            Self::WholeGpu
        }
    }
}
