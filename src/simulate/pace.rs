//! How fast a simulated process got through its steps.

use super::history::History;
use super::ids::JobId;
use super::plan::SimulationPlan;
use crate::model::{Ns, SECOND, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Pace {
    pub step_name: String,
    pub steps_per_second: f64,
    pub median_step: Ns,
}

impl Pace {
    pub(super) fn of(job: JobId, plan: &SimulationPlan, history: &History) -> Self {
        let program = &plan.jobs[job].program;
        let mut steps: Vec<Span> = history.steps_of(job).map(|step| step.span).collect();

        // A step that ends after the scenario's duration may have had the GPU to itself, so it
        // counts only if it is the first.
        let ended_in_time = steps.partition_point(|step| step.end <= plan.scenario.duration.0);
        steps.truncate(ended_in_time.max(1));

        let first_to_last = Span::hull_of(steps.iter().copied()).unwrap_or_default();
        let length = first_to_last.duration() + program.pause;

        steps.sort_by_key(|step| step.duration());
        Self {
            step_name: program.step_name.clone(),
            steps_per_second: steps.len() as f64 * SECOND as f64 / length as f64,
            median_step: steps[(steps.len() - 1) / 2].duration(),
        }
    }
}
