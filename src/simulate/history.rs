//! All that happened in a simulation, including what no profiler could see.

use typed_index_collections::TiVec;

use super::ids::{DeviceId, JobId, KernelId, LaunchId, SmId, StepId, WaveId};
use super::plan::{KernelLaunch, SimulationPlan};
use crate::model::{Ns, Span};

#[derive(Default)]
pub struct History {
    /// The kernels of one step are together, in the order of their launch.
    pub kernels: TiVec<KernelId, LaunchedKernel>,
    pub steps: TiVec<StepId, JobStep>,
    pub waves: TiVec<WaveId, Wave>,
    /// Empty unless several contexts took turns.
    pub turns: Vec<ContextTurn>,
    pub loads: Vec<DeviceLoad>,
}

pub struct LaunchedKernel {
    pub job: JobId,
    pub launch: LaunchId,
    /// The call on the CPU that launched it.
    pub call: Span,
    /// From its first block's start to its last block's end.
    pub span: Span,
    /// The launch's time for one block, with this kernel's jitter.
    pub block_time: f64,
}

pub struct JobStep {
    pub job: JobId,
    pub first_kernel: KernelId,
    /// A step ends as its synchronization returns.
    pub span: Span,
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
    pub fn steps_of(&self, job: JobId) -> impl Iterator<Item = &JobStep> {
        self.steps.iter().filter(move |step| step.job == job)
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

    /// When the last step ends.
    pub fn end(&self) -> Ns {
        let ends = self.steps.iter().map(|step| step.span.end);
        ends.max().unwrap_or(1)
    }

    /// The starts and ends of all waves and turns, in no order.
    pub fn times_of_change(&self) -> impl Iterator<Item = Ns> + '_ {
        let waves = self.waves.iter().map(|wave| wave.span);
        let turns = self.turns.iter().map(|turn| turn.span);
        waves.chain(turns).flat_map(|span| [span.start, span.end])
    }
}
