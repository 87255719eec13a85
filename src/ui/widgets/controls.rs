//! Buttons, cards and rows, and what dialogs and fields have in common.

use egui::{
    Align, Button, Event, Frame, Id, Key, Label, Layout, Margin, Response, Sense, Ui, UiBuilder,
    Vec2,
};

use super::text::{plain, strong, weak};
use crate::scene::Color;
use crate::ui::style::{color, theme};

const CARD_EDGE_WIDTH: f32 = 3.0;
const SWATCH_SIZE: f32 = 10.0;
const GAP_BETWEEN_SIDES: f32 = 16.0;
const CARD_MARGIN: Margin = Margin {
    left: 14,
    right: 10,
    top: 9,
    bottom: 9,
};

/// The top bar draws the field, and the Search command gives it the focus.
pub fn search_field_id() -> Id {
    Id::unique("search field")
}

/// The button that a dialog or page is there for.
pub fn main_button(ui: &Ui, text: &str, size: f32) -> Button<'static> {
    let accent = theme(ui.ctx()).accent;
    let label = strong(text, size).color(color(accent.ink()));
    Button::new(label).fill(color(accent))
}

/// Whether Enter was pressed in a dialog, and no button or choice has the focus to take it.
pub fn is_submitted(ui: &Ui) -> bool {
    let is_typing = ui.ctx().text_edit_focused();
    let has_no_focus = ui.memory(|memory| memory.focused().is_none());

    (is_typing || has_no_focus) && ui.input(|input| input.events.iter().any(is_fresh_enter))
}

/// An Enter that is still held from the dialog before must not answer this one too.
fn is_fresh_enter(event: &Event) -> bool {
    matches!(
        event,
        Event::Key {
            key: Key::Enter,
            pressed: true,
            repeat: false,
            ..
        }
    )
}

/// The contents are laid out from right to left, so the first of them is at the edge.
pub fn right_aligned<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let layout = Layout::right_to_left(Align::Center);
    ui.with_layout(layout, contents).inner
}

/// A box of the full width, with a coloured left edge.
pub fn card(ui: &mut Ui, edge: Color, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new()
        .fill(color(theme(ui.ctx()).canvas))
        .corner_radius(5)
        .inner_margin(CARD_MARGIN);
    let shown = frame.show(ui, |ui| {
        ui.take_available_width();
        contents(ui);
    });

    let whole = shown.response.rect;
    let stripe = whole.with_max_x(whole.left() + CARD_EDGE_WIDTH);
    ui.painter()
        .rect_filled(stripe, CARD_EDGE_WIDTH / 2.0, color(edge));
}

/// A name at the left and its value at the right. The response is the value's.
pub fn fact(ui: &mut Ui, name: &str, value: &str) -> Response {
    let row = ui.horizontal(|ui| {
        ui.label(weak(name));
        right_aligned(ui, |ui| ui.add(Label::new(plain(value)).truncate()))
    });
    row.inner
}

/// A row of choices of which one is on. Returns another that was clicked.
pub fn switch<Choice: Copy + PartialEq>(
    ui: &mut Ui,
    choices: &[(&str, Choice)],
    current: Choice,
) -> Option<Choice> {
    let mut clicked = None;
    for &(title, choice) in choices {
        if ui.selectable_label(choice == current, title).clicked() {
            clicked = Some(choice);
        }
    }
    clicked
}

/// A small square of colour, for a legend.
pub fn swatch(ui: &mut Ui, fill: Color) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(SWATCH_SIZE), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, color(fill));
}

/// Divides all the room into a left part with `left_share` of the width, and a right part.
pub fn side_by_side(ui: &mut Ui, left_share: f32) -> [Ui; 2] {
    let whole = ui.available_rect_before_wrap();
    let (left, right) = whole.split_left_right_at_fraction(left_share);
    let right = right.with_min_x(right.left() + GAP_BETWEEN_SIDES);
    ui.advance_cursor_after_rect(whole);

    [("left", left), ("right", right)].map(|(salt, rect)| {
        let mut side = ui.new_child(UiBuilder::new().id_salt(salt).max_rect(rect));
        side.shrink_clip_rect(rect.expand(2.0));
        side
    })
}
