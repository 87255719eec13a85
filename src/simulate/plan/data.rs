//! What a plan holds: the devices, and for each process a job with its program.

use std::ops::Range;

use typed_index_collections::TiVec;

use crate::model::{LaunchShape, Ns, SmResources};
use crate::simulate::gpus::{MigSize, Preset};
use crate::simulate::ids::{DeviceId, JobId, LaunchId, SmId, SmRange, StreamId};
use crate::simulate::scenario::Scenario;

pub struct SimulationPlan {
    pub scenario: Scenario,
    pub gpu: &'static Preset,
    pub sm_count: u32,
    /// What one empty SM has.
    pub sm: SmResources,
    pub quantum: Ns,
    pub switch_cost: Ns,
    /// As a fraction.
    pub jitter: f64,
    pub devices: TiVec<DeviceId, Device>,
    pub jobs: TiVec<JobId, Job>,
}

/// The whole GPU, or one of its MIG instances.
pub struct Device {
    pub sms: SmRange,
    /// In bytes per nanosecond.
    pub bandwidth: f64,
    pub mig_size: Option<MigSize>,
}

/// One of the scenario's processes, with its share of the GPU worked out.
pub struct Job {
    pub name: String,
    pub program: StepProgram,
    pub device: DeviceId,
    /// Where its blocks may go.
    pub sms: SmRange,
    /// On how many SMs it may have blocks at once.
    pub most_sms: usize,
    /// Whether it is a client of the MPS server.
    pub is_client: bool,
    /// In percent.
    pub cap: Option<f64>,
}

/// What a process does in each of its steps.
pub struct StepProgram {
    pub start: Ns,
    pub most_steps: Option<u32>,
    pub step_name: String,
    /// The CPU time of one launch.
    pub launch_time: Ns,
    /// The CPU time to return from synchronizing.
    pub sync_time: Ns,
    /// The CPU time between two steps.
    pub pause: Ns,
    pub launches: TiVec<LaunchId, KernelLaunch>,
    /// The launches of one step, with their repeats.
    pub order: Vec<LaunchId>,
    pub phases: Vec<NamedPhase>,
}

pub struct NamedPhase {
    pub name: String,
    /// Its part of [`StepProgram::order`].
    pub positions: Range<usize>,
}

pub struct KernelLaunch {
    pub name: String,
    pub shape: LaunchShape,
    /// What one block takes of an SM.
    pub block: SmResources,
    /// How long one block runs if memory keeps up.
    pub block_time: Ns,
    /// What one block reads and writes.
    pub bytes: u32,
    pub stream: StreamId,
    /// The lowest number goes first.
    pub priority: i32,
    /// CPU work before the launch.
    pub delay: Ns,
}

impl SimulationPlan {
    pub fn all_sms(&self) -> SmRange {
        SmRange {
            start: 0,
            count: self.sm_count as usize,
        }
    }

    /// A list with `value` for each of the GPU's SMs.
    pub fn per_sm<T: Clone>(&self, value: T) -> TiVec<SmId, T> {
        vec![value; self.sm_count as usize].into()
    }

    /// The first job in this job's context, which names that context. All clients of the MPS server
    /// are one context, and so never take turns. Every other job has a context to itself.
    pub fn context_of(&self, job: JobId) -> JobId {
        if !self.jobs[job].is_client {
            return job;
        }

        self.jobs.position(|other| other.is_client).unwrap_or(job)
    }
}
