//! Opening scenarios and lessons, stepping through a lesson, and presenting.

use std::sync::Arc;

use egui::{Context, ViewportCommand};

use crate::lesson::{Lesson, LessonTrace, Material, StepSubject, neighbour_in_course};
use crate::model::Direction;
use crate::simulate::Scenario;
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::{ActiveLesson, LoadPurpose, LoadRequest, Playground, WindowState};
use crate::ui::tab::Tab;

/// A presentation is scaled until the screen is this many points high, so that it looks the same
/// on every projector. That leaves room for a lesson's text, its lanes and a tab.
const PRESENTED_HEIGHT: f32 = 620.0;

/// The scale moves in such steps, so that rounding cannot make it flicker.
const PRESENTATION_SCALE_STEP: f32 = 0.05;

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

    /// A step beyond either end of a bundled lesson leads to its neighbour in the course, so that a
    /// clicker's two keys reach all of it.
    pub(super) fn in_view_of_course(&self, action: Action) -> Action {
        let (Action::Teach(TeachAction::Step(direction)), Some(active)) =
            (&action, &self.teaching.lesson)
        else {
            return action;
        };
        if active.has_step(*direction) {
            return action;
        }

        match (neighbour_in_course(active.lesson(), *direction), direction) {
            (Some(next), Direction::Next) => Action::Teach(TeachAction::Begin(next)),
            (Some(previous), Direction::Previous) => {
                Action::Teach(TeachAction::BeginAtEnd(previous))
            }
            (None, _) => action,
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

    fn toggle_presenting(&mut self, ctx: &Context) {
        self.teaching.is_presenting = !self.teaching.is_presenting;
        ctx.send_viewport_cmd(ViewportCommand::Fullscreen(self.teaching.is_presenting));
    }

    /// Ends a presentation that has nothing left to show, and sets the interface's scale.
    pub(super) fn follow_presenting(&mut self, ctx: &Context) {
        let is_empty = self.teaching.lesson.is_none() && self.document.analysis().is_none();
        if self.teaching.is_presenting && is_empty {
            self.toggle_presenting(ctx);
        }

        let mut scale = self.settings.scale;
        if self.teaching.is_presenting {
            scale *= presentation_scale(ctx);
        }
        ctx.set_zoom_factor(scale);
    }
}

fn presentation_scale(ctx: &Context) -> f32 {
    // A squarer screen counts as a 16:9 one of its width, or the panels would be too narrow.
    let screen = ctx.content_rect().size() * ctx.zoom_factor();
    let height = screen.y.round().min(screen.x.round() * 9.0 / 16.0);

    let steps = (height / PRESENTED_HEIGHT / PRESENTATION_SCALE_STEP).round();
    (steps * PRESENTATION_SCALE_STEP).max(1.0)
}
