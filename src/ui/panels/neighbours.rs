//! The Neighbours tab: each kernel's duration alone, and beside each other process.

use std::sync::Arc;

use egui::Ui;
use egui_extras::TableRow;

use super::histogram::paint_alone_and_beside;
use crate::analysis::{FEWEST_RUNS, NameFilter};
use crate::export::neighbour_cells;
use crate::harmonize::{GpuId, ProcessId};
use crate::text::duration;
use crate::ui::action::Action;
use crate::ui::derived::{Answers, Computed, Scope};
use crate::ui::state::State;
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

/// A GPU, a process and one of its costs.
type Place = (GpuId, ProcessId, usize);

pub fn neighbours_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some((scope, computed)) = state.derived.statistics.latest() else {
        return drop(ui.label(weak("Counting…")));
    };
    // Many processes give too many rows to list in every frame.
    let (id, key) = (
        ui.scope_id().with("rows"),
        (scope.clone(), state.query.clone()),
    );
    let known = ui
        .data(|data| data.get_temp::<((Scope, String), Arc<[Place]>)>(id))
        .filter(|(known, _)| *known == key);
    let rows = known.map_or_else(|| matching_places(computed, &state.query), |(_, rows)| rows);
    ui.data_mut(|data| data.insert_temp(id, (key, rows.clone())));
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
            actions.extend(row_ui(&mut cells, state, computed, place));
        });
    });
}

fn matching_places(computed: &Computed<Answers>, query: &str) -> Arc<[Place]> {
    let (timeline, mut places) = (&computed.analysis.timeline, Vec::new());
    let filter = NameFilter::new(timeline, query);
    for (gpu, totals) in computed.value.gpus.iter_enumerated() {
        for (process, totals) in totals.processes.iter_enumerated() {
            let costs = totals.neighbours.iter().enumerate();
            let accepted = costs
                .filter(|(_, cost)| filter.for_source(cost.longest.track.source)(cost.type_id));
            places.extend(accepted.map(|(cost, _)| (gpu, process, cost)));
        }
    }
    places.into()
}

fn row_ui(
    cells: &mut TableRow,
    state: &State,
    computed: &Computed<Answers>,
    (gpu, process, cost): Place,
) -> Option<Action> {
    let (timeline, cost) = (
        &computed.analysis.timeline,
        &computed.value.gpus[gpu].processes[process].neighbours[cost],
    );
    let (gpu, event) = (&timeline.gpus[gpu], timeline.event(cost.longest));
    let tint = |ui: &Ui, process: ProcessId| {
        theme(ui.ctx()).process(&state.lane_settings, gpu.processes[process].key)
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
    computed
        .reveal(state, cost.longest)
        .filter(|_| response.clicked())
}
