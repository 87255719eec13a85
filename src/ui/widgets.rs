//! Small pieces that several panels use. Text from traces passes through `printable` here.

use egui::text::LayoutJob;
use egui::{
    Align, Button, FontSelection, Frame, Key, Label, Layout, Margin, Response, RichText, Role,
    Sense, TextStyle, Ui, WidgetInfo,
};
use egui_extras::{Column, Table, TableBuilder};

use super::style::{bold, color, theme};
use super::tab::Sort;
use crate::scene::Color;
use crate::text::printable;

pub fn plain(text: &str) -> RichText {
    RichText::new(printable(text))
}

pub fn weak(text: &str) -> RichText {
    plain(text).weak()
}

pub fn strong(text: &str, size: f32) -> RichText {
    plain(text).font(bold(size))
}

/// What stands between backticks is set as code.
pub fn with_code(ui: &Ui, text: &str, size: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    // A number stays on one line with its percent sign.
    for (index, part) in text.replace(" %", "\u{a0}%").split('`').enumerate() {
        let part = if index % 2 == 1 {
            plain(part).monospace().size(0.92 * size)
        } else {
            plain(part).size(size)
        };
        part.append_to(&mut job, ui.style(), FontSelection::Default, Align::Center);
    }
    job
}

pub fn weak_with_code(ui: &Ui, text: &str) -> LayoutJob {
    let mut job = with_code(ui, text, TextStyle::Body.resolve(ui.style()).size);
    job.sections
        .iter_mut()
        .for_each(|section| section.format.color = ui.visuals().weak_text_color());
    job
}

pub fn tinted(ui: &Ui, text: &str, tint: Color) -> RichText {
    plain(text).color(color(theme(ui.ctx()).legible(tint)))
}

/// The one that a dialog or page is for.
pub fn main_button(ui: &Ui, text: &str, size: f32) -> Button<'static> {
    let accent = theme(ui.ctx()).accent;
    Button::new(strong(text, size).color(color(accent.ink()))).fill(color(accent))
}

/// Whether Enter was pressed in a dialog, and no button or choice has the focus to take it.
pub fn is_submitted(ui: &Ui) -> bool {
    let is_free = ui.ctx().text_edit_focused() || ui.memory(|memory| memory.focused().is_none());
    is_free && ui.input(|input| input.key_pressed(Key::Enter))
}

pub fn search_field_id() -> egui::Id {
    egui::Id::unique("search field")
}

pub fn right_aligned<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents)
        .inner
}

/// A box with a coloured edge.
pub fn card(ui: &mut Ui, edge: Color, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new()
        .fill(color(theme(ui.ctx()).canvas))
        .corner_radius(5);
    let shown = frame
        .inner_margin(Margin {
            left: 14,
            right: 10,
            top: 9,
            bottom: 9,
        })
        .show(ui, |ui| {
            ui.take_available_width();
            contents(ui);
        });
    ui.painter().rect_filled(
        shown
            .response
            .rect
            .with_max_x(shown.response.rect.left() + 3.0),
        1.5,
        color(edge),
    );
}

/// A name at the left and its value at the right.
pub fn fact(ui: &mut Ui, name: &str, value: &str) -> Response {
    let row = ui.horizontal(|ui| {
        ui.label(weak(name));
        right_aligned(ui, |ui| ui.add(Label::new(plain(value)).truncate()))
    });
    row.inner
}

pub fn text_cell(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).truncate().show_tooltip_when_elided(false));
}

pub fn number_cell(ui: &mut Ui, text: &str) {
    right_aligned(ui, |ui| ui.label(text));
}

/// A striped table with clickable rows, whose first `names` columns share the room that the numbers leave.
pub fn figures_table<'a>(ui: &'a mut Ui, titles: &[&str], names: usize) -> Table<'a> {
    let unit = (ui.available_width() / (titles.len() + 2 * names) as f32).min(80.0);
    let table = TableBuilder::new(ui)
        .id_salt(titles)
        .striped(true)
        .sense(Sense::click())
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    let table = table
        .cell_layout(Layout::left_to_right(Align::Center))
        .column(Column::remainder().at_least(40.0).clip(true));
    let table = table
        .columns(Column::exact(1.6 * unit).clip(true), names - 1)
        .columns(Column::exact(unit).clip(true), titles.len() - names);
    table.header(22.0, |mut header| {
        for (index, title) in titles.iter().enumerate() {
            header.col(|ui| {
                if index < names {
                    text_cell(ui, weak(title).small())
                } else {
                    right_aligned(ui, |ui| text_cell(ui, weak(title).small()))
                }
            });
        }
    })
}

/// The response of a whole table row, named for screen readers.
pub fn row_response(cells: &egui_extras::TableRow, name: &str) -> Response {
    let response = cells.response();
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Row of {name}")));
    response
}

/// A column's title. Returns the new order if it was clicked; numbers start with the largest.
pub fn sort_header<T: Copy + PartialEq>(
    ui: &mut Ui,
    title: &str,
    by: T,
    is_numeric: bool,
    current: Sort<T>,
) -> Option<Sort<T>> {
    let text = match (current.by == by, current.is_descending) {
        (true, true) => plain(&format!("{title} ↓")),
        (true, false) => plain(&format!("{title} ↑")),
        (false, _) => weak(title),
    };
    let button = |ui: &mut Ui| {
        ui.add(Button::new(text).frame(false))
            .accessible_name(format!("Sort by {title}"))
    };
    let response = if is_numeric {
        right_aligned(ui, button)
    } else {
        button(ui)
    };
    response.clicked().then_some(Sort {
        by,
        is_descending: if current.by == by {
            !current.is_descending
        } else {
            is_numeric
        },
    })
}
