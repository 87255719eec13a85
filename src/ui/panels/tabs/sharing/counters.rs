//! The table of a GPU's counters: how low and how high each was in the range.

use egui::Ui;

use super::grid::{FigureColumn, GAP_ABOVE_TABLE, ROW_HEIGHT, grid_ui, optional_cell};
use crate::analysis::{CounterStatistics, GpuStatistics};
use crate::harmonize::{Gpu, Timeline};
use crate::model::CounterInfo;
use crate::text::{count, quantity};
use crate::ui::offscreen::skipped;
use crate::ui::widgets::{number_cell, plain};

const COLUMNS: [FigureColumn; 4] = [
    FigureColumn {
        title: "Samples",
        meaning: "Real values that its lane shows in the range.",
    },
    FigureColumn {
        title: "Min",
        meaning: "The lowest sample.",
    },
    FigureColumn {
        title: "Mean over time",
        meaning: "Each sample weighs as much as the time for which it is shown.",
    },
    FigureColumn {
        title: "Max",
        meaning: "The highest sample.",
    },
];

pub fn counters_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    if gpu.counters.is_empty() {
        return;
    }

    ui.add_space(GAP_ABOVE_TABLE);
    grid_ui(ui, "Counter", &COLUMNS, |ui| {
        for (&counter, totals) in gpu.counters.iter().zip(&statistics.counters) {
            if !skipped(ui, ROW_HEIGHT) {
                row_ui(ui, &timeline.counter(counter).info, totals);
            }
            ui.end_row();
        }
    });
}

fn row_ui(ui: &mut Ui, info: &CounterInfo, totals: &CounterStatistics) {
    let shown = totals.shown;
    let with_unit = |value| quantity(value, &info.unit);

    ui.label(plain(&info.name));
    number_cell(ui, &count(shown.map_or(0, |shown| shown.samples)));
    optional_cell(ui, shown.map(|shown| with_unit(shown.min)));
    optional_cell(ui, shown.map(|shown| with_unit(shown.mean)));
    optional_cell(ui, shown.map(|shown| with_unit(shown.max)));
}
