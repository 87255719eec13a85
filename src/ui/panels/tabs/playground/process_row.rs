//! One process of a scenario: its workload, its share of the GPU, and its simulated throughput.

use egui::{Checkbox, ComboBox, Slider, SliderClamping, Ui};

use crate::simulate::{Mode, Process, Scenario, workloads};
use crate::ui::panels::scenario_colors::ScenarioColors;
use crate::ui::panels::throughput::{Throughput, rate_of_process_ui};
use crate::ui::state::{Playground, ShownTrace};
use crate::ui::widgets::{plain, tinted};

// In points.
const WORKLOAD_MENU_WIDTH: f32 = 125.0;
const SLIDER_WIDTH: f32 = 130.0;

/// `position` is that of the process among the scenario's processes.
pub fn process_row_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    playground: &Playground,
    scenario: &mut Scenario,
    position: usize,
) {
    let tint = ScenarioColors::new(playground, trace.lane_settings()).of(ui, position);
    let mode = scenario.mode;
    let share = scenario.share_of(&scenario.processes[position]);
    let process = &mut scenario.processes[position];

    ui.label(tinted(ui, &process.name, tint));
    workload_menu_ui(ui, process, position);
    ui.horizontal(|ui| share_ui(ui, process, mode, share));

    let no_daemon = Checkbox::new(&mut process.missed_daemon, "no daemon");
    ui.add_enabled(mode.has_server(), no_daemon)
        .on_hover_text("It cannot reach the MPS daemon, and so runs outside MPS");

    // The simulation on show may be of an earlier scenario, with fewer processes.
    if let Some(shown) = playground.shown_on(&trace.analysis.timeline)
        && playground.fault().is_none()
        && position < shown.simulated.paces.len()
    {
        let throughput = Throughput {
            simulated: shown.simulated,
            pinned: playground.pinned.as_ref(),
        };
        rate_of_process_ui(ui, throughput, position);
    }
}

fn workload_menu_ui(ui: &mut Ui, process: &mut Process, position: usize) {
    let chosen = process.workload.as_deref().unwrap_or("its own kernels");
    let menu = ComboBox::from_id_salt(position)
        .width(WORKLOAD_MENU_WIDTH)
        .selected_text(plain(chosen));

    let shown = menu.show_ui(ui, |ui| workloads_ui(ui, process));
    let name = format!("Workload of {}", process.name);
    shown.response.accessible_name(name);
}

fn workloads_ui(ui: &mut Ui, process: &mut Process) {
    for workload in workloads() {
        let is_chosen = process.workload.as_ref() == Some(&workload.name);

        if ui.selectable_label(is_chosen, &workload.name).clicked() {
            *process = process.with_workload(&workload.name);
        }
    }
}

/// `share` is the percentage in force, which the process need not have set itself.
fn share_ui(ui: &mut Ui, process: &mut Process, mode: Mode, mut share: f64) {
    // MIG needs no daemon, so it also limits a process that has missed one.
    let is_limited = mode.has_shares() && (mode == Mode::Mig || !process.missed_daemon);

    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    let slider = Slider::new(&mut share, 1.0..=100.0)
        .clamping(SliderClamping::Edits)
        .fixed_decimals(0)
        .step_by(1.0)
        .suffix(" %")
        .trailing_fill(true);

    let response = ui
        .add_enabled(is_limited, slider)
        .on_disabled_hover_text("Shares apply to MPS clients with caps or partitions, and to MIG")
        .accessible_name(format!("Share of {}", process.name));
    if response.changed() {
        process.share = Some(share);
    }
}
