//! What a plan holds: the devices, and for each process a job with its program.

use std::ops::Range;

use typed_index_collections::TiVec;

use crate::model::{LaunchShape, Ns, SmResources, Stream};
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
    pub memory_gib: f64,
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
    pub memory: MemoryUse,
}

/// The device memory that a job takes.
pub struct MemoryUse {
    /// For its first step.
    pub first_gib: f64,
    /// How much more for each later step.
    pub growth_gib: f64,
    /// Only a client of the MPS server has one.
    pub limit_gib: Option<f64>,
}

impl MemoryUse {
    pub fn is_used(&self) -> bool {
        self.first_gib > 0.0 || self.growth_gib > 0.0
    }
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
    /// From this time on, the first of its blocks to run faults.
    pub fault_at: Option<Ns>,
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
    /// How long one block runs if neither its SM nor memory holds it up.
    pub block_time: Ns,
    /// What one block reads and writes.
    pub bytes: u32,
    /// The percentage of an SM's arithmetic that one block asks for.
    pub compute: u32,
    pub stream: StreamId,
    /// The lowest number goes first.
    pub priority: i32,
    /// CPU work before the launch.
    pub delay: Ns,
}

impl KernelLaunch {
    /// Its stream in a trace. CUPTI numbers the default stream 7, and a program's own from 13.
    pub fn traced_stream(&self) -> Stream {
        let id = match self.stream.index() {
            0 => 7,
            own => 12 + own as i64,
        };
        Stream {
            id,
            context: 1,
            green_context: None,
        }
    }
}

impl SimulationPlan {
    pub fn all_sms(&self) -> SmRange {
        SmRange {
            start: 0,
            count: self.sm_count as usize,
        }
    }

    /// Whether the scenario has anything that could make a process fail.
    pub fn has_hazards(&self) -> bool {
        let is_hazard = |job: &Job| job.memory.is_used() || job.program.fault_at.is_some();
        self.scenario.compute_mode.is_some() || self.jobs.iter().any(is_hazard)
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
