//! The kernels of Nsight Compute's reports by themselves, for when no trace has any.

use egui::Ui;
use egui_extras::Column;

use super::kernel_bound::bound_ui;
use crate::analysis::{Bound, KernelBounds, NameFilter, ProfiledRef};
use crate::export::ProfiledColumns;
use crate::model::{ProfiledKernel, demangled};
use crate::platform::Wanted;
use crate::ui::action::{Action, FileAction};
use crate::ui::state::ShownTrace;
use crate::ui::text_size;
use crate::ui::widgets::{clickable_table, plain, strong, text_row_ui, weak, with_titles};

// In points.
const ROW_HEIGHT: f32 = 21.0;
const NARROWEST_NAME: f32 = 100.0;
const LAUNCH_WIDTH: f32 = 190.0;
const BOUND_WIDTH: f32 = 120.0;
const REPORT_WIDTH: f32 = 130.0;
const NUMBER_WIDTH: f32 = 66.0;

/// Takes the timeline's place while only reports are open.
pub fn reports_page_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    ui.label(strong(
        "Kernels profiled by Nsight Compute",
        text_size::TITLE,
    ));
    ui.label(weak(KernelBounds::WITHOUT_TRACE));
    ui.add_space(4.0);

    if ui.button("Add a trace…").clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Files,
            replaces: false,
        }));
    }
    ui.add_space(8.0);
    profiled_table_ui(ui, trace);
}

pub fn profiled_table_ui(ui: &mut Ui, trace: ShownTrace) {
    let timeline = &trace.analysis.timeline;
    let columns = ProfiledColumns(timeline);
    let titles = columns.titles();
    let report_count = usize::from(columns.names_reports());
    let number_count = titles.len() - columns.text_count();

    let table = clickable_table(ui)
        .id_salt(("profiled kernels", report_count))
        .column(Column::remainder().at_least(NARROWEST_NAME).clip(true))
        .column(Column::exact(LAUNCH_WIDTH).clip(true))
        .column(Column::exact(BOUND_WIDTH).clip(true))
        .columns(Column::exact(REPORT_WIDTH).clip(true), report_count)
        .columns(Column::exact(NUMBER_WIDTH), number_count);

    let kernels = matching_kernels(trace);
    with_titles(table, &titles, columns.text_count()).body(|body| {
        body.rows(ROW_HEIGHT, kernels.len(), |mut cells| {
            let profiled = kernels[cells.index()];

            text_row_ui(&mut cells, &columns.cells(profiled), columns.text_count())
                .on_hover_ui(|ui| tooltip_ui(ui, profiled.kernel(timeline)));
        });
    });
}

fn matching_kernels(trace: ShownTrace) -> Vec<ProfiledRef> {
    let accepts = NameFilter::test_for(trace.selection.query());

    let mut kernels = Vec::new();
    for &profiled in &trace.analysis.kernel_matches.profiled {
        let kernel = profiled.kernel(&trace.analysis.timeline);
        if accepts(&kernel.launch.name, &kernel.launch.name) {
            kernels.push(profiled);
        }
    }
    kernels
}

fn tooltip_ui(ui: &mut Ui, kernel: &ProfiledKernel) {
    ui.label(plain(&demangled(&kernel.launch.name)));
    ui.label(weak(&format!("On {}", kernel.launch.gpu)));

    if let Some(bound) = Bound::of(&kernel.metrics) {
        bound_ui(ui, bound, kernel);
    }
}
