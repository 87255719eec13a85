//! The choice of the simulated GPU, of the mode in which the processes share it, and for how long.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, DragValue, Ui};

use crate::model::{MILLISECOND, Ns};
use crate::simulate::{GPUS, Mode, Preset, Scenario, Time};
use crate::ui::widgets::plain;

/// In points.
const GPU_MENU_WIDTH: f32 = 160.0;

const DURATIONS_IN_MS: RangeInclusive<f64> = 1.0..=60_000.0;
const MS_PER_POINT_DRAGGED: f64 = 5.0;

pub fn gpu_menu_ui(ui: &mut Ui, scenario: &mut Scenario) {
    let menu = ComboBox::from_id_salt("gpu")
        .width(GPU_MENU_WIDTH)
        .selected_text(plain(&chosen_gpu_text(scenario)));

    let shown = menu.show_ui(ui, |ui| presets_ui(ui, scenario));
    shown.response.accessible_name("Choose the GPU");
}

fn presets_ui(ui: &mut Ui, scenario: &mut Scenario) {
    for preset in &GPUS {
        let is_chosen = scenario.gpu == preset.key;
        let item = ui.selectable_label(is_chosen, preset_text(preset));

        if item.clicked() {
            scenario.gpu = preset.key.into();
            scenario.sms = None;
        }
    }
}

/// A scenario that sets its own number of SMs is not described with that of its preset.
fn chosen_gpu_text(scenario: &Scenario) -> String {
    match GPUS.iter().find(|preset| preset.key == scenario.gpu) {
        Some(preset) if scenario.sms.is_none() => preset_text(preset),
        _ => scenario.gpu.clone(),
    }
}

fn preset_text(preset: &Preset) -> String {
    format!("{}, {} SMs", preset.name, preset.sms)
}

pub fn mode_buttons_ui(ui: &mut Ui, chosen: &mut Mode) {
    for mode in Mode::ALL {
        let button = ui
            .add(Button::new(mode.label()).selected(mode == *chosen))
            .on_hover_text(explanation(mode))
            .accessible_name(format!("Mode: {}.", mode.label()));

        if button.clicked() {
            *chosen = mode;
        }
    }
}

/// A longer run gives slow processes enough steps, and a shorter one keeps many within the limits.
pub fn duration_ui(ui: &mut Ui, duration: &mut Time) {
    let mut milliseconds = duration.0 as f64 / MILLISECOND as f64;
    let field = DragValue::new(&mut milliseconds)
        .range(DURATIONS_IN_MS)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .max_decimals(0)
        .speed(MS_PER_POINT_DRAGGED)
        .prefix("Run for ")
        .suffix(" ms");

    if ui
        .add(field)
        .accessible_name("Duration of the run")
        .changed()
    {
        duration.0 = (milliseconds * MILLISECOND as f64) as Ns;
    }
}

pub fn explanation(mode: Mode) -> &'static str {
    match mode {
        Mode::TimeSliced => "One process has the whole GPU at a time, for up to a quantum.",
        Mode::Mps => "The blocks of all clients share the SMs.",
        Mode::MpsCaps => {
            "A cap limits how many SMs a client uses at once. It reserves none, so caps may total \
             over 100 %."
        }
        Mode::Partitions => {
            "Each client has SMs of its own, which nobody else gets while it idles. Memory \
             bandwidth is still shared."
        }
        Mode::Mig => {
            "Each process has a small GPU of its own, memory bandwidth included. Sizes are 1, 2, \
             3, 4 or 7 sevenths."
        }
    }
}
