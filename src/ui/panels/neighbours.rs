//! The Neighbours tab: each kernel's duration alone, and beside each other process.

use egui::Ui;
use egui_extras::TableRow;

use super::histogram::paint_alone_and_beside;
use crate::analysis::FEWEST_RUNS;
use crate::export::neighbour_cells;
use crate::harmonize::ProcessId;
use crate::text::duration;
use crate::ui::action::Action;
use crate::ui::state::ShownTrace;
use crate::ui::state::{Computed, NeighbourPlace, RangeFigures};
use crate::ui::style::theme;
use crate::ui::widgets::{
    figures_table, number_cell, plain, row_response, text_cell, tinted, weak,
};

const TITLES: [&str; 11] = [
    "Kernel",
    "Process",
    "Neighbour",
    "Alone",
    "Median",
    "p99",
    "Beside",
    "Median",
    "p99",
    "Slowdown",
    "Durations",
];

pub fn neighbours_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(list) = trace.derived.neighbours() else {
        return drop(ui.label(weak("Counting…")));
    };
    let computed = &list.figures;
    let rows = &list.rows;
    let processes = || computed.value.gpus.iter().flat_map(|gpu| &gpu.processes);
    if rows.is_empty() && processes().any(|process| !process.neighbours.is_empty()) {
        ui.label(weak("No kernel with a neighbour matches the search."));
        return;
    }
    if rows.is_empty() {
        ui.label(weak(
            "No kernel here spent half of its time beside another process's work or turns.",
        ));

        if processes().any(|process| process.switched_out.is_some_and(|time| time > 0)) {
            ui.label(weak(
                "The Sharing tab says how long kernels were switched out, and who held the GPU.",
            ));
        }
        return;
    }
    figures_table(ui, &TITLES, 3).body(|body| {
        body.rows(22.0, rows.len(), |mut cells| {
            let place = rows[cells.index()];
            actions.extend(row_ui(&mut cells, trace, computed, place));
        });
    });
}

fn row_ui(
    cells: &mut TableRow,
    trace: ShownTrace,
    computed: &Computed<RangeFigures>,
    NeighbourPlace { gpu, process, cost }: NeighbourPlace,
) -> Option<Action> {
    let (timeline, cost) = (
        &computed.analysis.timeline,
        &computed.value.gpus[gpu].processes[process].neighbours[cost],
    );
    let (gpu, event) = (&timeline.gpus[gpu], timeline.event(cost.longest));
    let tint = |ui: &Ui, process: ProcessId| {
        theme(ui.ctx()).process(trace.lane_settings(), gpu.processes[process].key)
    };
    cells.col(|ui| {
        text_cell(ui, plain(event.short_name()));
        event
            .event_type
            .detail
            .shape()
            .into_iter()
            .for_each(|shape| text_cell(ui, weak(&shape.text()).small()));
    });
    let titles = [
        timeline.title_of(gpu, &gpu.processes[process]),
        cost.neighbour_text(gpu),
    ];
    for (title, process) in titles.iter().zip([process, cost.neighbour]) {
        cells.col(|ui| text_cell(ui, tinted(ui, title, tint(ui, process))));
    }
    for text in &neighbour_cells(cost) {
        cells.col(|ui| number_cell(ui, text));
    }
    cells.col(|ui| {
        paint_alone_and_beside(
            ui,
            ui.max_rect().shrink(2.0),
            cost,
            tint(ui, cost.neighbour),
        )
    });
    let response = row_response(
        cells,
        &format!("{} beside {}", event.short_name(), titles[1]),
    );
    let response = response.on_hover_ui(|ui| {
        let (shortest, longest) = (duration(cost.extent.0), duration(cost.extent.1));
        let help = format!(
            "Durations run from {shortest} to {longest}; grey is alone. A slowdown needs {FEWEST_RUNS} runs on each side. Click for the longest run beside."
        );
        ui.label(plain(event.full_name()));
        ui.label(weak(&help).small());
    });
    trace
        .reveal(computed, cost.longest)
        .filter(|_| response.clicked())
}
