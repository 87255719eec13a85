//! The scenario that the window simulates, and the state of its SM map.
//!
//! A playground either drives its source, which each new simulation then replaces, or belongs to
//! a saved simulation that was opened as a file. That one is simulated again only for its SM map,
//! until the user edits the scenario.

use std::sync::Arc;

use super::document::Document;
use super::pinned_run::PinnedRun;
use super::simulated::Simulated;
use crate::harmonize::Timeline;
use crate::model::{Ns, Source, SourceId, Viewport};
use crate::simulate::Scenario;
use crate::ui::background::{Background, Computation};

const MADE_BY_ANOTHER_MODEL: &str =
    "this file was made by another version of the model. Change anything to run it anew";

#[derive(Default)]
pub struct Playground {
    /// As last edited. `shown` may be of an earlier scenario.
    scenario: Option<Arc<Scenario>>,
    source: Option<SourceId>,
    is_driving: bool,
    simulating: Computation<Arc<Scenario>, Result<FinishedSimulation, String>>,
    /// The scenario whose result was last taken in.
    taken: Option<Arc<Scenario>>,
    shown: Option<Arc<Simulated>>,
    fault: Option<String>,
    pub pinned: Option<PinnedRun>,

    /// The time under the pointer, which the SM map follows.
    pub hovered: Option<Ns>,
    /// Whether the SM map sweeps across the view.
    pub is_playing: bool,
}

#[derive(Clone)]
struct FinishedSimulation {
    simulated: Arc<Simulated>,
    /// Whether it has the same work as the opened file that the scenario came from.
    matches_file: bool,
}

/// The simulation that is on the timeline.
#[derive(Clone, Copy)]
pub struct ShownSimulation<'a> {
    pub simulated: &'a Arc<Simulated>,
    /// Turns the simulation's times into the timeline's.
    pub offset: Ns,
}

impl Playground {
    /// Its first simulation replaces all that is open.
    pub fn starting_with(scenario: Arc<Scenario>) -> Self {
        Self {
            scenario: Some(scenario),
            is_driving: true,
            ..Self::default()
        }
    }

    pub fn scenario(&self) -> Option<&Scenario> {
        self.scenario.as_deref()
    }

    pub fn shared_scenario(&self) -> Option<Arc<Scenario>> {
        self.scenario.clone()
    }

    /// The source that the simulation is on the timeline as.
    pub fn source(&self) -> Option<SourceId> {
        self.source
    }

    /// Why there is no simulation of the scenario.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Whether new simulations take the place of the source.
    pub fn is_driving(&self) -> bool {
        self.is_driving
    }

    /// Whether the scenario has yet to be simulated.
    pub fn is_working(&self) -> bool {
        self.scenario != self.taken
    }

    pub fn shown_on(&self, timeline: &Timeline) -> Option<ShownSimulation<'_>> {
        let placed = timeline.sources.get(&self.source?)?;

        Some(ShownSimulation {
            simulated: self.shown.as_ref()?,
            offset: placed.alignment.offset,
        })
    }

    /// The time that the SM map shows: the pointer's, else the selected, else the view's middle.
    pub fn map_time(&self, selected: Option<Ns>, viewport: Viewport) -> Ns {
        if let Some(hovered) = self.hovered
            && !self.is_playing
        {
            return hovered;
        }
        selected.unwrap_or_else(|| viewport.time_at(0.5))
    }

    /// Keeps the results on show, for later ones to be compared with.
    pub fn pin(&mut self) {
        self.pinned = self.shown.as_deref().map(PinnedRun::new);
    }

    /// Takes a scenario that the user has changed.
    pub fn edit(&mut self, mut scenario: Scenario) {
        scenario.title = Some("Playground".into());
        self.scenario = Some(Arc::new(scenario));
        self.is_driving = true;
    }

    /// Goes back to an earlier scenario, such as a lesson's, which the user has edited since.
    pub fn restore(&mut self, scenario: Arc<Scenario>) {
        self.scenario = Some(scenario);
    }

    /// Keeps a simulation of the scenario under way, and puts a finished one into the document.
    pub fn follow(&mut self, background: &Background, document: &mut Document) {
        if self.source.is_some_and(|id| !document.has(id)) {
            *self = Self::default();
        }
        if self.source.is_none() && !self.is_driving {
            self.adopt_saved_simulation(document);
        }
        let Some(wanted) = self.scenario.clone() else {
            return;
        };

        let file = self.opened_file(document);
        self.simulating
            .follow(background, "Simulating", wanted.clone(), |scenario| {
                move || simulate(scenario, file.as_deref())
            });

        match self.simulating.latest() {
            Some((scenario, _)) if self.taken.as_ref() == Some(scenario) => {}
            Some((scenario, outcome)) => {
                self.taken = Some(scenario.clone());
                self.take_in(outcome.clone(), document);
            }
            // The task has panicked, so there is nothing to wait for.
            None if self.simulating.is_finished_for(&wanted) => self.taken = Some(wanted),
            None => {}
        }
    }

    /// Takes up the scenario of an opened simulation, if it is the only one.
    fn adopt_saved_simulation(&mut self, document: &Document) {
        let sources = document.sources().iter();
        let mut simulations = sources.filter(|(_, source)| source.is_simulated());
        let Some((&id, source)) = simulations.next() else {
            return;
        };
        if simulations.next().is_some() {
            return;
        }

        *self = Self {
            scenario: saved_scenario(source),
            source: Some(id),
            ..Self::default()
        };
    }

    fn opened_file(&self, document: &Document) -> Option<Arc<Source>> {
        if self.is_driving {
            return None;
        }
        document.sources().get(&self.source?).cloned()
    }

    fn take_in(&mut self, outcome: Result<FinishedSimulation, String>, document: &mut Document) {
        let finished = match outcome {
            Ok(finished) => finished,
            Err(cause) => {
                // With no simulation on show, there is no Playground tab to tell of the fault.
                if self.source.is_none() {
                    document.problems = vec![format!("The scenario cannot run: {cause}.")];
                }
                self.fault = Some(cause);
                return;
            }
        };

        let simulated = finished.simulated;
        let source = simulated.source.clone();
        match self.source {
            None => self.source = Some(document.begin_simulation(source, simulated.first_view())),
            Some(id) if self.is_driving => document.put_simulation(id, source),
            Some(_) if finished.matches_file => {}
            Some(_) => {
                self.shown = None;
                self.fault = Some(MADE_BY_ANOTHER_MODEL.into());
                return;
            }
        }

        self.shown = Some(simulated);
        self.fault = None;
    }
}

fn saved_scenario(source: &Source) -> Option<Arc<Scenario>> {
    match Scenario::from_saved(source.metadata.scenario.as_deref()?) {
        Ok(scenario) => Some(Arc::new(scenario)),
        Err(complaint) => {
            log::warn!("a saved simulation gets no playground: {complaint}");
            None
        }
    }
}

fn simulate(scenario: Arc<Scenario>, file: Option<&Source>) -> Result<FinishedSimulation, String> {
    let simulated = Simulated::new(scenario)?;

    Ok(FinishedSimulation {
        matches_file: file.is_some_and(|file| simulated.has_same_work_as(file)),
        simulated: Arc::new(simulated),
    })
}
