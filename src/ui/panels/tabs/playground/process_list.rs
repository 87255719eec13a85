//! The list of a scenario's processes, and the buttons that add and remove one.

use egui::{Button, Grid, Response, Ui, Vec2, vec2};

use super::process_row::process_row_ui;
use crate::simulate::{MOST_PROCESSES, Process, Scenario};
use crate::ui::state::{Playground, ShownTrace};

/// In points.
const CELL_SPACING: Vec2 = vec2(10.0, 4.0);

const WORKLOAD_OF_ADDED_PROCESS: &str = "small-kernels";

pub fn processes_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    playground: &Playground,
    scenario: &mut Scenario,
) {
    let row_count = scenario.processes.len().min(MOST_PROCESSES);
    let mut removed = None;

    let grid = Grid::new("processes")
        .spacing(CELL_SPACING)
        .min_col_width(0.0);
    grid.show(ui, |ui| {
        for position in 0..row_count {
            if remove_button_ui(ui, scenario, position).clicked() {
                removed = Some(position);
            }
            process_row_ui(ui, trace, playground, scenario, position);
            ui.end_row();
        }
    });

    if let Some(position) = removed {
        scenario.processes.remove(position);
    }
}

fn remove_button_ui(ui: &mut Ui, scenario: &Scenario, position: usize) -> Response {
    let has_others = scenario.processes.len() > 1;

    ui.add_enabled(has_others, Button::new("×"))
        .on_hover_text("Remove it")
        .accessible_name(format!("Remove {}", scenario.processes[position].name))
}

pub fn add_process_ui(ui: &mut Ui, scenario: &mut Scenario) {
    let has_room = scenario.processes.len() < MOST_PROCESSES;

    let button = ui.add_enabled(has_room, Button::new("Add a process"));
    if button.clicked() {
        add_process(scenario);
    }
}

fn add_process(scenario: &mut Scenario) {
    scenario.processes.push(Process {
        name: unused_name(&scenario.processes),
        workload: Some(WORKLOAD_OF_ADDED_PROCESS.into()),
        ..Process::default()
    });

    // Exclusive shares have to make room. They are written out, so that they hold as caps too.
    if scenario.mode.is_exclusive() {
        let equal_share = 100.0 / scenario.processes.len() as f64;
        for process in &mut scenario.processes {
            process.share = Some(equal_share);
        }
    }
}

fn unused_name(processes: &[Process]) -> String {
    let mut number = processes.len() + 1;
    loop {
        let name = format!("job-{number}");
        if processes.iter().all(|process| process.name != name) {
            return name;
        }
        number += 1;
    }
}
