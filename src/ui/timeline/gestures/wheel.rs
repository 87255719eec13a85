//! The wheel and the touchpad. Over the plot they zoom; over the names, or with Alt, they scroll.

use egui::{Ui, Vec2, vec2};

use super::pan::pan;
use crate::scene::Scene;
use crate::ui::action::{Action, Move};

/// The natural logarithm of the zoom factor for each point that the wheel scrolls.
const ZOOM_PER_WHEEL_POINT: f64 = 0.004;

pub fn read_wheel(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let Some(pointer) = ui.ctx().pointer_hover_pos() else {
        return;
    };
    if !ui.rect_contains_pointer(ui.max_rect()) {
        return;
    }

    let mut scroll = along_main_axis(ui.input(|input| input.smooth_scroll_delta()));
    // This much comes from a pinch.
    let mut factor = f64::from(ui.input(|input| input.zoom_delta()));

    let fraction = scene.regions.fraction_at(pointer.x);
    let is_over_plot = (0.0..=1.0).contains(&fraction);
    if is_over_plot && !ui.input(|input| input.modifiers.alt) {
        factor *= (f64::from(scroll.y) * ZOOM_PER_WHEEL_POINT).exp();
        scroll.y = 0.0;
    }

    if factor != 1.0 {
        let at = fraction.clamp(0.0, 1.0);
        actions.push(Action::Move(Move::Zoom { factor, at }));
    }
    pan(&scene.regions, scroll, actions);
}

/// A touchpad never moves along one axis only, so the smaller part is left out.
fn along_main_axis(scroll: Vec2) -> Vec2 {
    if scroll.x.abs() > scroll.y.abs() {
        vec2(scroll.x, 0.0)
    } else {
        vec2(0.0, scroll.y)
    }
}
