//! Varies the times of one process a little, in a way that its seed fixes.

use crate::model::Ns;
use crate::simulate::ids::JobId;
use crate::simulate::plan::SimulationPlan;

// Knuth's linear congruential generator is spelled out here, so that a seed means the same in
// every release.
const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
const INCREMENT: u64 = 1_442_695_040_888_963_407;
const DEFAULT_SEED: u32 = 1;

pub struct Jitter {
    state: u64,
    /// The largest change, as a fraction.
    amount: f64,
}

impl Jitter {
    pub fn new(job: JobId, plan: &SimulationPlan) -> Self {
        let seed = plan.scenario.seed.unwrap_or(DEFAULT_SEED);
        Self {
            state: (u64::from(seed) << 32) | job.index() as u64,
            amount: plan.jitter,
        }
    }

    pub fn vary(&mut self, time: Ns) -> f64 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);

        // The highest 24 bits become a number from -1 to 1.
        let uniform = (self.state >> 40) as f64 / f64::from(1 << 23) - 1.0;
        time as f64 * (1.0 + self.amount * uniform)
    }
}
