//! The Kernels tab: statistics for each kernel name in each process.

use egui::{Label, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::launcher::launcher_ui;
use super::sortable_table::{
    HEADER_HEIGHT, ROW_HEIGHT, SortableColumn, header_ui, table_with_name_column,
};
use crate::analysis::{KernelBounds, KernelRow, RowBound, Tally};
use crate::harmonize::Timeline;
use crate::model::{NameId, ProcessKey, demangled, template_arguments};
use crate::text::{count, counted, duration, percent};
use crate::ui::action::{Action, SelectAction, TableAction};
use crate::ui::panels::kernel_bound::outcome_ui;
use crate::ui::panels::profiled_kernels::profiled_table_ui;
use crate::ui::state::{Computed, KernelList, ShownTrace};
use crate::ui::style::theme;
use crate::ui::table_choices::{KernelOrder, Sort};
use crate::ui::widgets::{number_cell, plain, row_response, text_cell, tinted, weak};

const COLUMNS: [SortableColumn<KernelOrder>; 8] = [
    SortableColumn::of_text("Kernel", KernelOrder::Name),
    SortableColumn::of_text("Process", KernelOrder::Process),
    SortableColumn::of_numbers("Count", KernelOrder::Count),
    SortableColumn::of_numbers("Total", KernelOrder::Total),
    SortableColumn::of_numbers("Min", KernelOrder::Min),
    SortableColumn::of_numbers("Median", KernelOrder::Median),
    SortableColumn::of_numbers("p99", KernelOrder::P99),
    SortableColumn::of_numbers("Max", KernelOrder::Max),
];

/// With a report of Nsight Compute, the bound follows the process.
const BOUND_POSITION: usize = 2;
const BOUND_COLUMN: SortableColumn<KernelOrder> =
    SortableColumn::of_text("Bound by", KernelOrder::Bound);
/// In points.
const BOUND_WIDTH: f32 = 140.0;
/// In points, with some to spare.
const DIGIT_WIDTH: f32 = 8.5;

/// Template arguments follow a kernel's name if more points than this are free in its cell.
const ROOM_FOR_ARGUMENTS: f32 = 60.0;

const ROW_HELP: &str = "Click to go to its longest run. Double-click to find all runs.";

/// What tells one row of the table from the others.
#[derive(PartialEq)]
struct KernelOfProcess {
    process: ProcessKey,
    name: NameId,
}

pub fn kernels_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    sort: Sort<KernelOrder>,
    actions: &mut Vec<Action>,
) {
    if trace.analysis.has_only_profiled_kernels() {
        ui.label(weak(KernelBounds::WITHOUT_TRACE).small());
        profiled_table_ui(ui, trace);
        return;
    }
    launcher_ui(ui, trace, actions);

    let Some(list) = trace.derived.kernels() else {
        ui.label(weak("Counting…"));
        return;
    };
    graphs_note_ui(ui, trace);

    let rows = &list.value.rows;
    if rows.is_empty() {
        let text = match trace.selection.query() {
            "" => "No kernels here.",
            _ => "No kernel here matches the search.",
        };
        ui.label(weak(text));
        return;
    }
    if rows.iter().any(|row| row.is_clipped) {
        ui.label(weak(KernelRow::CLIPPED_NOTE).small());
    }

    let timeline = &list.analysis.timeline;
    let mut columns = COLUMNS.to_vec();
    if let Some(bounds) = &list.value.bounds {
        matched_note_ui(ui, timeline, bounds);
        columns.insert(BOUND_POSITION, BOUND_COLUMN);
    }

    let table = sized_table(ui, &list.value).header(HEADER_HEIGHT, |mut header| {
        if let Some(chosen) = header_ui(&mut header, &columns, sort) {
            actions.push(Action::Table(TableAction::SortKernels(chosen)));
        }
    });

    let selected = selected_kernel(trace, timeline);
    table.body(|body| {
        body.rows(ROW_HEIGHT, rows.len(), |mut cells| {
            let row = &rows[cells.index()];
            cells.set_selected(selected == Some(kernel_of(timeline, row)));

            cells_ui(&mut cells, trace, list, row);
            respond_to_row(&cells, trace, list, row, actions);
        });
    });
}

fn graphs_note_ui(ui: &mut Ui, trace: ShownTrace) {
    let Some(figures) = trace.derived.figures() else {
        return;
    };

    let mut graphs = Tally::default();
    for gpu in &figures.value.gpus {
        graphs.add(gpu.total(|process| process.graphs));
    }

    if graphs.count > 0 && trace.selection.launcher.is_none() {
        let note = format!(
            "Another {} went to {}, whose kernels were not traced.",
            duration(graphs.sum),
            counted(graphs.count, "whole graph")
        );
        ui.label(weak(&note).small());
    }
}

/// One line, so that it leaves the table its room. The tooltip has all of it.
fn matched_note_ui(ui: &mut Ui, timeline: &Timeline, bounds: &KernelBounds) {
    let sentences = bounds.sentences(timeline);
    let line = Label::new(weak(&sentences.join(" ")).small()).truncate();

    ui.add(line.show_tooltip_when_elided(false))
        .on_hover_ui(|ui| {
            for sentence in &sentences {
                ui.label(plain(sentence));
            }
        });
}

fn sized_table<'a>(ui: &'a mut Ui, list: &KernelList) -> TableBuilder<'a> {
    let count_width = (ui.available_width() / 15.0).min(74.0);
    let process_width = 1.8 * count_width;
    let total_width = 122.0;
    let duration_width = count_width.max(56.0);

    let bound_count = usize::from(list.bounds.is_some());

    table_with_name_column(ui, &format!("kernels {bound_count}"))
        .column(Column::exact(process_width).clip(true))
        .columns(Column::exact(BOUND_WIDTH).clip(true), bound_count)
        .column(Column::exact(count_width.max(width_of_largest_count(list))))
        .column(Column::exact(total_width))
        .columns(Column::exact(duration_width), 4)
}

fn width_of_largest_count(list: &KernelList) -> f32 {
    let largest = list.rows.iter().map(|row| row.count).max().unwrap_or(0);
    DIGIT_WIDTH * count(largest).len() as f32
}

/// `listed` is the timeline that the rows are of, which may be older than the one on show.
fn selected_kernel(trace: ShownTrace, listed: &Timeline) -> Option<KernelOfProcess> {
    let event = listed.find_again(&trace.analysis.timeline, trace.selection.event?)?;
    let (_, process) = listed.owner_of(event.track)?;

    Some(KernelOfProcess {
        process: process.key,
        name: listed.event(event).event_type.name,
    })
}

fn kernel_of(timeline: &Timeline, row: &KernelRow) -> KernelOfProcess {
    KernelOfProcess {
        process: timeline.gpus[row.gpu].processes[row.process].key,
        name: row.name,
    }
}

fn cells_ui(cells: &mut TableRow, trace: ShownTrace, list: &Computed<KernelList>, row: &KernelRow) {
    let timeline = &list.analysis.timeline;

    let names = &timeline.source(row.source).names;
    cells.col(|ui| {
        text_cell(ui, plain(names.short(row.name)));
        if ui.available_width() > ROOM_FOR_ARGUMENTS {
            text_cell(ui, weak(&template_arguments(names.full(row.name))).small());
        }
    });

    let gpu = &timeline.gpus[row.gpu];
    let process = &gpu.processes[row.process];
    cells.col(|ui| {
        let tint = theme(ui.ctx()).process(trace.lane_settings(), process.key);
        text_cell(ui, tinted(ui, &timeline.title_of(gpu, process), tint));
    });

    if let Some(bounds) = &list.value.bounds {
        let label = bounds.of_row(row).map(|bound| bound.label(row.total));
        cells.col(|ui| text_cell(ui, plain(&label.unwrap_or_default())));
    }

    let share = percent(row.total, list.value.total);
    let total = format!("{} · {share}", row.total_text());
    cells.col(|ui| number_cell(ui, &count(row.count)));
    cells.col(|ui| number_cell(ui, &total));
    for time in [row.min, row.median, row.p99, row.max] {
        cells.col(|ui| number_cell(ui, &duration(time)));
    }
}

fn respond_to_row(
    cells: &TableRow,
    trace: ShownTrace,
    list: &Computed<KernelList>,
    row: &KernelRow,
    actions: &mut Vec<Action>,
) {
    let names = &list.analysis.timeline.source(row.source).names;
    let full_name = names.full(row.name);

    let response = row_response(cells, names.short(row.name)).on_hover_ui(|ui| {
        ui.label(plain(&demangled(full_name)));
        ui.label(weak(&format!(
            "Category: {}",
            list.analysis.category_name(row.longest)
        )));
        if let Some(bound) = list.value.bounds.as_ref().and_then(|all| all.of_row(row)) {
            row_bound_ui(ui, &list.analysis.timeline, bound, row);
        }
        ui.label(weak(ROW_HELP).small());
    });

    if response.double_clicked() {
        let quoted_name = format!("\"{full_name}\"");
        actions.push(Action::Select(SelectAction::Search(quoted_name)));
    } else if response.clicked()
        && let Some(reveal) = trace.reveal(list, row.longest)
    {
        actions.push(reveal);
    }
}

fn row_bound_ui(ui: &mut Ui, timeline: &Timeline, bound: &RowBound, row: &KernelRow) {
    outcome_ui(ui, timeline, &bound.outcome);

    if bound.is_partial(row.total) {
        ui.label(weak(&bound.partial_text(row.total)).small());
    }
}
