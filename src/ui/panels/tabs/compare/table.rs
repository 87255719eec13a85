//! The table of the Compare tab. Each thing that is compared has one row for each run.

use std::sync::Arc;

use egui::Ui;
use egui_extras::TableRow;

use crate::analysis::{Analysis, ComparedRow};
use crate::export::{ComparedCells, RunFacts};
use crate::harmonize::GpuId;
use crate::ui::action::Action;
use crate::ui::state::{ComparisonList, Computed, Derived, ShownTrace};
use crate::ui::widgets::{figures_table, number_cell, plain, row_response, text_cell, weak};

/// In points.
const ROW_HEIGHT: f32 = 21.0;

pub fn table_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    list: &Computed<ComparisonList>,
    actions: &mut Vec<Action>,
) {
    figures_table(ui, &ComparedCells::TITLES, ComparedCells::NAME_COUNT).body(|body| {
        body.rows(ROW_HEIGHT, list.value.rows.len(), |mut cells| {
            row_ui(&mut cells, trace, list, actions);
        });
    });
}

fn row_ui(
    cells: &mut TableRow,
    trace: ShownTrace,
    list: &Computed<ComparisonList>,
    actions: &mut Vec<Action>,
) {
    let position = cells.index();
    let row = &list.value.rows[position];
    let repeats_item = position > 0 && list.value.rows[position - 1].item == row.item;
    let texts = ComparedCells::of(&list.analysis.timeline, row);

    cells.col(|ui| {
        if !repeats_item {
            text_cell(ui, plain(&texts.what));
        }
    });
    cells.col(|ui| text_cell(ui, plain(&texts.process)));
    cells.col(|ui| text_cell(ui, plain(&texts.run)));
    for figure in &texts.figures {
        cells.col(|ui| number_cell(ui, figure));
    }

    let response = row_response(cells, &format!("{} in {}", texts.what, texts.run))
        .on_hover_ui(|ui| tooltip_ui(ui, trace.derived, &list.analysis, row));
    if response.clicked()
        && let Some(reveal) = trace.reveal(list, row.longest)
    {
        actions.push(reveal);
    }
}

fn tooltip_ui(ui: &mut Ui, derived: &Derived, analysis: &Arc<Analysis>, row: &ComparedRow) {
    ui.label(plain(&row.item.name));

    if let Some(facts) = facts_of(derived, analysis, row.gpu) {
        ui.label(weak(&format!(
            "{}: {}; busy {}, overlap {}; caps {}",
            facts.title, facts.sharing, facts.busy, facts.overlap, facts.caps
        )));
    }
    if let Some(baseline) = row.baseline {
        let name = &analysis.timeline.runs[baseline];
        ui.label(weak(&format!("Changes are against {name}.")));
    }
}

fn facts_of(derived: &Derived, analysis: &Arc<Analysis>, gpu: GpuId) -> Option<RunFacts> {
    let figures = derived.figures()?;

    // An id holds only within one analysis, so there are no facts while the figures are of another.
    if !Arc::ptr_eq(&figures.analysis, analysis) {
        return None;
    }
    RunFacts::of(&analysis.timeline.gpus[gpu], &figures.value.gpus[gpu])
}
