//! The table of a GPU's processes and their totals.

use egui::{Label, Ui};

use super::grid::{FigureColumn, NO_FIGURE, ROW_HEIGHT, grid_ui, optional_cell};
use crate::analysis::{GpuStatistics, ProcessStatistics, Slowdown};
use crate::harmonize::{Gpu, Process};
use crate::model::{Evidence, LaneSettings, Ns};
use crate::text::{count, duration, fine_duration, percent, quantity};
use crate::ui::offscreen::skipped;
use crate::ui::style::theme;
use crate::ui::widgets::{fits, number_cell, plain, right_aligned, tinted};

const COLUMNS: [FigureColumn; 9] = [
    FigureColumn {
        title: "Kernels",
        meaning: "Those in flight at some time in the range.",
    },
    FigureColumn {
        title: "Summed",
        meaning: "Their durations added up. Kernels that overlap count twice.",
    },
    FigureColumn {
        title: "Busy",
        meaning: "Time with any of its kernels or graphs in flight.",
    },
    FigureColumn {
        title: "Time busy",
        meaning: "Busy time, with any time switched out, over the range or else the GPU's work \
                  from first start to last end.",
    },
    FigureColumn {
        title: "Copy time",
        meaning: "The summed duration of its copies, without memsets. Busy time leaves out both.",
    },
    FigureColumn {
        title: "MPS cap",
        meaning: "The most of the GPU that it may use.",
    },
    FigureColumn {
        title: "Held by cap",
        meaning: "An estimate: the share of its busy time in which its kernels could fill more \
                  SMs than the cap allows.",
    },
    FigureColumn {
        title: "Launch wait",
        meaning: "The median time from the return of a launch call to the kernel's start.",
    },
    FigureColumn {
        title: "Slowdown",
        meaning: "Its kernels' median durations beside the neighbour that costs most, over those \
                  alone.",
    },
];

pub fn processes_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) {
    let whole = statistics.whole.duration();

    grid_ui(ui, "Process", &COLUMNS, |ui| {
        for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
            let has_work = process.gpu_bounds.is_some();
            if !has_work {
                continue;
            }

            if !skipped(ui, ROW_HEIGHT) {
                row_ui(ui, lane_settings, gpu, process, totals, whole);
            }
            ui.end_row();
        }
    });
}

fn row_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    process: &Process,
    totals: &ProcessStatistics,
    whole: Ns,
) {
    let tint = theme(ui.ctx()).process(lane_settings, process.key);
    let title = ending_that_fits(ui, &process.narrow_title());
    ui.label(tinted(ui, &title, tint))
        .on_hover_text(plain(&process.title));

    number_cell(ui, &count(totals.kernels.count));
    time_cell(ui, totals.kernels.sum);
    time_cell(ui, totals.busy);
    number_cell(ui, &percent(totals.busy, whole));
    if totals.lacks_copies {
        optional_cell(ui, None);
    } else {
        time_cell(ui, totals.copies.sum);
    }
    optional_cell(ui, cap_text(process));
    held_by_cap_cell(ui, gpu, process, totals);
    optional_cell(ui, totals.waits.map(|waits| duration(waits.median_wait)));
    slowdown_cell(ui, gpu, totals);
}

/// A title is cut at its start, since a pid or a number at its end tells processes apart.
fn ending_that_fits(ui: &Ui, title: &str) -> String {
    if fits(ui, &plain(title)) {
        return title.to_owned();
    }

    let mut fitting = String::from("…");
    for (start, _) in title.char_indices().rev() {
        let longer = format!("…{}", &title[start..]);
        if !fits(ui, &plain(&longer)) {
            break;
        }
        fitting = longer;
    }
    fitting
}

/// A rounded time, with a finer one as its tooltip.
fn time_cell(ui: &mut Ui, time: Ns) {
    right_aligned(ui, |ui| {
        ui.label(duration(time)).on_hover_text(fine_duration(time));
    });
}

fn cap_text(process: &Process) -> Option<String> {
    let cap = process.membership.client()?.cap?;
    let share = quantity(cap.percent, "%");

    if cap.evidence == Evidence::Inferred {
        Some(format!("likely {share}"))
    } else {
        Some(share)
    }
}

fn held_by_cap_cell(ui: &mut Ui, gpu: &Gpu, process: &Process, totals: &ProcessStatistics) {
    let has_ceiling = process.sm_ceiling(&gpu.info).is_some();
    let text = match totals.demand {
        Some(demand) if has_ceiling => format!("≈ {}", demand.held_text(totals.busy)),
        _ => NO_FIGURE.to_owned(),
    };

    right_aligned(ui, |ui| ui.add(Label::new(text).truncate()));
}

fn slowdown_cell(ui: &mut Ui, gpu: &Gpu, totals: &ProcessStatistics) {
    if let Some(Slowdown { neighbour, ratio }) = totals.slowdown {
        let neighbour = &gpu.processes[neighbour].title;
        let help = format!("Beside {neighbour}. The Neighbours tab has each kernel.");
        right_aligned(ui, |ui| {
            ui.label(format!("{ratio:.2}×")).on_hover_text(plain(&help));
        });
    } else if totals.neighbours.is_empty() {
        number_cell(ui, NO_FIGURE);
    } else {
        let help = "No kernel ran often enough, both alone and beside a neighbour, to tell.";
        right_aligned(ui, |ui| ui.label("too few").on_hover_text(help));
    }
}
