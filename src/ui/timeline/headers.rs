//! The lanes' names as widgets: to collapse, pin, hide and resize, and for screen readers.

use egui::{CursorIcon, Id, Response, Role, Sense, StrokeKind, Ui, WidgetInfo};

use super::lane_menu::attach_lane_menu;
use super::tooltips::lane_tooltip_ui;
use crate::model::Density;
use crate::scene::{Content, Fold, LanePlacement, Rect, Scene};
use crate::ui::action::{Action, LaneAction, Preference};
use crate::ui::paint::to_egui;
use crate::ui::style::color;

/// The thickness of an edge that can be dragged, in points. Its middle follows the pointer.
const HANDLE_THICKNESS: f32 = 4.0;

const HOVER_OPACITY: f32 = 0.05;
const FOCUS_CORNER_RADIUS: f32 = 2.0;

pub fn headers_ui(ui: &Ui, scene: &Scene, density: Density, actions: &mut Vec<Action>) {
    for placement in scene.visible_lanes() {
        let lane = placement.lane;
        // A pinned lane may be on screen twice.
        let id = ui.scope_id().with((lane.key, lane.is_pinned));

        name_ui(ui, scene, &placement, density, id, actions);
        // In a thinner lane, the edge would leave nothing of the name to click.
        if lane.height >= 3.0 * HANDLE_THICKNESS {
            height_handle_ui(ui, scene, &placement, id.with("edge"), actions);
        }
    }

    width_handle_ui(ui, scene, actions);
}

fn name_ui(
    ui: &Ui,
    scene: &Scene,
    placement: &LanePlacement,
    density: Density,
    id: Id,
    actions: &mut Vec<Action>,
) {
    let lane = placement.lane;
    // The list of what a fold holds opens it too.
    let name_area = match lane.content {
        Content::Fold(Fold::MinorLanes) => placement.rect,
        _ => scene.regions.labels_of(placement.rect),
    };

    let response = ui.interact(
        to_egui(name_area.within(placement.clip)),
        id,
        Sense::click(),
    );
    response.widget_info(|| {
        let label = lane.accessible_label(&scene.analysis.timeline);
        WidgetInfo::labeled(Role::Button, true, label)
    });
    paint_hover_and_focus(ui, scene, &response);

    if response.clicked()
        && let Some(is_collapsed) = lane.collapsed
    {
        actions.push(Action::Lane(LaneAction::Collapse(lane.key, !is_collapsed)));
    }

    attach_lane_menu(ui, &response, scene, lane, density, actions);
    response.on_hover_ui(|ui| lane_tooltip_ui(ui, scene, lane));
}

fn paint_hover_and_focus(ui: &Ui, scene: &Scene, name: &Response) {
    let painter = ui.painter();

    if name.hovered() {
        let fill = color(scene.theme.text.faded(HOVER_OPACITY));
        painter.rect_filled(name.rect, 0.0, fill);
    }
    if name.has_focus() {
        let stroke = (1.0, color(scene.theme.accent));
        painter.rect_stroke(name.rect, FOCUS_CORNER_RADIUS, stroke, StrokeKind::Inside);
    }
}

/// The lower edge of a lane's name, which sets the lane's height.
fn height_handle_ui(
    ui: &Ui,
    scene: &Scene,
    placement: &LanePlacement,
    id: Id,
    actions: &mut Vec<Action>,
) {
    let &LanePlacement { lane, rect, clip } = placement;
    let edge = Rect {
        top: rect.bottom - HANDLE_THICKNESS,
        ..scene.regions.labels_of(rect)
    };

    let handle = ui
        .interact(to_egui(edge.within(clip)), id, Sense::DRAG)
        .on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
    handle.widget_info(|| {
        WidgetInfo::labeled(Role::Splitter, true, format!("Height of {}", lane.title))
    });

    if let Some(pointer) = handle.interact_pointer_pos()
        && handle.drag_delta().y != 0.0
    {
        let height = pointer.y - rect.top + HANDLE_THICKNESS / 2.0;
        actions.push(Action::Lane(LaneAction::Resize(lane.key, Some(height))));
    }
}

/// The edge between the names and the plot, which sets the width of the names.
fn width_handle_ui(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let regions = &scene.regions;
    let edge = Rect {
        left: regions.plot_left - HANDLE_THICKNESS,
        right: regions.plot_left,
        ..regions.lanes()
    };

    let handle = ui
        .interact(to_egui(edge), ui.scope_id().with("divider"), Sense::DRAG)
        .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    handle.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Width of the lane names"));

    if let Some(pointer) = handle.interact_pointer_pos()
        && handle.drag_delta().x != 0.0
    {
        let width = pointer.x - regions.whole.left + HANDLE_THICKNESS / 2.0;
        actions.push(Action::Prefer(Preference::LabelWidth(width)));
    }
}
