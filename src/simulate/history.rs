//! All that happened in a simulation, including what no profiler could see.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use super::failure::Failure;
use super::ids::{DeviceId, JobId, KernelId, LaunchId, SmId, StepId, WaveId};
use super::plan::{KernelLaunch, SimulationPlan};
use crate::model::{Ns, Span};

/// How long a process lives on after its failure, in the call that returns the error.
pub const FAILING_TIME: Ns = 10_000;

#[derive(Default)]
pub struct History {
    /// The kernels of one step are together, in the order of their launch.
    pub kernels: TiVec<KernelId, LaunchedKernel>,
    pub steps: TiVec<StepId, JobStep>,
    pub waves: TiVec<WaveId, Wave>,
    /// Empty unless several contexts took turns.
    pub turns: Vec<ContextTurn>,
    pub loads: Vec<DeviceLoad>,
    pub failures: BTreeMap<JobId, Failure>,
}

pub struct LaunchedKernel {
    pub job: JobId,
    pub launch: LaunchId,
    /// The call on the CPU that launched it.
    pub call: Span,
    /// From its first block's start to its last block's end. It is empty if no block ever ran.
    pub span: Span,
    /// The launch's time for one block, with this kernel's jitter.
    pub block_time: f64,
}

pub struct JobStep {
    pub job: JobId,
    pub first_kernel: KernelId,
    /// A step ends as its synchronization returns.
    pub span: Span,
    /// Whether its process failed first. The span then ends with that, and is empty if the step
    /// had not begun.
    pub is_cut_short: bool,
    /// The device memory that its process holds during it.
    pub memory_gib: f64,
}

/// Blocks of one kernel that were placed together, and so end together.
pub struct Wave {
    pub kernel: KernelId,
    pub span: Span,
    pub places: Vec<BlocksOnSm>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlocksOnSm {
    pub sm: SmId,
    pub count: u8,
}

/// A time in which one context held its device.
pub struct ContextTurn {
    /// See [`SimulationPlan::context_of`].
    pub context: JobId,
    pub span: Span,
}

/// What a device was using between two events, while blocks ran.
pub struct DeviceLoad {
    pub device: DeviceId,
    pub span: Span,
    pub share_of_sms: f32,
    pub share_of_bandwidth: f32,
}

impl LaunchedKernel {
    pub fn launch<'a>(&self, plan: &'a SimulationPlan) -> &'a KernelLaunch {
        &plan.jobs[self.job].program.launches[self.launch]
    }
}

impl History {
    /// The steps that a job began.
    pub fn steps_of(&self, job: JobId) -> impl Iterator<Item = &JobStep> {
        let steps = self.steps.iter();
        steps.filter(move |step| step.job == job && step.span.duration() > 0)
    }

    /// From a job's first step to its last, or to its failure.
    pub fn lifetime_of(&self, job: JobId) -> Span {
        let steps = self.steps_of(job).map(|step| step.span);
        let failure = self.failures.get(&job);
        let failing = failure.map(|failure| Span::new(failure.time, failure.time + FAILING_TIME));
        Span::hull_of(steps.chain(failing)).unwrap_or_default()
    }

    pub fn kernels_of(&self, step: &JobStep, plan: &SimulationPlan) -> &[LaunchedKernel] {
        let count = plan.jobs[step.job].program.order.len();
        &self.kernels[step.first_kernel..].raw[..count]
    }

    /// The waves that have started and not ended, including those that are switched out.
    pub fn waves_at(&self, time: Ns) -> impl Iterator<Item = &Wave> {
        self.waves
            .iter()
            .filter(move |wave| wave.span.contains(time))
    }

    /// When the last process ends.
    pub fn end(&self) -> Ns {
        let ends = self.steps.iter().map(|step| step.span.end);
        let failures = self.failures.values();
        let failed_ends = failures.map(|failure| failure.time + FAILING_TIME);
        ends.chain(failed_ends).max().unwrap_or(1)
    }

    /// The starts and ends of all waves and turns, in no order.
    pub fn times_of_change(&self) -> impl Iterator<Item = Ns> + '_ {
        let waves = self.waves.iter().map(|wave| wave.span);
        let turns = self.turns.iter().map(|turn| turn.span);
        waves.chain(turns).flat_map(|span| [span.start, span.end])
    }
}
