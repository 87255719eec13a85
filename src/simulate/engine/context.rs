//! One context on a device: its view of the SMs, its waves, and how fast memory lets them run.

use super::sms::SmAllocator;
use crate::model::Ns;
use crate::simulate::ids::{HostId, JobId, StreamId, WaveId};
use crate::simulate::plan::SimulationPlan;

pub struct GpuContext {
    /// Names the context: see [`SimulationPlan::context_of`].
    pub first_job: JobId,
    pub sms: SmAllocator,
    /// In the order of their appetite, the smallest first.
    pub waves: Vec<RunningWave>,
}

/// A wave that is on the SMs, or was when its context was switched out.
pub struct RunningWave {
    pub wave: WaveId,
    pub host: HostId,
    pub stream: StreamId,
    pub blocks: u32,
    /// The bytes per nanosecond that one block asks for.
    pub appetite: f64,
    /// The nanoseconds that it still needs at full speed.
    pub time_left: f64,
    /// From 0 to 1: the share of its appetite that it gets.
    pub speed: f64,
}

impl RunningWave {
    /// How long the wave takes to end at its present speed.
    pub fn ends_in(&self) -> Ns {
        ((self.time_left / self.speed).ceil() as Ns).max(1)
    }
}

impl GpuContext {
    pub fn new(first_job: JobId, plan: &SimulationPlan) -> Self {
        Self {
            first_job,
            sms: SmAllocator::new(plan),
            waves: Vec::new(),
        }
    }

    pub fn add_wave(&mut self, wave: RunningWave) {
        let position = self
            .waves
            .partition_point(|other| other.appetite <= wave.appetite);
        self.waves.insert(position, wave);
    }

    /// Sets the speed of every wave, and returns the share of `bandwidth` that they use.
    ///
    /// A block gets what it asks for, or else an equal part of what more modest blocks leave.
    pub fn share_out_bandwidth(&mut self, bandwidth: f64) -> f64 {
        let mut bandwidth_left = bandwidth;
        let mut blocks_left: u32 = self.waves.iter().map(|wave| wave.blocks).sum();

        for wave in &mut self.waves {
            let equal_part = bandwidth_left / f64::from(blocks_left);
            let granted = wave.appetite.min(equal_part);
            wave.speed = if wave.appetite > 0.0 {
                granted / wave.appetite
            } else {
                1.0
            };

            bandwidth_left -= granted * f64::from(wave.blocks);
            blocks_left -= wave.blocks;
        }

        1.0 - bandwidth_left / bandwidth
    }
}
