//! Clicks in the plot, and the Back and Forward buttons of a mouse.

use egui::{PointerButton, Response, Ui};

use crate::scene::{Content, Point, Scene};
use crate::ui::action::{Action, Move, SelectAction};

/// A click selects an event or an instant, and a double click goes to the event.
///
/// A click on nothing lets go of all that is selected.
pub fn read_click(plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    if !plot.clicked() {
        return;
    }
    let Some(pointer) = plot.interact_pointer_pos() else {
        return;
    };

    let event = scene.event_at(pointer.into());
    let instant = if is_on_plot_of_kernels(scene, pointer.into()) {
        Some(scene.time_at(pointer.x))
    } else {
        None
    };
    actions.push(Action::Select(SelectAction::Event(event)));
    actions.push(Action::Select(SelectAction::Instant(instant)));

    if let Some(event) = event
        && plot.double_clicked()
    {
        let span = scene.analysis.timeline.event(event).span;
        actions.push(Action::Move(Move::To(span)));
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
