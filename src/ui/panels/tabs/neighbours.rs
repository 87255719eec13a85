//! The Neighbours tab: each kernel's duration alone, and beside each other process.

use egui::Ui;
use egui_extras::TableRow;

use crate::analysis::{FEWEST_EXECUTIONS, NeighbourCost};
use crate::export::neighbour_cells;
use crate::harmonize::{Event, ProcessId};
use crate::text::duration;
use crate::ui::action::Action;
use crate::ui::panels::histogram::paint_alone_and_beside;
use crate::ui::state::{Computed, NeighbourPlace, RangeFigures, ShownTrace};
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
const NAME_COLUMN_COUNT: usize = 3;

// In points.
const ROW_HEIGHT: f32 = 22.0;
const HISTOGRAM_MARGIN: f32 = 2.0;

pub fn neighbours_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(list) = trace.derived.neighbours() else {
        ui.label(weak("Counting…"));
        return;
    };
    if list.rows.is_empty() {
        why_empty_ui(ui, &list.figures.value);
        return;
    }

    figures_table(ui, &TITLES, NAME_COLUMN_COUNT).body(|body| {
        body.rows(ROW_HEIGHT, list.rows.len(), |mut cells| {
            let place = list.rows[cells.index()];
            row_ui(&mut cells, trace, &list.figures, place, actions);
        });
    });
}

fn why_empty_ui(ui: &mut Ui, figures: &RangeFigures) {
    let processes = || figures.gpus.iter().flat_map(|gpu| &gpu.processes);

    if processes().any(|process| !process.neighbours.is_empty()) {
        ui.label(weak("No kernel with a neighbour matches the search."));
        return;
    }

    ui.label(weak(
        "No kernel here spent half of its time beside another process's work or turns.",
    ));
    if processes().any(|process| process.switched_out.is_some_and(|time| time > 0)) {
        ui.label(weak(
            "The Sharing tab says how long kernels were switched out, and who held the GPU.",
        ));
    }
}

fn row_ui(
    cells: &mut TableRow,
    trace: ShownTrace,
    figures: &Computed<RangeFigures>,
    place: NeighbourPlace,
    actions: &mut Vec<Action>,
) {
    let timeline = &figures.analysis.timeline;
    let gpu = &timeline.gpus[place.gpu];
    let cost = &figures.value.gpus[place.gpu].processes[place.process].neighbours[place.cost];

    let kernel = timeline.event(cost.longest);
    let process_title = timeline.title_of(gpu, &gpu.processes[place.process]);
    let neighbour_title = cost.neighbour_text(gpu);
    let tint_of = |ui: &Ui, process: ProcessId| {
        theme(ui.ctx()).process(trace.lane_settings(), gpu.processes[process].key)
    };

    cells.col(|ui| kernel_name_ui(ui, &kernel));
    cells.col(|ui| text_cell(ui, tinted(ui, &process_title, tint_of(ui, place.process))));
    cells.col(|ui| {
        let tint = tint_of(ui, cost.neighbour);
        text_cell(ui, tinted(ui, &neighbour_title, tint));
    });
    for text in neighbour_cells(cost) {
        cells.col(|ui| number_cell(ui, &text));
    }
    cells.col(|ui| {
        let area = ui.max_rect().shrink(HISTOGRAM_MARGIN);
        paint_alone_and_beside(ui, area, cost, tint_of(ui, cost.neighbour));
    });

    let row_name = format!("{} beside {neighbour_title}", kernel.short_name());
    let response = row_response(cells, &row_name).on_hover_ui(|ui| tooltip_ui(ui, &kernel, cost));
    if response.clicked()
        && let Some(reveal) = trace.reveal(figures, cost.longest)
    {
        actions.push(reveal);
    }
}

fn kernel_name_ui(ui: &mut Ui, kernel: &Event) {
    text_cell(ui, plain(kernel.short_name()));

    if let Some(shape) = kernel.event_type.detail.shape() {
        text_cell(ui, weak(&shape.text()).small());
    }
}

fn tooltip_ui(ui: &mut Ui, kernel: &Event, cost: &NeighbourCost) {
    let help = format!(
        "Durations run from {} to {}; grey is alone. A slowdown needs {FEWEST_EXECUTIONS} runs on each \
         side. Click for the longest run beside.",
        duration(cost.bins.shortest),
        duration(cost.bins.longest)
    );

    ui.label(plain(kernel.full_name()));
    ui.label(weak(&help).small());
}
