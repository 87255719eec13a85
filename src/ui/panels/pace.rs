//! The names under which the Playground tab uses `throughput`.

use egui::Ui;

pub use super::scenario_colors::ScenarioColors;
pub use super::throughput::throughput_bars_ui as pace_bars_ui;
use super::throughput::{ThroughputWording, throughput_label_ui};
use crate::ui::state::Simulated;

pub fn pace_label_ui(ui: &mut Ui, simulated: &Simulated, process: usize, is_wide: bool) {
    let wording = if is_wide {
        ThroughputWording::Full
    } else {
        ThroughputWording::Brief
    };
    throughput_label_ui(ui, simulated, process, wording);
}
