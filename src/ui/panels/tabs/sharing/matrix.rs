//! The overlap of each two processes, as a matrix with a row and a column for each process.
//!
//! Cells shrink to squares with a tooltip, so that 48 clients still fit.

use egui::{
    Align2, FontId, Pos2, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::grid::{GAP_ABOVE_TABLE, ROOM_FOR_SCROLL_BAR};
use crate::analysis::{GpuStatistics, Pair, Verdict};
use crate::harmonize::{Gpu, ProcessId};
use crate::model::{Evidence, LaneKey, LaneSettings, Ns};
use crate::scene::{Color, TextStyle, font};
use crate::text::{duration, percent, printable};
use crate::ui::action::{Action, Move};
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{strong, weak, with_code};

/// With fewer processes, the time bar already says it all.
const FEWEST_PROCESSES: usize = 3;
const MOST_TALL_ROWS: usize = 16;

/// Only every so many columns have a number when they are narrow.
const NUMBERING_STEP: usize = 5;

// In points.
const NAME_WIDTH: f32 = 170.0;
const GAP_AFTER_NAME: f32 = 8.0;
const HEADER_HEIGHT: f32 = 16.0;
const TALL_ROW: f32 = 20.0;
const LOW_ROW: f32 = 13.0;
const NARROWEST_CELL: f32 = 4.0;
const WIDEST_CELL: f32 = 64.0;
const ROOM_FOR_NUMBER: f32 = 15.0;
const ROOM_FOR_SHARE: f32 = 44.0;
const CELL_MARGIN: f32 = 0.5;
const TEXT_SIZE: f32 = 10.5;

// A cell has this much of its verdict's colour at least, and gains the rest with its share.
const FAINTEST_TINT: f32 = 0.15;
const TINT_BY_SHARE: f32 = 0.85;

const LEGEND: &str = "Overlap, as a share of the row's busy time. Green: together. \
                      Amber: in turns. Grey: not known.";

/// Where the matrix is on screen.
struct MatrixLayout {
    /// The processes of the rows, and so of the columns, in ascending order.
    processes: Vec<ProcessId>,
    /// Includes the names and the column numbers.
    area: Rect,
    cell_size: Vec2,
}

impl MatrixLayout {
    fn cell(&self, row: usize, column: usize) -> Rect {
        let origin = self.area.min + vec2(NAME_WIDTH, HEADER_HEIGHT);
        let corner = origin + vec2(column as f32, row as f32) * self.cell_size;
        Rect::from_min_size(corner, self.cell_size).shrink(CELL_MARGIN)
    }

    fn position_of(&self, process: ProcessId) -> Option<usize> {
        self.processes.binary_search(&process).ok()
    }
}

pub fn matrix_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
    actions: &mut Vec<Action>,
) {
    let mut processes: Vec<ProcessId> = gpu.processes.keys().collect();
    processes.retain(|&process| statistics.processes[process].busy > 0);
    if processes.len() < FEWEST_PROCESSES {
        return;
    }
    let Some(largest_pair) = statistics.sharing.pairs.first() else {
        return;
    };

    ui.add_space(GAP_ABOVE_TABLE);
    ui.label(weak(LEGEND).small());

    let cell_size = cell_size(ui.available_width(), processes.len());
    let size = vec2(NAME_WIDTH, HEADER_HEIGHT) + processes.len() as f32 * cell_size;
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| {
        let most = pair_text(gpu, largest_pair);
        let label = format!("Overlap matrix. Most: {}", printable(&most));
        WidgetInfo::labeled(Role::Image, true, label)
    });

    let layout = MatrixLayout {
        processes,
        area,
        cell_size,
    };
    for (position, &id) in layout.processes.iter().enumerate() {
        let process = &gpu.processes[id];
        let tint = theme(ui.ctx()).process(lane_settings, process.key);

        paint_row_name(ui, &layout, position, &process.narrow_title(), tint);
        paint_column_number(ui, &layout, position);
        paint_empty_row(ui, &layout, position);
    }

    if let Some(hovered) = paint_pairs(ui, &layout, statistics, response.hover_pos()) {
        respond_to_pair(response, gpu, hovered, actions);
    }
}

fn cell_size(available_width: f32, process_count: usize) -> Vec2 {
    let room = available_width - NAME_WIDTH - ROOM_FOR_SCROLL_BAR;
    let width = (room / process_count as f32).clamp(NARROWEST_CELL, WIDEST_CELL);

    let height = if process_count > MOST_TALL_ROWS {
        LOW_ROW
    } else {
        TALL_ROW
    };
    vec2(width.floor(), height)
}

fn paint_row_name(ui: &Ui, layout: &MatrixLayout, row: usize, title: &str, tint: Color) {
    let name = format!("{}  {}", row + 1, printable(title));
    let style = TextStyle::new(TEXT_SIZE, tint);
    let Some((fitted, _)) = font::fit(&name, style, NAME_WIDTH - GAP_AFTER_NAME) else {
        return;
    };

    let start = pos2(layout.area.left(), layout.cell(row, 0).center().y);
    let ink = theme(ui.ctx()).legible(tint);
    paint_text(ui, start, Align2::LEFT_CENTER, &fitted, ink);
}

fn paint_column_number(ui: &Ui, layout: &MatrixLayout, column: usize) {
    let number = column + 1;

    if layout.cell_size.x >= ROOM_FOR_NUMBER || number.is_multiple_of(NUMBERING_STEP) {
        let top = pos2(layout.cell(0, column).center().x, layout.area.top());
        let ink = theme(ui.ctx()).weak;
        paint_text(ui, top, Align2::CENTER_TOP, &number.to_string(), ink);
    }
}

fn paint_empty_row(ui: &Ui, layout: &MatrixLayout, row: usize) {
    let theme = theme(ui.ctx());
    let last_column = layout.processes.len() - 1;
    let whole_row = layout.cell(row, 0).union(layout.cell(row, last_column));
    let diagonal = layout.cell(row, row);

    ui.painter()
        .rect_filled(whole_row, 0.0, color(theme.canvas));
    ui.painter().rect_filled(diagonal, 0.0, color(theme.header));
}

/// Paints the two cells of each pair, and returns the pair under the pointer.
fn paint_pairs<'a>(
    ui: &Ui,
    layout: &MatrixLayout,
    statistics: &'a GpuStatistics,
    pointer: Option<Pos2>,
) -> Option<&'a Pair> {
    let mut hovered = None;

    for pair in &statistics.sharing.pairs {
        let positions = pair.overlap.pair.map(|process| layout.position_of(process));
        let [Some(first), Some(second)] = positions else {
            continue;
        };

        for (row, column) in [(first, second), (second, first)] {
            let cell = layout.cell(row, column);
            let busy = statistics.processes[layout.processes[row]].busy;
            paint_cell(ui, layout, cell, pair, busy);

            if pointer.is_some_and(|pointer| cell.expand(CELL_MARGIN).contains(pointer)) {
                let stroke = (1.0, color(theme(ui.ctx()).text));
                ui.painter()
                    .rect_stroke(cell, 0.0, stroke, StrokeKind::Inside);
                hovered = Some(pair);
            }
        }
    }
    hovered
}

/// `busy` is the busy time of the row's process.
fn paint_cell(ui: &Ui, layout: &MatrixLayout, cell: Rect, pair: &Pair, busy: Ns) {
    let theme = theme(ui.ctx());
    let tint = match pair.verdict {
        Verdict::Concurrent => theme.together,
        Verdict::TimeSliced => theme.warning,
        _ => theme.contended,
    };

    let fraction = (pair.overlap.total as f64 / busy as f64) as f32;
    let fill = theme
        .canvas
        .mixed(tint, FAINTEST_TINT + TINT_BY_SHARE * fraction);
    ui.painter().rect_filled(cell, 0.0, color(fill));

    if layout.cell_size.x >= ROOM_FOR_SHARE {
        let share = percent(pair.overlap.total, busy);
        paint_text(ui, cell.center(), Align2::CENTER_CENTER, &share, fill.ink());
    }
}

fn paint_text(ui: &Ui, place: Pos2, anchor: Align2, text: &str, ink: Color) {
    let font = FontId::proportional(TEXT_SIZE);
    ui.painter().text(place, anchor, text, font, color(ink));
}

fn respond_to_pair(matrix: Response, gpu: &Gpu, pair: &Pair, actions: &mut Vec<Action>) {
    if matrix.clicked() {
        let lane = LaneKey::Gpu(gpu.key());
        actions.push(Action::Move(Move::Show(pair.overlap.longest, lane)));
    }

    matrix.on_hover_ui_at_pointer(|ui| {
        ui.label(strong(&pair_text(gpu, pair), text_size::BODY));
        ui.label(with_code(ui, &pair.reason.to_string(), text_size::BODY));
        ui.label(weak("Click to go to their longest overlap.").small());
    });
}

fn pair_text(gpu: &Gpu, pair: &Pair) -> String {
    let [first, second] = pair.overlap.pair.map(|id| &gpu.processes[id].title);
    let overlap = duration(pair.overlap.total);

    let mut text = format!("{first} and {second}: {overlap}, {}", pair.verdict.label());
    if pair.evidence != Evidence::None {
        text += &format!(" ({})", pair.evidence.label_on(&gpu.info));
    }
    text
}
