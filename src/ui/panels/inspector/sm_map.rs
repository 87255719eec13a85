//! The SM map: whose blocks are on which SM at one instant.
//!
//! No profiler records that, so only a simulation has a map.

use std::cmp::Reverse;

use egui::{Button, Label, Response, Ui, vec2};

use super::sm_grid::{SM_MAP_EXPLANATION, sm_grid_ui};
use super::sm_key::SmMapKey;
use crate::analysis::Analysis;
use crate::model::{Direction, Ns};
use crate::simulate::{SmUse, SmUser};
use crate::text::{counted, duration};
use crate::ui::action::{Action, TeachAction};
use crate::ui::panels::scenario_colors::ScenarioColors;
use crate::ui::panels::throughput::MOST_LISTED_PROCESSES;
use crate::ui::state::ShownSimulation;
use crate::ui::text_size;
use crate::ui::widgets::{right_aligned, strong, tinted, weak};

/// Fits both Play and Pause, so that the buttons stay in place.
const PLAY_BUTTON_WIDTH: f32 = 56.0;

/// How much of the GPU one process or stream has at the map's instant.
struct UserOnSms {
    user: SmUser,
    block_count: u32,
    sm_count: usize,
}

pub fn sm_map_ui(
    ui: &mut Ui,
    colors: ScenarioColors,
    analysis: &Analysis,
    shown: ShownSimulation,
    time: Ns,
    is_playing: bool,
    actions: &mut Vec<Action>,
) {
    let key = SmMapKey {
        colors,
        scenario: &shown.simulated.scenario,
        analysis,
    };
    let simulation = &shown.simulated.simulation;
    let simulation_time = time.saturating_sub(shown.offset);
    let sms = simulation.sms_at(simulation_time);

    ui.horizontal(|ui| {
        ui.label(strong("SM map", text_size::SECTION))
            .on_hover_text(SM_MAP_EXPLANATION);
        right_aligned(ui, |ui| controls_ui(ui, is_playing, actions));
    });
    sm_grid_ui(ui, key, &sms);

    ui.spacing_mut().item_spacing.y = 2.0;
    idle_count_ui(ui, &sms, time);
    user_list_ui(ui, key, &simulation.sm_users(), &sms);
    ui.add_space(10.0);
}

/// The buttons are added from right to left.
fn controls_ui(ui: &mut Ui, is_playing: bool, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 3.0;

    if control_ui(ui, Button::new("→"), "Step the SM map forward").clicked() {
        actions.push(Action::Teach(TeachAction::StepMap(Direction::Next)));
    }

    let play_text = if is_playing { "Pause" } else { "Play" };
    let play_button = Button::new(play_text).min_size(vec2(PLAY_BUTTON_WIDTH, 0.0));
    if control_ui(ui, play_button, "Play or pause the SM map").clicked() {
        actions.push(Action::Teach(TeachAction::TogglePlaying));
    }

    if control_ui(ui, Button::new("←"), "Step the SM map back").clicked() {
        actions.push(Action::Teach(TeachAction::StepMap(Direction::Previous)));
    }
}

fn control_ui(ui: &mut Ui, button: Button, name: &str) -> Response {
    ui.add(button).on_hover_text(name).accessible_name(name)
}

fn idle_count_ui(ui: &mut Ui, sms: &[SmUse], time: Ns) {
    let idle_count = sms.iter().filter(|sm| sm.occupants.is_empty()).count();
    let all = counted(sms.len(), "SM");

    let text = format!("Simulated, {}: {idle_count} of {all} idle", duration(time));
    ui.add(Label::new(weak(&text).size(text_size::NOTE)).truncate());
}

fn user_list_ui(ui: &mut Ui, key: SmMapKey, users: &[SmUser], sms: &[SmUse]) {
    let mut uses: Vec<_> = users.iter().map(|&user| use_by(user, sms)).collect();

    // The scenario's order is kept if all fit, since it holds still while the map plays.
    let unlisted_count = uses.len().saturating_sub(MOST_LISTED_PROCESSES);
    if unlisted_count > 0 {
        uses.sort_by_key(|used| Reverse(used.sm_count));
    }

    for used in uses.iter().take(MOST_LISTED_PROCESSES) {
        let name = key.name(used.user);
        let blocks = counted(used.block_count, "block");
        let text = format!("{name}: {blocks} on {}", counted(used.sm_count, "SM"));

        let tint = key.color(ui, used.user);
        ui.add(Label::new(tinted(ui, &text, tint)).truncate());
    }

    if unlisted_count > 0 {
        let text = format!("and {unlisted_count} more, on as many SMs or fewer");
        ui.label(weak(&text));
    }
}

fn use_by(user: SmUser, sms: &[SmUse]) -> UserOnSms {
    let mut used = UserOnSms {
        user,
        block_count: 0,
        sm_count: 0,
    };

    for occupant in sms.iter().flat_map(|sm| &sm.occupants) {
        if occupant.user == user {
            used.block_count += occupant.blocks;
            used.sm_count += 1;
        }
    }
    used
}
