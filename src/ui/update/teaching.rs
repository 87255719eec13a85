//! Opening scenarios and lessons, and stepping through a lesson.

use std::sync::Arc;

use egui::Context;

use crate::lesson::{Lesson, LessonTrace, Material, StepSubject};
use crate::model::Direction;
use crate::simulate::Scenario;
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::{ActiveLesson, LoadPurpose, LoadRequest, Playground, WindowState};
use crate::ui::tab::Tab;

impl WindowState {
    pub(super) fn teach(&mut self, ctx: &Context, action: TeachAction) {
        match action {
            TeachAction::Simulate(scenario, tab) => self.simulate(scenario, tab),
            TeachAction::Edit(scenario) => {
                // The lanes of a simulation that was opened as a file stay as they were.
                if !self.playground.is_driving() {
                    self.view.user_chooses_lanes = true;
                }
                self.playground.edit(*scenario);
            }
            TeachAction::Pin => self.playground.pin(),
            TeachAction::Unpin => self.playground.pinned = None,
            TeachAction::Begin(lesson) => self.begin_lesson(ActiveLesson::new(lesson)),
            TeachAction::BeginAtEnd(lesson) => self.begin_lesson(ActiveLesson::at_end(lesson)),
            TeachAction::Step(direction) => self.step_through_lesson(direction),
            TeachAction::Predict(choice) => {
                if let Some(lesson) = &mut self.teaching.lesson {
                    lesson.predict(choice);
                }
            }
            TeachAction::Leave => self.leave_lesson(),
            TeachAction::TogglePresenting => self.toggle_presenting(ctx),
            TeachAction::Hover(time) => self.playground.hovered = time,
            TeachAction::TogglePlaying => self.playground.is_playing = !self.playground.is_playing,
            TeachAction::StepMap(direction) => self.step_sm_map(direction),
        }
    }

    fn simulate(&mut self, scenario: Arc<Scenario>, tab: Tab) {
        self.loader.cancel_replacements();
        self.teaching.lesson = None;
        self.notices.outcome = None;
        self.playground = Playground::starting_with(scenario);
        self.view.user_chooses_lanes = false;
        self.show_tab(tab);
    }

    /// What an action means during a lesson.
    pub(super) fn in_view_of_lesson(&self, action: Action) -> Action {
        let Some(active) = &self.teaching.lesson else {
            return action;
        };

        match action {
            Action::Teach(TeachAction::Step(direction)) => {
                Action::Teach(active.step_action(direction))
            }
            // The user's trace takes the place of the one that stood in for it.
            Action::Open { paths, .. } if active.waits_for_own_trace() => Action::Open {
                paths,
                replaces: true,
            },
            _ => action,
        }
    }

    /// Whether the lesson would be about the trace that is open.
    pub(super) fn keeps_trace_for(&self, lesson: &Lesson) -> bool {
        let mut sources = self.document.sources().values();
        lesson.takes_own_trace && sources.any(|source| !source.is_simulated())
    }

    fn begin_lesson(&mut self, mut lesson: ActiveLesson) {
        if self.keeps_trace_for(lesson.lesson()) {
            lesson.move_to_own_trace();
        }
        let subject = lesson.subject();

        self.teaching.lesson = Some(lesson);
        self.notices.outcome = None;
        self.open_subject(subject);
    }

    pub(super) fn step_through_lesson(&mut self, direction: Direction) {
        let Some(lesson) = &mut self.teaching.lesson else {
            return;
        };
        let changes_subject = lesson.changes_subject(direction);
        if !lesson.take_step(direction) {
            return;
        }

        let subject = lesson.subject();
        if changes_subject {
            self.open_subject(subject);
        } else if let Some(StepSubject::Simulation(scenario)) = subject {
            self.playground.restore(scenario);
        }
    }

    fn open_subject(&mut self, subject: Option<StepSubject>) {
        self.loader.cancel_replacements();

        match subject {
            Some(StepSubject::Simulation(scenario)) => {
                self.playground = Playground::starting_with(scenario);
            }
            Some(StepSubject::Trace(trace)) => {
                let paths = vec![trace.path().to_owned()];
                let mut request = LoadRequest::new(paths, LoadPurpose::Lesson);
                if let LessonTrace::Carried(carried) = trace {
                    request.carried = Some(carried);
                }
                self.loader.load(request);
            }
            None => {}
        }
    }

    /// The lesson's trace stays open, with all its lanes.
    fn leave_lesson(&mut self) {
        let left = self.teaching.lesson.take();
        if left.is_some_and(|lesson| lesson.is_on_own_trace()) {
            return;
        }

        self.view.user_chooses_lanes = true;
        self.view
            .change_lanes(self.document.analysis(), |settings| settings.hidden.clear());
    }

    /// Begins the lesson or the scenario whose file has just been read.
    pub(super) fn receive_read_material(&mut self, ctx: &Context) {
        let Some(file) = self.teaching.poll_reading() else {
            return;
        };

        let action = match file.material {
            Ok(Material::Lesson(lesson)) => TeachAction::Begin(lesson),
            Ok(Material::Scenario(scenario)) => TeachAction::Simulate(scenario, Tab::Playground),
            Err(complaint) => {
                self.document.problems = vec![format!("{complaint}.")];
                return;
            }
        };
        self.settings.remember(&file.path);
        self.apply(ctx, Action::Teach(action));
    }
}
