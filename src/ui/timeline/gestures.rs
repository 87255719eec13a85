//! Zooming, panning and selecting with the pointer and held keys.

use egui::{CursorIcon, Event, Key, PointerButton, Response, Role, Sense, Ui, Vec2, WidgetInfo};

use crate::model::{Ns, Span, Viewport};
use crate::scene::{Content, Scene};
use crate::ui::action::{Action, Move, SelectAction};
use crate::ui::paint::to_egui;

const ZOOM_PER_WHEEL_POINT: f64 = 0.004;
const DOUBLINGS_PER_SECOND: f64 = 4.0;
const WIDTHS_PER_SECOND: f64 = 1.0;
/// A tap moves as far as holding the key this long.
const TAP_SECONDS: f64 = 0.06;
const EDGE_REACH: f32 = 4.0;

#[derive(Clone, Copy)]
enum Drag {
    Pan,
    /// Kept as a time, so that zooming during the drag does not move it.
    Range {
        anchor: Ns,
    },
}

pub fn plot_gestures(ui: &Ui, plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    wheel(ui, scene, actions);
    drag(ui, plot, scene, actions);
    if let Some(pointer) = plot.interact_pointer_pos().filter(|_| plot.clicked()) {
        let event = scene.event_at(pointer.into());
        actions.push(Action::Select(SelectAction::Event(event)));
        let is_overview = scene.lane_at(pointer.into()).is_some_and(
            |placed| matches!(placed.lane.content, Content::Plot(plot) if plot.is_of_kernels),
        );
        actions.push(Action::Select(SelectAction::Instant(
            is_overview.then(|| scene.time_at(pointer.x)),
        )));
        match event {
            Some(event) if plot.double_clicked() => actions.push(Action::Move(Move::To(
                scene.analysis.timeline.event(event).span,
            ))),
            Some(_) => {}
            None if is_overview => {}
            None => actions.push(Action::Select(SelectAction::Range(None))),
        }
    }
    for (button, step) in [
        (PointerButton::Extra1, Move::Back),
        (PointerButton::Extra2, Move::Forward),
    ] {
        actions.extend(
            ui.input(|input| input.pointer.button_pressed(button))
                .then_some(Action::Move(step)),
        );
    }
}

/// Over the plot the wheel zooms, and over the names it scrolls.
fn wheel(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let Some(pointer) = ui
        .ctx()
        .pointer_hover_pos()
        .filter(|_| ui.rect_contains_pointer(ui.max_rect()))
    else {
        return;
    };
    let (scroll, pinch) =
        ui.input(|input| (input.smooth_scroll_delta(), f64::from(input.zoom_delta())));
    let at = scene.regions.fraction_at(pointer.x);
    let zooms = (0.0..=1.0).contains(&at) && !ui.input(|input| input.modifiers.alt);
    // A touchpad never moves along one axis only.
    let scroll = if scroll.x.abs() > scroll.y.abs() {
        Vec2::new(scroll.x, 0.0)
    } else {
        Vec2::new(0.0, scroll.y)
    };
    let factor = pinch
        * if zooms {
            (f64::from(scroll.y) * ZOOM_PER_WHEEL_POINT).exp()
        } else {
            1.0
        };
    actions.extend((factor != 1.0).then_some(Action::Move(Move::Zoom {
        factor,
        at: at.clamp(0.0, 1.0),
    })));
    pan(
        scene,
        Vec2::new(scroll.x, if zooms { 0.0 } else { scroll.y }),
        actions,
    );
}

fn pan(scene: &Scene, by: Vec2, actions: &mut Vec<Action>) {
    actions.extend((by.x != 0.0).then(|| {
        Action::Move(Move::Pan(
            -scene.regions.fraction_at(scene.regions.plot_left + by.x),
        ))
    }));
    actions.extend((by.y != 0.0).then_some(Action::Move(Move::ScrollBy(-by.y))));
}

/// The far end of the range, if `x` is at one of its edges.
fn opposite_edge(scene: &Scene, x: f32) -> Option<Ns> {
    let range = scene.marks.range?;
    [(range.end, range.start), (range.start, range.end)]
        .into_iter()
        .find(|&(edge, _)| (scene.x_of(edge) - x).abs() <= EDGE_REACH)
        .map(|(_, other)| other)
}

fn drag(ui: &Ui, plot: &Response, scene: &Scene, actions: &mut Vec<Action>) {
    if let Some(origin) = ui
        .input(|input| input.pointer.press_origin())
        .filter(|_| plot.drag_started())
    {
        let pans = !plot.dragged_by(PointerButton::Primary)
            || ui.input(|input| input.modifiers.shift || input.any_touches())
            || scene.regions.ruler.contains(origin.into());
        let anchor = opposite_edge(scene, origin.x).unwrap_or(scene.time_at(origin.x));
        ui.data_mut(|data| {
            data.insert_temp(
                plot.id,
                if pans {
                    Drag::Pan
                } else {
                    Drag::Range { anchor }
                },
            )
        });
    }
    let current = ui
        .data(|data| data.get_temp::<Drag>(plot.id))
        .filter(|_| plot.dragged() || plot.drag_stopped());
    // The pointer may have moved on within the frame in which it was released.
    let released = |event: &Event| {
        if let Event::PointerButton {
            pos,
            pressed: false,
            ..
        } = event
        {
            Some(*pos)
        } else {
            None
        }
    };
    let release = ui
        .input(|input| input.events.iter().find_map(released))
        .filter(|_| plot.drag_stopped());
    match (
        current,
        release.or(plot.interact_pointer_pos()).or(plot.hover_pos()),
    ) {
        (Some(Drag::Pan), _) => {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            pan(
                scene,
                if plot.drag_started() {
                    plot.total_drag_delta().unwrap_or_default()
                } else {
                    plot.drag_delta()
                },
                actions,
            );
        }
        (Some(Drag::Range { anchor }), Some(pointer)) => {
            let range = Some(Span::between(
                anchor,
                scene.time_at(pointer.x.clamp(plot.rect.left(), plot.rect.right())),
            ))
            .filter(|range| range.duration() > 0);
            actions.extend(
                (range != scene.marks.range).then_some(Action::Select(SelectAction::Range(range))),
            );
        }
        (None, Some(pointer)) if scene.regions.ruler.contains(pointer.into()) => {
            ui.ctx().set_cursor_icon(CursorIcon::Grab)
        }
        (None, Some(pointer)) if opposite_edge(scene, pointer.x).is_some() => {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal)
        }
        _ => {}
    }
}

pub fn overview_gestures(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let response = ui.interact(
        to_egui(scene.regions.plot_of(scene.regions.overview)),
        ui.scope_id().with("overview"),
        Sense::CLICK | Sense::DRAG,
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Overview"));
    let has_moved =
        ui.input(|input| input.pointer.any_pressed() || input.pointer.delta() != Vec2::ZERO);
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| has_moved) {
        let time = Viewport::new(scene.overview_span().0)
            .time_at(scene.regions.fraction_at(pointer.x).clamp(0.0, 1.0));
        actions.push(Action::Move(Move::CenterOn(time)));
    }
    response.on_hover_cursor(CursorIcon::PointingHand);
}

/// W, A, S and D act for as long as they are held.
pub fn held_keys(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    if ui.ctx().text_edit_focused()
        || ui.input(|input| input.modifiers.command || input.modifiers.alt)
    {
        return;
    }
    let seconds = |wanted: Key| {
        ui.input(|input| {
            let is_tap = |event: &&Event| matches!(event, Event::Key { key, pressed: true, repeat: false, modifiers, .. } if *key == wanted && !modifiers.command);
            match input.events.iter().filter(is_tap).count() {
                0 if input.key_down(wanted) => f64::from(input.stable_dt.clamp(0.001, 0.1)),
                taps => taps as f64 * TAP_SECONDS,
            }
        })
    };
    let (zoom, pan) = (
        seconds(Key::W) - seconds(Key::S),
        seconds(Key::D) - seconds(Key::A),
    );
    let at = ui
        .ctx()
        .pointer_hover_pos()
        .map(|pointer| scene.regions.fraction_at(pointer.x))
        .filter(|at| (0.0..=1.0).contains(at))
        .unwrap_or(0.5);
    actions.extend((zoom != 0.0).then(|| {
        Action::Move(Move::Zoom {
            factor: (zoom * DOUBLINGS_PER_SECOND).exp2(),
            at,
        })
    }));
    actions.extend((pan != 0.0).then_some(Action::Move(Move::Pan(pan * WIDTHS_PER_SECOND))));
}
