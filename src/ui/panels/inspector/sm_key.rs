//! The SM map's key: the name and the colour of each process or stream on it.

use egui::Ui;

use crate::analysis::Analysis;
use crate::scene::{Color, Theme};
use crate::simulate::{Scenario, SmUser};
use crate::ui::panels::scenario_colors::ScenarioColors;
use crate::ui::style::theme;

#[derive(Clone, Copy)]
pub struct SmMapKey<'a> {
    pub colors: ScenarioColors<'a>,
    pub scenario: &'a Scenario,
    pub analysis: &'a Analysis,
}

impl SmMapKey<'_> {
    pub fn name(self, user: SmUser) -> String {
        match user.stream {
            Some(stream) => format!("Stream {}", stream.id),
            None => self.scenario.processes[user.process].name.clone(),
        }
    }

    /// A stream has the colour that the timeline gives it when it colours by stream.
    pub fn color(self, ui: &Ui, user: SmUser) -> Color {
        let Some(stream) = user.stream else {
            return self.colors.of(ui, user.process);
        };

        let theme = theme(ui.ctx());
        match self.analysis.kernel_mix().position_of_stream(stream) {
            Some(position) if position < Theme::KIND_COUNT => theme.kind(position),
            _ => theme.other(),
        }
    }
}
