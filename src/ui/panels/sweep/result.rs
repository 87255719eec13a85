//! The figures and notes of a sweep, as both its page and the Compare tab lay them out.

use egui::{ScrollArea, Ui, vec2};

use super::parts::ResultParts;
use super::plot::plot_ui;
use super::table::{TABLE_WIDTH, table_ui};
use crate::analysis::SweepResult;
use crate::ui::action::Action;
use crate::ui::state::Sweeps;
use crate::ui::widgets::{plain, sentence, warning_text, weak};

// In points.
const NARROWEST_PLOT: f32 = 260.0;
const WIDEST_PLOT: f32 = 380.0;
const GAP: f32 = 10.0;

pub fn sweep_tab_ui(ui: &mut Ui, sweeps: &Sweeps, actions: &mut Vec<Action>) {
    let Some(parts) = ResultParts::of(sweeps) else {
        return;
    };

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if !parts.is_running {
            let recommendation = parts.result.recommendation().join(" ");
            ui.label(sentence(ui, plain(&recommendation)));
        }
        figures_ui(ui, parts, actions);
        notes_ui(ui, parts);
    });
}

/// The plot goes beside the table where there is room, and else below it.
pub fn figures_ui(ui: &mut Ui, parts: ResultParts, actions: &mut Vec<Action>) {
    let room_beside = ui.available_width() - TABLE_WIDTH - GAP;

    if room_beside < NARROWEST_PLOT {
        let sideways = ScrollArea::horizontal().id_salt("sweep table");
        sideways.show(ui, |ui| table_ui(ui, parts, actions));
        plot_ui(ui, parts.result, WIDEST_PLOT, actions);
        return;
    }

    ui.horizontal_top(|ui| {
        ui.allocate_ui(vec2(TABLE_WIDTH, 0.0), |ui| {
            ui.vertical(|ui| table_ui(ui, parts, actions));
        });
        plot_ui(ui, parts.result, room_beside.min(WIDEST_PLOT), actions);
    });
}

pub fn notes_ui(ui: &mut Ui, parts: ResultParts) {
    let mut notes = Vec::new();
    if !parts.is_running {
        notes.extend(parts.result.unfinished_note());
    }
    notes.extend(parts.result.notes());

    ui.add_space(6.0);
    for note in notes {
        ui.label(warning_text(ui, &note));
    }
    ui.label(weak(SweepResult::LEGEND));
}
