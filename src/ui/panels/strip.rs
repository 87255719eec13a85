//! The tinted strips under the top bar, which hold the notices and the state of a recording.

use egui::{Align, Frame, Layout, Margin, Panel, Ui};

use crate::scene::Color;
use crate::ui::action::{Action, Notice};
use crate::ui::style::{color, theme};
use crate::ui::widgets::right_aligned;

/// How much of its tint is mixed into a strip's ground.
const TINT_SHARE: f32 = 0.13;

/// `id` tells the strip from the others that may be showing.
pub fn strip_ui(ui: &mut Ui, id: &str, tint: Color, contents: impl FnOnce(&mut Ui)) {
    let ground = theme(ui.ctx()).panel.mixed(tint, TINT_SHARE);
    let frame = Frame::new()
        .fill(color(ground))
        .inner_margin(Margin::symmetric(14, 5));

    Panel::top(id)
        .frame(frame)
        .show(ui, |ui| ui.horizontal(contents));
}

/// A strip with a link at its right end that dismisses `notice`.
pub fn dismissible_strip_ui(
    ui: &mut Ui,
    notice: Notice,
    tint: Color,
    actions: &mut Vec<Action>,
    contents: impl FnOnce(&mut Ui, &mut Vec<Action>),
) {
    strip_ui(ui, &format!("{notice:?}"), tint, |ui| {
        right_aligned(ui, |ui| {
            if ui.link("Dismiss").clicked() {
                actions.push(Action::Dismiss(notice));
            }

            let left_to_right = Layout::left_to_right(Align::Center);
            ui.with_layout(left_to_right, |ui| contents(ui, actions));
        });
    });
}
