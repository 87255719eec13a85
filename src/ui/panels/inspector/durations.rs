//! Histograms that set the selected event's duration beside those of others like it.

use egui::{Role, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::{Distribution, NeighbourCost, SimilarEvents};
use crate::harmonize::{Event, Gpu, Timeline};
use crate::model::{EventRef, LaneSettings};
use crate::scene::Color;
use crate::text::{counted, duration};
use crate::ui::panels::histogram::{paint_alone_and_beside, paint_bins};
use crate::ui::state::{Computed, RangeFigures};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{right_aligned, strong, tinted, weak};

const MOST_COSTS: usize = 3;

// In points.
const SIMILAR_EVENTS_HEIGHT: f32 = 60.0;
const COST_HEIGHT: f32 = 44.0;

/// The durations of all events of the selected one's name in its process, if it is not alone.
pub fn similar_events_ui(ui: &mut Ui, similar: &SimilarEvents, fill: Color) {
    if similar.count <= 1 {
        return;
    }

    let how_many = counted(similar.count, "run");
    let heading = format!("{how_many}, median {}", duration(similar.median));
    ui.add_space(12.0);
    ui.label(strong(&heading, text_size::BODY));

    let size = vec2(ui.available_width(), SIMILAR_EVENTS_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Histogram of durations"));
    response.on_hover_text(
        "Durations on a logarithmic axis. The selected one is in the highlighted bar.",
    );

    let highlight = theme(ui.ctx()).text;
    let fill_of_bin = |bin| {
        if bin == similar.own_bin {
            highlight
        } else {
            fill
        }
    };
    paint_bins(ui, area, &similar.bins, fill_of_bin);

    let shortest = duration(similar.shortest);
    let longest = duration(similar.longest);
    ui.horizontal(|ui| {
        ui.label(weak(&shortest).small());
        right_aligned(ui, |ui| ui.label(weak(&longest).small()));
    });
}

/// The durations of the selected kernel with its launch shape: alone, and beside each of its
/// commonest neighbours.
///
/// `figures` may be of an earlier analysis than `selected` and its `event`, so the kernel is looked
/// for by its name and its track's key.
pub fn neighbour_costs_ui(
    ui: &mut Ui,
    figures: &Computed<RangeFigures>,
    lane_settings: &LaneSettings,
    selected: EventRef,
    event: &Event,
) {
    let timeline = &figures.analysis.timeline;
    let Some((gpu, costs)) = costs_of_process(figures, selected, event) else {
        return;
    };

    let of_kernel = costs
        .iter()
        .filter(|cost| is_cost_of(timeline, cost, event));
    for cost in of_kernel.take(MOST_COSTS) {
        let neighbour = &gpu.processes[cost.neighbour];
        let tint = theme(ui.ctx()).process(lane_settings, neighbour.key);
        cost_ui(ui, cost, &neighbour.title, tint);
    }
}

/// The GPU of the selected event's process, and the costs of all of that process's kernels.
fn costs_of_process<'a>(
    figures: &'a Computed<RangeFigures>,
    selected: EventRef,
    event: &Event,
) -> Option<(&'a Gpu, &'a [NeighbourCost])> {
    let timeline = &figures.analysis.timeline;
    let own_key = event.track.key;

    for (gpu, gpu_statistics) in timeline.gpus.iter().zip(&figures.value.gpus) {
        for process_statistics in &gpu_statistics.processes {
            let costs = &process_statistics.neighbours;
            let Some(first_cost) = costs.first() else {
                continue;
            };

            let track = first_cost.longest.track;
            let key = timeline.track(track).key;
            let is_same_process = track.source == selected.track.source
                && key.process == own_key.process
                && key.gpu == own_key.gpu;
            if is_same_process {
                return Some((gpu, costs));
            }
        }
    }
    None
}

/// Whether the cost is of the same kernel as `event`, with the same launch shape.
fn is_cost_of(timeline: &Timeline, cost: &NeighbourCost, event: &Event) -> bool {
    let kernel = timeline.event(cost.longest);
    kernel.event_type.detail == event.event_type.detail && kernel.full_name() == event.full_name()
}

fn cost_ui(ui: &mut Ui, cost: &NeighbourCost, neighbour_title: &str, tint: Color) {
    let heading = match cost.slowdown() {
        Some(ratio) => format!("Beside {neighbour_title}: {ratio:.2}× as long"),
        None => format!("Beside {neighbour_title}: too few runs to say"),
    };
    ui.add_space(12.0);
    ui.label(strong(&heading, text_size::BODY));

    let size = vec2(ui.available_width(), COST_HEIGHT);
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
    paint_alone_and_beside(ui, area, cost, tint);

    let alone = match cost.alone {
        Some(durations) => format!("alone {}", median_text(durations)),
        None => "never alone".to_owned(),
    };
    let beside = format!("beside {}", median_text(cost.beside));
    ui.horizontal_wrapped(|ui| {
        ui.label(weak(&alone).small());
        ui.label(tinted(ui, &beside, tint).small());
    });
}

fn median_text(durations: Distribution) -> String {
    let how_many = counted(durations.count, "run");
    format!("{} ({how_many})", duration(durations.median))
}
