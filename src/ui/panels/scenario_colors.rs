//! Gives a scenario's processes the colours that they have on the timeline.

use egui::Ui;

use crate::model::{LaneSettings, ProcessKey, SourceId, SourceProcessId};
use crate::scene::Color;
use crate::ui::state::Playground;
use crate::ui::style::theme;

#[derive(Clone, Copy)]
pub struct ScenarioColors<'a> {
    /// The simulation's source, once it is on the timeline.
    source: Option<SourceId>,
    lane_settings: &'a LaneSettings,
}

impl<'a> ScenarioColors<'a> {
    pub fn new(playground: &Playground, lane_settings: &'a LaneSettings) -> Self {
        Self {
            source: playground.source(),
            lane_settings,
        }
    }

    /// `process` is a position among the scenario's processes.
    pub fn of(self, ui: &Ui, process: usize) -> Color {
        let theme = theme(ui.ctx());
        let Some(source) = self.source else {
            return theme.weak;
        };

        let process = SourceProcessId::new(process);
        theme.process(self.lane_settings, ProcessKey::Traced { source, process })
    }
}
