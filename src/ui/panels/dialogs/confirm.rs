//! The question that is asked before an action closes a recording or unsaved notes.

use egui::Ui;

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, set_dialog_width};
use crate::ui::action::{Action, FileAction};
use crate::ui::state::LiveRecording;
use crate::ui::text_size;
use crate::ui::widgets::{main_button, plain, strong};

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
        None => unsaved_notes_ui(ui, proceed),
    }
}

fn stop_recording_ui(ui: &mut Ui, recording: &LiveRecording, proceed: Action) -> DialogAnswer {
    let mut text = format!("It is kept in {}.", recording.path.display());
    if recording.has_command {
        text += " The command runs on.";
    }
    question_ui(ui, "Stop the recording?", &text);

    button_row_ui(ui, |ui| {
        let stop = ui.add(main_button(ui, "Stop and keep it", text_size::BODY));
        let cancel = ui.button("Cancel");

        if stop.clicked() {
            DialogAnswer::action(proceed)
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}

fn unsaved_notes_ui(ui: &mut Ui, proceed: Action) -> DialogAnswer {
    let text = "Notes are kept only in a .gpulanes file, which also holds the traces and the view.";
    question_ui(ui, "Some notes are not saved", text);

    button_row_ui(ui, |ui| {
        let save = ui.add(main_button(ui, "Save as…", text_size::BODY));
        let discard = ui.button("Discard the notes");
        let cancel = ui.button("Cancel");

        if save.clicked() {
            DialogAnswer::action(Action::File(FileAction::ChooseSavePath))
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
