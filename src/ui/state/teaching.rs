//! The lesson that is under way, whether it is presented, and a lesson file that is being read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::lesson::{
    Gathered, Lesson, LessonStep, Material, PanelTarget, StepSubject, check, neighbour_in_course,
};
use crate::model::{Direction, LaneKey};
use crate::ui::action::TeachAction;
use crate::ui::background::{Background, Task, take_finished};

#[derive(Default)]
pub struct Teaching {
    pub lesson: Option<ActiveLesson>,
    /// Whether the window fills the screen, in large type and without its menus.
    pub is_presenting: bool,
    reading: Option<Task<MaterialFile>>,
}

/// A lesson or scenario file, and what was in it or wrong with it.
pub struct MaterialFile {
    pub path: PathBuf,
    pub material: Result<Material, String>,
}

impl Teaching {
    pub fn start_checking(&mut self, background: &Background, gathered: Gathered) {
        let task = background.start("Checking the lesson or scenario", move || MaterialFile {
            material: check(&gathered),
            path: gathered.path,
        });
        self.reading = Some(task);
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn poll_reading(&mut self) -> Option<MaterialFile> {
        take_finished(&mut self.reading)?.ok()
    }
}

/// A lesson, and how far the user has come in it.
pub struct ActiveLesson {
    lesson: Arc<Lesson>,
    /// It is always that of one of the lesson's steps.
    position: usize,
    /// The choice that was made, by the position of the step that asked.
    predictions: BTreeMap<usize, usize>,
    /// Whether the step's view is set, which has to wait for the trace that the step shows.
    is_staged: bool,
    pointed_lane: Option<LaneKey>,
    pub shows_tabs: bool,
    /// Whether the user's trace is open in place of what the steps show.
    is_on_own_trace: bool,
}

impl ActiveLesson {
    pub fn new(lesson: Arc<Lesson>) -> Self {
        Self {
            lesson,
            position: 0,
            predictions: BTreeMap::new(),
            is_staged: false,
            pointed_lane: None,
            shows_tabs: false,
            is_on_own_trace: false,
        }
    }

    pub fn at_end(lesson: Arc<Lesson>) -> Self {
        Self {
            position: lesson.steps.len() - 1,
            ..Self::new(lesson)
        }
    }

    pub fn lesson(&self) -> &Arc<Lesson> {
        &self.lesson
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn step(&self) -> &LessonStep {
        &self.lesson.steps[self.position]
    }

    /// What the step has to put on the timeline.
    pub fn subject(&self) -> Option<StepSubject> {
        if self.is_on_own_trace {
            return None;
        }
        self.step().subject.clone()
    }

    pub fn is_on_own_trace(&self) -> bool {
        self.is_on_own_trace
    }

    /// Whether what is on the timeline only stands in until the user opens a trace.
    pub fn waits_for_own_trace(&self) -> bool {
        self.lesson.takes_own_trace && !self.is_on_own_trace
    }

    pub fn move_to_own_trace(&mut self) {
        self.is_on_own_trace = true;
        self.is_staged = false;
        self.pointed_lane = None;
    }

    pub fn is_staged(&self) -> bool {
        self.is_staged
    }

    pub fn pointed_lane(&self) -> Option<LaneKey> {
        self.pointed_lane
    }

    pub fn points_at(&self, panel: PanelTarget) -> bool {
        self.is_staged && self.step().pointed_panel() == Some(panel)
    }

    /// The name of the lane that the step points at, if there is no such lane.
    pub fn missing_target(&self) -> Option<&str> {
        let step = self.step();
        let is_found = self.pointed_lane.is_some() || step.pointed_panel().is_some();
        // Nobody could know which lanes the user's own trace has.
        if !self.is_staged || is_found || self.is_on_own_trace {
            return None;
        }
        step.point.as_deref()
    }

    /// The choice that was made at the step in this position.
    pub fn prediction_at(&self, position: usize) -> Option<usize> {
        self.predictions.get(&position).copied()
    }

    pub fn predict(&mut self, choice: usize) {
        if choice < self.step().choices.len() {
            self.predictions.insert(self.position, choice);
        }
    }

    pub fn has_step(&self, direction: Direction) -> bool {
        self.adjacent_position(direction).is_some()
    }

    /// The bundled lesson that a step beyond this one's end leads to. There is none from the
    /// user's own trace, which one key too many must not close.
    pub fn lesson_beyond(&self, direction: Direction) -> Option<Arc<Lesson>> {
        if self.has_step(direction) || self.is_on_own_trace {
            return None;
        }
        neighbour_in_course(&self.lesson, direction)
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        self.has_step(direction) || self.lesson_beyond(direction).is_some()
    }

    /// What a clicker's key does. Its two keys reach the whole course.
    pub fn step_action(&self, direction: Direction) -> TeachAction {
        match (self.lesson_beyond(direction), direction) {
            (Some(next), Direction::Next) => TeachAction::Begin(next),
            (Some(previous), Direction::Previous) => TeachAction::BeginAtEnd(previous),
            (None, _) => TeachAction::Step(direction),
        }
    }

    /// What its highlighted button does.
    pub fn way_onward(&self) -> TeachAction {
        if self.can_go(Direction::Next) {
            TeachAction::Step(Direction::Next)
        } else {
            TeachAction::Leave
        }
    }

    /// Whether the next or the previous step shows another scenario or trace.
    pub fn changes_subject(&self, direction: Direction) -> bool {
        let Some(position) = self.adjacent_position(direction) else {
            return false;
        };
        !self.is_on_own_trace && self.lesson.steps[position].subject != self.step().subject
    }

    /// Goes to the next or the previous step, and returns whether there was one.
    pub fn take_step(&mut self, direction: Direction) -> bool {
        let Some(position) = self.adjacent_position(direction) else {
            return false;
        };

        self.position = position;
        self.is_staged = false;
        self.pointed_lane = None;
        true
    }

    /// Notes that the view is set for the step, and which lane the step turned out to point at.
    pub fn finish_staging(&mut self, pointed_lane: Option<LaneKey>) {
        self.is_staged = true;
        self.pointed_lane = pointed_lane;
        self.shows_tabs = self.step().tab.is_some();
    }

    fn adjacent_position(&self, direction: Direction) -> Option<usize> {
        if direction == Direction::Previous {
            return self.position.checked_sub(1);
        }

        let next = self.position + 1;
        (next < self.lesson.steps.len()).then_some(next)
    }
}
