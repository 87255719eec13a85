//! Menus, the search field, and the state of the sources.

use egui::{Button, Key, Margin, MenuBar, TextEdit, Ui};

use super::offers::{lesson_offers, sample_offers};
use crate::text::{count, counted};
use crate::ui::action::{Action, FileAction, Overlay, Preference, SelectAction};
use crate::ui::commands::{CommandContext, CommandGroup, commands};
use crate::ui::settings::Settings;
use crate::ui::state::ShownTrace;
use crate::ui::tab::Tab;
use crate::ui::widgets::{plain, right_aligned, search_field_id, weak};

/// What the top bar reads.
#[derive(Clone, Copy)]
pub struct TopBarParts<'a> {
    pub settings: &'a Settings,
    pub commands: CommandContext,
    pub trace: Option<ShownTrace<'a>>,
}

pub fn top_bar_ui(ui: &mut Ui, parts: TopBarParts, actions: &mut Vec<Action>) {
    let width = ui.available_width();
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        for (group, title) in [
            (CommandGroup::File, "File"),
            (CommandGroup::Record, "Live"),
            (CommandGroup::Go, "Go"),
            (CommandGroup::Select, "Select"),
            (CommandGroup::View, "View"),
            (CommandGroup::Learn, "Learn"),
            (CommandGroup::Help, "Help"),
        ] {
            ui.menu_button(title, |ui| menu_ui(ui, parts, group, actions));
        }
        ui.add_space(6.0);
        super::live_bar::record_button_ui(ui, parts.commands.is_recording, actions);
        let Some(trace) = parts.trace else {
            return;
        };
        let analysis = trace.analysis;
        let field_width = (0.27 * width).clamp(150.0, 420.0);
        ui.add_space(((width - field_width) / 2.0 - 80.0 - ui.cursor().left()).max(8.0));
        search_ui(ui, trace, field_width, actions);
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

fn menu_ui(ui: &mut Ui, parts: TopBarParts, group: CommandGroup, actions: &mut Vec<Action>) {
    ui.set_min_width(290.0);
    if group == CommandGroup::Learn {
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
        if command.action == Action::File(FileAction::CloseAll) {
            ui.add_enabled_ui(!parts.settings.recent.is_empty(), |ui| {
                ui.menu_button("Open recent", |ui| recent_ui(ui, parts.settings, actions))
            });
            ui.separator();
        }
        let button = Button::new(command.name).shortcut_text(command.keys(ui.ctx()));
        if ui
            .add_enabled(command.is_usable(parts.commands), button)
            .clicked()
        {
            actions.push(command.action);
        }
    }
}

fn recent_ui(ui: &mut Ui, settings: &Settings, actions: &mut Vec<Action>) {
    for path in &settings.recent {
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

fn search_ui(ui: &mut Ui, trace: ShownTrace, width: f32, actions: &mut Vec<Action>) {
    let mut query = trace.selection.typed_query().to_owned();
    let field = TextEdit::singleline(&mut query)
        .id(search_field_id())
        .hint_text("Search kernels and ranges")
        .desired_width(width)
        .margin(Margin::symmetric(10, 4));
    let response = ui.add(field.return_key(None)).accessible_name("Search");
    if response.changed() {
        actions.push(Action::Select(SelectAction::Search(query)));
    }
    if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        actions.push(Action::Select(SelectAction::Match {
            is_next: !ui.input(|input| input.modifiers.shift),
        }));
    }
    if trace.selection.query().is_empty() {
        if ui.button(weak("Commands  Ctrl+K")).clicked() {
            actions.push(Action::Show(Some(Overlay::Palette)));
        }
        return;
    }
    let buttons = [
        (
            "↑",
            "Previous match",
            SelectAction::Match { is_next: false },
        ),
        ("↓", "Next match", SelectAction::Match { is_next: true }),
        ("×", "Clear the search", SelectAction::Search(String::new())),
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
    if let Some(matches) = trace.derived.matches_of(trace.selection.query()) {
        let analysis = trace.analysis;
        let position = trace
            .selection
            .event
            .and_then(|event| matches.position(analysis.timeline.event(event).span.start, event));
        ui.label(weak(&match (position, matches.count) {
            (Some(position), total) => format!("{} of {}", count(position + 1), count(total)),
            (None, 0) => "No matches".into(),
            (None, 1) => "1 match".into(),
            (None, total) => format!("{} matches", count(total)),
        }));
    }
}
