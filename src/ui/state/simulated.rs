//! Simulates a scenario for the window: as it is, and time-sliced for comparison.

use std::sync::Arc;

use crate::model::{Ns, Source, Span, Viewport};
use crate::simulate::{Pace, Scenario, Simulation};

/// The first view has few enough steps that single kernels can be told apart.
const STEPS_IN_FIRST_VIEW: Ns = 3;

/// A scenario and all that came of simulating it.
pub struct Simulated {
    pub scenario: Arc<Scenario>,
    pub simulation: Simulation,
    pub source: Arc<Source>,
    /// One for each of the scenario's processes.
    pub paces: Vec<Pace>,
    /// The paces under time slicing, if the scenario can be simulated so.
    pub baseline: Option<Vec<Pace>>,
}

impl Simulated {
    /// The error says what is wrong with the scenario.
    pub fn new(scenario: Arc<Scenario>) -> Result<Self, String> {
        let (simulation, baseline) = rayon::join(
            || Simulation::run(&scenario),
            || time_sliced_paces(&scenario),
        );
        let simulation = simulation.map_err(|fault| fault.cause)?;

        Ok(Self {
            source: Arc::new(simulation.source()),
            paces: simulation.paces(),
            scenario,
            simulation,
            baseline,
        })
    }

    /// The first few steps, or all work if some process starts late.
    pub fn first_view(&self) -> Span {
        let work = self.source.work_bounds().unwrap_or_default();

        let mut processes = self.scenario.processes.iter();
        if processes.any(|process| process.start.is_some()) {
            return Viewport::fitted(work).span();
        }

        let longest_step = self.simulation.longest_first_step();
        let first_steps = Span::new(0, work.start + STEPS_IN_FIRST_VIEW * longest_step);
        Viewport::fitted(work.clipped(first_steps)).span()
    }

    /// Whether a saved simulation of the same scenario came out the same.
    ///
    /// Another release's model may differ, and then the SM map would be of another trace.
    pub fn has_same_work_as(&self, saved: &Source) -> bool {
        saved.processes.len() == self.source.processes.len()
            && work_spans(saved).eq(work_spans(&self.source))
    }
}

fn time_sliced_paces(scenario: &Scenario) -> Option<Vec<Pace>> {
    let simulation = Simulation::run(&scenario.time_sliced()).ok()?;
    Some(simulation.paces())
}

fn work_spans(source: &Source) -> impl Iterator<Item = Span> {
    let tracks = source.tracks.iter().filter(|track| track.is_work());
    let rows = tracks.flat_map(|track| track.rows());
    rows.flat_map(|row| row.spans().iter())
}
