//! The line at the bottom of the window: the colours, the main keys, the hidden lanes, the figures
//! of the selected range, and how much time is in view.

use egui::{Align, Layout, Ui};

use super::color_legend::color_legend_ui;
use crate::analysis::{Analysis, GpuActivity};
use crate::harmonize::Timeline;
use crate::model::{Intervals, Ns, Span, Viewport};
use crate::scene::length_text;
use crate::text::{count, counted, duration, percent};
use crate::ui::action::{Action, LaneAction};
use crate::ui::state::ShownTrace;
use crate::ui::text_size;
use crate::ui::widgets::{fits, plain, right_aligned, strong, weak};

const USUAL_KEYS: [&str; 5] = [
    "W/S or wheel: zoom",
    "A/D or Shift+drag: pan",
    "drag: select a range",
    "F: fit",
    "?: all keys",
];

const PRESENTING_KEYS: [&str; 5] = [
    "← →: steps",
    "1 to 4: predict",
    "P: play the SM map",
    "T: theme",
    "Esc: stop presenting",
];

/// About as many times as the eye can tell apart across the view.
const STEPS_IN_VIEW: Ns = 1_000;

const GAP_BETWEEN_KEYS: &str = "     ";
/// In points.
const ROOM_FOR_ALL_KEYS: f32 = 520.0;

pub fn status_bar_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    is_presenting: bool,
    actions: &mut Vec<Action>,
) {
    // The figures are added from right to left, and the keys take the room that they leave.
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            view_length_ui(ui, trace.view.viewport());
            if let Some(selected) = trace.selection.range() {
                selected_range_ui(ui, trace, selected);
            }
            hidden_lanes_ui(ui, trace.lane_settings().hidden.len(), actions);

            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                simulation_mark_ui(ui, &trace.analysis.timeline);
                overview_mark_ui(ui, &trace.analysis.timeline);
                color_legend_ui(ui, trace, actions);
                keys_ui(ui, is_presenting);
            });
        });
    });
}

fn view_length_ui(ui: &mut Ui, viewport: Viewport) {
    let length = duration(viewport.length_ns().round() as Ns);
    ui.label(weak(&format!("{length} in view")).small());
}

fn selected_range_ui(ui: &mut Ui, trace: ShownTrace, selected: Span) {
    let precision = trace.view.viewport().length_ns() as Ns / STEPS_IN_VIEW;
    let mut text = range_text(trace.analysis, selected, precision);
    // The tabs are still working out their own figures for the range.
    if trace.derived.is_counting() {
        text.insert_str(0, "Counting… ");
    }

    ui.separator();
    ui.label(plain(&text).small());
    ui.separator();
}

fn hidden_lanes_ui(ui: &mut Ui, hidden_count: usize, actions: &mut Vec<Action>) {
    if hidden_count == 0 {
        return;
    }

    let text = format!("Show {}", counted(hidden_count, "hidden lane"));
    if ui.link(plain(&text).small()).clicked() {
        actions.push(Action::Lane(LaneAction::ShowHidden));
    }
}

fn simulation_mark_ui(ui: &mut Ui, timeline: &Timeline) {
    if let Some(notice) = timeline.simulation_notice() {
        let mark = strong("Simulated", text_size::NOTE).color(ui.visuals().warn_fg_color);
        ui.label(mark).on_hover_text(notice);
    }
}

fn overview_mark_ui(ui: &mut Ui, timeline: &Timeline) {
    if let Some(steps) = timeline.overview_steps {
        let mark = strong("Overview", text_size::NOTE).color(ui.visuals().warn_fg_color);
        ui.label(mark).on_hover_text(steps.caveat());
    }
}

fn keys_ui(ui: &mut Ui, is_presenting: bool) {
    let keys = if is_presenting {
        PRESENTING_KEYS
    } else {
        USUAL_KEYS
    };

    // Where a legend leaves little room, the last hint leads to all the others.
    let shown = if ui.available_width() > ROOM_FOR_ALL_KEYS {
        &keys[..]
    } else {
        &keys[keys.len() - 1..]
    };

    let text = weak(&shown.join(GAP_BETWEEN_KEYS)).small();
    if fits(ui, &text) {
        ui.label(text);
    }
}

/// The figures that the indexes give at once, however long the tabs take over the rest.
fn range_text(analysis: &Analysis, selected: Span, precision: Ns) -> String {
    let mut text = format!("{} selected", length_text(selected.duration(), precision));

    let timeline = &analysis.timeline;
    let range = timeline.within_extract(selected);
    if range != selected {
        let is_in_memory = timeline.within_memory(selected) == selected;
        let state = if is_in_memory {
            "exported"
        } else {
            "in memory"
        };
        text += &format!(", {} of it {state}", duration(range.duration()));
    }
    if timeline
        .gpus
        .iter()
        .any(|gpu| timeline.hides_overlap_on(gpu))
    {
        return text;
    }

    let working_gpus = working_gpus(analysis);
    if working_gpus.is_empty() || range.duration() <= 0 {
        return text;
    }

    if timeline.is_overview() {
        text += ", roughly, by the overview";
    }
    if working_gpus.len() > 1 {
        text += &format!(", mean of {} GPUs", count(working_gpus.len()));
    }

    let busy = mean_time_text(&working_gpus, range, |gpu| &gpu.busy);
    if has_lost_events(&analysis.timeline, range) {
        text += &format!(": busy at least {busy}");
    } else {
        text += &format!(": busy {busy}");
    }

    if working_gpus.iter().any(|gpu| !gpu.overlap.is_empty()) {
        let overlap = mean_time_text(&working_gpus, range, |gpu| &gpu.overlap);
        text += &format!(", several in flight {overlap}");
    }
    text
}

/// An extract counts those of its original, so that it gives the same mean.
fn working_gpus(analysis: &Analysis) -> Vec<&GpuActivity> {
    let mut working = Vec::new();
    for (gpu, activity) in analysis.timeline.gpus.iter().zip(&analysis.activity) {
        let mut originals = gpu.processes.iter().filter_map(|it| it.original.as_ref());
        if activity.has_work() || originals.any(|original| !original.has_no_kernels) {
            working.push(activity);
        }
    }
    working
}

/// How much of `range` each GPU's intervals cover in the mean, as a time and as a share.
fn mean_time_text(
    gpus: &[&GpuActivity],
    range: Span,
    intervals_of: fn(&GpuActivity) -> &Intervals,
) -> String {
    let mut mean = 0;
    for gpu in gpus {
        mean += intervals_of(gpu).covered(range) / gpus.len() as Ns;
    }

    format!("{} ({})", duration(mean), percent(mean, range.duration()))
}

fn has_lost_events(timeline: &Timeline, range: Span) -> bool {
    timeline.gpus.iter().any(|gpu| gpu.lost.covered(range) > 0)
}
