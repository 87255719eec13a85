//! The table of the Ranges tab, with a row for each name in each process.

use egui::Ui;
use egui_extras::{Column, TableRow};

use crate::analysis::RangeRow;
use crate::text::{count, counted, duration, percent};
use crate::ui::action::{Action, TableAction};
use crate::ui::panels::tabs::sortable_table::{
    HEADER_HEIGHT, ROW_HEIGHT, SortableColumn, header_ui, table_with_name_column,
};
use crate::ui::state::{Computed, RangeList, RangeTable, ShownTrace};
use crate::ui::table_choices::{RangeName, RangeOrder};
use crate::ui::widgets::{number_cell, plain, row_response, text_cell, weak};

const COLUMNS: [SortableColumn<RangeOrder>; 5] = [
    SortableColumn::of_text("Range", RangeOrder::Name),
    SortableColumn::of_numbers("Count", RangeOrder::Count),
    SortableColumn::of_numbers("CPU", RangeOrder::CpuTime),
    SortableColumn::of_numbers("GPU", RangeOrder::GpuTime),
    SortableColumn::of_numbers("Direct", RangeOrder::Direct),
];

// In points.
const COUNT_WIDTH: f32 = 52.0;
const TIME_WIDTH: f32 = 62.0;

const ROW_HELP: &str = "GPU is the time of the work that it launched. Direct is the part that no \
    range within it launched. Click for its shapes and kernels, and double-click to go to it.";

pub fn table_ui(ui: &mut Ui, trace: ShownTrace, shown: &RangeTable, actions: &mut Vec<Action>) {
    let RangeTable { list, sort, rows } = shown;
    if rows.is_empty() {
        let is_searching = !trace.selection.query().is_empty();
        ui.label(weak(if is_searching {
            "No range here has a name that matches. The Events tab also searches arguments."
        } else {
            "No ranges here."
        }));
        return;
    }

    let table = table_with_name_column(ui, "ranges")
        .column(Column::exact(COUNT_WIDTH))
        .columns(Column::exact(TIME_WIDTH), 3);
    let table = table.header(HEADER_HEIGHT, |mut header| {
        if let Some(chosen) = header_ui(&mut header, &COLUMNS, *sort) {
            actions.push(Action::Table(TableAction::SortRanges(chosen)));
        }
    });

    let chosen = trace
        .derived
        .programs
        .chosen_range()
        .and_then(|it| it.value.as_ref());
    table.body(|body| {
        body.rows(ROW_HEIGHT, rows.len(), |mut cells| {
            let row = &rows[cells.index()];
            cells.set_selected(
                chosen.is_some_and(|it| it.row.program == row.program && it.row.name == row.name),
            );

            cells_ui(&mut cells, list, row);
            respond_to_row(&cells, trace, list, row, actions);
        });
    });
}

fn cells_ui(cells: &mut TableRow, list: &Computed<RangeList>, row: &RangeRow) {
    cells.col(|ui| {
        if list.value.profile.trees.len() > 1 {
            text_cell(ui, weak(&list.analysis.program_title(row.program)).small());
        }
        text_cell(ui, plain(&row.name));
    });

    cells.col(|ui| number_cell(ui, &count(row.count)));
    for time in [row.cpu_covered, row.total.time(), row.direct.time()] {
        cells.col(|ui| number_cell(ui, &duration(time)));
    }
}

fn respond_to_row(
    cells: &TableRow,
    trace: ShownTrace,
    list: &Computed<RangeList>,
    row: &RangeRow,
    actions: &mut Vec<Action>,
) {
    let response = row_response(cells, &row.name).on_hover_ui(|ui| {
        let whole = list.value.profile.time_of(row.program);
        let share = percent(row.total.time(), whole);
        let kernels = counted(row.total.kernels.count, "kernel");

        ui.label(plain(&row.name));
        ui.label(format!("{kernels}, and {share} of its process's GPU time"));
        ui.label(weak(ROW_HELP).small());
    });

    if response.double_clicked() {
        actions.extend(trace.reveal(list, row.heaviest));
    } else if response.clicked() {
        let name = RangeName {
            program: list.analysis.programs[row.program].key,
            name: row.name.clone(),
        };
        actions.push(Action::Table(TableAction::BreakDown(name)));
    }
}
