//! The dialogs that open over the window, one at a time.
//!
//! Each dialog draws its contents and returns a [`DialogAnswer`]. This file puts the frame around
//! it, keeps what has been typed from one frame to the next, and closes it once it is answered.

mod about;
mod answer;
mod columns;
mod confirm;
mod controls;
mod doctor;
mod export;
mod export_figure;
mod keys;
mod palette;
mod prompts;
mod record_setup;
mod sweep_setup;

use self::about::about_ui;
use self::answer::DialogAnswer;
use self::columns::columns_ui;
use self::confirm::{confirm_discard_ui, confirm_ui};
use self::doctor::doctor_ui;
use self::export::export_ui;
use self::keys::keys_ui;
use self::palette::palette_ui;
use self::prompts::{note_ui, nsys_path_ui, open_path_ui, save_path_ui};
use self::record_setup::record_setup_ui;
use self::sweep_setup::{quit_sweep_ui, sweep_setup_ui};
use egui::{Align2, Frame, Id, Margin, Modal, Ui, vec2};

use crate::model::{Note, Span};
use crate::ui::action::{Action, Dialog};
use crate::ui::commands::CommandContext;
use crate::ui::export_plan::ExportPlan;
use crate::ui::settings::Settings;
use crate::ui::state::{Dialogs, Doctor, Document, EndedRecording, LiveRecording};
use prompts::stream_name_ui;

const DISTANCE_FROM_TOP: f32 = 50.0;

/// What the dialogs read. Each of them is given only its own share.
#[derive(Clone, Copy)]
pub struct DialogParts<'a> {
    pub dialogs: &'a Dialogs,
    /// The recording that the held action would close.
    pub closed_recording: Option<&'a LiveRecording>,
    pub ended_recording: Option<&'a EndedRecording>,
    pub commands: CommandContext,
    pub settings: &'a Settings,
    pub document: &'a Document,
    pub notes: &'a [Note],
    pub visible_range: Span,
    pub selected_range: Option<Span>,
    pub export_plan: &'a ExportPlan,
    pub doctor: &'a Doctor,
}

/// What the user has entered in the open dialog. It lives in egui's memory until that closes.
#[derive(Clone)]
struct DialogInput {
    dialog: Dialog,
    text: String,
    /// The position of the palette's highlighted item.
    highlighted: usize,
}

pub fn dialog_ui(ui: &mut Ui, parts: DialogParts, actions: &mut Vec<Action>) {
    let Some(dialog) = parts.dialogs.dialog else {
        return;
    };
    let ctx = ui.ctx();
    let id = Id::unique("dialog");

    let mut input = match ctx.data(|data| data.get_temp::<DialogInput>(id)) {
        Some(input) if input.dialog == dialog => input,
        _ => first_input(parts, dialog),
    };

    let area = Modal::default_area(id.with(format!("{dialog:?}")))
        .anchor(Align2::CENTER_TOP, vec2(0.0, DISTANCE_FROM_TOP));
    let frame = Frame::popup(ui.style())
        .inner_margin(Margin::same(14))
        .corner_radius(8);
    let modal = Modal::new(id).area(area).frame(frame);
    let shown = modal.show(ctx, |ui| contents_ui(ui, parts, &mut input, actions));

    let is_answered = !matches!(shown.inner, DialogAnswer::Pending);
    if shown.should_close() || is_answered {
        ctx.data_mut(|data| data.remove::<DialogInput>(id));
        actions.push(Action::ShowDialog(None));
    } else {
        ctx.data_mut(|data| data.insert_temp(id, input));
    }

    // The chosen actions come after the closing, since they may open another dialog.
    if let DialogAnswer::Chosen(chosen) = shown.inner {
        actions.extend(chosen);
    }
}

fn contents_ui(
    ui: &mut Ui,
    parts: DialogParts,
    input: &mut DialogInput,
    actions: &mut Vec<Action>,
) -> DialogAnswer {
    let text = &mut input.text;

    match input.dialog {
        Dialog::Palette => {
            let recent = &parts.settings.recent;
            palette_ui(ui, parts.commands, recent, text, &mut input.highlighted)
        }
        Dialog::Keys => keys_ui(ui),
        Dialog::About => about_ui(ui),
        Dialog::TypePath { replaces } => open_path_ui(ui, text, replaces),
        Dialog::TypeSavePath => save_path_ui(ui, text),
        Dialog::TypeNsysPath => nsys_path_ui(ui, text),
        Dialog::Columns => match &parts.dialogs.column_form {
            Some(form) => columns_ui(ui, form, actions),
            None => DialogAnswer::Dismissed,
        },
        Dialog::Note(position) => note_ui(ui, text, position),
        Dialog::StreamName(stream) => stream_name_ui(ui, text, stream),
        Dialog::Export => {
            let plan = parts.export_plan;
            export_ui(ui, plan, parts.selected_range, parts.visible_range, actions)
        }
        Dialog::RecordSetup => record_setup_ui(ui),
        Dialog::SweepSetup => sweep_setup_ui(ui),
        Dialog::QuitSweep => quit_sweep_ui(ui),
        Dialog::Doctor => doctor_ui(ui, parts.doctor),
        Dialog::ConfirmDiscard => match parts.ended_recording.and_then(|ended| ended.path.as_ref())
        {
            Some(path) => confirm_discard_ui(ui, path),
            None => DialogAnswer::Dismissed,
        },
        Dialog::Confirm => match &parts.dialogs.held_action {
            Some(held_action) => confirm_ui(ui, held_action, parts.closed_recording),
            None => DialogAnswer::Dismissed,
        },
    }
}

fn first_input(parts: DialogParts, dialog: Dialog) -> DialogInput {
    DialogInput {
        dialog,
        text: suggested_text(parts, dialog).unwrap_or_default(),
        highlighted: 0,
    }
}

/// The text that a prompt opens with.
fn suggested_text(parts: DialogParts, dialog: Dialog) -> Option<String> {
    match dialog {
        Dialog::TypeSavePath => {
            let path = parts.document.suggested_save_path();
            Some(path.display().to_string())
        }
        Dialog::TypeNsysPath => {
            let path = parts.settings.nsys.as_ref()?;
            Some(path.display().to_string())
        }
        Dialog::Note(Some(position)) => {
            let note = parts.notes.get(position)?;
            Some(note.text.clone())
        }
        Dialog::StreamName(stream) => parts
            .document
            .declarations()
            .stream_names
            .get(&stream)
            .cloned(),
        _ => None,
    }
}
