//! What a comparison leads with: the span, step and request times of each run, marked better or worse.

use egui::Ui;
use egui_extras::Column;

use crate::analysis::Judgement;
use crate::export::{OUTCOME_TITLES, outcome_cells};
use crate::ui::panels::tabs::sortable_table::{ROW_HEIGHT, table_with_name_column};
use crate::ui::state::{ComparisonList, Computed};
use crate::ui::style::theme;
use crate::ui::widgets::{plain, right_aligned, text_row_ui, tinted, weak, with_titles};

// In points.
const NAME_WIDTH: f32 = 150.0;
const NUMBER_WIDTH: f32 = 70.0;
const CHANGE_WIDTH: f32 = 160.0;

const NAME_COLUMN_COUNT: usize = 3;

pub fn overall_ui(ui: &mut Ui, list: &Computed<ComparisonList>) {
    let outcomes = &list.value.outcomes;
    if outcomes.is_empty() {
        ui.label(weak("No two runs have GPU work here."));
        return;
    }

    for &run in &list.value.unrelated_runs {
        let note = list.analysis.timeline.unrelated_run_note(run);
        ui.colored_label(ui.visuals().warn_fg_color, plain(&format!("{note}.")));
    }

    let table = table_with_name_column(ui, "outcomes")
        .columns(Column::exact(NAME_WIDTH).clip(true), NAME_COLUMN_COUNT - 1)
        .columns(Column::exact(NUMBER_WIDTH), 2)
        .column(Column::exact(CHANGE_WIDTH));

    with_titles(table, &OUTCOME_TITLES, NAME_COLUMN_COUNT).body(|body| {
        body.rows(ROW_HEIGHT, outcomes.len(), |mut cells| {
            let outcome = &outcomes[cells.index()];
            let mut texts = outcome_cells(&list.analysis.timeline, outcome);
            let change = texts.pop().unwrap_or_default();

            text_row_ui(&mut cells, &texts, NAME_COLUMN_COUNT);
            cells.col(|ui| change_ui(ui, &change, outcome.change.judgement()));
        });
    });
}

fn change_ui(ui: &mut Ui, text: &str, judgement: Option<Judgement>) {
    let theme = theme(ui.ctx());
    let styled = match judgement {
        Some(Judgement::Better) => tinted(ui, text, theme.together),
        Some(Judgement::Worse) => tinted(ui, text, theme.error),
        _ => weak(text),
    };

    right_aligned(ui, |ui| ui.label(styled));
}
