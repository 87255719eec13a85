//! The line above the Kernels and Events tables while they list what a range launched.

use egui::{Align, Layout, Ui};

use crate::ui::action::{Action, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{plain, right_aligned, text_cell};

pub fn launcher_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(launcher) = trace.selection.launcher else {
        return;
    };
    let range = trace.analysis.timeline.event(launcher);

    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            if ui.link("List what ran meanwhile").clicked() {
                actions.push(Action::Select(SelectAction::Launcher(None)));
                actions.push(Action::Select(SelectAction::Range(Some(range.span))));
            }
            if ui.link("List all").clicked() {
                actions.push(Action::Select(SelectAction::Launcher(None)));
                actions.push(Action::Select(SelectAction::Range(None)));
            }

            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                text_cell(ui, plain(&format!("Launched in {}", range.short_name())));
            });
        });
    });
}
