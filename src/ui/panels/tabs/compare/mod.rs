//! The Compare tab: which sources are which run, where the runs are lined up, and their figures.

mod controls;
mod table;

use egui::Ui;

use crate::model::Declarations;
use crate::ui::action::Action;
use crate::ui::state::ShownTrace;

pub fn compare_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    declarations: &Declarations,
    actions: &mut Vec<Action>,
) {
    let Some(comparison) = &declarations.comparison else {
        controls::invitation_ui(ui, &trace.analysis.timeline, actions);
        return;
    };

    ui.horizontal_wrapped(|ui| controls::controls_ui(ui, trace, declarations, comparison, actions));
    table::table_ui(ui, trace, actions);
}
