//! A lesson, as a teacher writes it in TOML. People keep these files, so keys are only ever added.

use std::sync::Arc;

use serde::Deserialize;

use super::gathered::{Gathered, LessonTrace};
use crate::model::{Span, Tab};
use crate::simulate::{Mode, Scenario, Time};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    /// The beginnings of the titles of the lanes to show. Without this list, all lanes show.
    lanes: Option<Vec<String>>,
    /// Whether a trace that the user has open, or opens, takes the place of what the steps show.
    #[serde(default)]
    pub takes_own_trace: bool,
    #[serde(rename = "step")]
    pub steps: Vec<LessonStep>,
    /// What it was made from, for an export. Checking fills it in.
    #[serde(skip)]
    pub gathered: Gathered,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonStep {
    pub text: String,
    /// A sample's name, or the path of a scenario or trace. Without it, what was shown stays.
    pub(super) show: Option<String>,
    /// Changes how the scenario's processes share the GPU.
    pub(super) mode: Option<Mode>,
    /// Takes the place of the lesson's `lanes` for this step.
    lanes: Option<Vec<String>>,
    pub view: Option<LessonSpan>,
    pub select: Option<LessonSpan>,
    /// The instant of the SM map.
    pub at: Option<Time>,
    pub tab: Option<Tab>,
    /// What to put a frame around: the beginning of a lane's title, or a [`PanelTarget`].
    pub point: Option<String>,
    /// Narrows `point` down to the lane of this process.
    pub process: Option<String>,
    /// Narrows `point` down to this time.
    pub mark: Option<LessonSpan>,
    /// The answers to predict among.
    #[serde(default)]
    pub choices: Vec<String>,
    /// The right choice, counting from 1. The next step reveals it.
    pub answer: Option<usize>,
    /// What `show` and `mode` come to, with those of the earlier steps. Checking fills it in.
    #[serde(skip)]
    pub subject: Option<StepSubject>,
}

/// A start and an end, written as in `["2ms", "3ms"]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a start and an end")]
pub struct LessonSpan(Time, Time);

/// What is on the timeline during a step.
#[derive(Clone, Debug, PartialEq)]
pub enum StepSubject {
    Simulation(Arc<Scenario>),
    Trace(LessonTrace),
}

/// A panel that a step can point at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PanelTarget {
    SmMap,
    Throughput,
    Findings,
    Tab,
}

impl Lesson {
    /// The lane that the step points at always shows.
    pub fn shows_lane(&self, step: &LessonStep, title: &str) -> bool {
        let Some(listed) = step.lanes.as_ref().or(self.lanes.as_ref()) else {
            return true;
        };

        let is_meant = |beginning: &String| title.starts_with(beginning);
        listed.iter().any(is_meant) || step.point.as_ref().is_some_and(is_meant)
    }
}

impl LessonStep {
    pub fn pointed_panel(&self) -> Option<PanelTarget> {
        match self.point.as_deref()? {
            "SM map" => Some(PanelTarget::SmMap),
            "Throughput" => Some(PanelTarget::Throughput),
            "Findings" => Some(PanelTarget::Findings),
            "Tab" => Some(PanelTarget::Tab),
            _ => None,
        }
    }
}

impl LessonSpan {
    pub fn span(self) -> Span {
        let Self(Time(start), Time(end)) = self;
        Span::new(start, end)
    }
}
