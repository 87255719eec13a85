//! Small pieces that several panels use. Text from traces passes through `printable` here.

use std::path::PathBuf;

use eframe::egui::{Align, Button, Label, Layout, Response, RichText, Role, Ui, WidgetInfo};

use super::action::Sort;
use super::style::{bold, color, theme};
use crate::model::text::printable;
use crate::scene::Color;

pub fn plain(text: &str) -> RichText {
    RichText::new(printable(text))
}

pub fn weak(text: &str) -> RichText {
    plain(text).weak()
}

pub fn strong(text: &str, size: f32) -> RichText {
    plain(text).font(bold(size))
}

pub fn tinted(ui: &Ui, text: &str, tint: Color) -> RichText {
    plain(text).color(color(theme(ui.ctx()).legible(tint)))
}

/// The one that a dialog or page is for.
pub fn main_button(ui: &Ui, text: &str, size: f32) -> Button<'static> {
    let accent = theme(ui.ctx()).accent;
    Button::new(strong(text, size).color(color(accent.ink()))).fill(color(accent))
}

/// A typed path, which may be quoted or start with `~/`.
pub fn typed_path(text: &str) -> Option<PathBuf> {
    let typed = text.trim().trim_matches(['"', '\'']);
    let in_home = typed.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    (!typed.is_empty()).then(|| in_home.unwrap_or_else(|| typed.into()))
}

pub fn right_aligned<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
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
    let button = |ui: &mut Ui| ui.add(Button::new(text).frame(false)).accessible_name(format!("Sort by {title}"));
    let response = if is_numeric { right_aligned(ui, button) } else { button(ui) };
    response
        .clicked()
        .then_some(Sort { by, is_descending: if current.by == by { !current.is_descending } else { is_numeric } })
}
