//! Beside the table: one row's GPU time by the shapes of its inputs, and by kernel.

use egui::{Align, Label, Layout, Ui};
use egui_extras::{Column, TableRow};

use crate::analysis::{Grouping, RangeBreakdown, RangeRow};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns};
use crate::text::{count, duration};
use crate::ui::action::{Action, Declaration};
use crate::ui::panels::tabs::sortable_table::{ROW_HEIGHT, table_with_name_column};
use crate::ui::state::{Computed, ShownTrace};
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{
    number_cell, plain, right_aligned, row_response, strong, text_cell, weak,
};

// In points.
const COUNT_WIDTH: f32 = 44.0;
const TIME_WIDTH: f32 = 58.0;

/// A line of the list.
enum Line<'a> {
    Heading(&'static str),
    Part {
        name: &'a str,
        detail: &'a str,
        count: u64,
        time: Ns,
        example: EventRef,
    },
}

pub fn breakdown_ui(ui: &mut Ui, trace: ShownTrace, grouping: Grouping, actions: &mut Vec<Action>) {
    let Some(computed) = trace.derived.programs.chosen_range() else {
        return;
    };
    let Some(chosen) = &computed.value else {
        return;
    };

    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            heading_ui(ui, trace, computed, &chosen.row, grouping, actions);
        });
    });

    let lines = lines_of(&computed.analysis.timeline, &chosen.breakdown);
    if lines.is_empty() {
        ui.label(weak("It launched nothing here."));
        return;
    }

    let table = table_with_name_column(ui, "breakdown")
        .striped(false)
        .column(Column::exact(COUNT_WIDTH))
        .column(Column::exact(TIME_WIDTH));
    table.body(|body| {
        body.rows(ROW_HEIGHT, lines.len(), |mut cells| {
            let line = &lines[cells.index()];
            if let Some(clicked) = line_ui(&mut cells, line) {
                actions.extend(trace.reveal(computed, clicked));
            }
        });
    });
}

/// From right to left.
fn heading_ui<T>(
    ui: &mut Ui,
    trace: ShownTrace,
    computed: &Computed<T>,
    row: &RangeRow,
    grouping: Grouping,
    actions: &mut Vec<Action>,
) {
    let go = ui
        .link("Go to it")
        .on_hover_text("To the one that launched the most");
    if go.clicked() {
        actions.extend(trace.reveal(computed, row.heaviest));
    }

    // Steps go by their joined name.
    let could_be_step = grouping == Grouping::SimilarNames && !row.is_operator;
    if could_be_step && ui.link("Use as steps").clicked() {
        actions.push(Action::Declare(Declaration::StepName(Some(
            row.name.clone(),
        ))));
        actions.push(Action::ShowTab(Tab::Steps));
    }

    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(strong(&row.name, text_size::BODY)).truncate());
    });
}

fn lines_of<'a>(timeline: &'a Timeline, breakdown: &'a RangeBreakdown) -> Vec<Line<'a>> {
    let mut lines = Vec::new();

    if breakdown.has_shapes() {
        lines.push(Line::Heading("By input shapes"));
        for row in &breakdown.by_inputs {
            lines.push(Line::Part {
                name: row.inputs.shapes.as_deref().unwrap_or("not recorded"),
                detail: row.inputs.types.as_deref().unwrap_or_default(),
                count: row.count,
                time: row.totals.time(),
                example: row.example,
            });
        }
    }

    if !breakdown.by_work.is_empty() {
        lines.push(Line::Heading("By kernel or copy"));
        for row in &breakdown.by_work {
            let work = timeline.event(row.example);
            lines.push(Line::Part {
                name: work.short_name(),
                detail: work.full_name(),
                count: row.totals.count(),
                time: row.totals.time(),
                example: row.example,
            });
        }
    }

    lines
}

/// Returns the line's event if it was clicked.
fn line_ui(cells: &mut TableRow, line: &Line) -> Option<EventRef> {
    match *line {
        Line::Heading(title) => {
            cells.col(|ui| text_cell(ui, weak(title).small()));
            for title in ["Count", "GPU"] {
                cells.col(|ui| right_aligned(ui, |ui| text_cell(ui, weak(title).small())));
            }
            None
        }
        Line::Part {
            name,
            detail,
            count: how_many,
            time,
            example,
        } => {
            cells.col(|ui| text_cell(ui, plain(name)));
            cells.col(|ui| number_cell(ui, &count(how_many)));
            cells.col(|ui| number_cell(ui, &duration(time)));

            let response = row_response(cells, name).on_hover_ui(|ui| {
                ui.label(plain(name));
                ui.label(weak(detail).small());
            });
            response.clicked().then_some(example)
        }
    }
}
