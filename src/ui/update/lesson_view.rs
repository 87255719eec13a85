//! Sets the view, the selection and the lanes as a lesson's step or the playground wants them.

use crate::analysis::Analysis;
use crate::harmonize::{Gpu, Timeline};
use crate::lesson::{LessonSpan, LessonStep};
use crate::model::{CounterKind, LaneKey, LaneSettings, Viewport};
use crate::scene::{Content, Lane};
use crate::ui::state::{ActiveLesson, WindowState};

impl WindowState {
    /// Sets the view of the lesson's step, once the trace that the step shows is there.
    pub(super) fn stage_lesson_step(&mut self) {
        let Some(active) = &self.teaching.lesson else {
            return;
        };
        if active.is_staged() || !self.is_subject_on_show() {
            return;
        }
        let Some(analysis) = self.document.shared_analysis() else {
            return;
        };

        let timeline = &analysis.timeline;
        let lesson = active.lesson().clone();
        let step = &lesson.steps[active.position()];
        if active.is_on_own_trace() {
            // The view and the lanes stay. A selected event would cover what the step points at.
            self.selection.forget_events();
            self.view.is_revealing = true;
        } else {
            self.go_to_step(timeline, step);
            self.show_lanes_of_step(&analysis, step);
        }
        if let Some(tab) = step.tab {
            self.tabs.choose(tab);
        }

        let mut lanes = self.view.lanes().all();
        let pointed = lanes.find(|lane| is_pointed_at(lane, timeline, step));
        if let Some(active) = &mut self.teaching.lesson {
            active.finish_staging(pointed.map(|lane| lane.key));
        }
    }

    fn show_lanes_of_step(&mut self, analysis: &Analysis, step: &LessonStep) {
        self.view.change_lanes(Some(analysis), |settings| {
            arrange_for_step(settings, &analysis.timeline, step);
        });
        self.view.user_chooses_lanes = false;
        self.hide_secondary_lanes();

        self.view.scroll = 0.0;
        self.view.is_revealing = true;
        self.history.clear();
    }

    pub(super) fn is_subject_on_show(&self) -> bool {
        !self.playground.is_working() && !self.loader.is_busy() && self.document.is_up_to_date()
    }

    fn go_to_step(&mut self, timeline: &Timeline, step: &LessonStep) {
        let viewport = match step.view {
            Some(visible) => Viewport::new(visible.span()),
            None => Viewport::fitted(timeline.first_view()),
        };
        self.view.navigation.jump(viewport);

        self.selection.forget_events();
        self.selection.instant = step.at.map(|time| time.0);
        self.selection.set_range(step.select.map(LessonSpan::span));
        self.selection.clear_search();

        self.playground.is_playing = false;
        self.playground.hovered = None;
    }

    /// Leaves the lanes that a lesson asks for, or in the playground few enough that all processes
    /// are seen at once.
    pub(super) fn hide_secondary_lanes(&mut self) {
        let Some(analysis) = self.document.analysis() else {
            return;
        };
        let lesson = self.teaching.lesson.as_ref();
        if self.view.user_chooses_lanes || lesson.is_some_and(ActiveLesson::is_on_own_trace) {
            return;
        }

        if let Some(active) = &self.teaching.lesson {
            self.view.show_only(analysis, |lane| {
                is_heading(lane) || active.lesson().shows_lane(active.step(), &lane.title)
            });
        } else if self.playground.is_driving() {
            self.view.show_only(analysis, is_wanted_in_playground);
        }
    }
}

/// Hiding a heading would hide all the lanes under it.
fn is_heading(lane: &Lane) -> bool {
    matches!(
        lane.content,
        Content::Gpu | Content::Process | Content::Counters(None)
    )
}

fn is_wanted_in_playground(lane: &Lane) -> bool {
    let is_counters = matches!(lane.content, Content::Counters(_));
    is_heading(lane) || !(is_counters || lane.is_secondary())
}

fn arrange_for_step(settings: &mut LaneSettings, timeline: &Timeline, step: &LessonStep) {
    settings.collapsed.clear();
    for gpu in &timeline.gpus {
        if has_pointed_counter(gpu, timeline, step) {
            let counters = LaneKey::Counters(gpu.key());
            settings.collapsed.insert(counters, false);
        }
    }

    settings.heights.clear();
}

/// Counters start collapsed, so one that a step points at needs its group opened. The share of
/// active SMs has a lane outside that group.
fn has_pointed_counter(gpu: &Gpu, timeline: &Timeline, step: &LessonStep) -> bool {
    gpu.counters.iter().any(|&counter| {
        let info = &timeline.counter(counter).info;
        info.kind != CounterKind::SmActive && step.point.as_ref() == Some(&info.name)
    })
}

/// A lesson file names a lane by the beginning of its title, and perhaps by its process.
fn is_pointed_at(lane: &Lane, timeline: &Timeline, step: &LessonStep) -> bool {
    let Some(beginning) = &step.point else {
        return false;
    };
    if !lane.title.starts_with(beginning) {
        return false;
    }

    match (step.process.as_deref(), lane.process) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(name), Some(process)) => {
            timeline.gpus[lane.gpu].processes[process].short_name() == Some(name)
        }
    }
}
