//! All that happened in a run, including what no profiler could see.

use super::plan::{Launch, Plan};
use crate::model::{Ns, SECOND, SmResources, Span};

#[derive(Default)]
pub struct History {
    /// Each job's are in the order of their launch.
    pub kernels: Vec<KernelRun>,
    pub steps: Vec<Step>,
    pub waves: Vec<Wave>,
    /// When each context held its device, where several took turns.
    pub turns: Vec<(usize, Span)>,
    pub loads: Vec<Load>,
}

pub struct KernelRun {
    pub job: usize,
    pub launch: usize,
    pub call: Span,
    /// From its first block's start to its last one's end.
    pub span: Span,
    pub block_time: f64,
}

pub struct Step {
    pub job: usize,
    pub first_kernel: usize,
    /// It ends as its synchronization returns.
    pub span: Span,
}

/// Blocks of one kernel that were placed together, and so end together.
pub struct Wave {
    pub kernel: usize,
    pub span: Span,
    /// SMs, each with its number of blocks.
    pub places: Vec<(u8, u8)>,
}

/// A stretch in which blocks ran.
pub struct Load {
    pub device: usize,
    pub span: Span,
    /// Shares of the device's SMs and bandwidth.
    pub sms: f32,
    pub bandwidth: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SmUse {
    /// Processes, each with its blocks and the share that they take of the SM's scarcest resource.
    pub users: Vec<(usize, u32, f32)>,
    /// The process whose partition or MIG instance it is in.
    pub owner: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pace {
    pub step_name: String,
    pub steps_per_second: f64,
    pub median_step: Ns,
}

impl KernelRun {
    pub fn launch<'a>(&self, plan: &'a Plan) -> &'a Launch {
        &plan.jobs[self.job].program.launches[self.launch]
    }
}

impl History {
    /// Of the steps that end within the scenario's duration, since later ones may have the GPU to themselves.
    pub fn pace(&self, plan: &Plan, job: usize) -> Pace {
        let mut steps: Vec<_> = self
            .steps
            .iter()
            .filter(|step| step.job == job)
            .map(|step| step.span)
            .collect();
        steps.truncate(
            steps
                .partition_point(|step| step.end <= plan.scenario.duration.0)
                .max(1),
        );
        let program = &plan.jobs[job].program;
        let length = Span::hull_of(steps.iter().copied())
            .unwrap_or_default()
            .duration()
            + program.pause;
        steps.sort_by_key(|step| step.duration());
        Pace {
            step_name: program.step_name.clone(),
            steps_per_second: steps.len() as f64 * SECOND as f64 / length as f64,
            median_step: steps[(steps.len() - 1) / 2].duration(),
        }
    }

    pub fn sms_at(&self, plan: &Plan, time: Ns) -> Vec<SmUse> {
        let mut sms = vec![SmUse::default(); plan.sm_count as usize];
        let holder = self
            .turns
            .iter()
            .find(|(_, turn)| turn.contains(time))
            .map(|&(context, _)| context);
        let mut taken = vec![Vec::new(); sms.len()];
        for wave in self.waves.iter().filter(|wave| wave.span.contains(time)) {
            let kernel = &self.kernels[wave.kernel];
            if self.turns.is_empty() || holder == Some(plan.context_of(kernel.job)) {
                let block = kernel.launch(plan).block;
                wave.places.iter().for_each(|&(sm, count)| {
                    taken[usize::from(sm)].push((kernel.job, block, count))
                });
            }
        }
        for (sm, mut blocks) in sms.iter_mut().zip(taken) {
            blocks.sort_by_key(|&(job, ..)| job);
            let parts = [
                |of: SmResources| of.blocks,
                |of: SmResources| of.warps,
                |of: SmResources| of.registers,
                |of: SmResources| of.shared_bytes,
            ];
            let share = |blocks: &[(usize, SmResources, u8)], part: fn(SmResources) -> u32| {
                blocks
                    .iter()
                    .map(|&(_, block, count)| part(block) * u32::from(count))
                    .sum::<u32>() as f32
                    / part(plan.sm) as f32
            };
            let scarcest = parts
                .into_iter()
                .max_by(|&a, &b| share(&blocks, a).total_cmp(&share(&blocks, b)))
                .unwrap_or(parts[0]);
            for own in blocks.chunk_by(|a, b| a.0 == b.0) {
                sm.users.push((
                    own[0].0,
                    own.iter().map(|block| u32::from(block.2)).sum(),
                    share(own, scarcest),
                ));
            }
        }
        let has_own_sms =
            |job: &super::plan::Job| job.is_client || plan.devices[job.device].mig_slices.is_some();
        for (index, job) in plan
            .jobs
            .iter()
            .enumerate()
            .filter(|(_, job)| plan.scenario.mode.is_exclusive() && has_own_sms(job))
        {
            sms[job.sms.clone()]
                .iter_mut()
                .for_each(|sm| sm.owner = Some(index));
        }
        sms
    }

    pub fn edges(&self) -> impl Iterator<Item = Ns> + '_ {
        let spans = self
            .waves
            .iter()
            .map(|wave| wave.span)
            .chain(self.turns.iter().map(|turn| turn.1));
        spans.flat_map(|span| [span.start, span.end])
    }
}
