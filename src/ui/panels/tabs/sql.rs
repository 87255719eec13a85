//! The SQL tab: a query at the left, and its result at the right.

use egui::{Key, KeyboardShortcut, Modifiers, Response, RichText, ScrollArea, TextEdit, Ui};
use egui_extras::{Column, TableRow};

use super::sortable_table::{HEADER_HEIGHT, ROW_HEIGHT};
use crate::query::{EXAMPLES, QueryResult, QueryValue, RowTarget, schema_text};
use crate::text::counted;
use crate::ui::action::{Action, Move, QueryAction};
use crate::ui::state::{Computed, QueryConsole, ShownTrace};
use crate::ui::text_size;
use crate::ui::widgets::{
    clickable_table, error_text, main_button, plain, right_aligned, row_response, side_by_side,
    text_cell, weak, weak_with_code,
};

/// The share of the width that the query takes.
const EDITOR_SHARE: f32 = 0.42;

// In points.
const NARROWEST_COLUMN: f32 = 90.0;
const WIDEST_MENU: f32 = 560.0;

const RUN_KEYS: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Enter);

const HOW_TO: &str = "Run the query, or choose an example. The tables hold the selected range. A row \
    with an `id` or a `start_ns` leads to the timeline.";

pub fn sql_ui(ui: &mut Ui, trace: ShownTrace, console: &QueryConsole, actions: &mut Vec<Action>) {
    let [mut left, mut right] = side_by_side(ui, EDITOR_SHARE);
    left.horizontal(|ui| buttons_ui(ui, console, actions));
    editor_ui(&mut left, console, actions);

    match console.answer() {
        None => {
            right.label(weak_with_code(&right, HOW_TO));
        }
        Some(Err(error)) => {
            right.label(error_text(ui, &format!("No result: {error}.")));
        }
        Some(Ok(result)) => result_ui(&mut right, trace, result, actions),
    }
}

fn buttons_ui(ui: &mut Ui, console: &QueryConsole, actions: &mut Vec<Action>) {
    if console.is_running() {
        if ui.button("Cancel").clicked() {
            actions.push(Action::Query(QueryAction::Cancel));
        }
    } else {
        let run = ui.add(main_button(ui, "Run", text_size::BODY));
        if run
            .on_hover_text(ui.ctx().format_shortcut(&RUN_KEYS))
            .clicked()
        {
            actions.push(Action::Query(QueryAction::Run));
        }
    }

    ui.menu_button("Examples", |ui| {
        for example in EXAMPLES {
            if ui.button(example.title).clicked() {
                actions.push(Action::Query(QueryAction::Edit(example.sql.into())));
                actions.push(Action::Query(QueryAction::Run));
            }
        }
    });
    ui.menu_button("Tables", |ui| {
        ui.set_width(WIDEST_MENU);
        ui.label(RichText::new(schema_text()).small());
    });

    if console.is_running() {
        ui.label(weak("Running…"));
    } else if let Some(Ok(result)) = console.answer() {
        ui.label(weak(&row_count_text(&result.value)));
    }
}

fn row_count_text(result: &QueryResult) -> String {
    let rows = counted(result.rows.len(), "row");
    if result.is_cut_short {
        format!("The first {rows}")
    } else {
        rows
    }
}

fn editor_ui(ui: &mut Ui, console: &QueryConsole, actions: &mut Vec<Action>) {
    // This comes first, so that the editor does not take the keys for a new line.
    let is_run = ui.input_mut(|input| input.consume_shortcut(&RUN_KEYS));

    let mut text = console.text.clone();
    let size = ui.available_size();
    let editor = TextEdit::multiline(&mut text)
        .font(egui::TextStyle::Monospace)
        .desired_rows(1)
        .desired_width(size.x)
        .min_size(size);

    let area = ScrollArea::vertical()
        .id_salt("query")
        .min_scrolled_height(0.0);
    let response = area
        .show(ui, |ui| ui.add(editor).accessible_name("SQL query"))
        .inner;

    if response.changed() {
        actions.push(Action::Query(QueryAction::Edit(text)));
    }
    if is_run {
        actions.push(Action::Query(QueryAction::Run));
    }
}

fn result_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    result: &Computed<QueryResult>,
    actions: &mut Vec<Action>,
) {
    let QueryResult {
        columns,
        rows,
        targets,
        ..
    } = &result.value;
    let are_numeric: Vec<bool> = (0..columns.len())
        .map(|column| result.value.is_numeric(column))
        .collect();

    // A column of text gets twice the room of one of numbers.
    let share_of = |is_numeric: bool| if is_numeric { 1.0 } else { 2.0 };
    let share_count: f32 = are_numeric.iter().copied().map(share_of).sum();
    let gaps = (columns.len() + 1) as f32 * ui.spacing().item_spacing.x;
    let share_width = ((ui.available_width() - gaps) / share_count).max(NARROWEST_COLUMN);

    ScrollArea::horizontal().id_salt("result").show(ui, |ui| {
        let mut table = clickable_table(ui).id_salt(columns);
        for &is_numeric in &are_numeric {
            table = table.column(Column::exact(share_of(is_numeric) * share_width).clip(true));
        }

        let table = table.header(HEADER_HEIGHT, |mut header| {
            cells_ui(
                &mut header,
                columns.iter().map(|title| weak(title).small()),
                &are_numeric,
            );
        });
        table.body(|body| {
            body.rows(ROW_HEIGHT, rows.len(), |mut cells| {
                let position = cells.index();
                if row_ui(&mut cells, &rows[position], &are_numeric).clicked() {
                    actions.extend(action_for(trace, result, targets[position]));
                }
            });
        });
    });
}

fn row_ui(cells: &mut TableRow, values: &[QueryValue], are_numeric: &[bool]) -> Response {
    let texts: Vec<String> = values.iter().map(cell_text).collect();

    cells_ui(cells, texts.iter().map(|text| plain(text)), are_numeric);
    row_response(cells, &texts[0]).on_hover_ui(|ui| {
        ui.label(plain(&texts.join(" · ")));
    })
}

/// A value may be megabytes long, of which a cell could show nothing more.
fn cell_text(value: &QueryValue) -> String {
    const LONGEST_CELL_BYTES: usize = 500;

    match value {
        QueryValue::Text(text) => text[..text.floor_char_boundary(LONGEST_CELL_BYTES)].to_owned(),
        other => other.to_string(),
    }
}

fn cells_ui(cells: &mut TableRow, texts: impl Iterator<Item = RichText>, are_numeric: &[bool]) {
    for (text, &is_numeric) in texts.zip(are_numeric) {
        cells.col(|ui| {
            if is_numeric {
                right_aligned(ui, |ui| text_cell(ui, text));
            } else {
                text_cell(ui, text);
            }
        });
    }
}

fn action_for(
    trace: ShownTrace,
    result: &Computed<QueryResult>,
    target: Option<RowTarget>,
) -> Option<Action> {
    match target? {
        RowTarget::Event(event) => trace.reveal(result, event),
        RowTarget::Span(span) if span.duration() == 0 => {
            Some(Action::Move(Move::CenterOn(span.start)))
        }
        RowTarget::Span(span) => Some(Action::Move(Move::To(span))),
    }
}
