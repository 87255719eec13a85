//! The bottom line: the main keys, and what is out of sight.

use eframe::egui::{Label, Ui};

use crate::model::text::{counted, duration};
use crate::ui::action::{Action, LaneAction};
use crate::ui::state::State;
use crate::ui::widgets::{plain, right_aligned, strong, weak};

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
                if let Some(notice) = state.analysis.as_ref().and_then(|analysis| analysis.timeline.simulation_notice()) {
ui.label(strong("Simulated", 12.0).color(ui.visuals().warn_fg_color)).on_hover_text(notice);
}
let keys = match state.is_presenting {
true => "← →: steps     1 to 4: predict     P: play the SM map     T: theme     Esc: stop presenting",
false => "W/S or wheel: zoom     A/D or Shift+drag: pan     drag: select a range     F: fit     ?: all keys" };
                ui.add(Label::new(weak(keys).small()).truncate());
            });
        });
    });
}
