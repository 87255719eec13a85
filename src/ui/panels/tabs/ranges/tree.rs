//! The launch trees as an outline whose branches open and close.

use egui::collapsing_header::paint_default_icon;
use egui::{Id, Response, Sense, Ui, Vec2};
use egui_extras::TableRow;

use super::node::{Node, roots};
use crate::model::Ns;
use crate::text::{count, duration, percent};
use crate::ui::action::Action;
use crate::ui::panels::tabs::sortable_table::ROW_HEIGHT;
use crate::ui::state::{Computed, RangeList, ShownTrace};
use crate::ui::style::theme;
use crate::ui::widgets::{figures_table, number_cell, plain, row_response, text_cell, tinted};

const TITLES: [&str; 4] = ["Launched in", "GPU time", "Share", "Kernels"];

/// In points.
const INDENT: f32 = 12.0;
/// Deeper rows are not indented further, so that their names stay in sight.
const MOST_INDENTED_LEVELS: usize = 36;

/// A branch starts open if it has more than this fraction of its program's time.
const OPEN_BRANCH_DIVISOR: Ns = 2;

const HELP: &str = "Click to open or close it. Double-click to go to one of them.";

struct OutlineRow<'a> {
    node: Node<'a>,
    depth: usize,
    is_open: bool,
    memory_id: Id,
}

pub fn tree_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    list: &Computed<RangeList>,
    actions: &mut Vec<Action>,
) {
    let rows = visible_rows(ui, list);

    figures_table(ui, &TITLES, 1).body(|body| {
        body.rows(ROW_HEIGHT, rows.len(), |mut cells| {
            let row = &rows[cells.index()];
            let response = row_ui(&mut cells, row);

            if response.clicked() {
                response
                    .ctx
                    .data_mut(|data| data.insert_temp(row.memory_id, !row.is_open));
            }
            if response.double_clicked()
                && let Some(example) = row.node.example()
            {
                actions.extend(trace.reveal(list, example));
            }
        });
    });
}

fn visible_rows<'a>(ui: &Ui, list: &'a Computed<RangeList>) -> Vec<OutlineRow<'a>> {
    let mut rows = Vec::new();
    let mut pending: Vec<_> = roots(list).rev().map(|root| (root, 0)).collect();

    while let Some((node, depth)) = pending.pop() {
        let memory_id = node.memory_id(ui);
        let chosen = ui.data(|data| data.get_temp(memory_id));
        let is_open =
            chosen.unwrap_or(depth == 0 || node.time() > node.whole_time() / OPEN_BRANCH_DIVISOR);

        if is_open {
            pending.extend(node.children().rev().map(|child| (child, depth + 1)));
        }
        rows.push(OutlineRow {
            node,
            depth,
            is_open,
            memory_id,
        });
    }

    rows
}

fn row_ui(cells: &mut TableRow, row: &OutlineRow) -> Response {
    let node = row.node;
    let title = node.title();

    cells.col(|ui| {
        ui.add_space(INDENT * row.depth.min(MOST_INDENTED_LEVELS) as f32);
        let (_, icon) = ui.allocate_exact_size(Vec2::splat(INDENT), Sense::hover());

        if node.is_work() {
            text_cell(ui, tinted(ui, &title, theme(ui.ctx()).accent));
        } else {
            paint_default_icon(ui, f32::from(row.is_open), &icon);
            text_cell(ui, plain(&title));
        }
    });
    cells.col(|ui| number_cell(ui, &duration(node.time())));
    cells.col(|ui| number_cell(ui, &percent(node.time(), node.whole_time())));
    cells.col(|ui| number_cell(ui, &count(node.totals().kernels.count)));

    row_response(cells, &title).on_hover_ui(|ui| node.tooltip_ui(ui, HELP))
}
