//! A simulated process's throughput, beside what it would be under time slicing.

use egui::{Label, Sense, Ui, vec2};

use crate::model::{LaneSettings, ProcessKey, SourceId, SourceProcessId};
use crate::scene::Color;
use crate::simulate::Mode;
use crate::text::{duration, quantity};
use crate::ui::state::{Playground, Simulated};
use crate::ui::style::{color, theme};
use crate::ui::widgets::{plain, right_aligned, strong, tinted, weak};

/// More processes than this would push the findings out of sight.
pub const MOST_LISTED: usize = 6;

/// Gives a scenario's processes the colours that they have on the timeline.
#[derive(Clone, Copy)]
pub struct ScenarioColors<'a> {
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

pub fn paces_ui(ui: &mut Ui, colors: ScenarioColors, simulated: &Simulated) {
    if simulated.scenario.processes.len() > MOST_LISTED {
        ui.collapsing("Throughput of each process", |ui| {
            pace_list_ui(ui, colors, simulated)
        });
        ui.add_space(12.0);
    } else {
        pace_list_ui(ui, colors, simulated);
    }
}

fn pace_list_ui(ui: &mut Ui, colors: ScenarioColors, simulated: &Simulated) {
    ui.horizontal(|ui| {
        ui.label(strong("Throughput", 15.0));
        ui.add(Label::new(weak("grey: time-sliced").small()).truncate());
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    for (index, process) in simulated.scenario.processes.iter().enumerate() {
        let tint = colors.of(ui, index);
        ui.horizontal(|ui| {
            right_aligned(ui, |ui| {
                pace_label_ui(ui, simulated, index, false);
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(Label::new(tinted(ui, &process.name, tint)).truncate())
                });
            });
        });
        pace_bars_ui(ui, simulated, index, tint, ui.available_width());
    }
    ui.add_space(12.0);
}

pub fn pace_bars_ui(ui: &mut Ui, simulated: &Simulated, process: usize, tint: Color, width: f32) {
    let (rect, _) = ui.allocate_exact_size(vec2(width, 13.0), Sense::hover());
    let baseline = simulated
        .baseline
        .as_ref()
        .map_or(0.0, |paces| paces[process].steps_per_second);
    // The scale follows the baseline, which holds still while a slider moves.
    let full = simulated.paces[process]
        .steps_per_second
        .max(2.0 * baseline);
    for (rate, top, height, fill) in [
        (simulated.paces[process].steps_per_second, 0.0, 8.0, tint),
        (baseline, 9.0, 4.0, theme(ui.ctx()).busy),
    ] {
        let bar = egui::Rect::from_min_size(
            rect.min + vec2(0.0, top),
            vec2(width * (rate / full) as f32, height),
        );
        ui.painter().rect_filled(bar, 1.5, color(fill));
    }
}

pub fn pace_label_ui(ui: &mut Ui, simulated: &Simulated, process: usize, is_wide: bool) {
    let (pace, baseline) = (
        &simulated.paces[process],
        simulated.baseline.as_ref().map(|paces| &paces[process]),
    );
    let mut text = format!("{}/s", quantity(pace.steps_per_second, "").trim());
    let mut details = format!(
        "A {} takes {} in the median",
        pace.step_name,
        duration(pace.median_step)
    );
    if let Some(baseline) = baseline.filter(|_| simulated.scenario.mode != Mode::TimeSliced) {
        let rate = format!("{}/s", quantity(baseline.steps_per_second, "").trim());
        let ratio = pace.steps_per_second / baseline.steps_per_second;
        text += &if is_wide {
            format!(", {ratio:.2}× the time-sliced {rate}")
        } else {
            format!(" ({ratio:.2}×)")
        };
        details += &format!(
            ". Time-sliced: {rate}, and {}",
            duration(baseline.median_step)
        );
    }
    let text = format!(
        "{text} · {}{}",
        duration(pace.median_step),
        if is_wide {
            format!(" a {}", pace.step_name)
        } else {
            String::new()
        }
    );
    ui.label(plain(&text))
        .on_hover_text(plain(&format!("{details}.")));
}
