//! Menus, the search field, and the state of the sources.

use egui::{Button, Id, Key, Margin, MenuBar, TextEdit, Ui};

use super::offers::{lesson_offers, sample_offers};
use crate::text::{count, counted};
use crate::ui::action::{Action, Overlay, Preference, Selection, Tab};
use crate::ui::commands::{Group, commands};
use crate::ui::state::State;
use crate::ui::widgets::{plain, right_aligned, weak};

pub fn search_field_id() -> Id {
    Id::unique("search field")
}

pub fn top_bar_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let width = ui.available_width();
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        for (group, title) in [
            (Group::File, "File"),
            (Group::Record, "Live"),
            (Group::Go, "Go"),
            (Group::Select, "Select"),
            (Group::View, "View"),
            (Group::Learn, "Learn"),
            (Group::Help, "Help"),
        ] {
            ui.menu_button(title, |ui| menu_ui(ui, state, group, actions));
        }
        ui.add_space(6.0);
        super::live_bar::record_button_ui(ui, state, actions);
        let Some(analysis) = &state.analysis else {
            return;
        };
        let field_width = (0.27 * width).clamp(150.0, 420.0);
        ui.add_space(((width - field_width) / 2.0 - 80.0 - ui.cursor().left()).max(8.0));
        search_ui(ui, state, field_width, actions);
        right_aligned(ui, |ui| {
            let warnings = analysis
                .timeline
                .sources
                .values()
                .flat_map(|placed| placed.warnings())
                .count();
            let warning = (warnings > 0)
                .then(|| plain(&counted(warnings, "warning")).color(ui.visuals().warn_fg_color));
            for text in warning
                .into_iter()
                .chain([weak(&analysis.timeline.alignment_text())])
            {
                if ui.available_width() > 90.0
                    && ui
                        .add(Button::new(text).truncate())
                        .on_hover_text("Show the Sources tab")
                        .clicked()
                {
                    actions.push(Action::ShowTab(Tab::Sources));
                }
            }
        });
    });
}

fn menu_ui(ui: &mut Ui, state: &State, group: Group, actions: &mut Vec<Action>) {
    ui.set_min_width(290.0);
    if group == Group::Learn {
        for (title, offers) in [
            ("Lessons", lesson_offers()),
            ("Sample traces", sample_offers()),
        ] {
            ui.menu_button(title, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                actions.extend(
                    offers
                        .iter()
                        .filter(|offer| ui.button(&offer.name).clicked())
                        .map(|offer| offer.action.clone()),
                );
            });
        }
    }
    for command in commands()
        .into_iter()
        .filter(|command| command.group == group)
    {
        if command.name == "Close all" {
            ui.add_enabled_ui(!state.settings.recent.is_empty(), |ui| {
                ui.menu_button("Open recent", |ui| recent_ui(ui, state, actions))
            });
            ui.separator();
        }
        let button = Button::new(command.name).shortcut_text(command.keys(ui.ctx()));
        if ui.add_enabled(command.is_usable(state), button).clicked() {
            actions.push(command.action);
        }
    }
}

fn recent_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    for path in &state.settings.recent {
        if ui
            .add(Button::new(plain(&path.to_string_lossy())).wrap_mode(egui::TextWrapMode::Extend))
            .clicked()
        {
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

fn search_ui(ui: &mut Ui, state: &State, width: f32, actions: &mut Vec<Action>) {
    let mut query = state.query.clone();
    let field = TextEdit::singleline(&mut query)
        .id(search_field_id())
        .hint_text("Search kernels and ranges")
        .desired_width(width)
        .margin(Margin::symmetric(10, 4));
    let response = ui.add(field.return_key(None)).accessible_name("Search");
    if response.changed() {
        actions.push(Action::Select(Selection::Search(query)));
    }
    if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        actions.push(Action::Select(Selection::Match {
            is_next: !ui.input(|input| input.modifiers.shift),
        }));
    }
    if state.query.trim().is_empty() {
        if ui.button(weak("Commands  Ctrl+K")).clicked() {
            actions.push(Action::Show(Some(Overlay::Palette)));
        }
        return;
    }
    let buttons = [
        ("↑", "Previous match", Selection::Match { is_next: false }),
        ("↓", "Next match", Selection::Match { is_next: true }),
        ("×", "Clear the search", Selection::Search(String::new())),
    ];
    for (symbol, name, selection) in buttons {
        if ui
            .button(symbol)
            .accessible_name(name)
            .on_hover_text(name)
            .clicked()
        {
            actions.push(Action::Select(selection));
        }
    }
    if let Some((matches, analysis)) = state
        .derived
        .current_matches(state)
        .zip(state.analysis.as_ref())
    {
        let position = state
            .selected
            .and_then(|event| matches.position(analysis.timeline.event(event).span.start, event));
        ui.label(weak(&match (position, matches.count) {
            (Some(position), total) => format!("{} of {}", count(position + 1), count(total)),
            (None, 0) => "No matches".into(),
            (None, 1) => "1 match".into(),
            (None, total) => format!("{} matches", count(total)),
        }));
    }
}
