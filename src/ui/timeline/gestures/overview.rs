//! The overview strip as a widget. A press or a drag in it centres the view on that time.

use egui::{CursorIcon, Role, Sense, Ui, Vec2, WidgetInfo};

use crate::model::Viewport;
use crate::scene::Scene;
use crate::ui::action::{Action, Move};
use crate::ui::paint::to_egui;

pub fn overview_ui(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let regions = &scene.regions;
    let strip = to_egui(regions.plot_of(regions.overview));

    let id = ui.scope_id().with("overview");
    let response = ui.interact(strip, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Overview"));

    let has_pressed_or_moved =
        ui.input(|input| input.pointer.any_pressed() || input.pointer.delta() != Vec2::ZERO);
    if has_pressed_or_moved && let Some(pointer) = response.interact_pointer_pos() {
        let span = scene.overview_span();
        let fraction = regions.fraction_at(pointer.x).clamp(0.0, 1.0);
        let time = Viewport::new(span).time_at(fraction);
        actions.push(Action::Move(Move::CenterOn(time)));
    }

    response.on_hover_cursor(CursorIcon::PointingHand);
}
