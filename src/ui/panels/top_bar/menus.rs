//! The menus. Each lists one group of the commands in `ui/commands`.

use std::path::PathBuf;

use egui::{Button, TextWrapMode, Ui};

use crate::platform::IS_BROWSER;
use crate::ui::action::{Action, FileAction, Preference};
use crate::ui::commands::{CommandContext, CommandGroup, commands};
use crate::ui::panels::teaching_catalog::{self, CatalogItem};
use crate::ui::widgets::plain;

const NARROWEST_MENU: f32 = 290.0;

const MENUS: [(&str, CommandGroup); 9] = [
    ("File", CommandGroup::File),
    ("Edit", CommandGroup::Edit),
    ("Live", CommandGroup::Record),
    ("Go", CommandGroup::Go),
    ("Select", CommandGroup::Select),
    ("View", CommandGroup::View),
    ("Tabs", CommandGroup::Tabs),
    ("Learn", CommandGroup::Learn),
    ("Help", CommandGroup::Help),
];

pub fn menus_ui(
    ui: &mut Ui,
    context: CommandContext,
    recent: &[PathBuf],
    actions: &mut Vec<Action>,
) {
    for (title, group) in MENUS {
        if IS_BROWSER && group == CommandGroup::Record {
            continue;
        }
        ui.menu_button(title, |ui| menu_ui(ui, group, context, recent, actions));
    }
}

fn menu_ui(
    ui: &mut Ui,
    group: CommandGroup,
    context: CommandContext,
    recent: &[PathBuf],
    actions: &mut Vec<Action>,
) {
    ui.set_min_width(NARROWEST_MENU);

    if group == CommandGroup::Learn {
        catalog_menu_ui(ui, "Lessons", teaching_catalog::lessons(), actions);
        catalog_menu_ui(ui, "Sample traces", teaching_catalog::samples(), actions);
    }

    for command in commands() {
        if command.group != group {
            continue;
        }

        // The recent files are no command, so they are put in above this one.
        if command.action == Action::File(FileAction::CloseAll) && !IS_BROWSER {
            ui.add_enabled_ui(!recent.is_empty(), |ui| {
                ui.menu_button("Open recent", |ui| recent_files_ui(ui, recent, actions));
            });
            ui.separator();
        }

        let button = Button::new(command.title(context))
            .selected(command.is_chosen(context))
            .shortcut_text(command.keys(ui.ctx()));
        if ui.add_enabled(command.is_usable(context), button).clicked() {
            actions.push(command.action);
        }
    }
}

fn catalog_menu_ui(ui: &mut Ui, title: &str, items: &[CatalogItem], actions: &mut Vec<Action>) {
    ui.menu_button(title, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);

        for item in items {
            if ui.button(&item.name).clicked() {
                actions.push(item.action.clone());
            }
        }
    });
}

fn recent_files_ui(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    for path in recent {
        let button = Button::new(plain(&path.to_string_lossy())).wrap_mode(TextWrapMode::Extend);
        if ui.add(button).clicked() {
            actions.push(Action::Open {
                paths: vec![path.clone()],
                replaces: true,
            });
        }
    }

    ui.separator();
    if ui.button("Forget these").clicked() {
        actions.push(Action::Prefer(Preference::ForgetRecent));
    }
}
