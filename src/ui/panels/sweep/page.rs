//! The result of a sweep with the whole window to itself, while no run is on the timeline.

use egui::{Frame, Label, Margin, ScrollArea, Ui};

use super::parts::ResultParts;
use super::result::{figures_ui, notes_ui};
use crate::analysis::SweepResult;
use crate::ui::action::Action;
use crate::ui::state::Sweeps;
use crate::ui::style::theme;
use crate::ui::sweep_action::SweepAction;
use crate::ui::text_size;
use crate::ui::widgets::{card, plain, right_aligned, sentence, strong, tinted, weak};

const MARGIN: Margin = Margin::symmetric(24, 14);

pub fn sweep_page_ui(ui: &mut Ui, sweeps: &Sweeps, actions: &mut Vec<Action>) {
    // A run that is about to show would otherwise make the page flash up.
    let Some(parts) = ResultParts::of(sweeps).filter(|parts| parts.shown_run.is_none()) else {
        return;
    };

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(MARGIN).show(ui, |ui| {
            ui.horizontal(|ui| title_ui(ui, parts, actions));
            commands_ui(ui, parts.result);
            ui.add_space(6.0);

            if !parts.is_running {
                recommendation_ui(ui, parts.result);
                ui.add_space(6.0);
            }
            figures_ui(ui, parts, actions);
            notes_ui(ui, parts);
        });
    });
}

fn title_ui(ui: &mut Ui, parts: ResultParts, actions: &mut Vec<Action>) {
    ui.label(strong(&parts.result.title(), text_size::TITLE));
    if parts.result.is_simulated {
        let warning = theme(ui.ctx()).warning;
        ui.label(tinted(ui, "From a teaching model, not measured", warning));
    }

    right_aligned(ui, |ui| {
        if !parts.is_running && ui.button("Close the sweep").clicked() {
            actions.push(Action::Sweep(SweepAction::Close));
        }
        if ui.button("Copy the figures").clicked() {
            actions.push(Action::Sweep(SweepAction::Copy));
        }
    });
}

fn commands_ui(ui: &mut Ui, result: &SweepResult) {
    let plan = &result.sweep.plan;

    for (command, line) in plan.commands.iter().enumerate() {
        ui.horizontal(|ui| {
            let name = plan.program_name(command);
            ui.label(strong(&name, text_size::BODY));
            ui.label(weak(&result.method_text(command)));

            if *line != name {
                ui.separator();
                let code = plain(line).monospace().size(text_size::NOTE);
                ui.add(Label::new(code).truncate());
            }
        });
    }
}

fn recommendation_ui(ui: &mut Ui, result: &SweepResult) {
    card(ui, theme(ui.ctx()).accent, |ui| {
        let sentences = result.recommendation();
        if let Some((answer, others)) = sentences.split_first() {
            ui.label(strong(answer, text_size::SECTION));
            if !others.is_empty() {
                ui.label(sentence(ui, plain(&others.join(" "))));
            }
        }
    });
}
