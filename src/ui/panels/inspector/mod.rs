//! The panel at the right of the timeline. It has these sections, each where it applies:
//!
//! 1. the GPUs of a running recording, or the SM map and the throughput of a simulation, while no
//!    event is selected;
//! 2. the selected event, or else the kernels in flight at the selected instant;
//! 3. the findings, and how much of the kernel time Nsight Compute matches;
//! 4. the evidence about MPS and the legend, while no event is selected.

mod arguments;
mod bounds;
mod durations;
mod event;
mod event_facts;
mod findings;
mod instant;
mod launches;
mod legend;
mod measure;
mod mps_evidence;
mod sm_grid;
mod sm_key;
mod sm_map;
mod task;

use egui::{ScrollArea, Ui};

use self::bounds::matched_time_ui;
use self::event::event_ui;
use self::findings::findings_ui;
use self::instant::instant_ui;
use self::legend::legend_ui;
use self::mps_evidence::mps_evidence_ui;
use self::sm_map::sm_map_ui;
use super::gpu_cards::gpu_cards_ui;
use super::lesson_pointer::pointed_ui;
use super::scenario_colors::ScenarioColors;
use super::throughput::{Throughput, throughput_ui};
use crate::lesson::PanelTarget;
use crate::ui::action::Action;
use crate::ui::state::{ActiveLesson, Playground, ShownPresent, ShownTrace};
use crate::ui::widgets::warning_text;

/// What the inspector reads.
#[derive(Clone, Copy)]
pub struct InspectorParts<'a> {
    pub trace: ShownTrace<'a>,
    pub present: Option<ShownPresent<'a>>,
    pub playground: &'a Playground,
    pub lesson: Option<&'a ActiveLesson>,
    /// The throughput is the result of that tab's controls, and then comes first.
    pub shows_playground_tab: bool,
}

pub fn inspector_ui(ui: &mut Ui, parts: InspectorParts, actions: &mut Vec<Action>) {
    let has_event = parts.trace.selection.event.is_some();
    let lesson_step = parts.lesson.map(ActiveLesson::position);

    // The contents differ with an event and at each step, so each has its own scroll position.
    ScrollArea::vertical()
        .id_salt((has_event, lesson_step))
        .auto_shrink(false)
        .show(ui, |ui| sections_ui(ui, parts, actions));
}

fn sections_ui(ui: &mut Ui, parts: InspectorParts, actions: &mut Vec<Action>) {
    let trace = parts.trace;
    let lesson = parts.lesson;
    let has_event = trace.selection.event.is_some();
    let points_at_findings = lesson.is_some_and(|lesson| lesson.points_at(PanelTarget::Findings));

    if let Some(present) = parts.present
        && !has_event
        && trace.selection.instant.is_none()
    {
        gpu_cards_ui(ui, present, &trace.analysis.timeline, actions);
        ui.add_space(10.0);
    }
    if !has_event && !points_at_findings {
        simulation_ui(ui, parts, actions);
    }

    // In a lesson, or while the SM map plays, the instant only sets the time of that map.
    let lists_instant =
        lesson.is_none() && !parts.playground.is_playing && !trace.analysis.timeline.is_overview();
    if let Some(event) = trace.selection.event {
        event_ui(ui, trace, event, actions);
    } else if lists_instant && let Some(time) = trace.selection.instant {
        instant_ui(ui, trace, time, actions);
    }

    // The findings would give away a lesson's answers.
    if lesson.is_none() || points_at_findings {
        pointed_ui(ui, lesson, PanelTarget::Findings, |ui| {
            if let Some(figures) = trace.derived.figures() {
                findings_ui(ui, figures, trace.lane_settings(), actions);
                matched_time_ui(ui, figures);
            }
        });
    }

    if !has_event && lesson.is_none() {
        mps_evidence_ui(ui, &trace.analysis.timeline, trace.lane_settings(), actions);
        legend_ui(ui);
    }
}

fn simulation_ui(ui: &mut Ui, parts: InspectorParts, actions: &mut Vec<Action>) {
    let trace = parts.trace;
    let playground = parts.playground;
    let Some(shown) = playground.shown_on(&trace.analysis.timeline) else {
        return;
    };
    let colors = ScenarioColors::new(playground, trace.lane_settings());
    let time = playground.map_time(trace.selection.instant, trace.view.viewport());

    simulated_source_ui(ui, trace, playground);

    let results_ui = |ui: &mut Ui, actions: &mut Vec<Action>| {
        let throughput = Throughput {
            simulated: shown.simulated,
            pinned: playground.pinned.as_ref(),
        };
        pointed_ui(ui, parts.lesson, PanelTarget::Throughput, |ui| {
            throughput_ui(ui, colors, throughput, actions);
        });
    };
    let is_pointed_at = parts
        .lesson
        .is_some_and(|lesson| lesson.points_at(PanelTarget::Throughput));
    let results_come_first = parts.shows_playground_tab || is_pointed_at;

    if results_come_first {
        results_ui(ui, actions);
    }
    pointed_ui(ui, parts.lesson, PanelTarget::SmMap, |ui| {
        sm_map_ui(
            ui,
            colors,
            trace.analysis,
            shown,
            time,
            playground.is_playing,
            actions,
        );
    });
    if !results_come_first {
        results_ui(ui, actions);
    }
}

/// Beside other sources, the SM map and the throughput say which one they are of.
fn simulated_source_ui(ui: &mut Ui, trace: ShownTrace, playground: &Playground) {
    let timeline = &trace.analysis.timeline;

    if let Some(id) = playground.source()
        && timeline.sources.len() > 1
    {
        let name = timeline.source(id).file_name();
        ui.label(warning_text(
            ui,
            &format!("The SM map and the throughput are of {name} only."),
        ));
    }
}
