//! W and S zoom, and A and D pan, for as long as they are held.

use egui::{Event, InputState, Key, Ui};

use crate::scene::{Regions, Scene};
use crate::ui::action::{Action, Move};

const DOUBLINGS_PER_SECOND: f64 = 4.0;
const WIDTHS_PER_SECOND: f64 = 1.0;

/// A tap moves as far as holding the key this long.
const TAP_SECONDS: f64 = 0.06;

// A frame counts as lasting between these, so that a slow one does not make the view leap.
const SHORTEST_FRAME_SECONDS: f32 = 0.001;
const LONGEST_FRAME_SECONDS: f32 = 0.1;

pub fn read_held_keys(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let has_modifier = ui.input(|input| input.modifiers.command || input.modifiers.alt);
    if has_modifier || ui.ctx().text_edit_focused() {
        return;
    }

    let seconds = |key| ui.input(|input| seconds_held(input, key));

    let zoom_seconds = seconds(Key::W) - seconds(Key::S);
    if zoom_seconds != 0.0 {
        actions.push(Action::Move(Move::Zoom {
            factor: (zoom_seconds * DOUBLINGS_PER_SECOND).exp2(),
            at: zoom_center(ui, &scene.regions),
        }));
    }

    let pan_seconds = seconds(Key::D) - seconds(Key::A);
    if pan_seconds != 0.0 {
        actions.push(Action::Move(Move::Pan(pan_seconds * WIDTHS_PER_SECOND)));
    }
}

/// How long the key counts as held in this frame.
fn seconds_held(input: &InputState, key: Key) -> f64 {
    let taps = input.events.iter().filter(|event| is_tap_of(event, key));
    let tap_count = taps.count();

    if tap_count == 0 && input.key_down(key) {
        let frame_seconds = input.stable_dt;
        return f64::from(frame_seconds.clamp(SHORTEST_FRAME_SECONDS, LONGEST_FRAME_SECONDS));
    }
    tap_count as f64 * TAP_SECONDS
}

fn is_tap_of(event: &Event, wanted: Key) -> bool {
    match *event {
        Event::Key {
            key,
            pressed: true,
            repeat: false,
            modifiers,
            ..
        } => key == wanted && !modifiers.command,
        _ => false,
    }
}

/// The pointer's place as a fraction of the plot's width, or the middle if it is beside the plot.
fn zoom_center(ui: &Ui, regions: &Regions) -> f64 {
    if let Some(pointer) = ui.ctx().pointer_hover_pos() {
        let fraction = regions.fraction_at(pointer.x);
        if (0.0..=1.0).contains(&fraction) {
            return fraction;
        }
    }
    0.5
}
