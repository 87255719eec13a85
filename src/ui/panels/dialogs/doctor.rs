//! The dialog that shows the checks of `gpulanes doctor`, and why a recording did not start.

use egui::{Label, RichText, ScrollArea, Ui};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, error_ui, set_dialog_width};
use crate::record::{Check, Health};
use crate::ui::action::{Action, Dialog};
use crate::ui::state::Doctor;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{plain, sentence, strong, tinted, weak, weak_with_code};

// In points.
const WIDTH: f32 = 720.0;
const HEALTH_WIDTH: f32 = 56.0;
const SUBJECT_WIDTH: f32 = 90.0;
const ROOM_ABOVE_AND_BELOW_CHECKS: f32 = 200.0;

pub fn doctor_ui(ui: &mut Ui, doctor: &Doctor) -> DialogAnswer {
    set_dialog_width(ui, WIDTH);

    let title = match doctor.start_failure() {
        Some(_) => "Recording cannot start",
        None => "What this machine can record",
    };
    ui.label(strong(title, text_size::TITLE));

    // A broken check says why the start failed, and in more detail.
    let checks = doctor.checks();
    let has_broken_check = checks.iter().any(|check| check.health == Health::Broken);
    if !has_broken_check && let Some(failure) = doctor.start_failure() {
        error_ui(ui, failure);
    }
    ui.add_space(6.0);

    let height = ui.ctx().content_rect().height() - ROOM_ABOVE_AND_BELOW_CHECKS;
    ScrollArea::vertical()
        .max_height(height)
        .min_scrolled_height(height)
        .show(ui, |ui| checks_ui(ui, checks));

    button_row_ui(ui, buttons_ui)
}

fn checks_ui(ui: &mut Ui, checks: &[Check]) {
    if checks.is_empty() {
        ui.label(weak("Checking…"));
    }

    for check in checks {
        ui.horizontal_top(|ui| check_ui(ui, check));
        ui.add_space(3.0);
    }
}

fn check_ui(ui: &mut Ui, check: &Check) {
    let theme = theme(ui.ctx());
    let tint = match check.health {
        Health::Fine => theme.together,
        Health::Limited => theme.warning,
        Health::Broken => theme.error,
    };

    let health = tinted(ui, check.health.label(), tint);
    cell_ui(ui, HEALTH_WIDTH, health);
    cell_ui(ui, SUBJECT_WIDTH, strong(check.subject, text_size::BODY));

    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.add(Label::new(sentence(ui, plain(&check.finding))).selectable(true));
        if !check.remedy.is_empty() {
            ui.add(Label::new(weak_with_code(ui, &check.remedy)).selectable(true));
        }
    });
}

fn cell_ui(ui: &mut Ui, width: f32, text: RichText) {
    ui.vertical(|ui| {
        ui.set_width(width);
        ui.label(text);
    });
}

fn buttons_ui(ui: &mut Ui) -> DialogAnswer {
    let close = ui.button("Close");
    let record_server = ui.button("Record a server instead…");

    if close.clicked() {
        DialogAnswer::Dismissed
    } else if record_server.clicked() {
        DialogAnswer::action(Action::ShowDialog(Some(Dialog::RecordSetup)))
    } else {
        DialogAnswer::Pending
    }
}
