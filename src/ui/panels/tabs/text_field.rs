//! Text fields whose value counts only once Enter is pressed.

use egui::{Key, Response, TextEdit, Ui};

use crate::ui::widgets::{error_text, weak};

// In points.
const NARROW_FIELD: f32 = 70.0;
const WIDE_FIELD: f32 = 150.0;

/// A hint of more bytes than this needs a wide field.
const LONGEST_NARROW_HINT: usize = 10;

/// A field in which the user says something about a file.
pub struct FileField<'a> {
    pub label: &'a str,
    /// Tells a screen reader which file is meant.
    pub file_name: &'a str,
    pub hint: &'a str,
}

/// What a field held when Enter was pressed.
pub struct Entered<T> {
    /// There is none if the field was empty, which takes back an earlier value.
    pub value: Option<T>,
}

pub fn was_left_with_enter(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

/// Text that `parse` refuses is never entered, and the complaint shows beside the field.
pub fn file_field_ui<T>(
    ui: &mut Ui,
    field: FileField,
    parse: fn(&str) -> Result<T, String>,
) -> Option<Entered<T>> {
    let text_id = ui.scope_id().with(field.label);
    let mut text: String = ui.data(|data| data.get_temp(text_id)).unwrap_or_default();

    let response = labelled_edit_ui(ui, &field, &mut text);
    let parsed = match text.trim() {
        "" => Ok(None),
        typed => parse(typed).map(Some),
    };

    match &parsed {
        Ok(_) if response.has_focus() && !text.is_empty() => {
            ui.label(weak("Enter applies it"));
        }
        Err(complaint) if !response.has_focus() => {
            ui.label(error_text(ui, complaint));
        }
        _ => {}
    }
    ui.data_mut(|data| data.insert_temp(text_id, text));

    match parsed {
        Ok(value) if was_left_with_enter(ui, &response) => Some(Entered { value }),
        _ => None,
    }
}

fn labelled_edit_ui(ui: &mut Ui, field: &FileField, text: &mut String) -> Response {
    let width = if field.hint.len() > LONGEST_NARROW_HINT {
        WIDE_FIELD
    } else {
        NARROW_FIELD
    };
    let edit = TextEdit::singleline(text)
        .hint_text(field.hint)
        .desired_width(width);

    ui.label(field.label);
    ui.add(edit)
        .accessible_name(format!("{} of {}", field.label, field.file_name))
}
