//! Keeps the timeline and the SM map in step with a scenario.

use std::sync::Arc;

use egui::Context;

use super::State;
use crate::model::{Ns, Source, SourceId, Span, Viewport};
use crate::simulate::{Mode, Pace, Scenario, Simulation, parse};
use crate::ui::task::Task;

const SECONDS_TO_PLAY_VIEW: f64 = 10.0;

/// A scenario, run as it is and time-sliced.
pub struct Run {
    pub scenario: Arc<Scenario>,
    pub simulation: Simulation,
    source: Arc<Source>,
    pub paces: Vec<Pace>,
    pub baseline: Option<Vec<Pace>>,
}

#[derive(Default)]
pub struct Playground {
    /// As last edited. `shown` may be of an earlier one.
    pub scenario: Option<Arc<Scenario>>,
    pub shown: Option<Arc<Run>>,
    /// Why the scenario has no run.
    pub fault: Option<String>,
    pub source: Option<SourceId>,
    /// Whether runs take the place of that source. Otherwise it is a file, which is only run again for its SM map.
    pub(super) is_driving: bool,
    run: Task<Arc<Scenario>, Result<Arc<Run>, String>>,
    taken: Option<Arc<Scenario>>,
    pub hovered: Option<Ns>,
    pub is_playing: bool,
}

impl Playground {
    /// Its first run replaces all that is open.
    pub fn starting_with(scenario: Arc<Scenario>) -> Self {
        Self {
            scenario: Some(scenario),
            is_driving: true,
            ..Self::default()
        }
    }

    pub fn edit(&mut self, scenario: Scenario) {
        (self.scenario, self.is_driving) = (
            Some(Arc::new(Scenario {
                title: Some("Playground".into()),
                ..scenario
            })),
            true,
        );
    }

    pub fn is_working(&self) -> bool {
        self.scenario != self.taken
    }
}

impl Run {
    /// A few steps, in which single kernels can be told apart.
    fn first_view(&self) -> Span {
        let longest = self
            .paces
            .iter()
            .map(|pace| pace.median_step)
            .max()
            .unwrap_or(1);
        let work = self.source.work_bounds().unwrap_or_default();
        let is_staggered = self
            .scenario
            .processes
            .iter()
            .any(|process| process.start.is_some());
        Viewport::fitted(if is_staggered {
            work
        } else {
            work.clipped(Span::new(0, work.start + 3 * longest))
        })
        .span()
    }
}

fn run(scenario: Arc<Scenario>) -> Result<Arc<Run>, String> {
    let sliced = Scenario {
        mode: Mode::TimeSliced,
        ..(*scenario).clone()
    };
    let (simulation, baseline) = rayon::join(
        || Simulation::run(&scenario),
        || Simulation::run(&sliced).ok().map(|run| run.paces()),
    );
    let simulation = simulation.map_err(|fault| fault.cause)?;
    Ok(Arc::new(Run {
        source: simulation.source().into(),
        paces: simulation.paces(),
        scenario,
        simulation,
        baseline,
    }))
}

/// Another release's model may run a saved scenario differently, and then its map would be of another trace.
fn has_same_work(a: &Source, b: &Source) -> bool {
    let work = |source: &Source| -> Vec<_> {
        let tracks = source.tracks.iter().filter(|track| track.is_work());
        tracks
            .flat_map(|track| track.rows().iter().flat_map(|row| row.spans().iter()))
            .collect()
    };
    work(a) == work(b) && a.processes.len() == b.processes.len()
}

impl State {
    pub(super) fn follow_scenario(&mut self, ctx: &Context) {
        self.adopt_open_simulation();
        let playground = &mut self.playground;
        let Some(scenario) = playground.scenario.clone() else {
            return;
        };
        playground
            .run
            .follow(ctx, scenario, |scenario| move || run(scenario));
        let news = playground
            .run
            .latest()
            .filter(|(scenario, _)| Some(scenario) != playground.taken.as_ref());
        let Some((scenario, outcome)) = news.cloned() else {
            return;
        };
        (playground.taken, playground.fault) = (Some(scenario), outcome.as_ref().err().cloned());
        match (outcome, playground.source) {
            (Err(cause), None) => {
                self.document.problems = vec![format!("The scenario cannot run: {cause}.")]
            }
            (Err(_), _) => {}
            (Ok(run), Some(id)) if !playground.is_driving => {
                playground.shown = self
                    .document
                    .sources()
                    .get(&id)
                    .is_some_and(|file| has_same_work(file, &run.source))
                    .then_some(run);
                playground.fault = playground.shown.is_none().then(|| {
                    "this file was made by another version of the model. Change anything to run it anew".into()
                });
            }
            (Ok(run), id) => {
                playground.source = Some(self.document.put_simulation(
                    id,
                    run.source.clone(),
                    run.first_view(),
                ));
                playground.shown = Some(run);
            }
        }
    }

    fn adopt_open_simulation(&mut self) {
        if self
            .playground
            .source
            .is_some_and(|id| !self.document.has(id))
        {
            self.playground = Playground::default();
        }
        let mut simulated = self
            .document
            .sources()
            .iter()
            .filter(|(_, source)| source.is_simulated());
        if let (None, false, Some((&id, source)), None) = (
            self.playground.source,
            self.playground.is_driving,
            simulated.next(),
            simulated.next(),
        ) {
            let scenario = source
                .scenario
                .as_deref()
                .and_then(|text| parse(text).ok())
                .map(Arc::new);
            self.playground = Playground {
                scenario,
                source: Some(id),
                ..Playground::default()
            };
        }
    }

    /// The run on show, and what turns its times into the timeline's.
    pub fn shown_run(&self) -> Option<(&Run, Ns)> {
        let placed = self
            .analysis
            .as_ref()?
            .timeline
            .sources
            .get(&self.playground.source?)?;
        Some((self.playground.shown.as_ref()?, placed.alignment.offset))
    }

    /// The instant that the SM map shows.
    pub fn map_time(&self) -> Ns {
        let hovered = self
            .playground
            .hovered
            .filter(|_| !self.playground.is_playing);
        hovered
            .or(self.instant)
            .unwrap_or_else(|| self.navigation.viewport.time_at(0.5))
    }

    pub(super) fn step_map(&mut self, is_next: bool) {
        let from = self.instant.unwrap_or_else(|| self.map_time());
        let change = self.shown_run().and_then(|(run, offset)| {
            Some(
                run.simulation
                    .change_from(from.saturating_sub(offset), is_next)?
                    + offset,
            )
        });
        let Some(time) = change else { return };
        (self.instant, self.selected, self.playground.is_playing) = (Some(time), None, false);
        if !self.navigation.viewport.span().contains(time) {
            self.navigation
                .jump(self.navigation.viewport.centered_on(time));
        }
    }

    /// Sweeps the instant across the view, again and again.
    pub(super) fn play_map(&mut self, ctx: &Context) {
        if self.playground.is_playing && self.shown_run().is_some() {
            let (view, seconds) = (
                self.navigation.viewport,
                f64::from(ctx.input(|input| input.stable_dt).min(0.1)),
            );
            let step = ((view.length_ns() * seconds / SECONDS_TO_PLAY_VIEW) as Ns).max(1);
            let next = self
                .instant
                .map(|time| time.saturating_add(step))
                .filter(|&time| view.span().contains(time));
            (self.instant, self.selected) = (Some(next.unwrap_or(view.span().start)), None);
            ctx.request_repaint();
        }
    }
}
