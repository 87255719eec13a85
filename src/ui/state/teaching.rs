//! Opening samples, scenarios and lessons, stepping through a lesson, and presenting.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use egui::{Context, ViewportCommand};

use super::{Playground, State};
use crate::harmonize::Gpu;
use crate::model::{CounterInfo, CounterKind, LaneKey, Viewport};
use crate::scene::{Content, Lane};
use crate::ui::action::{Tab, TeachAction};
use crate::ui::lesson::{Lesson, Material, PANELS, Step, Subject, read_material};
use crate::ui::loader::{Purpose, Request};
use crate::ui::task::spawn;
use crate::workspace::Options;

const SECONDARY_LANES: [&str; 3] = ["MPS server", "NVTX ranges", "API calls"];
/// A lesson shows few lanes, and may be seen from the back of a room.
const STREAM_HEIGHT: f32 = 46.0;
const PRESENTATION_SCALE: f32 = 1.35;

/// A lesson that is under way.
pub struct Course {
    pub lesson: Arc<Lesson>,
    pub position: usize,
    /// For each step with a question, the choice that was made.
    pub predictions: BTreeMap<usize, usize>,
    /// Whether the step's view is set, which has to wait for what it shows.
    is_staged: bool,
    pub pointed_lane: Option<LaneKey>,
    pub shows_tabs: bool,
}

impl Course {
    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.position]
    }

    pub fn points_at(&self, panel: &str) -> bool {
        self.is_staged && self.step().point.as_deref() == Some(panel)
    }

    /// What the step points at, if that is not there.
    pub fn missing_target(&self) -> Option<&str> {
        self.step().point.as_deref().filter(|point| {
            self.is_staged && self.pointed_lane.is_none() && !PANELS.contains(point)
        })
    }

    /// The step that an action goes to.
    fn target(&self, is_next: bool) -> Option<usize> {
        self.position
            .checked_add_signed(if is_next { 1 } else { -1 })
            .filter(|&step| step < self.lesson.steps.len())
    }

    pub(super) fn changes_subject(&self, is_next: bool) -> bool {
        self.target(is_next)
            .is_some_and(|step| self.lesson.steps[step].subject != self.step().subject)
    }
}

impl State {
    pub(super) fn teach(&mut self, ctx: &Context, action: TeachAction) {
        match action {
            TeachAction::Simulate(scenario, tab) => {
                (self.course, self.outcome, self.playground) =
                    (None, None, Playground::starting_with(scenario));
                (self.tab, self.settings.shows_tables, self.shows_all_lanes) = (tab, true, false);
            }
            TeachAction::Begin(lesson) => {
                let predictions = BTreeMap::new();
                self.course = Some(Course {
                    lesson,
                    position: 0,
                    predictions,
                    is_staged: false,
                    pointed_lane: None,
                    shows_tabs: false,
                });
                self.outcome = None;
                self.show_subject();
            }
            TeachAction::Step { is_next } => {
                let Some((position, course)) = self
                    .course
                    .as_mut()
                    .and_then(|course| Some((course.target(is_next)?, course)))
                else {
                    return;
                };
                let is_other = course.changes_subject(is_next);
                (course.position, course.is_staged, course.pointed_lane) = (position, false, None);
                match &course.step().subject {
                    _ if is_other => self.show_subject(),
                    // The playground may have been used meanwhile.
                    Some(Subject::Simulation(scenario)) => {
                        self.playground.scenario = Some(scenario.clone())
                    }
                    _ => {}
                }
            }
            TeachAction::Predict(choice) => {
                if let Some(course) = self
                    .course
                    .as_mut()
                    .filter(|course| choice < course.step().choices.len())
                {
                    course.predictions.insert(course.position, choice);
                }
            }
            TeachAction::Leave => {
                (self.course, self.shows_all_lanes) = (None, true);
                self.lane_settings.hidden.clear();
                self.rebuild_lanes();
            }
            TeachAction::TogglePresenting => self.present(ctx, !self.is_presenting),
            TeachAction::Edit(scenario) => {
                // A file's lanes stay as they were opened.
                self.shows_all_lanes |= !self.playground.is_driving;
                self.playground.edit(*scenario)
            }
            TeachAction::Hover(time) => self.playground.hovered = time,
            TeachAction::TogglePlaying => self.playground.is_playing ^= true,
            TeachAction::StepMap { is_next } => self.step_map(is_next),
        }
    }

    fn present(&mut self, ctx: &Context, is_presenting: bool) {
        self.is_presenting = is_presenting;
        ctx.send_viewport_cmd(ViewportCommand::Fullscreen(is_presenting));
    }

    fn show_subject(&mut self) {
        match self
            .course
            .as_ref()
            .and_then(|course| course.step().subject.clone())
        {
            Some(Subject::Simulation(scenario)) => {
                self.playground = Playground::starting_with(scenario)
            }
            Some(Subject::Trace(path)) => self.loader.load(Request {
                paths: vec![path],
                options: Options::default(),
                purpose: Purpose::Lesson,
            }),
            None => {}
        }
    }

    pub(super) fn open_material(&mut self, ctx: &Context, path: PathBuf) {
        self.material = Some(spawn(ctx, move || {
            read_material(&path).map(|material| (path, material))
        }));
    }

    pub(super) fn follow_teaching(&mut self, ctx: &Context) {
        match self.material.as_ref().map(|material| material.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => {}
            Some(Err(TryRecvError::Disconnected)) => self.material = None,
            Some(Ok(Err(complaint))) => {
                (self.material, self.document.problems) = (None, vec![format!("{complaint}.")])
            }
            Some(Ok(Ok((path, material)))) => {
                self.material = None;
                self.settings.remember(&path);
                let action = match material {
                    Material::Lesson(lesson) => TeachAction::Begin(lesson),
                    Material::Scenario(scenario) => {
                        TeachAction::Simulate(scenario.into(), Tab::Playground)
                    }
                };
                self.apply(ctx, crate::ui::action::Action::Teach(action));
            }
        }
        if self.is_presenting && self.course.is_none() && self.analysis.is_none() {
            self.present(ctx, false);
        }
        ctx.set_zoom_factor(
            self.settings.scale
                * if self.is_presenting {
                    PRESENTATION_SCALE
                } else {
                    1.0
                },
        );
        self.follow_scenario(ctx);
        self.play_map(ctx);
    }

    /// Sets the view of a step once its trace is there.
    pub(super) fn stage_step(&mut self) {
        let is_ready = !self.playground.is_working()
            && !self.loader.is_busy()
            && self.document.is_shown_by(self.revision);
        let Some((course, analysis)) = self
            .course
            .as_ref()
            .filter(|course| is_ready && !course.is_staged)
            .zip(self.analysis.clone())
        else {
            return;
        };
        let (lesson, timeline) = (course.lesson.clone(), &analysis.timeline);
        let step = &lesson.steps[course.position];
        self.navigation.jump(
            step.view
                .map_or(Viewport::fitted(timeline.first_view()), |view| {
                    Viewport::new(view.span())
                }),
        );
        (self.range, self.instant, self.selected) = (
            step.select.map(|range| range.span()),
            step.at.map(|at| at.0),
            None,
        );
        (
            self.tab,
            self.playground.is_playing,
            self.playground.hovered,
        ) = (step.tab.unwrap_or(self.tab), false, None);
        self.query.clear();
        self.lane_settings.collapsed.clear();
        // Counters start collapsed, so one that is asked for needs its group opened.
        let is_pointed = |info: &CounterInfo| {
            info.kind != CounterKind::SmActive && Some(&info.name) == step.point.as_ref()
        };
        let has_pointed = |gpu: &&Gpu| {
            gpu.counters
                .iter()
                .any(|&id| is_pointed(&timeline.counter(id).info))
        };
        self.lane_settings.collapsed.extend(
            timeline
                .gpus
                .iter()
                .filter(has_pointed)
                .map(|gpu| (LaneKey::Counters(gpu.key()), false)),
        );
        self.shows_all_lanes = false;
        let streams = timeline
            .tracks()
            .filter(|&track| timeline.track(track).is_work());
        self.lane_settings.heights = streams
            .map(|track| (LaneKey::Track(track), STREAM_HEIGHT))
            .collect();
        self.hide_secondary_lanes();
        let is_pointed = |lane: &&Lane| {
            let process = lane
                .process
                .and_then(|process| timeline.gpus[lane.gpu].processes[process].short_name());
            step.point
                .as_ref()
                .is_some_and(|point| lane.title.starts_with(point))
                && step
                    .process
                    .as_deref()
                    .is_none_or(|name| process == Some(name))
        };
        let pointed_lane = self.lanes.all().find(is_pointed).map(|lane| lane.key);
        (self.scroll, self.is_revealing) = (0.0, true);
        if let Some(course) = &mut self.course {
            (course.is_staged, course.pointed_lane, course.shows_tabs) =
                (true, pointed_lane, step.tab.is_some());
        }
    }

    /// Leaves the lanes that the lesson asks for, or else those that show all of a playground's processes at once.
    pub(super) fn hide_secondary_lanes(&mut self) {
        if self.shows_all_lanes || (self.course.is_none() && !self.playground.is_driving) {
            return;
        }
        self.lane_settings.hidden.clear();
        self.rebuild_lanes();
        let is_wanted = |lane: &&Lane| match (&self.course, lane.content) {
            (_, Content::Gpu | Content::Process | Content::Counters(None)) => true,
            (Some(course), _) => course.lesson.shows_lane(course.step(), &lane.title),
            (None, _) => {
                !SECONDARY_LANES.contains(&lane.title.as_str())
                    && !matches!(lane.content, Content::Counters(_))
            }
        };
        self.lane_settings.hidden = self
            .lanes
            .scrolled
            .iter()
            .filter(|lane| !is_wanted(lane))
            .map(|lane| lane.key)
            .collect();
        self.rebuild_lanes();
    }

    /// A lesson's steps say for themselves whether the tabs show.
    pub fn shows_tabs(&self) -> bool {
        self.course
            .as_ref()
            .map_or(self.settings.shows_tables, |course| course.shows_tabs)
    }
}
