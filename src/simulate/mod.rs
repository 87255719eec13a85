//! A teaching model of a shared GPU, at the level of thread blocks and SMs. docs/simulator.md gives its rules.

pub mod bulk;
mod counters;
mod document;
mod engine;
mod gpus;
mod history;
mod host;
mod plan;
mod samples;
mod scenario;
mod sms;
#[cfg(test)]
mod tests;
mod trace;

pub use document::{Fault, Place, parse, read_text};
pub use gpus::{GPUS, Preset};
pub use history::{Pace, SmUse};
pub use plan::MOST_PROCESSES;
pub use samples::{SAMPLES, sample};
pub use scenario::{Mode, Process, Scenario, Time, workloads};

use crate::model::{Ns, Source};
use history::History;
use plan::Plan;

/// A scenario, run to its end.
pub struct Simulation {
    plan: Plan,
    history: History,
}

impl Simulation {
    pub fn run(scenario: &Scenario) -> Result<Self, Fault> {
        let plan = Plan::new(scenario)?;
        Ok(Self {
            history: engine::run(&plan)?,
            plan,
        })
    }

    /// As a profiler would have recorded it.
    pub fn source(&self) -> Source {
        trace::source(&self.plan, &self.history)
    }

    /// Parallel to the scenario's processes.
    pub fn paces(&self) -> Vec<Pace> {
        (0..self.plan.jobs.len())
            .map(|job| self.history.pace(&self.plan, job))
            .collect()
    }

    /// For each SM, whose blocks run on it.
    pub fn sms_at(&self, time: Ns) -> Vec<SmUse> {
        self.history.sms_at(&self.plan, time)
    }

    /// The nearest time after or before at which blocks start, end or are switched.
    pub fn change_from(&self, time: Ns, is_next: bool) -> Option<Ns> {
        let edges = self.history.edges();
        if is_next {
            edges.filter(|&edge| edge > time).min()
        } else {
            edges.filter(|&edge| edge < time).max()
        }
    }
}
