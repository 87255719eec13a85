//! The lanes' names as widgets: to collapse, pin, hide and resize, and for screen readers.

use egui::{
    CursorIcon, Key, Modifiers, Popup, Role, Sense, SetOpenCommand, StrokeKind, Ui, WidgetInfo,
};

use super::tooltips::lane_tooltip_ui;
use crate::scene::{Lane, Placement, Rect, Scene};
use crate::ui::action::{Action, LaneAction, Preference};
use crate::ui::paint::to_egui;
use crate::ui::style::color;

pub fn headers_ui(ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let regions = &scene.regions;
    for Placement { lane, rect, clip } in scene.visible_lanes() {
        let (name, id) = (
            regions.labels_of(rect).within(clip),
            ui.scope_id().with((lane.key, lane.is_pinned)),
        );
        let response = ui.interact(to_egui(name), id, Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Button,
                true,
                lane.accessible_label(&scene.analysis.timeline),
            )
        });
        if response.hovered() {
            ui.painter()
                .rect_filled(response.rect, 0.0, color(scene.theme.text.faded(0.05)));
        }
        if response.has_focus() {
            ui.painter().rect_stroke(
                response.rect,
                2.0,
                (1.0, color(scene.theme.accent)),
                StrokeKind::Inside,
            );
        }
        if let Some(is_collapsed) = lane.collapsed.filter(|_| response.clicked()) {
            actions.push(Action::Lane(LaneAction::Collapse(lane.key, !is_collapsed)));
        }
        response
            .context_menu(|ui| actions.extend(menu_ui(ui, scene, lane, false).map(Action::Lane)));
        let is_asked = response.has_focus()
            && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
        Popup::menu(&response)
            .id(id.with("menu"))
            .open_memory(is_asked.then_some(SetOpenCommand::Bool(true)))
            .show(|ui| {
                actions.extend(menu_ui(ui, scene, lane, is_asked).map(Action::Lane));
            });
        response.on_hover_ui(|ui| lane_tooltip_ui(ui, scene, lane));

        let edge = Rect {
            top: rect.bottom - 4.0,
            ..regions.labels_of(rect)
        }
        .within(clip);
        let handle = ui
            .interact(to_egui(edge), id.with("edge"), Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
        handle.widget_info(|| {
            WidgetInfo::labeled(Role::Splitter, true, format!("Height of {}", lane.title))
        });
        if let Some(pointer) = handle
            .interact_pointer_pos()
            .filter(|_| handle.drag_delta().y != 0.0)
        {
            actions.push(Action::Lane(LaneAction::Resize(
                lane.key,
                Some(pointer.y - rect.top + 2.0),
            )));
        }
    }
    let divider = Rect {
        left: regions.plot_left - 4.0,
        right: regions.plot_left,
        ..regions.lanes()
    };
    let handle = ui
        .interact(to_egui(divider), ui.scope_id().with("divider"), Sense::DRAG)
        .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    handle.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Width of the lane names"));
    if let Some(pointer) = handle
        .interact_pointer_pos()
        .filter(|_| handle.drag_delta().x != 0.0)
    {
        actions.push(Action::Prefer(Preference::LabelWidth(
            pointer.x - regions.whole.left + 2.0,
        )));
    }
}

fn menu_ui(ui: &mut Ui, scene: &Scene, lane: &Lane, takes_focus: bool) -> Option<LaneAction> {
    let is_pinned = scene.settings.pinned.contains(&lane.key);
    let entries = [
        lane.collapsed.map(|is_collapsed| {
            (
                if is_collapsed { "Expand" } else { "Collapse" },
                LaneAction::Collapse(lane.key, !is_collapsed),
            )
        }),
        Some((
            if is_pinned { "Unpin" } else { "Pin to the top" },
            LaneAction::TogglePin(lane.key),
        )),
        Some(("Hide", LaneAction::Hide(lane.key))),
        Some((
            "Make taller",
            LaneAction::Resize(lane.key, Some(1.6 * lane.height)),
        )),
        scene
            .settings
            .heights
            .contains_key(&lane.key)
            .then_some(("Reset height", LaneAction::Resize(lane.key, None))),
    ];
    let mut chosen = None;
    for (index, (name, action)) in entries.into_iter().flatten().enumerate() {
        let button = ui.button(name);
        if takes_focus && index == 0 {
            button.request_focus();
        }
        if button.clicked() {
            chosen = Some(action);
            ui.close();
        }
    }
    chosen
}
