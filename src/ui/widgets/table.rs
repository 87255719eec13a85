//! The cells, rows and headers of the tabs' tables.

use egui::{Align, Button, Label, Layout, Response, RichText, Role, Sense, Ui, WidgetInfo};
use egui_extras::{Column, Table, TableBuilder, TableRow};

use super::controls::right_aligned;
use super::text::{plain, weak};
use crate::ui::table_choices::Sort;

// In points.
const HEADER_HEIGHT: f32 = 22.0;
const WIDEST_NUMBER_COLUMN: f32 = 80.0;
const NARROWEST_FIRST_COLUMN: f32 = 40.0;

/// How many times as wide as a column of numbers a column of names is, except for the first.
const NAME_COLUMN_FACTOR: f32 = 1.6;

/// Text that is too long is cut, with no tooltip of its own, since the row has one.
pub fn text_cell(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).truncate().show_tooltip_when_elided(false));
}

pub fn number_cell(ui: &mut Ui, text: &str) {
    right_aligned(ui, |ui| ui.label(plain(text)));
}

/// A striped table with clickable rows, which has no columns yet.
pub fn clickable_table(ui: &mut Ui) -> TableBuilder<'_> {
    TableBuilder::new(ui)
        .striped(true)
        .sense(Sense::click())
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::left_to_right(Align::Center))
}

/// A table of figures with its header.
///
/// Its first `name_count` columns hold names, and the others numbers. The very first takes the room
/// that the rest leave.
pub fn figures_table<'a>(ui: &'a mut Ui, titles: &[&str], name_count: usize) -> Table<'a> {
    let number_count = titles.len() - name_count;

    // A name is given two and a half times the room of a number.
    let share_count = number_count as f32 + 2.5 * name_count as f32;
    let number_width = (ui.available_width() / share_count).min(WIDEST_NUMBER_COLUMN);

    let first_column = Column::remainder().at_least(NARROWEST_FIRST_COLUMN);
    let name_column = Column::exact(NAME_COLUMN_FACTOR * number_width);
    let number_column = Column::exact(number_width);
    let table = clickable_table(ui)
        .id_salt(titles)
        .column(first_column.clip(true))
        .columns(name_column.clip(true), name_count - 1)
        .columns(number_column.clip(true), number_count);

    with_titles(table, titles, name_count)
}

/// Adds a header in which the first `name_count` titles are at the left, and the others at the right.
pub fn with_titles<'a>(table: TableBuilder<'a>, titles: &[&str], name_count: usize) -> Table<'a> {
    let (name_titles, number_titles) = titles.split_at(name_count);
    table.header(HEADER_HEIGHT, |mut header| {
        for title in name_titles {
            header.col(|ui| text_cell(ui, weak(title).small()));
        }
        for title in number_titles {
            header.col(|ui| right_aligned(ui, |ui| text_cell(ui, weak(title).small())));
        }
    })
}

/// A row of [`figures_table`] that is only text. The first cell names it.
pub fn text_row_ui(cells: &mut TableRow, texts: &[String], name_count: usize) -> Response {
    let (names, numbers) = texts.split_at(name_count);

    for name in names {
        cells.col(|ui| text_cell(ui, plain(name)));
    }
    for number in numbers {
        cells.col(|ui| number_cell(ui, number));
    }
    row_response(cells, &texts[0])
}

/// The response of a whole table row, named for screen readers.
pub fn row_response(cells: &TableRow, name: &str) -> Response {
    let response = cells.response();
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Row of {name}")));
    response
}

/// The title of a column that the table can be sorted by. Returns the new order if it was clicked.
pub fn sort_header<Order: Copy + PartialEq>(
    ui: &mut Ui,
    title: &str,
    by: Order,
    is_numeric: bool,
    current: Sort<Order>,
) -> Option<Sort<Order>> {
    let is_sorted_by = current.by == by;
    let text = if is_sorted_by {
        let arrow = if current.is_descending { '↓' } else { '↑' };
        plain(&format!("{title} {arrow}"))
    } else {
        weak(title)
    };

    let button = Button::new(text).frame(false);
    let response = if is_numeric {
        right_aligned(ui, |ui| ui.add(button))
    } else {
        ui.add(button)
    };
    let response = response.accessible_name(format!("Sort by {title}"));
    if !response.clicked() {
        return None;
    }

    // Another click turns the order round. Numbers start with the largest.
    let is_descending = if is_sorted_by {
        !current.is_descending
    } else {
        is_numeric
    };
    Some(Sort { by, is_descending })
}
