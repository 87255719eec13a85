//! The Playground tab: a scenario's controls, each process beside its throughput.

use egui::{Button, ComboBox, Grid, ScrollArea, Slider, SliderClamping, Ui};

use super::pace::{ScenarioColors, pace_bars_ui, pace_label_ui};
use crate::simulate::{GPUS, MOST_PROCESSES, Mode, Process, Scenario, workloads};
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::Playground;
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{plain, tinted, weak};

pub fn playground_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    playground: &Playground,
    actions: &mut Vec<Action>,
) {
    let Some(original) = playground.scenario() else {
        return;
    };
    let mut scenario = Scenario::clone(original);
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.horizontal(|ui| sharing_ui(ui, &mut scenario));
        match playground.fault() {
            Some(cause) => ui.colored_label(
                ui.visuals().error_fg_color,
                plain(&format!("Not simulated: {cause}.")),
            ),
            None => ui.label(weak(explanation(scenario.mode))),
        };
        let mut removed = None;
        Grid::new("processes")
            .spacing([10.0, 4.0])
            .min_col_width(0.0)
            .show(ui, |ui| {
                for index in 0..scenario.processes.len().min(MOST_PROCESSES) {
                    let remove = ui
                        .add_enabled(scenario.processes.len() > 1, Button::new("×"))
                        .on_hover_text("Remove it");
                    removed = removed.or(remove
                        .accessible_name(format!("Remove {}", scenario.processes[index].name))
                        .clicked()
                        .then_some(index));
                    process_ui(ui, trace, playground, &mut scenario, index);
                    ui.end_row();
                }
            });
        removed
            .into_iter()
            .for_each(|index| drop(scenario.processes.remove(index)));
        ui.horizontal(|ui| {
            if ui
                .add_enabled(
                    scenario.processes.len() < MOST_PROCESSES,
                    Button::new("Add a process"),
                )
                .clicked()
            {
                add_process(&mut scenario);
            }
            if ui
                .button("Copy as TOML")
                .on_hover_text("For `gpulanes simulate`, or a lesson")
                .clicked()
            {
                ui.ctx().copy_text(scenario.to_toml());
            }
        });
    });
    // A file may hold NaN, which differs from itself.
    if scenario != *original && scenario.to_toml() != original.to_toml() {
        actions.push(Action::Teach(TeachAction::Edit(scenario.into())));
    }
}

fn explanation(mode: Mode) -> &'static str {
    match mode {
        Mode::TimeSliced => "One process has the whole GPU at a time, for up to a quantum.",
        Mode::Mps => "The blocks of all clients share the SMs.",
        Mode::MpsCaps => {
            "A cap limits how many SMs a client uses at once. It reserves none, so caps may total over 100 %."
        }
        Mode::Partitions => {
            "Each client has SMs of its own, which nobody else gets while it idles. Memory bandwidth is still shared."
        }
        Mode::Mig => {
            "Each process has a small GPU of its own, memory bandwidth included. Sizes are 1, 2, 3, 4 or 7 sevenths."
        }
    }
}

fn sharing_ui(ui: &mut Ui, scenario: &mut Scenario) {
    let describe = |gpu: &crate::simulate::Preset| format!("{}, {} SMs", gpu.name, gpu.sms);
    let chosen = GPUS
        .iter()
        .find(|gpu| gpu.key == scenario.gpu && scenario.sms.is_none())
        .map_or(scenario.gpu.clone(), describe);
    let choice = ComboBox::from_id_salt("gpu")
        .width(160.0)
        .selected_text(plain(&chosen))
        .show_ui(ui, |ui| {
            for gpu in &GPUS {
                if ui
                    .selectable_label(scenario.gpu == gpu.key, describe(gpu))
                    .clicked()
                {
                    (scenario.gpu, scenario.sms) = (gpu.key.into(), None);
                }
            }
        });
    choice.response.accessible_name("Choose the GPU");
    for mode in Mode::ALL {
        let button = Button::new(mode.label()).selected(scenario.mode == mode);
        if ui
            .add(button)
            .on_hover_text(explanation(mode))
            .accessible_name(format!("Mode: {}.", mode.label()))
            .clicked()
        {
            scenario.mode = mode;
        }
    }
}

fn process_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    playground: &Playground,
    scenario: &mut Scenario,
    index: usize,
) {
    let (mode, tint) = (
        scenario.mode,
        ScenarioColors::new(playground, trace.lane_settings()).of(ui, index),
    );
    let mut share = scenario.share_of(&scenario.processes[index]);
    let process = &mut scenario.processes[index];
    ui.label(tinted(ui, &process.name, tint));
    let chosen = plain(process.workload.as_deref().unwrap_or("its own kernels"));
    let choice = ComboBox::from_id_salt(index)
        .width(125.0)
        .selected_text(chosen)
        .show_ui(ui, |ui| {
            for workload in workloads() {
                if ui
                    .selectable_label(
                        process.workload.as_ref() == Some(&workload.name),
                        &workload.name,
                    )
                    .clicked()
                {
                    let (name, workload) = (process.name.clone(), Some(workload.name.clone()));
                    *process = Process {
                        name,
                        workload,
                        share: process.share,
                        missed_daemon: process.missed_daemon,
                        ..Process::default()
                    };
                }
            }
        });
    choice
        .response
        .accessible_name(format!("Workload of {}", process.name));
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = 130.0;
        let slider = Slider::new(&mut share, 1.0..=100.0)
            .clamping(SliderClamping::Edits)
            .fixed_decimals(0)
            .step_by(1.0)
            .suffix(" %")
            .trailing_fill(true);
        let is_limited = mode.has_shares() && (mode == Mode::Mig || !process.missed_daemon);
        let response = ui.add_enabled(is_limited, slider).on_disabled_hover_text(
            "Shares apply to MPS clients with caps or partitions, and to MIG",
        );
        if response
            .accessible_name(format!("Share of {}", process.name))
            .changed()
        {
            process.share = Some(share);
        }
    });
    let checkbox = egui::Checkbox::new(&mut process.missed_daemon, "no daemon");
    ui.add_enabled(mode.has_server(), checkbox)
        .on_hover_text("It cannot reach the MPS daemon, and so runs outside MPS");
    if let Some(shown) = playground.shown_on(&trace.analysis.timeline)
        && playground.fault().is_none()
        && index < shown.simulated.paces.len()
    {
        pace_bars_ui(ui, shown.simulated, index, tint, 120.0);
        pace_label_ui(ui, shown.simulated, index, true);
    }
}

fn add_process(scenario: &mut Scenario) {
    let is_free = |name: &String| {
        scenario
            .processes
            .iter()
            .all(|process| process.name != *name)
    };
    let name = (scenario.processes.len() + 1..)
        .map(|number| format!("job-{number}"))
        .find(is_free)
        .unwrap_or_default();
    // Exclusive shares have to make room, so they start over as equal ones.
    if scenario.mode.is_exclusive() {
        scenario
            .processes
            .iter_mut()
            .for_each(|process| process.share = None);
    }
    scenario.processes.push(Process {
        name,
        workload: Some("small-kernels".into()),
        ..Process::default()
    });
}
