//! A CUDA stream: a queue of kernels, of which only the first can run.

use std::collections::VecDeque;

use crate::model::Ns;
use crate::simulate::history::History;
use crate::simulate::ids::KernelId;
use crate::simulate::plan::SimulationPlan;

/// The time from when a kernel is launched and its stream is free until its blocks can start.
const START_LATENCY: Ns = 2_000;

#[derive(Default)]
pub struct StreamQueue {
    pub priority: i32,
    /// Includes the kernels that the step has yet to launch.
    pub kernels: VecDeque<KernelId>,

    /// When the call that launches the first kernel returns.
    pub launched_at: Ns,
    /// When the first kernel's blocks can start.
    pub ready_at: Ns,
    pub unplaced_blocks: u32,
    pub running_blocks: u32,
}

impl StreamQueue {
    /// Takes up the kernel that has become the first, with the stream free from `now`.
    pub fn take_up_first(&mut self, now: Ns, plan: &SimulationPlan, history: &History) {
        let Some(&first) = self.kernels.front() else {
            self.launched_at = Ns::MAX;
            self.ready_at = Ns::MAX;
            self.unplaced_blocks = 0;
            return;
        };

        let kernel = &history.kernels[first];
        let [blocks, ..] = kernel.launch(plan).shape.grid;
        self.launched_at = kernel.call.end;
        self.ready_at = self.launched_at.max(now).saturating_add(START_LATENCY);
        self.unplaced_blocks = blocks;
    }

    /// The first kernel, if it has blocks that could start.
    pub fn ready_kernel(&self, now: Ns) -> Option<KernelId> {
        if self.unplaced_blocks == 0 || self.ready_at > now {
            return None;
        }
        self.kernels.front().copied()
    }

    /// The next time after `now` at which the first kernel is launched or becomes ready.
    pub fn next_arrival(&self, now: Ns) -> Option<Ns> {
        if self.kernels.is_empty() {
            return None;
        }

        let in_order = [self.launched_at, self.ready_at];
        in_order.into_iter().find(|&time| time > now)
    }
}
