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
use crate::ui::text_size;
use crate::ui::widgets::{ProseStyle, error_text, explained_ui, plain, sentence};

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
    choices_ui(ui, playground, &mut edited, actions);

    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        process_list::processes_ui(ui, trace, playground, &mut edited);
        ui.horizontal(|ui| {
            process_list::add_process_ui(ui, &mut edited);
            gpu_and_mode::duration_ui(ui, &mut edited.duration);
            copy_ui(ui, &edited);
        });
    });

    // A file may hold NaN, which differs from itself.
    if edited != *original && edited.to_toml() != original.to_toml() {
        actions.push(Action::Teach(TeachAction::Edit(Box::new(edited))));
    }
}

/// The GPU and the mode, with what that mode does or why the scenario cannot run.
fn choices_ui(
    ui: &mut Ui,
    playground: &Playground,
    scenario: &mut Scenario,
    actions: &mut Vec<Action>,
) {
    ui.horizontal_wrapped(|ui| {
        gpu_and_mode::gpu_menu_ui(ui, scenario);
        gpu_and_mode::mode_buttons_ui(ui, &mut scenario.mode);
    });

    if let Some(cause) = playground.fault() {
        ui.label(error_text(ui, &format!("Not simulated: {cause}.")));
    } else {
        let style = ProseStyle::weak(ui, text_size::BODY);
        explained_ui(ui, gpu_and_mode::explanation(scenario.mode), style, actions);
    }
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
