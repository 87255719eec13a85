//! The form that all tables of the Sharing tab have: a column of names, then columns of figures.

use egui::{Grid, TextWrapMode, Ui};

use crate::ui::widgets::{number_cell, right_aligned, weak};

// In points.
pub const ROW_HEIGHT: f32 = 19.0;
pub const GAP_ABOVE_TABLE: f32 = 6.0;
pub const ROOM_FOR_SCROLL_BAR: f32 = 12.0;
const GAP_BETWEEN_COLUMNS: f32 = 8.0;

/// Stands in a cell that has no figure.
pub const NO_FIGURE: &str = "–";

pub struct FigureColumn {
    pub title: &'static str,
    /// The title's tooltip.
    pub meaning: &'static str,
}

/// `name_title` heads the column of names, and also tells this grid from others in the same `ui`.
pub fn grid_ui(
    ui: &mut Ui,
    name_title: &str,
    columns: &[FigureColumn],
    rows_ui: impl FnOnce(&mut Ui),
) {
    let column_count = 1 + columns.len();
    let room = ui.available_width() - ROOM_FOR_SCROLL_BAR;
    let column_width = room / column_count as f32 - GAP_BETWEEN_COLUMNS;

    let grid = Grid::new(name_title)
        .min_col_width(column_width)
        .max_col_width(column_width)
        .min_row_height(ROW_HEIGHT);
    grid.show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        header_ui(ui, name_title, columns);
        rows_ui(ui);
    });
}

fn header_ui(ui: &mut Ui, name_title: &str, columns: &[FigureColumn]) {
    ui.label(weak(name_title).small());
    for column in columns {
        let title = weak(column.title).small();
        right_aligned(ui, |ui| ui.label(title).on_hover_text(column.meaning));
    }
    ui.end_row();
}

pub fn optional_cell(ui: &mut Ui, figure: Option<String>) {
    number_cell(ui, figure.as_deref().unwrap_or(NO_FIGURE));
}
