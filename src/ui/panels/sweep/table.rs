//! The table of a sweep: each program in each setting, with a button for every run.

use egui::{Align, Button, Layout, ScrollArea, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::parts::ResultParts;
use crate::analysis::{MeasuredRun, SweepResult};
use crate::export::{SWEEP_TITLES, sweep_cells};
use crate::model::Setting;
use crate::ui::action::Action;
use crate::ui::style::theme;
use crate::ui::sweep_action::SweepAction;
use crate::ui::text_size;
use crate::ui::widgets::{number_cell, plain, strong, text_cell, tinted, with_titles};

// In points.
const COLUMN_WIDTHS: [f32; SWEEP_TITLES.len()] = [
    100.0, 84.0, 104.0, 80.0, 58.0, 80.0, 58.0, 80.0, 80.0, 54.0, 64.0,
];
const ROW_HEIGHT: f32 = 20.0;
/// The columns with the gaps between them.
pub const TABLE_WIDTH: f32 = 930.0;

const NAME_COLUMN_COUNT: usize = 2;

/// One row. Only the first of a setting has the buttons of its runs.
struct SweepRow {
    cells: Vec<String>,
    runs_of: Option<Setting>,
    is_recommended: bool,
}

pub fn table_ui(ui: &mut Ui, parts: ResultParts, actions: &mut Vec<Action>) {
    let mut table = TableBuilder::new(ui)
        .id_salt("sweep")
        .striped(true)
        .vscroll(false)
        .cell_layout(Layout::left_to_right(Align::Center));
    for width in COLUMN_WIDTHS {
        table = table.column(Column::exact(width).clip(true));
    }

    with_titles(table, &SWEEP_TITLES, NAME_COLUMN_COUNT).body(|mut body| {
        for row in rows(parts) {
            body.row(ROW_HEIGHT, |mut cells| {
                row_ui(&mut cells, &row, parts, actions);
            });
        }
    });
}

fn rows(parts: ResultParts) -> Vec<SweepRow> {
    let result = parts.result;
    let recommended = match result.advice() {
        Some(advice) if !parts.is_running => Some(&advice.chosen.setting),
        _ => None,
    };

    let mut rows = Vec::new();
    for setting in result.sweep.settings() {
        for (position, cells) in cells_of(result, &setting).into_iter().enumerate() {
            rows.push(SweepRow {
                cells,
                runs_of: (position == 0).then(|| setting.clone()),
                is_recommended: recommended == Some(&setting),
            });
        }
    }
    rows
}

/// A setting with no run that counts still has its names.
fn cells_of(result: &SweepResult, setting: &Setting) -> Vec<Vec<String>> {
    if let Some(figures) = result.settings.iter().find(|it| it.setting == *setting) {
        return sweep_cells(result, figures);
    }

    let plan = &result.sweep.plan;
    let mut cells = match setting {
        Setting::Alone(command) => vec!["Alone".into(), plan.program_name(*command)],
        _ => vec![plan.setting_name(setting)],
    };
    cells.resize(SWEEP_TITLES.len(), String::new());
    vec![cells]
}

fn row_ui(cells: &mut TableRow, row: &SweepRow, parts: ResultParts, actions: &mut Vec<Action>) {
    // The last cell is the number of runs, whose place the buttons take.
    let [setting, program, numbers @ .., _] = row.cells.as_slice() else {
        return;
    };

    cells.col(|ui| {
        if row.is_recommended {
            text_cell(ui, strong(setting, text_size::BODY));
        } else {
            text_cell(ui, plain(setting));
        }
    });
    cells.col(|ui| text_cell(ui, plain(program)));
    for number in numbers {
        cells.col(|ui| number_cell(ui, number));
    }

    cells.col(|ui| {
        if let Some(setting) = &row.runs_of {
            runs_ui(ui, setting, parts, actions);
        }
    });
}

/// Many repeats scroll sideways.
fn runs_ui(ui: &mut Ui, setting: &Setting, parts: ResultParts, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding = [5.0, 0.0].into();
    ui.spacing_mut().interact_size.y = ROW_HEIGHT - 4.0;

    ScrollArea::horizontal().show(ui, |ui| {
        for run in &parts.result.runs {
            if run.key.setting == *setting {
                run_button_ui(ui, run, parts, actions);
            }
        }
    });
}

fn run_button_ui(ui: &mut Ui, run: &MeasuredRun, parts: ResultParts, actions: &mut Vec<Action>) {
    let plan = &parts.result.sweep.plan;
    let theme = theme(ui.ctx());
    let name = format!("Timeline of {}", plan.run_title(&run.key));

    let (tint, hint) = match &run.outcome {
        Ok(_) => (theme.accent, name.clone()),
        Err(rejection) => {
            let reason = rejection.text(plan);
            (theme.error, format!("{name}. Not counted: {reason}."))
        }
    };

    let number = run.key.repeat.to_string();
    let button = if parts.shown_run == Some(&run.key) {
        Button::selectable(true, plain(&number))
    } else {
        Button::selectable(false, tinted(ui, &number, tint).underline())
    };

    let response = ui.add(button).accessible_name(name);
    if response.on_hover_text(plain(&hint)).clicked() {
        actions.push(Action::Sweep(SweepAction::ShowRun(run.key.clone())));
    }
}
