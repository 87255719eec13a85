//! The pieces that several dialogs are made of.

use egui::{Margin, Response, TextEdit, Ui};

use super::answer::DialogAnswer;
use crate::ui::text_size;
use crate::ui::widgets::{error_text, is_submitted, main_button, right_aligned};

// In points.
const PROMPT_WIDTH: f32 = 520.0;
const ROOM_AROUND_DIALOG: f32 = 60.0;

/// Gives the dialog this width, or less in a narrow window.
pub fn set_dialog_width(ui: &mut Ui, width: f32) {
    let widest = ui.ctx().content_rect().width() - ROOM_AROUND_DIALOG;
    ui.set_width(width.min(widest));
}

/// The row at the bottom of a dialog. Its buttons are added from right to left.
pub fn button_row_ui(
    ui: &mut Ui,
    buttons_ui: impl FnOnce(&mut Ui) -> DialogAnswer,
) -> DialogAnswer {
    ui.horizontal(|ui| right_aligned(ui, buttons_ui)).inner
}

/// Shows the dialog's highlighted button, and returns whether it was clicked or Enter pressed.
pub fn main_button_ui(ui: &mut Ui, text: &str) -> bool {
    let is_entered = is_submitted(ui);
    let button = ui.add(main_button(ui, text, text_size::BODY));
    button.clicked() || is_entered
}

/// Shows what is wrong, and ends it with a full stop.
pub fn error_ui(ui: &mut Ui, message: &str) {
    ui.label(error_text(ui, &format!("{message}.")));
}

/// The only field of a dialog, which therefore always has the focus.
pub fn prompt_field_ui(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    ui.set_width(PROMPT_WIDTH);

    let field = TextEdit::singleline(text)
        .hint_text(hint)
        .desired_width(f32::INFINITY)
        .margin(Margin::symmetric(10, 7))
        .return_key(None);
    let response = ui.add(field).accessible_name(hint);

    if !response.has_focus() {
        response.request_focus();
    }
    response
}
