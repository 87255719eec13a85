//! The arguments of the selected event, each a key above or beside its value.

use egui::{Label, Ui};

use crate::ui::text_size;
use crate::ui::widgets::{fact, plain, strong, weak};

/// A longer value gets lines of its own. In bytes.
const LONGEST_SHORT_VALUE: usize = 14;
/// A value is cut here. SQL and the exports have all of it.
const LONGEST_VALUE: usize = 2_000;

pub fn arguments_ui(ui: &mut Ui, arguments: &[(String, String)]) {
    if arguments.is_empty() {
        return;
    }

    ui.add_space(12.0);
    ui.label(strong("Arguments", text_size::BODY));

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (key, value) in arguments {
            argument_ui(ui, key, value);
        }
    });
}

fn argument_ui(ui: &mut Ui, key: &str, value: &str) {
    if value.len() <= LONGEST_SHORT_VALUE {
        fact(ui, key, value);
        return;
    }

    let mut shown = value[..value.floor_char_boundary(LONGEST_VALUE)].to_owned();
    if shown.len() < value.len() {
        shown.push('…');
    }

    ui.label(weak(key));
    ui.add(Label::new(plain(&shown).size(text_size::NOTE)).selectable(true));
}
