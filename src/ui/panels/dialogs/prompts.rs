//! The dialogs that ask for one line of text: a path or a note.

use egui::{Key, Ui};

use super::answer::DialogAnswer;
use super::controls::prompt_field_ui;
use crate::model::StreamRef;
use crate::ui::action::{Action, Declaration, NoteAction};
use crate::ui::paths::{typed_path, with_gpulanes_extension};
use crate::ui::text_size;
use crate::ui::widgets::{strong, weak};

/// `replaces` is whether the file takes the place of what is open.
pub fn open_path_ui(ui: &mut Ui, text: &mut String, replaces: bool) -> DialogAnswer {
    let hint = "Type or paste its path, then press Enter";
    prompt_ui(ui, "Open a file or folder", hint, text);

    let Some(path) = typed_path(text) else {
        return DialogAnswer::Pending;
    };
    let paths = vec![path];
    on_enter(ui, Action::Open { paths, replaces })
}

pub fn save_path_ui(ui: &mut Ui, text: &mut String) -> DialogAnswer {
    let hint = "Type its path, then press Enter";
    prompt_ui(ui, "Save everything in one file", hint, text);

    let Some(path) = typed_path(text) else {
        return DialogAnswer::Pending;
    };
    let path = with_gpulanes_extension(path);
    if !path.exists() {
        return on_enter(ui, Action::SaveTo(path));
    }

    // Enter in the field is not enough to replace a file.
    let row = ui.horizontal(|ui| {
        ui.label(weak("That file exists."));
        ui.button("Replace it")
    });
    if row.inner.clicked() {
        DialogAnswer::action(Action::SaveTo(path))
    } else {
        DialogAnswer::Pending
    }
}

pub fn nsys_path_ui(ui: &mut Ui, text: &mut String) -> DialogAnswer {
    let title = "The nsys for reports that cannot be read directly";
    let hint = "Type its path, or nothing to have it looked for; then press Enter";
    prompt_ui(ui, title, hint, text);

    let path = typed_path(text);
    if path.as_ref().is_some_and(|path| !path.is_file()) {
        ui.label(weak("There is no such file."));
        return DialogAnswer::Pending;
    }
    on_enter(ui, Action::UseNsys(path))
}

/// Edits the note at `position`, or else adds one.
pub fn note_ui(ui: &mut Ui, text: &mut String, position: Option<usize>) -> DialogAnswer {
    let title = match position {
        Some(_) => "Edit the note",
        None => "Add a note",
    };
    prompt_ui(ui, title, "Type it, then press Enter", text);

    let note = text.trim();
    if note.is_empty() {
        return DialogAnswer::Pending;
    }
    let write = NoteAction::Write(position, note.to_owned());
    on_enter(ui, Action::Note(write))
}

pub fn stream_name_ui(ui: &mut Ui, text: &mut String, stream: StreamRef) -> DialogAnswer {
    let title = format!("Name stream {}", stream.stream);
    prompt_ui(
        ui,
        &title,
        "Type a name, or nothing for none; then press Enter",
        text,
    );

    let name = text.trim().to_owned();
    on_enter(ui, Action::Declare(Declaration::StreamName(stream, name)))
}

fn prompt_ui(ui: &mut Ui, title: &str, hint: &str, text: &mut String) {
    ui.label(strong(title, text_size::SECTION));
    prompt_field_ui(ui, text, hint);
}

fn on_enter(ui: &Ui, action: Action) -> DialogAnswer {
    if ui.input(|input| input.key_pressed(Key::Enter)) {
        DialogAnswer::action(action)
    } else {
        DialogAnswer::Pending
    }
}
