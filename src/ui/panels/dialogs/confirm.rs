//! The questions that are asked before a recording or unsaved notes are closed, or a file deleted.

use std::path::Path;

use egui::Ui;

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, main_button_ui, set_dialog_width};
use crate::ui::action::{Action, RecordAction};
use crate::ui::state::LiveRecording;
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong};

const WIDTH: f32 = 460.0;

/// Asks about the recording that `held_action` would close, or without one about the notes.
pub fn confirm_ui(
    ui: &mut Ui,
    held_action: &Action,
    closed_recording: Option<&LiveRecording>,
) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);

    let proceed = Action::Proceed(Box::new(held_action.clone()));
    match closed_recording {
        Some(recording) => stop_recording_ui(ui, recording, proceed),
        None => unsaved_notes_ui(ui, held_action, proceed),
    }
}

fn stop_recording_ui(ui: &mut Ui, recording: &LiveRecording, proceed: Action) -> DialogAnswer {
    let path = recording.path.clone().unwrap_or_default();
    let mut text = format!("It is in {}.", path.display());
    if recording.has_command {
        text += " The command runs on.";
    }
    question_ui(ui, "Stop the recording?", &text);

    button_row_ui(ui, |ui| {
        let stops = main_button_ui(ui, "Stop and keep it");
        let discard = ui.button("Stop and discard it");
        let cancel = ui.button("Cancel");

        if stops {
            DialogAnswer::action(proceed)
        } else if discard.clicked() {
            DialogAnswer::Chosen(vec![Action::Record(RecordAction::Discard), proceed])
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}

/// Asks before the file of a recording that has ended is deleted.
pub fn confirm_discard_ui(ui: &mut Ui, path: &Path) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);

    let text = format!(
        "This deletes {}, and the output of its command if it had one.",
        path.display()
    );
    question_ui(ui, "Discard the recording?", &text);

    button_row_ui(ui, |ui| {
        let deletes = main_button_ui(ui, "Delete the file");
        let cancel = ui.button("Cancel");

        if deletes {
            DialogAnswer::action(Action::Record(RecordAction::Discard))
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}

fn unsaved_notes_ui(ui: &mut Ui, held_action: &Action, proceed: Action) -> DialogAnswer {
    let text = "Saving keeps the notes in a .gpulanes file, together with the traces and the view.";
    question_ui(ui, "Some notes are not saved", text);

    button_row_ui(ui, |ui| {
        let saves = main_button_ui(ui, "Save as…");
        let discard = ui.button("Discard the notes");
        let cancel = ui.button("Cancel");

        if saves {
            DialogAnswer::action(Action::SaveThen(Box::new(held_action.clone())))
        } else if discard.clicked() {
            DialogAnswer::action(proceed)
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}

fn question_ui(ui: &mut Ui, title: &str, text: &str) {
    ui.label(strong(title, text_size::TITLE));
    ui.label(plain(text));
    ui.add_space(8.0);
}
