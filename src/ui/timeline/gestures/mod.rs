//! Zooming, panning and selecting with the pointer and held keys.

mod click;
mod drag;
mod held_keys;
mod overview;
mod pan;
mod wheel;

use egui::{Response, Ui};

pub use held_keys::read_held_keys;
pub use overview::overview_ui;

use crate::scene::Scene;
use crate::ui::action::Action;

/// `plot` is the response of the widget over the ruler and the lanes' contents.
pub fn read_plot_gestures(ui: &Ui, plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    wheel::read_wheel(ui, scene, actions);
    drag::read_drag(ui, plot, scene, actions);
    click::read_click(plot, scene, actions);
    click::read_side_buttons(ui, actions);
}
