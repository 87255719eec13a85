//! A scenario that has been simulated to its end, and what can be asked of it.

use super::fault::Fault;
use super::history::History;
use super::pace::{self, Pace};
use super::plan::SimulationPlan;
use super::scenario::Scenario;
use super::sm_map::{self, SmUse, SmUser};
use super::{engine, source};
use crate::model::{Direction, Ns, Source};

pub struct Simulation {
    pub(super) plan: SimulationPlan,
    pub(super) history: History,
}

impl Simulation {
    pub fn run(scenario: &Scenario) -> Result<Self, Fault> {
        let plan = SimulationPlan::new(scenario)?;
        let history = engine::run(&plan)?;
        Ok(Self { plan, history })
    }

    /// The simulation as a profiler would have recorded it.
    pub fn source(&self) -> Source {
        source::build_source(&self.plan, &self.history)
    }

    /// The pace of each of the scenario's processes, in their order.
    pub fn paces(&self) -> Vec<Pace> {
        pace::paces(&self.plan, &self.history)
    }

    /// The longest that any process took for its first step.
    pub fn longest_first_step(&self) -> Ns {
        let jobs = self.plan.jobs.keys();
        let first_steps = jobs.filter_map(|job| self.history.steps_of(job).next());
        let times = first_steps.map(|step| step.span.duration());
        times.max().unwrap_or(1)
    }

    /// All whose blocks [`Self::sms_at`] tells apart.
    pub fn sm_users(&self) -> Vec<SmUser> {
        sm_map::users(&self.plan)
    }

    /// For each SM, whose blocks run on it.
    pub fn sms_at(&self, time: Ns) -> Vec<SmUse> {
        sm_map::sms_at(&self.plan, &self.history, time).into()
    }

    /// The nearest time after or before `time` at which blocks start, end or are switched.
    pub fn change_from(&self, time: Ns, direction: Direction) -> Option<Ns> {
        let changes = self.history.times_of_change();
        if direction == Direction::Next {
            changes.filter(|&change| change > time).min()
        } else {
            changes.filter(|&change| change < time).max()
        }
    }
}
