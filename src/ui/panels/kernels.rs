//! The Kernels tab: statistics per name and process.

use egui::{Align, Layout, Sense, Ui};
use egui_extras::{Column, TableBuilder};

use crate::analysis::KernelRow;
use crate::model::template_arguments;
use crate::text::{count, duration, percent};
use crate::ui::action::{Action, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::tab::KernelOrder;
use crate::ui::tab::Sort;
use crate::ui::widgets::{number_cell, plain, row_response, sort_header, text_cell, tinted, weak};

const COLUMNS: [(&str, KernelOrder); 8] = [
    ("Kernel", KernelOrder::Name),
    ("Process", KernelOrder::Process),
    ("Count", KernelOrder::Count),
    ("Total", KernelOrder::Total),
    ("Min", KernelOrder::Min),
    ("Median", KernelOrder::Median),
    ("p99", KernelOrder::P99),
    ("Max", KernelOrder::Max),
];

pub fn kernels_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    sort: Sort<KernelOrder>,
    actions: &mut Vec<Action>,
) {
    let Some(computed) = trace.derived.kernels() else {
        return drop(ui.label(weak("Counting…")));
    };
    let (timeline, list, theme) = (
        &computed.analysis.timeline,
        &computed.value,
        theme(ui.ctx()),
    );
    if list.rows.is_empty() {
        return drop(ui.label(weak("No kernels here.")));
    }
    if list.rows.iter().any(|row| row.is_clipped) {
        ui.label(weak(KernelRow::CLIPPED_NOTE).small());
    }

    let selected = trace
        .selection
        .event
        .and_then(|event| timeline.find_again(&trace.analysis.timeline, event));
    let selected = selected.and_then(|event| {
        Some((
            timeline.owner_of(event.track)?.1.key,
            timeline.event(event).event_type.name,
        ))
    });
    let unit = (ui.available_width() / 15.0).min(74.0);
    let table = TableBuilder::new(ui)
        .id_salt("kernels")
        .striped(true)
        .sense(Sense::click())
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::left_to_right(Align::Center));
    let table = table
        .column(Column::remainder().at_least(100.0).clip(true))
        .column(Column::exact(1.8 * unit).clip(true))
        .column(Column::exact(unit))
        .column(Column::exact(122.0))
        .columns(Column::exact(unit.max(56.0)), 4);
    let table = table.header(22.0, |mut header| {
        for (index, (title, order)) in COLUMNS.into_iter().enumerate() {
            header.col(|ui| {
                actions.extend(
                    sort_header(ui, title, order, index >= 2, sort).map(Action::SortKernels),
                )
            });
        }
    });
    table.body(|body| {
        body.rows(21.0, list.rows.len(), |mut cells| {
            let row = &list.rows[cells.index()];
            let (names, process) = (
                &timeline.source(row.source).names,
                &timeline.gpus[row.gpu].processes[row.process],
            );
            cells.set_selected(selected == Some((process.key, row.name)));
            cells.col(|ui| {
                text_cell(ui, plain(names.short(row.name)));
                if ui.available_width() > 60.0 {
                    text_cell(ui, weak(template_arguments(names.full(row.name))).small());
                }
            });
            cells.col(|ui| {
                text_cell(
                    ui,
                    tinted(
                        ui,
                        &timeline.title_of(&timeline.gpus[row.gpu], process),
                        theme.process(trace.lane_settings(), process.key),
                    ),
                )
            });
            let total = format!("{} · {}", row.total_text(), percent(row.total, list.total));
            for text in [count(row.count), total]
                .into_iter()
                .chain([row.min, row.median, row.p99, row.max].map(duration))
            {
                cells.col(|ui| number_cell(ui, &text));
            }
            let response = row_response(&cells, names.short(row.name)).on_hover_ui(|ui| {
                ui.label(plain(names.full(row.name)));
                ui.label(
                    weak("Click to go to its longest run. Double-click to find all runs.").small(),
                );
            });
            if response.double_clicked() {
                actions.push(Action::Select(SelectAction::Search(format!(
                    "\"{}\"",
                    names.full(row.name)
                ))));
            } else if response.clicked() {
                actions.extend(trace.reveal(computed, row.longest));
            }
        });
    });
}
