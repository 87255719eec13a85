//! One context on a device: its view of the SMs, its waves, and how fast they can run.

use super::sms::SmAllocator;
use crate::model::Ns;
use crate::simulate::history::History;
use crate::simulate::ids::{HostId, JobId, StreamId, WaveId};
use crate::simulate::plan::SimulationPlan;

pub struct GpuContext {
    /// Names the context: see [`SimulationPlan::context_of`].
    pub first_job: JobId,
    pub sms: SmAllocator,
    pub waves: Vec<RunningWave>,
    /// Whether waves have come or gone since their speeds were set.
    is_changed: bool,
    share_of_bandwidth: f64,
}

/// A wave that is on the SMs, or was when its context was switched out.
pub struct RunningWave {
    pub wave: WaveId,
    pub host: HostId,
    pub stream: StreamId,
    pub blocks: u32,
    /// The percentage of an SM's arithmetic that one block asks for.
    pub compute: u32,
    /// The bytes per nanosecond that one block asks for at full speed.
    pub appetite: f64,
    /// The nanoseconds that it still needs at full speed.
    pub time_left: f64,
    /// From 0 to 1.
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
            is_changed: false,
            share_of_bandwidth: 0.0,
        }
    }

    /// Its blocks have been placed already.
    pub fn add_wave(&mut self, running: RunningWave, history: &History) {
        let places = &history.waves[running.wave].places;
        self.sms.ask_compute(running.compute, places);
        self.waves.push(running);
        self.is_changed = true;
    }

    /// Ends the chosen waves at `time`, takes them off their SMs, and returns them.
    pub fn end_waves(
        &mut self,
        is_chosen: impl FnMut(&mut RunningWave) -> bool,
        time: Ns,
        plan: &SimulationPlan,
        history: &mut History,
    ) -> Vec<RunningWave> {
        let ended: Vec<RunningWave> = self.waves.extract_if(.., is_chosen).collect();

        for running in &ended {
            let wave = &mut history.waves[running.wave];
            wave.span.end = time;

            let kernel = &history.kernels[wave.kernel];
            let block = kernel.launch(plan).block;
            self.sms.release(kernel.job, block, &wave.places);
            self.sms.release_compute(running.compute, &wave.places);
            self.is_changed = true;
        }
        ended
    }

    /// Sets the speed of every wave, and returns the share of `bandwidth` that they use.
    pub fn set_speeds(&mut self, bandwidth: f64, history: &History) -> f64 {
        if self.is_changed {
            self.share_out_compute(history);
            self.share_of_bandwidth = self.share_out_bandwidth(bandwidth);
            self.is_changed = false;
        }
        self.share_of_bandwidth
    }

    fn share_out_compute(&mut self, history: &History) {
        for running in &mut self.waves {
            running.speed = if running.compute > 0 {
                self.sms.compute_speed(&history.waves[running.wave].places)
            } else {
                1.0
            };
        }
    }

    /// Slows the waves further where memory cannot keep up with them.
    ///
    /// A block gets what it asks for, or else an equal part of what more modest blocks leave.
    fn share_out_bandwidth(&mut self, bandwidth: f64) -> f64 {
        let asked_by = |wave: &RunningWave| wave.appetite * wave.speed;
        self.waves
            .sort_by(|one, other| asked_by(one).total_cmp(&asked_by(other)));

        let mut bandwidth_left = bandwidth;
        let mut blocks_left: u32 = self.waves.iter().map(|wave| wave.blocks).sum();
        for wave in &mut self.waves {
            let equal_part = bandwidth_left / f64::from(blocks_left);
            let granted = asked_by(wave).min(equal_part);
            if wave.appetite > 0.0 {
                wave.speed = granted / wave.appetite;
            }

            bandwidth_left -= granted * f64::from(wave.blocks);
            blocks_left -= wave.blocks;
        }

        1.0 - bandwidth_left / bandwidth
    }
}
