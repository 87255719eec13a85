//! Clicks in the plot, and the Back and Forward buttons of a mouse.

use egui::{PointerButton, Response, Ui};

use crate::model::LaneKey;
use crate::scene::{Content, Point, Scene};
use crate::ui::action::{Action, Move, SelectAction};

/// A click selects an event or an instant, and a double click goes to the event.
///
/// A click on nothing lets go of all that is selected. With Shift, a click measures to an event.
pub fn read_click(plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    if !plot.clicked() {
        return;
    }
    let Some(pointer) = plot.interact_pointer_pos() else {
        return;
    };

    if let Some(rank) = scene.rank_at(pointer.into()) {
        let lane = LaneKey::Gpu(scene.gpu(rank.place.gpu).key());
        actions.push(Action::Move(Move::ScrollTo(lane)));
        return;
    }

    let bar = scene.bar_at(pointer.into());
    let event = bar.as_ref().map(|bar| bar.event);
    if let Some(event) = event
        && plot.ctx.input(|input| input.modifiers.shift)
    {
        actions.push(Action::Select(SelectAction::MeasureTo(event)));
        return;
    }

    let instant = if is_on_plot_of_kernels(scene, pointer.into()) {
        Some(scene.time_at(pointer.x))
    } else {
        None
    };
    actions.push(Action::Select(SelectAction::Event(event)));
    actions.push(Action::Select(SelectAction::Instant(instant)));

    if let Some(bar) = bar
        && plot.double_clicked()
    {
        actions.push(Action::Move(Move::To(bar.span)));
    }
    if event.is_none() && instant.is_none() {
        actions.push(Action::Select(SelectAction::Range(None)));
    }
}

fn is_on_plot_of_kernels(scene: &Scene, point: Point) -> bool {
    let Some(placement) = scene.lane_at(point) else {
        return false;
    };
    matches!(placement.lane.content, Content::Plot(plot) if plot.is_of_kernels)
}

pub fn read_side_buttons(ui: &Ui, actions: &mut Vec<Action>) {
    let is_pressed = |button| ui.input(|input| input.pointer.button_pressed(button));

    if is_pressed(PointerButton::Extra1) {
        actions.push(Action::Move(Move::Back));
    }
    if is_pressed(PointerButton::Extra2) {
        actions.push(Action::Move(Move::Forward));
    }
}
