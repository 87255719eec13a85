//! The Calls and Copies tabs: statistics for each name in each process.

use egui::Ui;

use super::sortable_table::ROW_HEIGHT;
use crate::analysis::{KernelRow, OperationKind};
use crate::export::{operation_cells, operation_titles};
use crate::ui::action::Action;
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{figures_table, number_cell, plain, row_response, text_cell, weak};

const NAME_TITLES: [&str; 2] = ["Name", "Process"];

pub fn operations_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    kind: OperationKind,
    actions: &mut Vec<Action>,
) {
    let Some(list) = trace.derived.programs.operations(kind) else {
        ui.label(weak("Counting…"));
        return;
    };

    if list.value.is_empty() {
        ui.label(weak(match kind {
            OperationKind::Calls => "No API calls here.",
            OperationKind::Copies => "No copies here.",
        }));
        return;
    }

    if list.value.iter().any(|row| row.is_clipped) {
        ui.label(weak(KernelRow::CLIPPED_NOTE).small());
    }

    let titles = [&NAME_TITLES, operation_titles(kind)].concat();
    figures_table(ui, &titles, NAME_TITLES.len()).body(|body| {
        body.rows(ROW_HEIGHT, list.value.len(), |mut cells| {
            let row = &list.value[cells.index()];
            let name = list.analysis.timeline.event(row.longest).full_name();

            cells.col(|ui| text_cell(ui, plain(name)));
            cells.col(|ui| text_cell(ui, weak(&list.analysis.place_title(row.place))));
            for figure in operation_cells(row, kind) {
                cells.col(|ui| number_cell(ui, &figure));
            }

            if row_response(&cells, name)
                .on_hover_text(help_for(kind))
                .clicked()
            {
                actions.extend(trace.reveal(list, row.longest));
            }
        });
    });
}

fn help_for(kind: OperationKind) -> &'static str {
    match kind {
        OperationKind::Calls => "Times are on the CPU. Click to go to the longest call.",
        OperationKind::Copies => {
            "Hidden is the share of the time in which the process also ran a kernel. \
             Click to go to the longest copy."
        }
    }
}
