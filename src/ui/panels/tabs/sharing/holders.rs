//! The table of who held the GPU, for a trace with context switches.

use egui::Ui;

use super::grid::{FigureColumn, GAP_ABOVE_TABLE, grid_ui, optional_cell};
use crate::analysis::{GpuStatistics, TurnHolder};
use crate::harmonize::{Gpu, Timeline};
use crate::model::HIDDEN_PID;
use crate::text::{count, duration};
use crate::ui::widgets::{number_cell, plain};

const COLUMNS: [FigureColumn; 3] = [
    FigureColumn {
        title: "Turns",
        meaning: "From context switches.",
    },
    FigureColumn {
        title: "Held",
        meaning: "Their summed length.",
    },
    FigureColumn {
        title: "Switched out",
        meaning: "Time in which its kernels were in flight while another held the GPU. It is \
                  hollow in their bars.",
    },
];

pub fn holders_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    if statistics.holders.is_empty() {
        return;
    }

    ui.add_space(GAP_ABOVE_TABLE);
    grid_ui(ui, "Who held the GPU", &COLUMNS, |ui| {
        for holder in &statistics.holders {
            let totals = holder.process.map(|id| &statistics.processes[id]);
            let switched_out = totals.and_then(|totals| totals.switched_out);

            ui.label(plain(&holder_title(timeline, gpu, holder)));
            number_cell(ui, &count(holder.turns.count));
            number_cell(ui, &duration(holder.turns.sum));
            optional_cell(ui, switched_out.map(duration));
            ui.end_row();
        }
    });
}

fn holder_title(timeline: &Timeline, gpu: &Gpu, holder: &TurnHolder) -> String {
    let mut servers = gpu.servers.iter().map(|&server| &timeline.servers[server]);
    if let Some(server) = servers.find(|server| server.pid == Some(holder.pid)) {
        return server.title();
    }

    match holder.process.map(|process| &gpu.processes[process]) {
        Some(process) if process.is_untraced_neighbour => format!("{}, not traced", process.title),
        Some(process) => process.title.clone(),
        None if holder.pid == HIDDEN_PID => "another user".into(),
        None => format!("host pid {}", holder.pid),
    }
}
