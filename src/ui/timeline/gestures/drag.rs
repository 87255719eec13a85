//! Drags in the plot, which either pan or select a range.
//!
//! What a drag does is settled when it starts, and kept in egui's memory until it ends.

use egui::{CursorIcon, Event, PointerButton, Pos2, Response, Ui};

use super::pan::pan;
use crate::model::{Ns, Span};
use crate::scene::{Point, Scene};
use crate::ui::action::{Action, SelectAction};

/// How near the pointer must be to an edge of the selected range to take hold of it, in points.
const EDGE_REACH: f32 = 4.0;

#[derive(Clone, Copy)]
enum Drag {
    Pan,
    Range {
        /// The end that stays put. It is a time, so that zooming during the drag does not move it.
        anchor: Ns,
    },
}

pub fn read_drag(ui: &Ui, plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    if plot.drag_started()
        && let Some(origin) = ui.input(|input| input.pointer.press_origin())
    {
        let drag = drag_starting_at(ui, plot, scene, origin);
        ui.data_mut(|data| data.insert_temp(plot.id, drag));
    }

    match current_drag(ui, plot) {
        Some(Drag::Pan) => continue_panning(ui, plot, scene, actions),
        Some(Drag::Range { anchor }) => continue_selecting(ui, plot, scene, anchor, actions),
        None => hint_with_cursor(ui, plot, scene),
    }
}

fn drag_starting_at(ui: &Ui, plot: &Response, scene: &Scene, origin: Pos2) -> Drag {
    let pans = !plot.dragged_by(PointerButton::Primary)
        || ui.input(|input| input.modifiers.shift || input.any_touches())
        || scene.regions.ruler.contains(origin.into());
    if pans {
        return Drag::Pan;
    }

    let anchor = opposite_edge(scene, origin.x).unwrap_or(edge_time(ui, scene, origin.into()));
    Drag::Range { anchor }
}

fn current_drag(ui: &Ui, plot: &Response) -> Option<Drag> {
    if plot.dragged() || plot.drag_stopped() {
        ui.data(|data| data.get_temp(plot.id))
    } else {
        None
    }
}

fn continue_panning(ui: &Ui, plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    ui.ctx().set_cursor_icon(CursorIcon::Grabbing);

    // The pointer has moved some way before egui takes it for a drag.
    let distance = if plot.drag_started() {
        plot.total_drag_delta().unwrap_or_default()
    } else {
        plot.drag_delta()
    };
    pan(&scene.regions, distance, actions);
}

fn continue_selecting(
    ui: &Ui,
    plot: &Response,
    scene: &Scene,
    anchor: Ns,
    actions: &mut Vec<Action>,
) {
    let Some(pointer) = pointer_position(ui, plot) else {
        return;
    };

    let x = pointer.x.clamp(plot.rect.left(), plot.rect.right());
    let span = Span::between(anchor, edge_time(ui, scene, [x, pointer.y]));
    let range = if span.duration() > 0 {
        Some(span)
    } else {
        None
    };

    if range != scene.marks.range {
        actions.push(Action::Select(SelectAction::Range(range)));
    }
}

/// An end of the range snaps to the events under the pointer, unless Alt is held.
fn edge_time(ui: &Ui, scene: &Scene, [x, y]: Point) -> Ns {
    if ui.input(|input| input.modifiers.alt) {
        scene.time_at(x)
    } else {
        scene.snapped_time_at([x, y])
    }
}

/// Shows what a drag from the pointer's place would do.
fn hint_with_cursor(ui: &Ui, plot: &Response, scene: &Scene) {
    let Some(pointer) = pointer_position(ui, plot) else {
        return;
    };

    if scene.regions.ruler.contains(pointer.into()) {
        ui.ctx().set_cursor_icon(CursorIcon::Grab);
    } else if opposite_edge(scene, pointer.x).is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
    }
}

fn pointer_position(ui: &Ui, plot: &Response) -> Option<Pos2> {
    // The pointer may have moved on within the frame in which it was released.
    if plot.drag_stopped()
        && let Some(release) = ui.input(|input| input.events.iter().find_map(release_position))
    {
        return Some(release);
    }

    plot.interact_pointer_pos().or(plot.hover_pos())
}

fn release_position(event: &Event) -> Option<Pos2> {
    match *event {
        Event::PointerButton { pos, pressed, .. } if !pressed => Some(pos),
        _ => None,
    }
}

/// The far end of the selected range, if `x` is at one of its edges.
fn opposite_edge(scene: &Scene, x: f32) -> Option<Ns> {
    let range = scene.marks.range?;
    let is_at = |edge| (scene.x_of(edge) - x).abs() <= EDGE_REACH;

    if is_at(range.end) {
        Some(range.start)
    } else if is_at(range.start) {
        Some(range.end)
    } else {
        None
    }
}
