//! The manual's window. It floats over the rest, which stays usable, so that a tutorial can be
//! followed beside it.

mod page;

use egui::{Align2, Button, Frame, Id, Margin, ScrollArea, TextEdit, Ui, Vec2, Window, vec2};

use self::page::page_ui;
use crate::ui::action::{Action, HelpAction};
use crate::ui::manual::{CONTENTS, GLOSSARY, ManualPlace, page_named, search};
use crate::ui::state::Help;
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

// In points.
const WIDTH: f32 = 600.0;
const MARGIN: Margin = Margin::symmetric(14, 6);
const DISTANCE_FROM_CORNER: Vec2 = vec2(-14.0, 46.0);
const ROOM_ABOVE_AND_BELOW: f32 = 140.0;

pub fn manual_ui(ui: &Ui, help: &Help, actions: &mut Vec<Action>) {
    let Some(place) = help.place() else {
        return;
    };
    let screen = ui.ctx().content_rect();

    let mut stays_open = true;
    Window::new(strong("Manual", text_size::SECTION))
        .id(Id::unique("manual"))
        .open(&mut stays_open)
        .collapsible(false)
        .frame(Frame::window(ui.style()).inner_margin(MARGIN))
        .pivot(Align2::RIGHT_TOP)
        .default_pos(screen.right_top() + DISTANCE_FROM_CORNER)
        .default_size([WIDTH, screen.height() - ROOM_ABOVE_AND_BELOW])
        .show(ui.ctx(), |ui| {
            ui.horizontal(|ui| controls_ui(ui, help, actions));
            ui.separator();
            contents_ui(ui, help, place, actions);
        });

    if !stays_open {
        actions.push(Action::Help(HelpAction::Close));
    }
}

fn controls_ui(ui: &mut Ui, help: &Help, actions: &mut Vec<Action>) {
    let back = ui.add_enabled(help.can_go_back(), Button::new("←"));
    if back.accessible_name("Previous page").clicked() {
        actions.push(Action::Help(HelpAction::Back));
    }

    for (title, place) in [("Contents", CONTENTS), ("Glossary", GLOSSARY)] {
        if ui.button(title).clicked() {
            actions.push(Action::Help(HelpAction::Open(place)));
        }
    }

    let mut query = help.query().to_owned();
    let field = TextEdit::singleline(&mut query)
        .hint_text("Find in the manual")
        .desired_width(f32::INFINITY);
    if ui
        .add(field)
        .accessible_name("Find in the manual")
        .changed()
    {
        actions.push(Action::Help(HelpAction::Search(query)));
    }
}

fn contents_ui(ui: &mut Ui, help: &Help, place: &ManualPlace, actions: &mut Vec<Action>) {
    let area = ScrollArea::vertical().auto_shrink(false).animated(false);

    if !help.query().trim().is_empty() {
        area.id_salt(help.query())
            .show(ui, |ui| found_sections_ui(ui, help.query(), actions));
        return;
    }
    let Some(page) = page_named(&place.page) else {
        ui.label(weak("The manual has no such page."));
        return;
    };

    let anchor = if is_new_move(ui, help) {
        place.anchor.as_deref()
    } else {
        None
    };
    area.id_salt(help.move_count())
        .show(ui, |ui| page_ui(ui, &page.blocks, anchor, actions));
}

/// A page scrolls to its heading once, and is then free to scroll.
fn is_new_move(ui: &Ui, help: &Help) -> bool {
    // A new window is first laid out unseen, at a size that it will not have.
    if ui.is_sizing_pass() {
        return false;
    }

    let followed = ui.data_mut(|data| {
        let followed = data.get_temp_mut_or_default::<u64>(ui.scope_id());
        std::mem::replace(followed, help.move_count())
    });
    followed != help.move_count()
}

fn found_sections_ui(ui: &mut Ui, query: &str, actions: &mut Vec<Action>) {
    let sections = search(query);
    if sections.is_empty() {
        ui.label(weak("No section has all of these words."));
    }

    for section in sections {
        if ui.link(plain(&section.title)).clicked() {
            actions.push(Action::Help(HelpAction::Open(section.place)));
        }
    }
}
