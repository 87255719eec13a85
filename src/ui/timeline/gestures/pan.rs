//! Moves the picture with the hand, for both the wheel and a drag.

use egui::Vec2;

use crate::scene::Regions;
use crate::ui::action::{Action, Move};

/// Moves the picture by `distance` points, and so the view the opposite way.
pub fn pan(regions: &Regions, distance: Vec2, actions: &mut Vec<Action>) {
    if distance.x != 0.0 {
        let fraction = regions.fraction_at(regions.plot_left + distance.x);
        actions.push(Action::Move(Move::Pan(-fraction)));
    }
    if distance.y != 0.0 {
        actions.push(Action::Move(Move::ScrollBy(-distance.y)));
    }
}
