//! The strips that report errors, and how a recording, a save or an export went.

use std::path::Path;

use egui::{Label, ScrollArea, Ui};

use crate::import::TableColumns;
use crate::text::counted;
use crate::ui::action::{Action, Dialog, Notice, RecordAction};
use crate::ui::panels::assign_columns::unread_tables_ui;
use crate::ui::panels::strip::dismissible_strip_ui;
use crate::ui::state::{EndedRecording, OutcomeNotice};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{plain, right_aligned, sentence, strong};

/// A longer list scrolls, so that it leaves room for the timeline.
const MOST_UNSCROLLED_ERRORS: usize = 3;
const MOST_OFFERED_TABLES: usize = 3;
const SCROLLED_LIST_HEIGHT: f32 = 90.0;

pub fn outcome_ui(ui: &mut Ui, outcome: &OutcomeNotice, actions: &mut Vec<Action>) {
    let theme = theme(ui.ctx());
    let tint = if outcome.is_bad {
        theme.error
    } else {
        theme.accent
    };

    dismissible_strip_ui(ui, Notice::Outcome, tint, actions, |ui, actions| {
        right_aligned(ui, |ui| {
            if let Some(recording) = &outcome.recording {
                keep_or_discard_ui(ui, recording, actions);
            }
            ui.vertical(|ui| outcome_text_ui(ui, outcome));
        });
    });
}

/// The buttons are added from right to left.
fn keep_or_discard_ui(ui: &mut Ui, recording: &EndedRecording, actions: &mut Vec<Action>) {
    if recording.path.is_some() {
        if ui.button("Discard it…").clicked() {
            actions.push(Action::ShowDialog(Some(Dialog::ConfirmDiscard)));
        }
        return;
    }

    if ui.button("Discard it").clicked() {
        actions.push(Action::Record(RecordAction::Discard));
    }
    let keep = ui
        .button("Keep it")
        .on_hover_text("Saves it in the folder of recordings. Ctrl+S asks where.");
    if keep.clicked() {
        actions.push(Action::Record(RecordAction::Keep));
    }
}

pub fn outcome_text_ui(ui: &mut Ui, outcome: &OutcomeNotice) {
    ui.add_space(3.0);
    ui.add(Label::new(sentence(ui, plain(&outcome.text))).selectable(true));

    for line in outcome.output.lines() {
        ui.add(Label::new(plain(line).monospace()).truncate());
    }
}

/// One strip for all of `errors`, if there are any. It offers to mend those that are of `tables`.
pub fn errors_ui(
    ui: &mut Ui,
    notice: Notice,
    errors: &[String],
    tables: &[TableColumns],
    actions: &mut Vec<Action>,
) {
    if errors.is_empty() {
        return;
    }

    let mut tables = tables.to_vec();
    tables.retain(|table| errors.iter().any(|error| is_about(error, &table.path)));

    let tint = theme(ui.ctx()).error;
    dismissible_strip_ui(ui, notice, tint, actions, |ui, actions| {
        ui.vertical(|ui| {
            if errors.len() > MOST_UNSCROLLED_ERRORS {
                let heading = format!(
                    "{}. Scroll to read them all.",
                    counted(errors.len(), "problem")
                );
                ui.label(strong(&heading, text_size::BODY));

                ScrollArea::vertical()
                    .max_height(SCROLLED_LIST_HEIGHT)
                    .min_scrolled_height(SCROLLED_LIST_HEIGHT)
                    .show(ui, |ui| error_list_ui(ui, errors));
            } else {
                error_list_ui(ui, errors);
            }

            if !tables.is_empty() {
                ui.horizontal_wrapped(|ui| {
                    unread_tables_ui(ui, &tables, MOST_OFFERED_TABLES, actions);
                });
            }
        });
    });
}

/// An error begins with the path of its file, or of the folder that the file is in.
fn is_about(error: &str, file: &Path) -> bool {
    let mut paths = file.ancestors();
    paths.any(|path| error.starts_with(&format!("{}: ", path.display())))
}

fn error_list_ui(ui: &mut Ui, errors: &[String]) {
    for error in errors {
        ui.add(Label::new(sentence(ui, plain(error))).selectable(true));
    }
}
