//! The Steps tab: which step was slowest and why, and a stacked bar with the budget of each.

use std::cmp::Reverse;

use egui::{ComboBox, ScrollArea, Ui};

use crate::analysis::{Analysis, BudgetPart, Place, StepTable};
use crate::model::{Declarations, LaneKey, Span};
use crate::text::{duration, percent};
use crate::ui::action::{Action, Declaration, TableAction};
use crate::ui::state::{Computed, ShownTrace};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{
    plain, right_aligned, side_by_side, strong, swatch, text_cell, weak, weak_with_code,
};
use go_to::go_to_step;

mod chart;
mod go_to;

/// The share of the width that the bars take, beside their legend.
const CHART_SHARE: f32 = 0.7;

/// In points.
const LEGEND_ROW_HEIGHT: f32 = 16.0;

const NO_STEPS: &str = "No steps were found here. Put a range around each step, or choose one in the \
    Ranges tab with \"Use as steps\". Steps must not overlap.";

/// `chosen` is the lane of a process.
pub fn steps_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    chosen: Option<LaneKey>,
    declarations: &Declarations,
    actions: &mut Vec<Action>,
) {
    let Some(tables) = trace.derived.programs.steps() else {
        ui.label(weak("Counting…"));
        return;
    };

    let Some(position) = shown_position(tables, chosen) else {
        ui.label(weak_with_code(ui, NO_STEPS));
        automatic_steps_ui(ui, declarations, actions);
        return;
    };
    let analysis = &tables.analysis;
    let table = &tables.value[position];

    if let Some(text) = table.slowest_text(analysis) {
        ui.label(strong(&text, text_size::BODY));
    }
    ui.horizontal_wrapped(|ui| {
        process_choice_ui(ui, tables, position, actions);
        ui.label(weak(&table.overview()));
        if let Some(note) = table.copies_note(analysis) {
            ui.label(weak_with_code(ui, note));
        }
        slowest_link_ui(ui, analysis, table, actions);
        automatic_steps_ui(ui, declarations, actions);
    });

    let visible = trace.view.viewport().span();
    let [mut left, mut right] = side_by_side(ui, CHART_SHARE);
    chart::chart_ui(&mut left, analysis, table, visible, actions);
    ScrollArea::vertical()
        .min_scrolled_height(0.0)
        .show(&mut right, |ui| legend_ui(ui, analysis, table, visible));
}

/// The user's choice, or else the process with the slowest step of all.
fn shown_position(tables: &Computed<Vec<StepTable>>, chosen: Option<LaneKey>) -> Option<usize> {
    let Computed {
        analysis,
        value: tables,
    } = tables;
    let is_chosen = |table: &StepTable| Some(lane_of(analysis, table.place)) == chosen;

    let longest_step = |table: &StepTable| {
        let row = table.slowest.map_or(0, |slowest| slowest.row);
        table.rows[row].budget.total()
    };
    let slowest =
        (0..tables.len()).min_by_key(|&position| Reverse(longest_step(&tables[position])));

    tables.iter().position(is_chosen).or(slowest)
}

fn lane_of(analysis: &Analysis, place: Place) -> LaneKey {
    LaneKey::Process(
        analysis.timeline.gpus[place.gpu].key(),
        analysis.process(place).key,
    )
}

fn slowest_link_ui(ui: &mut Ui, analysis: &Analysis, table: &StepTable, actions: &mut Vec<Action>) {
    if let Some(slowest) = table.slowest
        && ui.link("Go to the slowest").clicked()
    {
        actions.push(go_to_step(
            analysis,
            table.place,
            table.rows[slowest.row].step.span,
        ));
    }
}

fn process_choice_ui(
    ui: &mut Ui,
    tables: &Computed<Vec<StepTable>>,
    shown: usize,
    actions: &mut Vec<Action>,
) {
    if tables.value.len() == 1 {
        return;
    }

    let title_at =
        |position: usize| plain(&tables.analysis.place_title(tables.value[position].place));
    let choice = ComboBox::from_id_salt("steps of")
        .selected_text(title_at(shown))
        .show_ui(ui, |ui| {
            for position in 0..tables.value.len() {
                if ui
                    .selectable_label(position == shown, title_at(position))
                    .clicked()
                {
                    let lane = lane_of(&tables.analysis, tables.value[position].place);
                    actions.push(Action::Table(TableAction::ShowStepsOf(lane)));
                }
            }
        });
    choice
        .response
        .accessible_name("Process whose steps are shown");
}

fn automatic_steps_ui(ui: &mut Ui, declarations: &Declarations, actions: &mut Vec<Action>) {
    if declarations.step_name.is_some() && ui.link("Find the steps automatically").clicked() {
        actions.push(Action::Declare(Declaration::StepName(None)));
    }
}

/// Each part with its share, the largest first. It is of the one step in view, or else of them all.
fn legend_ui(ui: &mut Ui, analysis: &Analysis, table: &StepTable, visible: Span) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = LEGEND_ROW_HEIGHT;

    let mut in_view = table
        .rows
        .iter()
        .filter(|row| chart::is_in_view(row, visible));
    let (title, total) = match (in_view.next(), in_view.next()) {
        (Some(row), None) => (analysis.step_title(&row.step, row.position), &row.budget),
        _ => ("All steps".to_owned(), &table.total),
    };
    text_cell(ui, weak(&title).small());

    let mut parts = BudgetPart::ALL.to_vec();
    parts.retain(|&part| total[part] > 0);
    parts.sort_by_key(|&part| Reverse(total[part]));

    for part in parts {
        ui.horizontal(|ui| {
            swatch(ui, theme(ui.ctx()).budget_part(part));
            ui.label(plain(part.label()).small())
                .on_hover_text(part.explanation());

            let share = plain(&percent(total[part], total.total())).small();
            right_aligned(ui, |ui| {
                ui.label(share).on_hover_text(duration(total[part]))
            });
        });
    }
}
