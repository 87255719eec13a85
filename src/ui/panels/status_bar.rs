//! The bottom line: the main keys, and what is out of sight.

use eframe::egui::{Label, Ui};

use crate::model::text::{counted, duration};
use crate::ui::action::{Action, LaneAction};
use crate::ui::state::State;
use crate::ui::widgets::{plain, right_aligned, weak};

pub fn status_bar_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            ui.label(
                weak(&format!("{} in view", duration(state.navigation.viewport.length_ns().round() as i64))).small(),
            );
            let hidden = state.lane_settings.hidden.len();
            if hidden > 0 && ui.link(plain(&format!("Show {}", counted(hidden, "hidden lane"))).small()).clicked() {
                actions.push(Action::Lane(LaneAction::ShowHidden));
            }
            ui.with_layout(eframe::egui::Layout::left_to_right(eframe::egui::Align::Center), |ui| {
                let keys =
                    "W/S or wheel: zoom     A/D or Shift+drag: pan     drag: select a range     F: fit     ?: all keys";
                ui.add(Label::new(weak(keys).small()).truncate());
            });
        });
    });
}
