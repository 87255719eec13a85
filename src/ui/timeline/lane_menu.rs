//! The menu of a lane, which a right click on its name opens, or Shift+F10.

use egui::{Key, Modifiers, Popup, Response, SetOpenCommand, Ui};

use crate::model::Density;
use crate::scene::{Content, Lane, Scene};
use crate::ui::action::{Action, Dialog, LaneAction};

/// "Make taller" multiplies the lane's height by this.
const TALLER_FACTOR: f32 = 1.6;

struct LaneMenuItem {
    title: &'static str,
    action: Action,
}

/// `name` is the response of the lane's name.
pub fn attach_lane_menu(
    ui: &Ui,
    name: &Response,
    scene: &Scene,
    lane: &Lane,
    density: Density,
    actions: &mut Vec<Action>,
) {
    name.context_menu(|ui| {
        let takes_focus = false;
        menu_ui(ui, items_for(scene, lane), takes_focus, actions);
        density_ui(ui, density, actions);
    });

    // A context menu opens at the pointer, so the keyboard has a menu of its own, at the name.
    let is_asked_for =
        name.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
    Popup::menu(name)
        .id(name.id.with("menu"))
        .open_memory(is_asked_for.then_some(SetOpenCommand::Bool(true)))
        .show(|ui| {
            menu_ui(ui, items_for(scene, lane), is_asked_for, actions);
            density_ui(ui, density, actions);
        });
}

fn items_for(scene: &Scene, lane: &Lane) -> Vec<LaneMenuItem> {
    let settings = scene.settings;
    let key = lane.key;
    let mut items = Vec::new();
    let mut add = |title, action| {
        items.push(LaneMenuItem {
            title,
            action: Action::Lane(action),
        });
    };

    match lane.collapsed {
        Some(true) => add("Expand", LaneAction::Collapse(key, false)),
        Some(false) => add("Collapse", LaneAction::Collapse(key, true)),
        None => {}
    }

    if matches!(lane.content, Content::Fold(_)) {
        return items;
    }

    if settings.pinned.contains(&key) {
        add("Unpin", LaneAction::TogglePin(key));
    } else {
        add("Pin to the top", LaneAction::TogglePin(key));
    }
    add("Hide", LaneAction::Hide(key));

    let taller = TALLER_FACTOR * lane.height;
    add("Make taller", LaneAction::Resize(key, Some(taller)));
    if settings.heights.contains_key(&key) {
        add("Reset height", LaneAction::Resize(key, None));
    }

    if let Content::Track(track) = lane.content
        && let Some(stream) = scene.analysis.timeline.stream_of(track)
    {
        items.push(LaneMenuItem {
            title: "Name this stream…",
            action: Action::ShowDialog(Some(Dialog::StreamName(stream))),
        });
    }
    items
}

fn menu_ui(ui: &mut Ui, items: Vec<LaneMenuItem>, takes_focus: bool, actions: &mut Vec<Action>) {
    for (position, item) in items.into_iter().enumerate() {
        let button = ui.button(item.title);

        if takes_focus && position == 0 {
            button.request_focus();
        }
        if button.clicked() {
            actions.push(item.action);
            ui.close();
        }
    }
}

fn density_ui(ui: &mut Ui, current: Density, actions: &mut Vec<Action>) {
    ui.separator();
    ui.weak("Density of all lanes");

    for density in Density::ALL {
        if ui.radio(density == current, density.title()).clicked() {
            actions.push(Action::Lane(LaneAction::Density(density)));
            ui.close();
        }
    }
}
