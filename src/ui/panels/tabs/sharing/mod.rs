//! The Sharing tab: for each GPU the verdict, how the time divides, and each process's totals.

mod counters;
mod grid;
mod holders;
mod matrix;
mod processes;
mod streams;
mod time_bar;
mod workers;

use egui::{ScrollArea, Ui};

use crate::analysis::{Analysis, GpuStatistics, Headline, Sharing, Verdict};
use crate::harmonize::{Gpu, GpuId, Timeline};
use crate::model::{CounterKind, LaneKey, LaneSettings, Span};
use crate::text::{duration, percent};
use crate::ui::action::{Action, Move};
use crate::ui::offscreen::if_in_sight;
use crate::ui::state::Derived;
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{ProseStyle, explained_ui, strong, weak};

// In points.
const HEADING_SIZE: f32 = 16.0;
const GAP_BETWEEN_GPUS: f32 = 14.0;
const GAP_BETWEEN_LINKS: f32 = 16.0;

pub fn sharing_ui(
    ui: &mut Ui,
    derived: &Derived,
    lane_settings: &LaneSettings,
    actions: &mut Vec<Action>,
) {
    let Some(figures) = derived.figures() else {
        ui.label(weak("Counting…"));
        return;
    };
    let analysis = &figures.analysis;

    let area = ScrollArea::vertical().id_salt("sharing").auto_shrink(false);
    area.show(ui, |ui| {
        for (gpu, statistics) in figures.value.gpus.iter_enumerated() {
            let group = &analysis.timeline.gpus[gpu];
            if_in_sight(ui, gpu, |ui| {
                if group.holds_workers() {
                    ui.label(strong(&group.title, HEADING_SIZE));
                    workers::workers_ui(ui, group, figures.value.range.unwrap_or(Span::ALL));
                } else {
                    gpu_ui(ui, lane_settings, analysis, gpu, statistics, actions);
                }
            });
            ui.add_space(GAP_BETWEEN_GPUS);
        }
    });
}

fn gpu_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    analysis: &Analysis,
    id: GpuId,
    statistics: &GpuStatistics,
    actions: &mut Vec<Action>,
) {
    let timeline = &analysis.timeline;
    let gpu = &timeline.gpus[id];
    let sharing = &statistics.sharing;

    ui.label(strong(&heading(timeline, gpu, statistics), HEADING_SIZE));
    reason_ui(ui, sharing, actions);

    if statistics.whole.duration() > 0 && analysis.activity[id].has_work() {
        work_ui(ui, lane_settings, timeline, gpu, statistics, actions);
    }
    counters::counters_ui(ui, timeline, gpu, statistics);
}

fn heading(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> String {
    let sharing = &statistics.sharing;

    let mut heading = String::new();
    if timeline.gpus.len() > 1 {
        heading += &format!("{}: ", gpu.title);
    }
    if sharing.is_mixed {
        heading += "Partly concurrent, partly time-sliced: ";
    }

    // Where a recording has samples alone, what they do show comes before what they lack.
    if matches!(sharing.headline, Headline::NoKernelData)
        && let Some(mean) = recorded_utilization(timeline, gpu, statistics)
    {
        return format!(
            "{heading}By the driver's samples, some kernel ran {mean:.0} % of the time."
        );
    }
    heading + &sharing.headline.to_string()
}

fn recorded_utilization(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> Option<f64> {
    for (&counter, totals) in gpu.counters.iter().zip(&statistics.counters) {
        let is_utilization = timeline.counter(counter).info.kind == CounterKind::GpuUtil;
        if is_utilization && timeline.source(counter.source).is_recording() {
            return Some(totals.shown?.mean);
        }
    }
    None
}

fn reason_ui(ui: &mut Ui, sharing: &Sharing, actions: &mut Vec<Action>) {
    let style = ProseStyle::weak(ui, text_size::BODY);
    explained_ui(ui, &sharing.reason.to_string(), style, actions);

    if sharing.verdict == Verdict::Unknown && ui.link("Declare in Sources").clicked() {
        actions.push(Action::ShowTab(Tab::Sources));
    }
}

/// The figures that only a GPU with traced work has.
fn work_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    timeline: &Timeline,
    gpu: &Gpu,
    statistics: &GpuStatistics,
    actions: &mut Vec<Action>,
) {
    time_bar::time_bar_ui(ui, lane_settings, gpu, statistics);
    ui.horizontal_wrapped(|ui| highlights_ui(ui, gpu, statistics, actions));

    // With one process, its streams are what shares the GPU, and so come first.
    let is_alone = statistics
        .processes
        .iter()
        .filter(|totals| totals.busy > 0)
        .count()
        == 1;
    if is_alone {
        all_streams_ui(ui, timeline, gpu, statistics);
    }

    processes::processes_ui(ui, lane_settings, gpu, statistics);
    if_in_sight(ui, "matrix", |ui| {
        matrix::matrix_ui(ui, lane_settings, gpu, statistics, actions);
    });
    holders::holders_ui(ui, timeline, gpu, statistics);

    if !is_alone {
        all_streams_ui(ui, timeline, gpu, statistics);
    }
}

fn all_streams_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    for (id, process) in gpu.processes.iter_enumerated() {
        if_in_sight(ui, id, |ui| {
            streams::streams_ui(ui, timeline, process, &statistics.processes[id]);
        });
    }
}

/// Links to the longest overlap and idle gap, and how well copies were hidden behind kernels.
fn highlights_ui(ui: &mut Ui, gpu: &Gpu, statistics: &GpuStatistics, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = GAP_BETWEEN_LINKS;

    if let Some(span) = statistics.longest_overlap {
        span_link_ui(ui, "Longest overlap", gpu, span, actions);
    }
    if let Some(span) = statistics.idle.longest {
        let title = format!("Longest {}", statistics.gap_noun());
        span_link_ui(ui, &title, gpu, span, actions);

        if statistics.lacks_copies {
            ui.label(weak(GpuStatistics::UNKNOWN_COPIES));
        }
    }

    if statistics.copying > 0 && statistics.span == Some(statistics.whole) {
        let length = duration(statistics.whole.duration());
        ui.label(weak(&format!(
            "The bar spans the {length} from the first kernel to the last."
        )));
    }

    communication_ui(ui, gpu, statistics);

    if statistics.copying > 0 {
        let share = percent(statistics.copy_overlap, statistics.copying);
        let time = duration(statistics.copying);
        ui.label(weak(&format!(
            "Kernels ran during {share} of the {time} with a copy or memset in flight."
        )));
    }
}

fn communication_ui(ui: &mut Ui, gpu: &Gpu, statistics: &GpuStatistics) {
    for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
        if totals.communication == 0 {
            continue;
        }

        let exposed = duration(totals.exposed_communication);
        let all = duration(totals.communication);
        ui.label(weak(&format!(
            "Of the {all} in which {} communicated, {exposed} is exposed.",
            process.title
        )));
    }
}

fn span_link_ui(ui: &mut Ui, title: &str, gpu: &Gpu, span: Span, actions: &mut Vec<Action>) {
    let text = format!("{title}, {}", duration(span.duration()));
    let hint = "Goes to it. Only an unbroken stretch counts, however short the break.";
    if ui.link(text).on_hover_text(hint).clicked() {
        actions.push(Action::Move(Move::Show(span, LaneKey::Gpu(gpu.key()))));
    }
}
