//! The Neighbours tab: each kernel's duration alone, and beside each other process, stream or kernel.

use egui::{Response, Ui};
use egui_extras::TableRow;

use crate::analysis::{FEWEST_EXECUTIONS, NeighbourCost, OwnCost, OwnNeighbourKind};
use crate::export::neighbour_cells;
use crate::harmonize::{Event, ProcessId, Timeline};
use crate::scene::Color;
use crate::text::duration;
use crate::ui::action::{Action, TableAction};
use crate::ui::panels::histogram::paint_alone_and_beside;
use crate::ui::state::{RangeFigures, ShownTrace};
use crate::ui::style::theme;
use crate::ui::tab::has_overlapping_streams;
use crate::ui::table_choices::Beside;
use crate::ui::widgets::{
    figures_table, number_cell, plain, row_response, switch, text_cell, tinted, weak,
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

const CHOICES: [(&str, Beside); 3] = [
    ("another process", Beside::Process),
    ("another stream", Beside::Own(OwnNeighbourKind::Stream)),
    ("another kernel", Beside::Own(OwnNeighbourKind::Kernel)),
];

/// Who pays a cost or causes it.
struct Party {
    title: String,
    tint: Color,
}

pub fn neighbours_ui(ui: &mut Ui, trace: ShownTrace, beside: Beside, actions: &mut Vec<Action>) {
    if has_overlapping_streams(trace.analysis) || beside != Beside::Process {
        ui.horizontal(|ui| {
            ui.label(weak("Each kernel alone, and beside"));
            if let Some(chosen) = switch(ui, &CHOICES, beside) {
                actions.push(Action::Table(TableAction::SetBeside(chosen)));
            }
        });
    }

    match beside {
        Beside::Process => processes_ui(ui, trace, actions),
        Beside::Own(_) => own_neighbours_ui(ui, trace, actions),
    }
}

fn processes_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(list) = trace.derived.neighbours() else {
        ui.label(weak("Counting…"));
        return;
    };
    if list.rows.is_empty() {
        why_empty_ui(ui, &list.figures.value);
        return;
    }

    let theme = theme(ui.ctx());
    let figures = &list.figures;
    let timeline = &figures.analysis.timeline;

    figures_table(ui, &TITLES, NAME_COLUMN_COUNT).body(|body| {
        body.rows(ROW_HEIGHT, list.rows.len(), |mut cells| {
            let place = list.rows[cells.index()];
            let gpu = &timeline.gpus[place.gpu];
            let cost =
                &figures.value.gpus[place.gpu].processes[place.process].neighbours[place.cost];

            let tint_of = |process: ProcessId| {
                theme.process(trace.lane_settings(), gpu.processes[process].key)
            };
            let payer = Party {
                title: timeline.title_of(gpu, &gpu.processes[place.process]),
                tint: tint_of(place.process),
            };
            let neighbour = Party {
                title: cost.neighbour_text(gpu),
                tint: tint_of(cost.neighbour),
            };

            if row_ui(&mut cells, timeline, cost, [payer, neighbour]).clicked() {
                actions.extend(trace.reveal(figures, cost.longest));
            }
        });
    });
}

fn own_neighbours_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(costs) = trace.derived.programs.own_costs() else {
        ui.label(weak("Counting…"));
        return;
    };
    if costs.value.is_empty() {
        ui.label(weak(
            "No kernel here spent half of its time beside another stream of its process.",
        ));
        return;
    }

    let theme = theme(ui.ctx());
    let analysis = &costs.analysis;

    figures_table(ui, &TITLES, NAME_COLUMN_COUNT).body(|body| {
        body.rows(ROW_HEIGHT, costs.value.len(), |mut cells| {
            let OwnCost { place, cost } = &costs.value[cells.index()];

            let tint = theme.process(trace.lane_settings(), analysis.process(*place).key);
            let payer = Party {
                title: analysis.place_title(*place),
                tint,
            };
            let neighbour = Party {
                title: cost.own_neighbour_text(&analysis.timeline),
                tint,
            };

            if row_ui(&mut cells, &analysis.timeline, cost, [payer, neighbour]).clicked() {
                actions.extend(trace.reveal(costs, cost.longest));
            }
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

fn row_ui<Neighbour>(
    cells: &mut TableRow,
    timeline: &Timeline,
    cost: &NeighbourCost<Neighbour>,
    [payer, neighbour]: [Party; 2],
) -> Response {
    let kernel = timeline.event(cost.longest);

    cells.col(|ui| kernel_name_ui(ui, &kernel));
    for party in [&payer, &neighbour] {
        cells.col(|ui| text_cell(ui, tinted(ui, &party.title, party.tint)));
    }
    for text in neighbour_cells(cost) {
        cells.col(|ui| number_cell(ui, &text));
    }
    cells.col(|ui| {
        let area = ui.max_rect().shrink(HISTOGRAM_MARGIN);
        paint_alone_and_beside(ui, area, cost, neighbour.tint);
    });

    let row_name = format!("{} beside {}", kernel.short_name(), neighbour.title);
    row_response(cells, &row_name).on_hover_ui(|ui| tooltip_ui(ui, &kernel, &neighbour.title, cost))
}

fn kernel_name_ui(ui: &mut Ui, kernel: &Event) {
    text_cell(ui, plain(kernel.short_name()));

    if let Some(shape) = kernel.event_type.detail.shape() {
        text_cell(ui, weak(&shape.text()).small());
    }
}

fn tooltip_ui<Neighbour>(
    ui: &mut Ui,
    kernel: &Event,
    neighbour: &str,
    cost: &NeighbourCost<Neighbour>,
) {
    let help = format!(
        "Durations run from {} to {}; grey is alone. A slowdown needs {FEWEST_EXECUTIONS} runs on each \
         side. Click for the longest run beside.",
        duration(cost.bins.shortest),
        duration(cost.bins.longest)
    );

    ui.label(plain(kernel.full_name()));
    ui.label(plain(&format!("Beside {neighbour}")));
    ui.label(weak(&help).small());
}
