//! The Playground tab: a scenario's controls, each process beside its throughput.
//!
//! The controls edit a copy of the scenario. If the copy differs afterwards, it becomes an action.

mod gpu_and_mode;
mod process_list;
mod process_row;

use egui::{ScrollArea, Ui};

use crate::simulate::Scenario;
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::{Playground, ShownTrace};
use crate::ui::widgets::{error_text, plain, sentence, weak};

pub fn playground_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    playground: &Playground,
    actions: &mut Vec<Action>,
) {
    let Some(original) = playground.scenario() else {
        return;
    };

    let mut edited = original.clone();
    let area = ScrollArea::both().auto_shrink(false);
    area.show(ui, |ui| scenario_ui(ui, trace, playground, &mut edited));

    // A file may hold NaN, which differs from itself.
    if edited != *original && edited.to_toml() != original.to_toml() {
        actions.push(Action::Teach(TeachAction::Edit(Box::new(edited))));
    }
}

fn scenario_ui(ui: &mut Ui, trace: ShownTrace, playground: &Playground, scenario: &mut Scenario) {
    ui.horizontal(|ui| {
        gpu_and_mode::gpu_menu_ui(ui, scenario);
        gpu_and_mode::mode_buttons_ui(ui, &mut scenario.mode);
    });

    if let Some(cause) = playground.fault() {
        ui.label(error_text(ui, &format!("Not simulated: {cause}.")));
    } else {
        ui.label(weak(gpu_and_mode::explanation(scenario.mode)));
    }

    process_list::processes_ui(ui, trace, playground, scenario);

    ui.horizontal(|ui| {
        process_list::add_process_ui(ui, scenario);
        copy_ui(ui, scenario);
    });
}

fn copy_ui(ui: &mut Ui, scenario: &Scenario) {
    let hint = "Save it as scenario.toml, for a lesson or for \
                `gpulanes simulate scenario.toml -o run.gpulanes`";
    let button = ui
        .button("Copy as TOML")
        .on_hover_text(sentence(ui, plain(hint)));

    if button.clicked() {
        ui.ctx().copy_text(scenario.to_toml());
    }
}
