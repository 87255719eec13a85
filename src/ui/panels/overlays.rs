//! What opens over the window: the command palette, the list of keys, prompts and dialogs.

use egui::{
    Align2, Button, Frame, Grid, Id, Key, LayerId, Margin, Modal, Modifiers, Order, ScrollArea,
    TextEdit, Ui, vec2,
};

use super::{confirm, doctor, export, record_setup};
use crate::model::Span;
use crate::ui::action::{Action, NoteAction, Overlay, SelectAction};
use crate::ui::commands::{CommandContext, CommandGroup, commands};
use crate::ui::export_plan::ExportPlan;
use crate::ui::paths::{typed_path, with_gpulanes_extension};
use crate::ui::settings::Settings;
use crate::ui::state::{Dialogs, Doctor, Document, LiveRecording, View};
use crate::ui::style::{bold, color, theme};
use crate::ui::widgets::{plain, strong, weak};

const POINTER_HELP: [(&str, &str); 11] = [
    ("Zoom around the pointer", "W / S, wheel, pinch"),
    ("Pan", "A / D, Shift+wheel"),
    ("Pan by dragging", "Shift, middle or right button"),
    ("Scroll lanes", "Wheel over names, Alt+wheel"),
    ("Inspect an event", "Click"),
    ("Zoom to an event", "Double-click"),
    ("Select a range", "Drag"),
    ("Collapse a lane", "Click its name"),
    ("Pin or hide a lane", "Right-click its name, Shift+F10"),
    ("Resize a lane", "Drag below its name"),
    ("Step through a search", "Enter, Shift+Enter"),
];

/// What has been typed and chosen in the open overlay.
#[derive(Clone)]
struct Entry {
    overlay: Overlay,
    text: String,
    choice: usize,
}

/// What the overlays read.
#[derive(Clone, Copy)]
pub struct OverlayParts<'a> {
    pub dialogs: &'a Dialogs,
    /// The recording that the held action would close.
    pub closed_recording: Option<&'a LiveRecording>,
    pub commands: CommandContext,
    pub settings: &'a Settings,
    pub document: &'a Document,
    pub view: &'a View,
    pub selected_range: Option<Span>,
    pub export_plan: &'a ExportPlan,
    pub doctor: &'a Doctor,
}

pub fn overlay_ui(ui: &mut Ui, parts: OverlayParts, actions: &mut Vec<Action>) {
    let (ctx, id) = (ui.ctx(), Id::unique("overlay"));
    if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, theme) = (
            ctx.layer_painter(LayerId::new(Order::Foreground, id.with("drop"))),
            theme(ctx),
        );
        painter.rect_filled(ctx.content_rect(), 0.0, color(theme.canvas.faded(0.85)));
        painter.text(
            ctx.content_rect().center(),
            Align2::CENTER_CENTER,
            "Drop to add to the timeline",
            bold(22.0),
            color(theme.text),
        );
    }
    let Some(overlay) = parts.dialogs.overlay else {
        return;
    };
    let stored = ctx
        .data(|data| data.get_temp::<Entry>(id))
        .filter(|entry| entry.overlay == overlay);
    let mut entry = stored.unwrap_or_else(|| Entry {
        overlay,
        text: first_text(parts, overlay),
        choice: 0,
    });
    let area = Modal::default_area(id.with(format!("{overlay:?}")))
        .anchor(Align2::CENTER_TOP, vec2(0.0, 50.0));
    let frame = Frame::popup(ui.style())
        .inner_margin(Margin::same(14))
        .corner_radius(8);
    let modal = Modal::new(id)
        .area(area)
        .frame(frame)
        .show(ctx, |ui| match overlay {
            Overlay::Palette => palette_ui(ui, parts.commands, parts.settings, &mut entry),
            Overlay::Keys => keys_ui(ui),
            Overlay::TypePath { replaces } => path_ui(ui, &mut entry.text, replaces),
            Overlay::TypeSavePath => save_path_ui(ui, &mut entry.text),
            Overlay::Export => export::export_ui(
                ui,
                parts.export_plan,
                parts.selected_range,
                parts.view.viewport().span(),
                actions,
            ),
            Overlay::TypeNsysPath => nsys_path_ui(ui, &mut entry.text),
            Overlay::Note(index) => note_ui(ui, &mut entry.text, index),
            Overlay::RecordSetup => record_setup::record_setup_ui(ui),
            Overlay::Doctor => doctor::doctor_ui(ui, parts.doctor),
            Overlay::Confirm => confirm::confirm_ui(
                ui,
                parts.dialogs.held_action.as_ref(),
                parts.closed_recording,
            ),
        });
    if modal.should_close() || modal.inner.is_some() {
        ctx.data_mut(|data| data.remove::<Entry>(id));
        actions.push(Action::Show(None));
    } else {
        ctx.data_mut(|data| data.insert_temp(id, entry));
    }
    actions.extend(modal.inner.into_iter().flatten());
}

fn first_text(parts: OverlayParts, overlay: Overlay) -> String {
    match overlay {
        Overlay::TypeSavePath => parts
            .document
            .suggested_save_path()
            .to_string_lossy()
            .into_owned(),
        Overlay::TypeNsysPath => parts
            .settings
            .nsys
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned())
            .unwrap_or_default(),
        Overlay::Note(Some(index)) => parts
            .view
            .lane_settings()
            .notes
            .get(index)
            .map(|note| note.text.clone())
            .unwrap_or_default(),
        _ => String::new(),
    }
}

/// Returns whether the text changed.
fn prompt_ui(ui: &mut Ui, text: &mut String, hint: &str) -> bool {
    ui.set_width(520.0);
    let response = ui
        .add(
            TextEdit::singleline(text)
                .hint_text(hint)
                .desired_width(f32::INFINITY)
                .margin(Margin::symmetric(10, 7))
                .return_key(None),
        )
        .accessible_name(hint);
    if !response.has_focus() {
        response.request_focus();
    }
    response.changed()
}

fn palette_ui(
    ui: &mut Ui,
    context: CommandContext,
    settings: &Settings,
    entry: &mut Entry,
) -> Option<Vec<Action>> {
    let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
        .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
    if prompt_ui(
        ui,
        &mut entry.text,
        "Type a command, or a name to search for",
    ) {
        entry.choice = 0;
    }
    let usable = commands().into_iter().filter(|command| {
        command.is_usable(context) && command.action != Action::Show(Some(Overlay::Palette))
    });
    let recent = settings.recent.iter().map(|path| {
        (
            format!("Open {}", path.display()),
            String::new(),
            vec![Action::Open {
                paths: vec![path.clone()],
                replaces: true,
            }],
        )
    });
    let offers = [
        ("Sample", super::offers::sample_offers()),
        ("Lesson", super::offers::lesson_offers()),
    ]
    .into_iter()
    .flat_map(|(kind, offers)| {
        offers.iter().map(move |offer| {
            (
                format!("{kind}: {}", offer.name),
                String::new(),
                vec![offer.action.clone()],
            )
        })
    });
    let mut items: Vec<_> = usable
        .map(|command| {
            (
                command.name.to_owned(),
                command.keys(ui.ctx()),
                vec![command.action],
            )
        })
        .chain(recent)
        .chain(offers)
        .collect();
    let typed = entry.text.trim();
    items.retain(|(name, ..)| {
        typed
            .to_lowercase()
            .split_whitespace()
            .all(|word| name.to_lowercase().contains(word))
    });
    items.sort_by_key(|(name, ..)| !name.to_lowercase().contains(&typed.to_lowercase()));
    if context.has_trace && !typed.is_empty() {
        let search = [
            SelectAction::Search(typed.to_owned()),
            SelectAction::Match { is_next: true },
        ]
        .map(Action::Select);
        items.push((
            format!("Search for “{typed}”"),
            String::new(),
            search.to_vec(),
        ));
    }
    entry.choice = (entry.choice + down)
        .saturating_sub(up)
        .min(items.len().saturating_sub(1));
    let mut chosen = (enter > 0).then_some(entry.choice);
    ScrollArea::vertical()
        .max_height(380.0)
        .min_scrolled_height(380.0)
        .show(ui, |ui| {
            for (index, (name, keys, _)) in items.iter().enumerate() {
                let response = ui.add(
                    Button::selectable(index == entry.choice, plain(name))
                        .right_text(weak(keys))
                        .truncate()
                        .min_size(vec2(ui.available_width(), 24.0)),
                );
                if index == entry.choice && up + down > 0 {
                    response.scroll_to_me(None);
                }
                chosen = chosen.or(response.clicked().then_some(index));
            }
        });
    items.into_iter().nth(chosen?).map(|(.., actions)| actions)
}

fn path_ui(ui: &mut Ui, text: &mut String, replaces: bool) -> Option<Vec<Action>> {
    ui.label(strong("Open a file or folder", 15.0));
    prompt_ui(ui, text, "Type or paste its path, then press Enter");
    let path = typed_path(text).filter(|_| is_entered(ui))?;
    Some(vec![Action::Open {
        paths: vec![path],
        replaces,
    }])
}

fn nsys_path_ui(ui: &mut Ui, text: &mut String) -> Option<Vec<Action>> {
    ui.label(strong(
        "The nsys for reports that cannot be read directly",
        15.0,
    ));
    prompt_ui(
        ui,
        text,
        "Type its path, or nothing to have it looked for; then press Enter",
    );
    let path = typed_path(text);
    if path.as_ref().is_some_and(|path| !path.is_file()) {
        ui.label(weak("There is no such file."));
        return None;
    }
    is_entered(ui).then(|| vec![Action::UseNsys(path)])
}

fn is_entered(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(Key::Enter))
}

fn save_path_ui(ui: &mut Ui, text: &mut String) -> Option<Vec<Action>> {
    ui.label(strong("Save everything in one file", 15.0));
    prompt_ui(ui, text, "Type its path, then press Enter");
    let path = with_gpulanes_extension(typed_path(text)?);
    let is_chosen = match path.exists() {
        true => {
            ui.horizontal(|ui| {
                (
                    ui.label(weak("That file exists.")),
                    ui.button("Replace it").clicked(),
                )
                    .1
            })
            .inner
        }
        false => is_entered(ui),
    };
    is_chosen.then(|| vec![Action::SaveTo(path)])
}

fn note_ui(ui: &mut Ui, text: &mut String, index: Option<usize>) -> Option<Vec<Action>> {
    ui.label(strong(
        if index.is_some() {
            "Edit the note"
        } else {
            "Add a note"
        },
        15.0,
    ));
    prompt_ui(ui, text, "Type it, then press Enter");
    (is_entered(ui) && !text.trim().is_empty())
        .then(|| vec![Action::Note(NoteAction::Write(index, text.trim().into()))])
}

fn keys_ui(ui: &mut Ui) -> Option<Vec<Action>> {
    let (ctx, screen) = (ui.ctx().clone(), ui.ctx().content_rect().size());
    let of_groups = |groups: &[CommandGroup]| {
        let bound = commands()
            .into_iter()
            .filter(|command| groups.contains(&command.group) && command.shortcut.is_some());
        bound
            .map(|command| (command.name, command.keys(&ctx)))
            .collect::<Vec<_>>()
    };
    let pointer = POINTER_HELP
        .map(|(name, keys)| (name, keys.to_owned()))
        .to_vec();
    let columns = [
        [
            ("Timeline", pointer),
            (
                "Files and recording",
                of_groups(&[CommandGroup::File, CommandGroup::Record]),
            ),
        ],
        [
            (
                "Go and select",
                of_groups(&[CommandGroup::Go, CommandGroup::Select]),
            ),
            ("Learn", of_groups(&[CommandGroup::Learn])),
        ],
        [
            ("View", of_groups(&[CommandGroup::View])),
            ("Help", of_groups(&[CommandGroup::Help])),
        ],
    ];
    ui.label(strong("Keys and pointer", 17.0));
    ScrollArea::both()
        .max_width(screen.x - 80.0)
        .max_height(screen.y - 130.0)
        .min_scrolled_height(screen.y - 130.0)
        .min_scrolled_width(screen.x - 80.0)
        .show(ui, |ui| {
            ui.horizontal_top(|ui| {
                for sections in columns {
                    Grid::new(sections[0].0)
                        .spacing([18.0, 1.0])
                        .min_row_height(0.0)
                        .show(ui, |ui| {
                            for (title, rows) in sections {
                                ui.end_row();
                                ui.label(strong(title, 13.0));
                                ui.end_row();
                                for (name, keys) in rows {
                                    ui.label(name);
                                    ui.label(weak(&keys));
                                    ui.end_row();
                                }
                            }
                        });
                    ui.add_space(18.0);
                }
            });
        });
    ui.input(|input| input.key_pressed(Key::Questionmark))
        .then(Vec::new)
}
