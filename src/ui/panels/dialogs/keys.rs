//! The dialog that lists every shortcut, and what the pointer does on the timeline.

use egui::{Grid, Key, ScrollArea, Ui, Vec2, vec2};

use super::answer::DialogAnswer;
use crate::platform::IS_BROWSER;
use crate::ui::commands::{CommandGroup, commands};
use crate::ui::text_size;
use crate::ui::widgets::{strong, weak};

// In points.
const ROOM_AROUND_LIST: Vec2 = vec2(80.0, 130.0);
const COLUMN_GAP: f32 = 18.0;

/// The timeline's gestures, which no command describes: what each does, and how it is done.
const GESTURES: [(&str, &str); 13] = [
    ("Zoom around the pointer", "W / S, wheel, pinch"),
    ("Pan", "A / D, Shift+wheel"),
    ("Pan by dragging", "Shift, middle or right button"),
    ("Scroll lanes", "Wheel over names, Alt+wheel"),
    ("Inspect an event", "Click"),
    ("Zoom to an event", "Double-click"),
    ("Select a range", "Drag"),
    ("Select without snapping", "Alt+drag"),
    ("Measure to a second event", "Shift+click"),
    ("Collapse a lane", "Click its name"),
    ("Pin or hide a lane", "Right-click its name, Shift+F10"),
    ("Resize a lane", "Drag below its name"),
    ("Step through a search", "Enter, Shift+Enter"),
];

pub fn keys_ui(ui: &mut Ui) -> DialogAnswer {
    ui.label(strong("Keys and pointer", text_size::TITLE));

    let largest = ui.ctx().content_rect().size() - ROOM_AROUND_LIST;
    ScrollArea::both()
        .max_width(largest.x)
        .max_height(largest.y)
        .min_scrolled_height(largest.y)
        .min_scrolled_width(largest.x)
        .show(ui, |ui| ui.horizontal_top(columns_ui));

    // The key that opens this dialog also closes it.
    if ui.input(|input| input.key_pressed(Key::Questionmark)) {
        DialogAnswer::Dismissed
    } else {
        DialogAnswer::Pending
    }
}

fn columns_ui(ui: &mut Ui) {
    use CommandGroup::{Edit, File, Go, Help, Learn, Record, Select, Tabs, View};

    column_ui(ui, "Timeline", |ui| {
        gestures_ui(ui);

        let heading = if IS_BROWSER {
            "Files"
        } else {
            "Files and recording"
        };
        shortcuts_ui(ui, heading, &[File, Record]);
    });
    column_ui(ui, "Go and select", |ui| {
        shortcuts_ui(ui, "Go and select", &[Go, Select]);
        shortcuts_ui(ui, "Edit", &[Edit]);
        shortcuts_ui(ui, "Learn", &[Learn]);
    });
    column_ui(ui, "View", |ui| {
        shortcuts_ui(ui, "View", &[View, Tabs]);
        shortcuts_ui(ui, "Help", &[Help]);
    });
}

/// The sections of a column share one grid, so that their keys line up.
fn column_ui(ui: &mut Ui, id: &str, sections_ui: impl FnOnce(&mut Ui)) {
    Grid::new(id)
        .spacing([COLUMN_GAP, 1.0])
        .min_row_height(0.0)
        .show(ui, sections_ui);
    ui.add_space(COLUMN_GAP);
}

fn gestures_ui(ui: &mut Ui) {
    heading_ui(ui, "Timeline");

    for (effect, gesture) in GESTURES {
        row_ui(ui, effect, gesture);
    }
}

fn shortcuts_ui(ui: &mut Ui, heading: &str, groups: &[CommandGroup]) {
    heading_ui(ui, heading);

    for command in commands() {
        if groups.contains(&command.group) && command.shortcut.is_some() {
            let keys = command.keys(ui.ctx());
            row_ui(ui, command.name, &keys);
        }
    }
}

/// An empty row sets the heading off from the section above.
fn heading_ui(ui: &mut Ui, heading: &str) {
    ui.end_row();
    ui.label(strong(heading, text_size::BODY));
    ui.end_row();
}

fn row_ui(ui: &mut Ui, effect: &str, keys: &str) {
    ui.label(effect);
    ui.label(weak(keys));
    ui.end_row();
}
