//! The dialog with the program's version and licences.

use egui::{Label, Ui};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, main_button_ui, set_dialog_width};
use crate::store;
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

/// In points.
const WIDTH: f32 = 440.0;

const NAME_AND_VERSION: &str = concat!("gpulanes ", env!("CARGO_PKG_VERSION"));

const LICENCES: &str = "It is under the MIT or the Apache-2.0 licence, at your option. Its \
                        typeface, Inter, is under the SIL Open Font License 1.1.";

pub fn about_ui(ui: &mut Ui) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);

    ui.add(Label::new(strong(NAME_AND_VERSION, text_size::TITLE)).selectable(true));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    ui.label(plain(&format!(
        "It reads .gpulanes files of format {} and older.",
        store::VERSION
    )));
    ui.label(weak(LICENCES));
    ui.add_space(8.0);

    button_row_ui(ui, |ui| {
        if main_button_ui(ui, "Close") {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}
