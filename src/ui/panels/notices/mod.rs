//! The notices under the top bar: work under way, how it went, and questions for the user.

mod loading;
mod messages;
mod questions;

use egui::Ui;

pub use self::messages::outcome_text_ui;

use self::loading::loading_ui;
use self::messages::{errors_ui, outcome_ui};
use self::questions::questions_ui;
use super::strip::strip_ui;
use crate::harmonize::Timeline;
use crate::import::TableColumns;
use crate::ui::action::{Action, Notice};
use crate::ui::state::{Loader, Notices};
use crate::ui::style::theme;

/// What the notices read.
#[derive(Clone, Copy)]
pub struct NoticeParts<'a> {
    pub notices: &'a Notices,
    pub loader: &'a Loader,
    pub timeline: Option<&'a Timeline>,
    /// Messages about what did not open or start.
    pub problems: &'a [String],
    pub unread_tables: &'a [TableColumns],
    pub is_analysing: bool,
    /// Whether a save, an export or a copy is under way.
    pub is_writing: bool,
}

pub fn notices_ui(ui: &mut Ui, parts: NoticeParts, actions: &mut Vec<Action>) {
    let accent = theme(ui.ctx()).accent;

    // Later analyses need no notice, since the one before stays on show meanwhile.
    let awaits_first_analysis = parts.timeline.is_none() && parts.is_analysing;
    if parts.loader.is_busy() || awaits_first_analysis {
        strip_ui(ui, "loading", accent, |ui| {
            loading_ui(ui, parts.loader, actions);
        });
    }
    if parts.is_writing {
        strip_ui(ui, "saving", accent, |ui| {
            ui.label("Writing…");
        });
    }

    errors_ui(ui, Notice::Panics, parts.notices.panics(), &[], actions);
    if let Some(outcome) = &parts.notices.outcome {
        outcome_ui(ui, outcome, actions);
    }
    errors_ui(
        ui,
        Notice::Problems,
        parts.problems,
        parts.unread_tables,
        actions,
    );

    if let Some(timeline) = parts.timeline {
        questions_ui(ui, timeline, parts.notices, actions);
    }
}
