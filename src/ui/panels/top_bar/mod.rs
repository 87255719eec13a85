//! The bar at the top of the window: the menus, the Record button, the search field, and the state
//! of the sources.

mod menus;
mod record_button;
mod search;

use std::path::PathBuf;

use egui::{Button, MenuBar, RichText, Ui};

use self::menus::menus_ui;
use self::record_button::record_button_ui;
use self::search::search_ui;
use crate::harmonize::Timeline;
use crate::platform::IS_BROWSER;
use crate::text::counted;
use crate::ui::action::Action;
use crate::ui::commands::CommandContext;
use crate::ui::state::ShownTrace;
use crate::ui::tab::Tab;
use crate::ui::widgets::{fits, plain, right_aligned, weak};

/// A button at the right end is left out unless it has more room than this, in points.
const LEAST_ROOM_FOR_BUTTON: f32 = 90.0;

/// What the top bar reads.
#[derive(Clone, Copy)]
pub struct TopBarParts<'a> {
    pub commands: CommandContext,
    pub recent: &'a [PathBuf],
    pub trace: Option<ShownTrace<'a>>,
}

pub fn top_bar_ui(ui: &mut Ui, parts: TopBarParts, actions: &mut Vec<Action>) {
    let bar_width = ui.available_width();

    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 4.0;

        menus_ui(ui, parts.commands, parts.recent, actions);
        ui.add_space(6.0);
        if !IS_BROWSER {
            record_button_ui(ui, parts.commands.is_recording, actions);
        }

        if let Some(trace) = parts.trace {
            search_ui(ui, trace, bar_width, actions);
            right_aligned(ui, |ui| sources_ui(ui, &trace.analysis.timeline, actions));
        }
    });
}

/// Says how many warnings the sources have, and how they were aligned.
fn sources_ui(ui: &mut Ui, timeline: &Timeline, actions: &mut Vec<Action>) {
    let sources = timeline.sources.values();
    let mut warning_count = sources.flat_map(|placed| placed.warnings()).count();
    for report in timeline.ncu_reports.values() {
        warning_count += report.source.warnings.all().len();
    }

    if warning_count > 0 {
        let text = plain(&counted(warning_count, "warning")).color(ui.visuals().warn_fg_color);
        sources_button_ui(ui, text, actions);
    }

    let mut text = weak(&timeline.alignment_text());
    if !fits(ui, &text) {
        text = weak(&counted(timeline.sources.len(), "source"));
    }
    sources_button_ui(ui, text, actions);
}

fn sources_button_ui(ui: &mut Ui, text: RichText, actions: &mut Vec<Action>) {
    if ui.available_width() <= LEAST_ROOM_FOR_BUTTON {
        return;
    }

    let button = Button::new(text).truncate();
    let response = ui.add(button).on_hover_text("Show the Sources tab");
    if response.clicked() {
        actions.push(Action::ShowTab(Tab::Sources));
    }
}
