//! How far the lanes are scrolled, and the scroll bar beside them.

use egui::{Role, Sense, Ui, WidgetInfo};

use crate::model::{EventRef, LaneKey};
use crate::scene::{Rect, Scene};
use crate::ui::action::{Action, Move};
use crate::ui::paint::to_egui;
use crate::ui::style::color;

// In points.
const ROOM_UNDER_POINTED_LANE: f32 = 4.0;
const SHORTEST_THUMB: f32 = 24.0;
const THUMB_MARGIN: f32 = 2.0;
const THUMB_CORNER_RADIUS: f32 = 3.0;

const THUMB_OPACITY: f32 = 0.45;
const ACTIVE_THUMB_OPACITY: f32 = 0.9;

/// Keeps the scene's scroll within the lanes.
///
/// With `is_revealing`, it first brings the selected event into view, or else a lesson's lane.
pub fn resting_scroll(scene: &Scene, is_revealing: bool) -> f32 {
    let wanted = if is_revealing {
        revealing_scroll(scene).unwrap_or(scene.scroll)
    } else {
        scene.scroll
    };

    let farthest = scene.lanes.scrolled_height() - scene.regions.body.height();
    wanted.min(farthest).max(0.0)
}

fn revealing_scroll(scene: &Scene) -> Option<f32> {
    if let Some(event) = scene.marks.selected {
        return scroll_centering(scene, event);
    }

    let pointer = scene.marks.pointed?;
    scroll_ending_with(scene, pointer.lane)
}

/// There is none if the event's row is in view already, or is in a pinned lane.
fn scroll_centering(scene: &Scene, event: EventRef) -> Option<f32> {
    let body = scene.regions.body;
    let placement = scene.row_of(event)?;
    let row = placement.rect;

    let is_pinned = placement.clip != body;
    let is_cut_off = row.top < body.top || row.bottom > body.bottom;
    if is_pinned || !is_cut_off {
        return None;
    }

    let row_bottom = scene.scroll + row.bottom - body.top;
    let with_heading =
        scene
            .lanes
            .scroll_with_heading(LaneKey::Track(event.track), row_bottom, body.height());

    let centered = scene.scroll + row.middle() - body.middle();
    Some(with_heading.unwrap_or(centered))
}

/// The scroll at which the lane is the last one in view.
fn scroll_ending_with(scene: &Scene, key: LaneKey) -> Option<f32> {
    let lane = scene.lanes.scrolled.iter().find(|lane| lane.key == key)?;

    let bottom = lane.top + lane.height + ROOM_UNDER_POINTED_LANE;
    Some(bottom - scene.regions.body.height())
}

pub fn scroll_bar_ui(ui: &Ui, scene: &Scene, bar: Rect, actions: &mut Vec<Action>) {
    let lanes_height = scene.lanes.scrolled_height();
    let hidden_height = lanes_height - bar.height();
    if hidden_height <= 0.0 {
        return;
    }

    let response = ui.interact(to_egui(bar), ui.scope_id().with("scroll bar"), Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Scroll lanes"));

    let thumb_height = (bar.height() * bar.height() / lanes_height).max(SHORTEST_THUMB);
    let travel = (bar.height() - thumb_height).max(1.0);
    let thumb = Rect::sized(
        bar.left + THUMB_MARGIN,
        bar.top + travel * scene.scroll / hidden_height,
        bar.width() - 2.0 * THUMB_MARGIN,
        thumb_height,
    );

    let opacity = if response.hovered() || response.dragged() {
        ACTIVE_THUMB_OPACITY
    } else {
        THUMB_OPACITY
    };
    let fill = color(scene.theme.weak.faded(opacity));
    ui.painter()
        .rect_filled(to_egui(thumb), THUMB_CORNER_RADIUS, fill);

    let Some(pointer) = response.interact_pointer_pos() else {
        return;
    };
    // A press beside the thumb makes it jump to the pointer.
    let is_on_thumb = (thumb.top..thumb.bottom).contains(&pointer.y);
    let moved = if response.drag_started() && !is_on_thumb {
        pointer.y - thumb.middle()
    } else {
        response.drag_delta().y
    };
    if moved != 0.0 {
        actions.push(Action::Move(Move::ScrollBy(moved / travel * hidden_height)));
    }
}
